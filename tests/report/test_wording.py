import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mediaqa.formats.times import clock
from mediaqa.report.wording import clock_range, percent, printable


@pytest.mark.parametrize(
    ("seconds", "text"), [(0, "0:00"), (59.9, "0:59"), (65, "1:05"), (3725, "1:02:05")]
)
def test_clock(seconds, text):
    assert clock(seconds) == text


def test_a_range_shows_only_what_is_known():
    assert clock_range(None, None) == ""
    assert clock_range(5, None) == clock_range(5, 5.5) == "0:05"
    assert clock_range(0, 61) == "0:00-1:01"


def test_control_codes_are_spelled_out_and_joiners_stay():
    assert printable("a\x1b[2J\r\nb\u202e371") == r"a\x1b[2J b\u202e371"
    assert printable("می\u200cخواهم काम") == "می\u200cخواهم काम"


@settings(derandomize=True, max_examples=100)
@given(st.text(st.characters(categories=["Cc", "Cs", "Cf", "Zl", "Zp", "L"])))
def test_any_text_becomes_one_line_without_controls(text):
    assert not {unicodedata.category(c) for c in printable(text)} & {"Cc", "Cs", "Zl", "Zp"}


@pytest.mark.parametrize(
    ("share", "digits", "shown"),
    [
        (0, 1, "0.0%"),
        (0.0004, 1, "<0.1%"),
        (0.2, 1, "20.0%"),
        (0.9996, 1, ">99.9%"),
        (1.5, 1, "150.0%"),
        (0.997, 0, ">99%"),
        (1, 0, "100%"),
        (None, 1, "-"),
    ],
)
def test_a_share_is_never_rounded_to_none_or_all(share, digits, shown):
    assert percent(share, digits) == shown
