"""Named values from a user's file, a JSON object or a table's row, as a segment.

Unlike a model's reply, such a file is never repaired: a value that cannot be read is an error.
"""

import math
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from statistics import median
from typing import Any

from mediaqa import limits
from mediaqa.errors import InputError
from mediaqa.formats import times
from mediaqa.formats.keys import plain_key, role_of
from mediaqa.formats.markup import tidy
from mediaqa.formats.textfiles import encodable, unify_lines
from mediaqa.results import Finding, Transcript
from mediaqa.segments import Segment, Span, Word

ACCEPTED = (
    "Give a JSON list of {start, end, speaker, text}, subtitles, a table, a vendor's JSON "
    'or "Speaker: words" text.'
)
_NAMES = {
    "start": "start|starttime|begin|startseconds|timestamp|time|ts",
    "end": "end|endtime|stop|endseconds|endts",
    "text": "text|content|transcript|utterance|word|token",
    "speaker": "speaker|speakerlabel|speakername|speakerid|role|participantrole|party",
    "confidence": "confidence|probability|score",
    "recording": "recording|recordingid|file|filename|fileid|callid|sessionid",
    "channel": "channel",
    "tag": "tag",
    "source": "source",
}
"""The usual keys of each field, the likeliest first."""
UNUSUAL = 99
"""The rank of a key that is not listed above."""
_SLOWEST_WORD = 30.0
"""Seconds a word, beyond which the times cannot be in seconds."""


class LayoutError(InputError):
    """The file may be sound, but is in no layout that a strict reader knows."""


@lru_cache(maxsize=1024)
def field_of(key: str) -> tuple[str | None, int]:
    """The field that a key or a heading names, and its rank among that field's names."""
    joined = plain_key(key).replace(" ", "")
    for field, names in _NAMES.items():
        if joined in (listed := names.split("|")):
            return field, listed.index(joined)
    role = role_of(key)
    return (
        role if role in ("start", "end", "length", "speaker", "name", "text", "words") else None
    ), UNUSUAL


def read_record(item: Any, place: str, *, needs_text: bool = True) -> Segment:
    """`place` opens any error, and ends in a comma."""
    fields = fields_of(item) if isinstance(item, dict) else {}
    listed = fields.get("words")
    words = [read_word(word, place) for word in listed] if isinstance(listed, list) else []
    if isinstance(listed, str):
        fields.setdefault("text", listed)
    if needs_text and not words and "text" not in fields:
        raise InputError(f'{place} has no "text". {ACCEPTED}')
    start, end = _span(fields, place)
    text = as_text(fields.get("text"), "text", place)
    speaker, name = (as_text(fields.get(key), key, place) for key in ("speaker", "name"))
    channel, tag, source = (str(fields.get(key)) for key in ("channel", "tag", "source"))
    return Segment.model_validate(
        {
            "recording": as_text(fields.get("recording"), "recording", place) or None,
            "start": start,
            "end": end,
            "text": text or tidy(" ".join(word.text for word in words)),
            "speaker": speaker_label(speaker or name),
            "name": (name or None) if speaker else None,
            "tag": tag.upper() if tag.upper() in ("MEDIA", "CONTEXT", "ASSUMPTION") else None,
            "source": source if source in ("seen", "heard", "both") else None,
            "channel": int(channel) if re.fullmatch(r"[0-9]{1,2}", channel) else None,
            "words": tuple(word for word in words if word.text),
        }
    )


def read_word(item: Any, place: str) -> Word:
    """A word with no time is kept."""
    fields = fields_of(item) if isinstance(item, dict) else {"text": item}
    start, end = _span(fields, f"{place} in a word,")
    score = fields.get("confidence")
    return Word(
        text=as_text(fields.get("text"), "word", place),
        start=start,
        end=end,
        confidence=score if isinstance(score, int | float) and 0 <= score <= 1 else None,
    )


def fields_of(item: dict[str, Any]) -> dict[str, Any]:
    """The values by field. A time whose key says milliseconds gets that unit."""
    fields: dict[str, Any] = {}
    for key in sorted(item, key=lambda key: field_of(key)[1]):
        field, value = field_of(key)[0], item[key]
        if field and fields.get(field) in (None, ""):
            in_milliseconds = field in ("start", "end", "length") and _says_milliseconds(key)
            fields[field] = f"{value}ms" if in_milliseconds and value not in (None, "") else value
    return fields


