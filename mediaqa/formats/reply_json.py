"""The JSON in a reply, in whatever layout the model chose."""

import re
from collections.abc import Iterator
from typing import Any

from mediaqa import limits
from mediaqa.formats import jsontext, markup, reply_labels, reply_repair, reply_words
from mediaqa.formats.keys import plain_key, role_of
from mediaqa.formats.reply_draft import Draft, Piece
from mediaqa.formats.reply_records import read_record
from mediaqa.formats.reply_tables import read_cells
from mediaqa.formats.reply_turns import read_lines
from mediaqa.formats.stamps import SPAN, STAMP

_OPENS = re.compile(
    r"(?:^[ \t]*+(?:```\w*+ ?)?|(?<=[:=] )|(?<=[.!] )(?=\[\{)"
    r"|(?<=[}\]])|(?<=[}\]][, ])|(?<=[}\]], ))"
    r"(?P<json>(?:\[\s{0,80}+){0,3}+(?:\{\s{0,80}+(?:[\"'“][^\n]{1,80}?[\"'”] ?:|[a-zA-Z_]{1,40} ?:"
    r"(?! ?[\d:.]++\}))|\{\s{0,80}+(?:\"\w*+\"?|\})?\s*+\Z|\{\s{0,80}+//)"
    r"|\[\s{0,80}+(?:\[\s{0,80}+[\"'\d]|\"(?=[^\n]{0,500}?\"\s{0,80}+(?:,|\]\s*+(?:`|\Z)))|//)"
    r"|^\[\s{0,80}+\]|^\{\s{0,80}+\}|^\[\s*+\Z)",
    re.MULTILINE,
)
_WRAPPER = re.compile(
    r"segments?|results?|data|items|output|response|turns|utterances|chunks|statements|claims"
    r"|entries|lines|dialog(?:ue)?|conversation|subtitles|captions|evidence|sentences"
)
_ABOUT = re.compile(r"task|model|usage|file(?: ?name)?|meta ?data|speakers|notes?|format version")
_IS_TIME = re.compile(rf"[\[(]?{SPAN}[\])]?", re.IGNORECASE)


def split_json(text: str, draft: Draft) -> Iterator[tuple[str, Any]]:
    """Cut a reply into its JSON values, each with the text before it. The last value is `None`."""
    position = searched = 0
    jsontext.check_size(text, draft.name)
    while opening := _OPENS.search(text, searched):
        start = opening.start("json")
        lead = text[max(position, start - 300) : start].rpartition("\n")[2]
        labels = reply_labels.read_head(markup.strip_bullet(markup.tidy(lead))).piece
        if labels.start or labels.tag:  # It is quoted in a turn or a statement.
            searched = opening.end()
            continue
        end, closed = reply_repair.extent(text, start)
        try:
            value = reply_repair.loads(text[start:end])
        except (ValueError, RecursionError):
            value = reply_repair.repair(text[start:end], draft, closed=closed)
        yield text[position:start], [] if value is None else value
        position = searched = end
    yield text[position:], None


def read_json(value: Any, draft: Draft) -> None:
    """Add what a JSON value says."""
    if isinstance(value, dict) and "format_version" in value and "segments" in value:
        value = {key: value.get(key) for key in ("segments", "questions", "undetermined")}
    _read(value, "", Piece(), draft, 0)


def _read(value: Any, field: str, above: Piece, draft: Draft, depth: int) -> None:
    """`field` names a value that is no segment by itself. `above` has the labels around it."""
    limits.SEGMENTS.check(len(draft.pieces), draft.name)
    if depth > limits.DEPTH.most:
        draft.report("unparsed", f"JSON more than {limits.DEPTH.most} levels deep was left out.")
    elif isinstance(value, dict):
        _read_object(value, field, above, draft, depth + 1)
    elif isinstance(value, list):
        plain = len(value) > 1 and all(isinstance(item, str) for item in value)
        timed = plain and any(re.fullmatch(STAMP, item, re.IGNORECASE) for item in value[:2])
        if timed and not field and (row := read_cells(value)):
            draft.pieces.append(row)
            return
        for item in value:
            _read(item, field, above, draft, depth + 1)
    elif value is not None and value != "":
        text = ("yes" if value else "no") if isinstance(value, bool) else str(value)
        first = len(draft.pieces)
        read_lines(text, draft, whole=False)
        for piece in draft.pieces[first:]:
            piece.fill(above)
            piece.text = f"{field}: {piece.text}" if field else piece.text


