"""What is measured of a case. Each measure is a count and a total, so that cases add up."""

import difflib
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal

from mediaqa.errors import InputError
from mediaqa.report.wording import percent

Count = tuple[float, float]


@dataclass(frozen=True)
class Measure:
    """One number that a gate or a baseline can watch."""

    title: str
    kinds: tuple[str, ...]
    """The kinds of case that give it."""
    unit: Literal["share", "seconds", "number"] = "share"
    usual: float | None = None
    """The limit of a case that has none of its own."""
    margin: float = 0.0
    """How much worse than a baseline it may get, unless the user says."""
    higher_is_better: bool = False

    def keeps(self, count: Count, limit: float) -> bool:
        """With nothing to divide by, as for words over silence, only no errors will do."""
        if not count[1]:
            return not (count[0] or self.higher_is_better)
        gap = count[0] / count[1] - limit
        return (-gap if self.higher_is_better else gap) <= 1e-9

    def shown(self, value: float | None, sign: str = "") -> str:
        if value is None:
            return "none"
        if self.unit == "share":
            return f"{value:{sign}.1%}" if sign else percent(value)
        return f"{value:{sign}.2f}" + " s" * (self.unit == "seconds")


_CHECKS = ("check", "summarize", "ask")
_SCORES = ("score", "transcribe")
MEASURES = {
    "failed": Measure("Failed cases", (*_CHECKS, *_SCORES, "spotcheck", "needle")),
    "wrong_claims": Measure("Wrong claims", _CHECKS, usual=0),
    "unclear_claims": Measure("Unclear claims", _CHECKS, margin=0.1),
    "undecided": Measure("Summaries with no claim decided", _CHECKS, usual=0),
    "lost_details": Measure("Lost details per summary", ("check", "summarize"), "number"),
    "lost_must_keep": Measure("Must-keep items lost", _CHECKS, usual=0),
    "faults": Measure("Faults per transcript", ("spotcheck",), "number", usual=0),
    "wer": Measure("WER", _SCORES, margin=0.02),
    "der": Measure("DER", _SCORES, margin=0.02),
    "time_error": Measure("Time error", _SCORES, "seconds", margin=0.25),
    "wrong_answers": Measure("Wrong answers", ("ask",), usual=0),
    "needle_recall": Measure("Needle recall", ("needle",), usual=1, higher_is_better=True),
    "misjudged": Measure("Planted faults misjudged", ("check", "spotcheck"), usual=0),
}
GATES = {
    f"{'min' if measure.higher_is_better else 'max'}_{name}": name
    for name, measure in MEASURES.items()
}
"""The measure that each gate watches."""


def rate(count: Count | None) -> float | None:
    return count[0] / count[1] if count and count[1] else None


def pooled(counts: Iterable[Count]) -> Count:
    rows = list(counts)
    return sum(row[0] for row in rows), sum(row[1] for row in rows)


def read_gates(given: Mapping[str, object], place: str) -> dict[str, float]:
    """Limits by measure, from such as `max_wer = 0.1`. `place` opens any error."""
    return _numbers(given, GATES, f"{place} has the gate")


def read_margins(given: Mapping[str, object], place: str) -> dict[str, float]:
    names = {name: name for name in MEASURES if name != "failed"}
    return _numbers(given, names, f"{place} has the margin")


def nearest(word: str, known: Iterable[str]) -> str:
    """The advice that ends an error about an unknown name."""
    names = {name.casefold(): name for name in known}
    close = difflib.get_close_matches(word.casefold(), names, n=1, cutoff=0.5)
    if close:
        return f"Did you mean {names[close[0]]!r}?"
    return f"Choose from: {', '.join([*names.values()][:30])}." if names else "There are none."


def _numbers(
    given: Mapping[str, object], known: Mapping[str, str], subject: str
) -> dict[str, float]:
    numbers = {}
    for key, value in given.items():
        if not (name := known.get(key.strip().replace("-", "_"))):
            raise InputError(f"{subject} {key!r}, which is unknown. {nearest(key, known)}")
        text = str(value).strip()
        try:
            number = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
        except ValueError:
            number = math.nan
        if not 0 <= number < math.inf:
            raise InputError(f"{subject} {key} = {value!r}. Give a number, 0 or more.")
        if MEASURES[name].unit == "share" and number > 1:
            raise InputError(
                f'{subject} {key} = {text}, which is over 100%. Write 10% as 0.1 or "10%".'
            )
        numbers[name] = number
    return numbers