@lru_cache(maxsize=1024)
def _says_milliseconds(key: str) -> bool:
    return re.search(r" (?:ms|milli\w*)$", plain_key(key)) is not None


def speaker_label(label: str) -> str | None:
    """A bare number would pass for part of the words."""
    return f"Speaker {label}" if label.isdigit() else label or None


def as_text(value: Any, what: str, place: str) -> str:
    if isinstance(value, list | dict):
        raise InputError(f"{place} has a {what} that is not text. {ACCEPTED}")
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    text = "" if value is None else str(value)
    return tidy(text if text.isprintable() else unify_lines(text).replace("\0", ""))


def check_order(start: float | None, end: float | None, place: str) -> None:
    if start is not None and end is not None and end < start:
        raise InputError(f"{place} ends at {end:g} s, before its start at {start:g} s. Mend it.")


def check_times(segments: Sequence[Segment], name: str) -> None:
    """Refuse times that no recording has, in segments that another reader has built."""
    for number, segment in enumerate(segments, 1):
        place = f"{name}, segment {number},"
        timed: tuple[Segment | Word, ...] = (segment, *segment.words)
        for item in timed:
            seconds(item.start, "start", place)
            seconds(item.end, "end", place)
        check_order(segment.start, segment.end, place)


def check_usable(transcript: Transcript, name: str) -> None:
    """Refuse a size, a number or a character that no later step takes, whoever built it."""
    segments = transcript.segments
    limits.SEGMENTS.check(len(segments), name)
    words = [word for segment in segments for word in segment.words]
    limits.TIMED_WORDS.check(len(words), name)
    texts = "".join(f"{s.text}{s.speaker}{s.name}{s.recording}" for s in segments)
    if encodable(texts) != texts:
        raise InputError(f"{name} holds half of a surrogate pair. Decode its text as UTF-8.")
    timed: Iterable[Segment | Word | Finding | Span]
    timed = (*segments, *words, *transcript.findings, *transcript.masked)
    numbers = [time for item in timed for time in (item.start, item.end)]
    numbers += [transcript.recording.duration] if transcript.recording else []
    numbers += [*(s.speaker_confidence for s in segments), *(word.confidence for word in words)]
    for number in filter(None, numbers):
        if not math.isfinite(number):
            raise InputError(f"{name} has {number} as a time or a confidence. Give a number.")
        limits.TIME.check(abs(number), name)


def seconds(value: Any, what: str, place: str) -> float | None:
    """A number of seconds or a clock's reading. `None` only where nothing is written."""
    if type(value) in (int, float) and 0 <= value <= limits.TIME.most:
        return float(value)
    text = "" if value is None else str(value).strip()
    if not text:
        return None
    try:
        # A decimal comma is read only where it cannot be a thousands separator.
        number = re.sub(r"^(\d+),(\d\d?|\d{4,})$", r"\1.\2", text.removesuffix("ms"))
        read: float | None = float(number) / (1000 if text.endswith("ms") else 1)
    except ValueError:
        read = times.parse_time(text.strip("[]"))
    if read is None or not math.isfinite(read) or read < 0:
        raise InputError(
            f"{place} has the {what} time {text[:30]!r}. "
            'Give seconds from the start of the recording, such as 75.5 or "01:15.5".'
        )
    limits.TIME.check(read, place)
    return read


def refuse_milliseconds(segments: Sequence[Segment], name: str) -> None:
    paces = [
        (segment.end - segment.start) / max(len(segment.text.split()), len(segment.text) / 6)
        for segment in segments
        if segment.start is not None and segment.end is not None and segment.text
    ]
    if paces and median(paces) > _SLOWEST_WORD:
        raise InputError(
            f"{name} seems to have times in milliseconds. "
            "Give them in seconds, or name them start_ms and end_ms."
        )


def _span(fields: dict[str, Any], place: str) -> tuple[float | None, float | None]:
    first, last = fields.get("start"), fields.get("end")
    if isinstance(first, list) and len(first) == 2:
        first, last = first
    elif isinstance(first, str) and (
        both := re.fullmatch(r"(\S+) ?(?:-->|[-–]) ?(\S+:\S+)", first[:60])
    ):
        first, last = both.groups() if ":" in both[1] else (first, last)
    start, end = seconds(first, "start", place), seconds(last, "end", place)
    if start is not None and end is None:
        length = seconds(fields.get("length"), "duration", place)
        end = None if length is None else round(start + length, 6)
    check_order(start, end, place)
    return start, end
