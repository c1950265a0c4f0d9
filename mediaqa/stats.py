"""Intervals and tests for pooled rates. Seeded, so that the same counts give the same answer.

Counts come as one `(errors, total)` row for each independent unit, such as a recording.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Interval = tuple[float, float]

_DRAWS = 4000
_BATCH = 200
_EXACT_UP_TO = 12
"""Units up to which every permutation is tried."""


def rate_interval(counts: ArrayLike) -> Interval | None:
    """The 95% bootstrap interval of the pooled rate. `None` for fewer than two units."""
    rows = np.asarray(counts, float)
    return _middle(_rates(_resampled(rows))) if len(rows) > 1 else None


def wilson_interval(errors: float, total: float) -> Interval:
    """The 95% interval of a share of independent trials. It holds for few trials and no errors."""
    if not total:
        return 0.0, 1.0
    z = 1.96
    middle = (errors + z * z / 2) / (total + z * z)
    half = z * (errors * (total - errors) / total + z * z / 4) ** 0.5 / (total + z * z)
    return middle - half if errors else 0.0, middle + half if errors < total else 1.0


def difference_interval(first: ArrayLike, second: ArrayLike) -> Interval | None:
    """The 95% interval of the second's rate less the first's. A unit is drawn for both at once."""
    rows = np.hstack([np.asarray(first, float), np.asarray(second, float)])
    if len(rows) < 2:
        return None
    sums = _resampled(rows)
    return _middle(_rates(sums[:, 2:]) - _rates(sums[:, :2]))


def permutation_p(first: ArrayLike, second: ArrayLike) -> float:
    """How often swapping the two sides, unit by unit, gives a difference at least as large."""
    ours, theirs = np.asarray(first, float), np.asarray(second, float)
    moved = np.vstack([swaps @ (theirs - ours) for swaps in _swaps(len(ours))])
    gaps = np.abs(_rates(theirs.sum(0) - moved) - _rates(ours.sum(0) + moved))
    return float(np.mean(~(gaps < gaps[0] - 1e-12)))


def holm(p_values: Sequence[float]) -> list[float]:
    """P-values corrected for how many tests were made, by Holm's method."""
    corrected, highest = [1.0] * len(p_values), 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = max(highest, p_values[index] * (len(p_values) - rank))
        corrected[index] = min(highest, 1.0)
    return corrected


def robust_line(x: Sequence[float], y: Sequence[float]) -> tuple[float, float | None]:
    """An intercept and a slope that outliers do not move. No slope for under three values of x.

    The slope is the median over pairs of points that lie at least a third of the points apart.
    """
    order = np.argsort(x)
    xs, ys = np.asarray(x, float)[order], np.asarray(y, float)[order]
    if len(set(x)) < 3:
        return float(np.median(ys)), None
    gaps = sorted({max(1, round(len(xs) * share)) for share in (1 / 3, 1 / 2, 2 / 3)})
    run, rise = (np.concatenate([v[gap:] - v[:-gap] for gap in gaps]) for v in (xs, ys))
    slope = float(np.median(rise[run > 0] / run[run > 0]))
    return float(np.median(ys - slope * xs)), slope


def _resampled(rows: Floats) -> Floats:
    """The sums of many samples of the rows, drawn in batches to bound the memory."""
    random = np.random.default_rng(0)
    shape = (_BATCH, len(rows))
    draws = (random.integers(len(rows), size=shape) for _ in range(_DRAWS // _BATCH))
    return np.hstack([[column[drawn].sum(1) for column in rows.T] for drawn in draws]).T


def _swaps(units: int) -> Iterator[NDArray[np.int64]]:
    """Rows of 0 and 1. The first row swaps nothing."""
    if units <= _EXACT_UP_TO:
        yield (np.arange(2**units)[:, None] >> np.arange(units)) & 1
        return
    yield np.zeros((1, units), np.int64)
    random = np.random.default_rng(0)
    for _ in range(_DRAWS // _BATCH):
        yield random.integers(2, size=(_BATCH, units))


def _rates(sums: Floats) -> Floats:
    rates: Floats = sums[:, 0] / np.where(sums[:, 1] > 0, sums[:, 1], np.nan)
    return rates


def _middle(values: Floats) -> Interval | None:
    known = values[~np.isnan(values)]
    if not len(known):
        return None
    low, high = np.quantile(known, [0.025, 0.975])
    return float(low), float(high)
