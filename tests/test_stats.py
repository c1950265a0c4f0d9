import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mediaqa import stats


def test_wilson_interval_has_the_textbook_values():
    assert stats.wilson_interval(0, 10) == pytest.approx((0, 0.2775), abs=1e-4)
    assert stats.wilson_interval(81, 263) == pytest.approx((0.2553, 0.3662), abs=1e-4)
    assert stats.wilson_interval(0, 0) == (0, 1)


@given(st.integers(0, 500), st.integers(0, 500))
def test_wilson_interval_holds_the_share(errors, right):
    low, high = stats.wilson_interval(errors, errors + right)
    assert 0 <= low <= errors / max(errors + right, 1) <= high <= 1


def test_bootstrap_agrees_with_the_normal_interval_and_repeats():
    rows = [(errors, 100) for errors in np.random.default_rng(1).binomial(100, 0.2, 60)]
    rates = np.array(rows)[:, 0] / 100
    half = 1.96 * rates.std() / 60**0.5
    interval = stats.rate_interval(rows)
    assert interval == pytest.approx((rates.mean() - half, rates.mean() + half), abs=1e-3)
    assert interval == stats.rate_interval(rows)
    assert stats.rate_interval(rows[:1]) is None
    assert stats.rate_interval([(1, 0), (2, 0)]) is None


def test_a_paired_difference_ignores_how_hard_each_unit_is():
    first = [(10 * n, 100) for n in range(8)]
    second = [(errors + 1, total) for errors, total in first]
    assert stats.difference_interval(first, second) == pytest.approx((0.01, 0.01))
    assert stats.permutation_p(first, second) == 2 / 2**8
    assert stats.permutation_p(first, first) == 1


def test_equal_systems_are_seldom_told_apart():
    errors = np.random.default_rng(2).poisson(8, (200, 2, 10))
    p = [stats.permutation_p(*([(e, 100) for e in side] for side in trial)) for trial in errors]
    assert np.mean(np.array(p) < 0.05) <= 0.07


def test_holm():
    assert stats.holm([0.04, 0.01, 0.03]) == pytest.approx([0.06, 0.03, 0.06])


def test_an_outlier_does_not_move_the_line():
    x = list(range(12))
    y = [90 if at == 4 else 2 + at / 10 for at in x]
    assert stats.robust_line(x, y) == pytest.approx((2, 0.1))
    assert stats.robust_line([1, 2], [3, 5]) == (4, None)