def _read_object(
    members: dict[str, Any], field: str, above: Piece, draft: Draft, depth: int
) -> None:
    members = dict(members)
    for key in list(members):
        section = reply_words.section_named(plain_key(key))
        if section and not isinstance(members[key], bool):
            for text in _strings(members.pop(key)):
                draft.add_to(section, text)
    piece, rest = read_record(members.items(), draft)
    nested = any(_holds_objects(value) for value in rest.values())
    if not piece.text and piece.start and not nested:
        texts = [key for key, value in rest.items() if isinstance(value, str)]
        if texts:
            key = max(texts, key=lambda key: len(rest[key]))
            piece.text = markup.tidy(rest.pop(key))
            piece.speaker = key if reply_words.is_role(key) else piece.speaker
    own = bool(piece.labels() or piece.words)
    piece.fill(above)
    if piece.text and own and not (nested and _repeats(piece.text, rest)):
        _add(piece, field, draft)
        for key in [key for key, value in rest.items() if not _holds_objects(value)]:
            draft.leave_out("A field", f"{key}: {' '.join(_strings(rest.pop(key)))}")
    elif piece.text and nested and "answer" not in map(plain_key, members):
        if not _repeats(piece.text, rest):
            draft.leave_out("The text beside the segments", piece.text)
    elif piece.text:
        texts = [v for k, v in members.items() if role_of(k) == "text" and isinstance(v, str)]
        lines = texts and markup.tidy(texts[0]) == piece.text
        _read(texts[0] if lines else piece.text, field, above, draft, depth)
    elif own and not rest and not draft.has("truncated"):
        draft.leave_out("A segment with no words", str(members))
    for key, value in rest.items():
        name, labels = plain_key(key), Piece()
        if _IS_TIME.fullmatch(key[:80]) or name in ("media", "context", "assumption"):
            labels, name = reply_labels.read_marker(key.strip("[]()")) or labels, ""
        elif reply_words.is_role(key) and len(rest) == 1:
            labels, name = Piece(speaker=key), ""
        elif _ABOUT.fullmatch(name) and nested:
            if name.startswith("note"):
                draft.leave_out("A note", " ".join(_strings(value)))
            continue
        labels.fill(piece)
        unnamed = role_of(key) in ("text", "start") or _WRAPPER.fullmatch(name) or name.isdigit()
        _read(value, field if unnamed or not name else name.capitalize(), labels, draft, depth)


def _add(piece: Piece, field: str, draft: Draft) -> None:
    """Models repeat labels inside the text, or put them only there."""
    head = reply_labels.read_head(piece.text, named=False).piece if piece.text[0] == "[" else None
    if (
        head
        and head.text
        and not any(
            getattr(piece, label) not in (None, getattr(head, label)) for label in head.labels()
        )
    ):
        piece.fill(head)
        piece.text = head.text
    if piece.speaker:
        piece.text = piece.text.removeprefix(f"{piece.speaker}: ")
    if field and piece.speaker is None and markup.is_title(field) and not piece.source:
        piece.text = f"{field}: {piece.text}"
    draft.pieces.append(piece)


def _holds_objects(value: Any) -> bool:
    items = value if isinstance(value, list) else [value]
    return any(isinstance(item, dict | list) for item in items)


def _repeats(text: str, rest: dict[str, Any]) -> bool:
    """Whether a text is only its segments' words again, as Whisper's `text` is."""
    inner = set(re.findall(r"\w", "".join(_strings(rest)))) if " " not in text else None
    if inner is not None:
        return set(re.findall(r"\w", text)) <= inner and len(text) > 8
    return set(text.split()) <= set(" ".join(_strings(rest)).split())


def _strings(value: Any) -> Iterator[str]:
    waiting = [value]
    while waiting:
        value = waiting.pop()
        if isinstance(value, dict):
            waiting += reversed([v for k, v in value.items() if role_of(k) != "bookkeeping"])
        elif isinstance(value, list):
            waiting += reversed(value)
        elif value is not None:
            yield markup.tidy(str(value))
