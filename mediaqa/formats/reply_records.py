"""Named values, from a JSON object or a table's row, as a segment."""

import re
import unicodedata
from collections.abc import Iterable
from typing import Any

from mediaqa import limits
from mediaqa.formats import markup, reply_labels
from mediaqa.formats.keys import plain_key, role_of
from mediaqa.formats.reply_draft import Draft, Piece
from mediaqa.formats.reply_words import NO_SPEAKER
from mediaqa.formats.stamps import find_stamps, seconds


def read_record(members: Iterable[tuple[str, Any]], draft: Draft) -> tuple[Piece, dict[str, Any]]:
    """The piece that some named values make, and the values that have no place in it."""
    piece, rest = Piece(), dict[str, Any]()
    title, length = "", None
    for key, value in members:
        role = role_of(key)
        if value is None or value in ("", [], {}) or role == "bookkeeping":
            continue
        text = markup.tidy(value) if isinstance(value, str) else ""
        if role in ("start", "end", "length"):
            stamps = _stamps(key, value, draft)
            if role == "length":
                length = stamps[0] if stamps else None
            elif role == "end":
                piece.end = stamps[-1] if stamps else piece.end
            elif stamps and not piece.start:
                piece.start, piece.end = stamps[0], stamps[-1] if stamps[1:] else piece.end
        elif role == "words" and isinstance(value, list):
            draft.count(limits.TIMED_WORDS, len(value))
            piece.words = [word for item in value if (word := _word(item, draft)).text]
        elif role == "speaker" and text and piece.speaker is None:
            piece.fill(reply_labels.read_speaker(text))
        elif role == "name" and text and not piece.name:
            piece.name = None if NO_SPEAKER.fullmatch(text) else text
        elif role == "kind" and (found := _kind(value)):
            piece.fill(found)
        elif role == "title" and text and not title:
            title = text
        elif role in ("text", "words") and text and not piece.text:
            piece.text = text
        else:
            rest[key] = value
    if length and piece.start and not piece.end:
        piece.end = _after(piece.start, length)
    if piece.name and piece.speaker is None and piece.text:
        piece.speaker, piece.name = piece.name, None
    spoken = piece.text or " ".join(word.text for word in piece.words)
    piece.text = ": ".join(filter(None, [title, spoken]))
    return piece, rest


def _stamps(key: str, value: Any, draft: Draft) -> list[str]:
    if isinstance(value, dict):
        if any(plain_key(name) in ("minutes", "seconds") for name in value):
            value = " ".join(f"{number} {unit}" for unit, number in value.items())
        else:
            value = list(value.values())
    parts = [part for part in value if part is not None] if isinstance(value, list) else [value]
    text = markup.tidy(" - ".join(map(str, parts))).strip("[]()<> ")
    text = unicodedata.normalize("NFKC", text)
    if re.fullmatch(r"\d(?:\.\d{1,17})?[eE][+-]?0?\d", text):
        text = f"{float(text):.6f}"
    if not text or NO_SPEAKER.fullmatch(text):
        return []
    found = reply_labels.read_marker(re.sub(r"[\[\]()]", "", text)) if len(text) < 120 else None
    if not found or not found.start or text.startswith("-"):
        draft.leave_out("A time that cannot be read", text)
        return []
    unit = re.search(r" (?:(ms|milli\w*)|s|secs?|seconds)$", plain_key(key).replace("mm ss", ""))
    suffix = "" if not unit else "ms" if unit[1] else "s"
    stamps = filter(None, [found.start, found.end])
    return [stamp + suffix if re.fullmatch(r"[\d.,]+", stamp) else stamp for stamp in stamps]


def _after(start: str, length: str) -> str | None:
    """The end as a stamp of the start's kind, so that both get the same reading."""
    total = f"{seconds(start) + seconds(length):.6f}".rstrip("0").rstrip(".")
    stamps = find_stamps(total if re.fullmatch(r"[\d.]+", start) else f"{total}s")
    return stamps[0] if stamps else None


def _word(item: Any, draft: Draft) -> Piece:
    if isinstance(item, dict):
        return read_record(((k, v) for k, v in item.items() if k != "words"), draft)[0]
    return Piece(markup.tidy(item) if isinstance(item, str) else "")


def _kind(value: Any) -> Piece | None:
    text = " and ".join(map(str, value)) if isinstance(value, list) else str(value)
    if NO_SPEAKER.fullmatch(text):
        return Piece()
    found = reply_labels.read_marker(text[:120].strip("[]() ").replace("_", " "))
    return found if found and (found.tag or found.source) else None
