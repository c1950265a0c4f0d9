"""Times as models write them, and the one reading that a whole reply gets.

A stamp stays text until the reply has been read, since `1.10` or `01:20:50` can only be decided
by the other stamps and the duration. Every repetition is bounded, so matching takes linear time.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median
from typing import Literal

from mediaqa.text.words import lowered

NUMBER = r"\d{1,8}(?:\.\d{1,17}|,\d{1,3}(?![\d.,:]))?"
_UNIT = (
    r"(?: ?(?:ms|millis\w{0,7}|hours?|hrs?|minutes?|mins?|seconds?|secs?|[hms])(?![a-z])"
    r"|[时時分秒])"
)
_COLONS = r"\d{1,3}(?:[:：]\d{1,3}){1,3}(?:\.\d{1,9}|,\d{1,3}(?![\d:]))?(?: ?(?:s|mins?)\b)?"
MARKED = (
    rf"(?<![\d:])(?:{_COLONS}|\d\d?\.[0-5]\d\.\d{{2,3}}|\d{{1,3}}['′] ?\d\d?(?:[\"″]|'')"
    rf"|(?:pt)?{NUMBER}{_UNIT}(?:(?: and | ?){NUMBER}{_UNIT}){{0,3}}(?:(?<=m)\d\d)?)(?!\w|[:.]\d)"
)
"""A stamp that its notation shows to be a time. Like the others, it needs `re.IGNORECASE`."""
STAMP = rf"(?:{MARKED}|(?<![\d:]){NUMBER}(?!\w|[:.]\d))"
DASH = r" ?(?:[-–—]{1,2} ?>|=>|[-–—‑−~→～]{1,2}|\.\.|to|until) ?"
SPAN = rf"(?:{STAMP}{DASH}{MARKED}|{MARKED}(?:{DASH}(?:{MARKED}|end\b))?)"
"""A time or a range, of which at least one side is marked."""

Reading = Literal["plain", "hundredths", "minutes", "milliseconds"]
GUESSES: dict[Reading, str] = {
    "plain": "seconds",
    "hundredths": "minutes:seconds:hundredths",
    "minutes": "minutes.seconds",
    "milliseconds": "milliseconds",
}

_STAMP = re.compile(STAMP, re.IGNORECASE)
_BARE = re.compile(r"\d+(?:[.,]\d+)?")
_THREE_FIELDS = re.compile(r"\d+([:.])\d+\1\d\d")
_FASTEST_WORD, _SLOWEST_WORD = 0.12, 20.0
"""Seconds a word that no speaker reaches."""


@dataclass(frozen=True)
class Timed:
    """What a segment contributes to the choice of a reading."""

    start: str
    end: str | None
    words: int
    spoken: bool
    """Whether it is a turn of speech, whose length follows from its words."""


def find_stamps(text: str) -> list[str]:
    """The stamps in a text that holds only labels. In `10-25s` both get the unit."""
    found = [lowered(stamp).replace("：", ":") for stamp in _STAMP.findall(text)]
    if len(found) == 2 and _BARE.fullmatch(found[0]):
        unit = re.fullmatch(r"[\d.,]+( ?[a-z]+)", found[1])
        found[0] += unit[1] if unit else ""
    return found


def seconds(stamp: str, reading: Reading = "plain") -> float:
    """The time that a stamp from `find_stamps` stands for."""
    stamp = stamp.replace(",", ".")
    if _BARE.fullmatch(stamp):
        value = float(stamp)
        if reading == "minutes":
            value = int(value) * 60 + round(value % 1 * 100)
        return round(value / 1000 if reading == "milliseconds" else value, 6)
    if ":" not in stamp and not re.fullmatch(r"[\d.]+", stamp):
        parts = re.findall(r"([\d.]+) ?([^\d ]*)", stamp)
        return round(sum(float(number) * _unit(unit) for number, unit in parts), 6)
    fields = stamp.rstrip("mins ").split(":" if ":" in stamp else ".")
    fraction = 0.0
    if "." not in fields[-1] and (
        len(fields) == 4
        or (len(fields) == 3 and len(fields[2]) == 3)
        or (reading == "hundredths" and _THREE_FIELDS.fullmatch(stamp))
    ):
        fraction = float(f"0.{fields.pop()}")
    whole = sum(float(field) * 60.0**place for place, field in enumerate(reversed(fields)))
    return round(whole + fraction, 6)


def choose_reading(timed: Sequence[Timed], duration: float | None) -> tuple[Reading, str | None]:
    """The reading for a whole reply, and if it is a guess, a sentence that says so.

    The usual reading stands unless it is absurd: a time that is merely late is the model's error.
    """
    stamps = [stamp for item in timed for stamp in (item.start, item.end) if stamp]
    triples = [stamp for stamp in stamps if _THREE_FIELDS.fullmatch(stamp)]
    bare = [stamp for stamp in stamps if _BARE.fullmatch(stamp)]
    reading: Reading
    if triples and _has_hundredths(timed, triples, duration):
        reading, example = "hundredths", max(triples)
    elif bare and (guess := _guess_numbers(timed, bare, duration)):
        reading, example = guess, max(bare, key=seconds)
    else:
        odd = re.compile(r"(?:\d+:){3}\d\d?$|\d+:(?:\d+:)?[6-9]\d(?!\d)|\d+:\d{3}(?!\d)")
        if found := next(filter(odd.match, stamps), None):
            return "plain", f"{found} is not a usual time. It was read as {seconds(found):g} s."
        return "plain", None
    return reading, (
        f"The times can be read in two ways. They were read as {GUESSES[reading]}, "
        f"so {example} is {seconds(example, reading):g} s."
    )


def _unit(name: str) -> float:
    if name.startswith(("ms", "milli")):
        return 0.001
    if name.startswith(("h", "时", "時")):
        return 3600.0
    return 60.0 if name.startswith(("m", "分")) or name in ("'", "′") else 1.0


def _has_hundredths(timed: Sequence[Timed], triples: list[str], duration: float | None) -> bool:
    if _far_past(triples, duration):
        return _mostly_fit(triples, "hundredths", duration)
    if any(int(stamp[-2:]) > 59 for stamp in triples):
        return sum(int(stamp[-2:]) > 59 for stamp in triples) * 10 >= len(triples)
    mixed = any(re.fullmatch(r"\d+:\d+", item.start) for item in timed)
    if mixed and _reversals(timed, "hundredths") < _reversals(timed, "plain"):
        return True
    paces = _paces([item for item in timed if item.spoken], "plain")
    return duration is None and not mixed and len(paces) > 2 and min(paces) > _SLOWEST_WORD / 2


def _guess_numbers(
    timed: Sequence[Timed], bare: list[str], duration: float | None
) -> Reading | None:
    values = [seconds(stamp) for stamp in bare]
    paces = _paces(timed, "plain")
    if max(values) >= 1000 and all(value.is_integer() for value in values):
        slow = duration is None and bool(paces) and median(paces) > _SLOWEST_WORD * 5
        if slow or (_far_past(bare, duration) and _mostly_fit(bare, "milliseconds", duration)):
            return "milliseconds"
    dotted = {value for value in values if not value.is_integer()}
    suits = all(re.fullmatch(r"\d+(?:[.,][0-5]\d?)?", stamp) for stamp in bare)
    if not (dotted and suits and _mostly_fit(bare, "minutes", duration)):
        return None
    like_a_clock = all(re.search(r"[.,]\d\d$", stamp) for stamp in bare)
    lone = like_a_clock and not any(item.end for item in timed)
    latest = max(seconds(stamp, "minutes") for stamp in bare)
    fills = duration is not None and duration / 2 < latest <= duration + 1
    rushed = bool(paces) and median(paces) < _FASTEST_WORD
    if lone and (duration is not None or all(re.match(r"0\d", stamp) for stamp in bare)):
        return "minutes"
    if rushed or (fills and len(dotted) > 2):
        return "minutes"
    return "plain" if lone else None


def _far_past(stamps: list[str], duration: float | None) -> bool:
    times = [time for stamp in stamps if (time := seconds(stamp))]
    if duration is None or not times:
        return False
    return max(times) > duration * 4 and sum(time > duration for time in times) * 2 >= len(times)


def _mostly_fit(stamps: list[str], reading: Reading, duration: float | None) -> bool:
    if duration is None:
        return True
    return sum(seconds(stamp, reading) > duration + 1 for stamp in stamps) * 4 <= len(stamps)


def _reversals(timed: Sequence[Timed], reading: Reading) -> int:
    return sum(a > b for a, b in pairwise(seconds(item.start, reading) for item in timed))


def _paces(timed: Sequence[Timed], reading: Reading) -> list[float]:
    """Seconds a word, for each segment whose end is given or implied by the next."""
    ends = [item.start for item in timed[1:]]
    paces = (
        (seconds(end, reading) - seconds(item.start, reading)) / max(item.words, 1)
        for item, following in zip(timed, [*ends, None], strict=False)
        if (end := item.end or following)
    )
    return [pace for pace in paces if pace > 0]
