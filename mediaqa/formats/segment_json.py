"""JSON that lists segments: a user's own, or mediaqa's."""

import re
from collections.abc import Set
from typing import Any

from pydantic import ValidationError

from mediaqa import limits
from mediaqa.errors import InputError
from mediaqa.formats import jsontext
from mediaqa.formats.grouping import Spoken, group_words
from mediaqa.formats.markup import tidy
from mediaqa.formats.records import (
    ACCEPTED,
    UNUSUAL,
    LayoutError,
    as_text,
    check_times,
    check_usable,
    field_of,
    fields_of,
    read_record,
    read_word,
    refuse_milliseconds,
    speaker_label,
)
from mediaqa.results import FORMAT_VERSION, Transcript
from mediaqa.segments import Segment

_PREAMBLE = re.compile(r"\A(?:\s*+(?:(?://|#|```).*+|[^\n{\[]*+(?<=:))\n){1,20}")
"""Comments, a fence or a lead-in above JSON."""


def json_body(text: str) -> str | None:
    """The text without what surrounds its JSON, on the same lines; `None` if it is not JSON."""
    body = _PREAMBLE.sub(lambda lines: "\n" * lines[0].count("\n"), text)
    body = body.rstrip().removesuffix("```")
    return body if jsontext.opens_json(body) else None


def json_values(text: str, name: str) -> Any:
    """The file's one value, or the list of them where it has one on each line."""
    jsontext.check_size(text, name)
    values, position, text = [], 0, jsontext.whole_characters(text)
    visible = re.compile(r"\S")
    while start := visible.search(text, position):
        value, position = jsontext.decode(text, start.start(), name)
        values.append(value)
        limits.SEGMENTS.check(len(values), name)
    return values[0] if len(values) == 1 else values


def read_own_result(data: dict[str, Any], name: str) -> Transcript:
    version = data["format_version"]
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise InputError(
            f"{name} has format version {version}, and this mediaqa reads up to "
            f"{FORMAT_VERSION}. Upgrade mediaqa."
        )
    if "hypothesis" in data:
        raise InputError(f"{name} is a result of score, not a transcript. Give what was scored.")
    if "segments" not in data:
        raise InputError(f"{name} has no segments. {ACCEPTED}")
    check_counts(data["segments"], name)
    try:
        transcript = Transcript.model_validate(data)
    except ValidationError as error:
        first = error.errors()[0]
        place = tidy(".".join(map(str, first["loc"])))
        raise InputError(
            f"{name} is damaged at {place} ({first['msg']}). Write it again."
        ) from None
    check_times(transcript.segments, name)
    check_usable(transcript, name)
    return transcript


def check_counts(items: Any, name: str) -> None:
    """Refuse too many segments or words while they are still JSON."""
    if isinstance(items, list):
        limits.SEGMENTS.check(len(items), name)
        members = (member for item in items if isinstance(item, dict) for member in item.items())
        lists = (v for key, v in members if isinstance(v, list) and field_of(key)[0] == "words")
        limits.TIMED_WORDS.check(sum(map(len, lists)), name)


def language_code(value: Any) -> str | None:
    """`en` for `en-US`. A language's name is no code."""
    code = re.fullmatch(r"([a-z]{2,3})(?:[-_][\w-]+)?", str(value))
    return code[1] if code else None


def read_segments(data: Any, name: str) -> Transcript:
    """A list of segments, bare or under `segments`; Whisper's `chunks` or `words`; or only one."""
    language = None
    if isinstance(data, dict):
        keyed = {key.lower(): value for key, value in data.items()}
        language = language_code(keyed.get("language"))
        fields = fields_of(data)
        lists = {key for key, value in keyed.items() if isinstance(value, list)}
        placed = fields.get("start") is not None or fields.get("speaker") is not None
        if listed := lists & {"segments", "chunks"}:
            data = keyed[max(listed)]
        elif lists == {"words"} and not placed:
            return Transcript(segments=tuple(_turns(keyed["words"], name)), language=language)
        elif isinstance(fields.get("text"), str) and lists <= {"words"} and _is_worded(data):
            data = [data]
    if not isinstance(data, list):
        keys = tidy(", ".join(list(data)[:5])[:80]) if isinstance(data, dict) else ""
        raise LayoutError(
            f"{name} is JSON in a layout that mediaqa cannot read (keys: {keys or 'none'}). "
            + ACCEPTED
        )
    return Transcript(segments=tuple(_segments(data, name)), language=language)


def _is_worded(item: dict[str, Any]) -> bool:
    """A `description` is text in a list of timed things, but much other JSON has one too."""
    return any(field == "text" and rank < UNUSUAL for field, rank in map(field_of, item))


def _turns(words: list[Any], name: str) -> list[Segment]:
    limits.TIMED_WORDS.check(len(words), name)
    spoken = []
    for item in words:
        who = fields_of(item).get("speaker") if isinstance(item, dict) else None
        speaker = speaker_label(as_text(who, "speaker", f"{name},"))
        spoken.append(Spoken(read_word(item, f"{name},"), speaker))
    segments = group_words(spoken, name=name)
    refuse_milliseconds(segments, name)
    return segments


def _segments(items: list[Any], name: str) -> list[Segment]:
    """A list in which nothing has text may still say who speaks when."""
    check_counts(items, name)
    turns_only = all(isinstance(item, dict) and _is_turn(fields_of(item).keys()) for item in items)
    read = [
        read_record(item, f"{name}, segment {number},", needs_text=not turns_only)
        for number, item in enumerate(items, 1)
    ]
    refuse_milliseconds(read, name)
    return [segment for segment in read if segment.text or turns_only]


def _is_turn(fields: Set[str]) -> bool:
    return {"start", "end", "speaker"} <= fields and not {"text", "words"} & fields
