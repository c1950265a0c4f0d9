"""The grammar of times in a recording, and how they differ from times of day.

`10:15` alone could be either. The notation settles most cases (`00:20`, `1:02:03`, `10:15 a.m.`);
the rest go by where the time stands and whether the sentence is about a schedule. Every repetition
is bounded, so matching takes linear time. No time is ever clamped to a duration.
"""

import re
from dataclasses import dataclass

NO_TIME = "[time unknown]"
"""Opens a line of a subtitle to which the subtitle's times do not apply."""

_COLONS = r"\d{1,3}:[0-5]\d(?::\d{3}|:[0-5]\d)?(?:[.,]\d{1,3})?"
_SECONDS = r"\d{1,5}(?:\.\d{1,3})?"
_UNITS = (
    rf"(?:(?:\d{{1,2}}h ?)?\d{{1,3}}m ?{_SECONDS}s|{_SECONDS}s)(?: ?\d{{1,3}}ms)?"
    r"|\d{1,2}h ?\d{1,2}m|\d{1,3}m(?=\s?[-–—])"
)
TIME = rf"(?<![\d:])(?:{_COLONS}|{_UNITS})(?!\w|[:.]\d)"
RANGE = rf"{TIME}(?: ?(?:-{{1,2}}>|[-–—‑−~→]|to|until) ?{TIME})?"
"""A pattern for a time or a range, with no groups, to build larger patterns from."""

_TIME = re.compile(TIME)
_UNIT_SECONDS = {"h": 3600.0, "m": 60.0, "s": 1.0, "ms": 0.001}
_DAYS = r"(?:mon|tues|wednes|thurs|fri|satur|sun)days?|today|tomorrow|tonight|yesterday|daily"
_CLOCK_FOLLOWS = re.compile(
    rf"(?: ?(?:[-–—]|to|until) ?\d{{1,2}}(?::\d\d)?)? ?(?:[ap]\.m\b|[ap]m\b|o['’]clock|noon\b"
    rf"|in the (?:morning|afternoon|evening)|at night|sharp\b|(?:on |next |this )?(?:{_DAYS})\b"
    r"(?!,? (?:i|we)\b)|h(?:rs|ours)?\b|(?-i:UTC|GMT|BST|CES?T|[ECMP][SD]?T)\b)",
    re.IGNORECASE,
)
_SCHEDULE = re.compile(
    rf"\b(?:{_DAYS}|appointments?|slots?|window|hours|time|(?:re)?schedul\w+|(?:re)?book\w*"
    r"|reserv\w+|opens?|opening|closes?|closing|depart\w*|arriv\w+|lands?|leaves|flight|train"
    r"|pick-?up|check-?(?:in|out)|call-?back|visit|morning|afternoon|evening|will|due)\b",
    re.IGNORECASE,
)
_LEADING = re.compile(
    rf"(?P<lead>(?:at|from|around) |@ ?)?(?P<range>{RANGE})(?P<mark> ?[-–—:,|](?!\d))? ?",
    re.IGNORECASE,
)
_TRAILING = re.compile(
    rf"(?:(?<=[.!?]) |(?P<lead> [-–—|] | ?@ ?|,? at )| )(?P<range>{RANGE})(?P<stop>\.?)$"
)
_PARTY = re.compile(
    r"(?:the )?(?:agent|customer|caller|client|speaker|host|rep\w*|he|she|they)\b", re.IGNORECASE
)


@dataclass(frozen=True)
class Cited:
    """A moment or a stretch of a recording, in seconds."""

    start: float
    end: float | None = None


def parse_time(text: str) -> float | None:
    """Read `01:15`, `1:02:03.5`, `00:00:03,250`, `00:09:040` or `1m15s`; else `None`."""
    text = text.strip().lower()
    if ":" not in text:
        if not re.fullmatch(r"(?:\d{1,6}(?:\.\d{1,9})? ?(?:ms|h|m|s) ?){1,4}", text):
            return None
        parts = re.findall(r"([\d.]+) ?(ms|h|m|s)", text)
        return round(sum(float(number) * _UNIT_SECONDS[unit] for number, unit in parts), 6)
    text = re.sub(r":(\d{3})$", r".\1", text).replace(",", ".")
    if not re.fullmatch(r"\d{1,4}(?::[0-5]?\d){1,2}(?:\.\d{1,9})?", text):
        return None
    fields = reversed(text.split(":"))
    return round(sum(float(field) * 60.0**place for place, field in enumerate(fields)), 6)


def parse_range(text: str) -> Cited | None:
    """The stretch that the times in `text` cover."""
    times = [
        time for found in _TIME.findall(text.lower()) if (time := parse_time(found)) is not None
    ]
    if not times:
        return None
    return Cited(min(times), max(times) if len(times) > 1 else None)


def could_be_clock(times: str) -> bool:
    """Whether the notation suits a time of day. `00:20` and `02:10` are far likelier offsets."""
    clock = r"(?:[1-9]|0[6-9]|1\d|2[0-3]):\d\d(?::00)?"
    return all(re.fullmatch(clock, found) for found in _TIME.findall(times))


def about_schedule(sentence: str) -> bool:
    """Whether a doubtful time in this sentence is more likely what the sentence is about."""
    return _SCHEDULE.search(sentence) is not None


def take_leading(text: str, *, expected: bool = False) -> tuple[Cited | None, str]:
    """Split off a bare time that opens `text`, unless it is a time of day.

    `expected` says that something else, such as a `[MEDIA]` tag, calls for a cited time.
    """
    match = _LEADING.match(text)
    if not match or _CLOCK_FOLLOWS.match(text, match.end("range")):
        return None, text
    rest = text[match.end() :]
    if ":" not in match["range"] and not (expected or match["mark"]):
        return None, text
    if could_be_clock(match["range"]):
        if match["lead"]:
            party = _PARTY.match(rest) is not None
            cited = (party or bool(match["mark"])) if expected else party
            cited = cited and (expected or not about_schedule(rest))
        elif rest[:1].islower():
            cited = _PARTY.match(rest) is not None or (expected and bool(match["mark"]))
        else:
            cited = True
        if not cited:
            return None, text
    return parse_range(match["range"]), rest


def take_trailing(text: str, *, expected: bool = False) -> tuple[Cited | None, str]:
    """Split off a bare time that closes `text`. Here a time is content unless it is set apart."""
    match = _TRAILING.search(text, max(0, len(text) - 60))
    if not match or ":" not in match["range"]:
        return None, text
    rest = text[: match.start()]
    lead = (match["lead"] or "").strip(", ")
    after_stop = not lead and rest.endswith((".", "!", "?"))
    clock = could_be_clock(match["range"])
    if after_stop:
        cited = not clock or expected or not about_schedule(rest)
    elif lead in ("", "at"):
        cited = expected and not clock and not (lead and about_schedule(rest))
    else:
        cited = (expected or not clock) and (expected or not about_schedule(rest))
    if not cited:
        return None, text
    return parse_range(match["range"]), rest + ("" if after_stop else match["stop"])


def clock(seconds: float) -> str:
    """Write a time as a player shows it: `1:05`, or `1:02:05` past an hour."""
    minutes, second = divmod(int(abs(seconds)), 60)
    hours, minute = divmod(minutes, 60)
    sign = "-" if seconds <= -1 else ""
    return f"{sign}{hours}:{minute:02}:{second:02}" if hours else f"{sign}{minute}:{second:02}"
