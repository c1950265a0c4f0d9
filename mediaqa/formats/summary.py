"""A summary, in whatever shape it was written, as the statements that it makes."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise

from mediaqa import limits
from mediaqa.errors import InputError
from mediaqa.formats import jsontext, markup, times
from mediaqa.formats.jsontext import Node
from mediaqa.formats.outline import Block, read_blocks
from mediaqa.formats.sentences import sentence_starts
from mediaqa.formats.tags import MARKER, Labels, take_labels, take_leading_labels
from mediaqa.formats.textfiles import unify_lines
from mediaqa.segments import Source, Tag

_NAME = "The summary"
QUESTION, UNDETERMINED = "Open question", "Cannot be determined"
_FIELD_BREAK = re.compile(r"[|;,；] ?")
_NUMBERING = re.compile(r"^\d\d?[.)] (?=[A-Z])")
_LONE_TIME = re.compile(rf"{times.RANGE}\.?")
_TEXT_KEYS = {"text", "claim", "statement", "sentence", "summary", "description", "content"}
_LABEL_KEYS = {"tag", "source", "timestamp", "time", "start", "end", "start time", "end time"}


@dataclass(frozen=True)
class Statement:
    """One sentence of a summary, or one value of a field."""

    line: int
    """Where it begins, from 1."""
    text: str
    """Its words, without bullets, Markdown, labels or the field's name."""
    field: str | None = None
    section: str | None = None
    """The heading or the parent key that it stands under."""
    tag: Tag | None = None
    source: Source | None = None
    start: float | None = None
    """The time that it cites."""
    end: float | None = None


def read_summary(text: str) -> list[Statement]:
    """Read prose, lists, `Field: value` notes, Markdown or JSON, or any mix of them."""
    limits.SUMMARY.check(len(text), _NAME)
    statements = [found for block in _blocks(unify_lines(text)) for found in _statements(block)]
    if not statements:
        cause = "holds only headings or empty fields" if text.strip() else "is empty"
        raise InputError(f"{_NAME} {cause}. Give a summary with at least one statement.")
    return statements


def _blocks(text: str) -> Iterator[Block]:
    """JSON may begin on any line, as it does after a model's preamble or in a fence."""
    lines: list[tuple[int, str]] = []
    position, number, after_json = 0, 1, False
    while position < len(text):
        end = text.find("\n", position)
        end = len(text) if end < 0 else end
        line = text[position:end]
        if line.strip() and jsontext.opens_json(text, position):
            yield from read_blocks([row for row in lines if not row[1].startswith("//")])
            start = end - len(line.lstrip())
            _, position = jsontext.decode(text, start, _NAME)
            yield from _json_blocks(jsontext.read_tree(text[start:position], number, _NAME))
            number += text.count("\n", start, position)
            lines, after_json = [], True
            continue
        if after_json and re.match(r'[\s,]*(?:[\]}]|"[^"]*"\s*:)', line):
            raise jsontext.broken(_NAME, number, "more follows the closing bracket")
        after_json = after_json and not line.strip(", \t")
        lines.append((number, line))
        position, number = end + 1, number + 1
    yield from read_blocks(lines)


def _json_blocks(node: Node, field: str | None = None, section: str | None = None) -> list[Block]:
    value = node.value
    if isinstance(value, bool):
        value = "yes" if value else "no"
    if not value:
        return []
    if isinstance(value, str):
        parts = unify_lines(value).strip().split("\n")
        if len(parts) == 1:
            text = markup.strip_emphasis(markup.strip_bullet(markup.tidy(value)))
            return [Block(((node.line, text),), field, section)]
        return [
            replace(
                block,
                lines=tuple((node.line, text) for _, text in block.lines),
                field=block.field or field,
                section=block.section or section,
            )
            for block in read_blocks(list(enumerate(parts)))
        ]
    under = field or section
    members = [(_field_name(item[0]), item[1]) for item in value if isinstance(item, tuple)]
    if not members:
        items = [item for item in value if isinstance(item, Node)]
        return [block for item in items for block in _json_blocks(item, field, under)]
    labels, members = _json_labels(members)
    return [
        replace(block, labels=block.labels.over(labels))
        for name, child in members
        for block in _json_blocks(child, name or None, under)
    ]


def _json_labels(members: list[tuple[str, Node]]) -> tuple[Labels, list[tuple[str, Node]]]:
    """In `{"text": ..., "tag": ..., "start": ...}` the other keys label the text."""
    if not any(name.lower() in _TEXT_KEYS for name, _ in members):
        return Labels(), members
    tagged = any(name.lower() in ("tag", "source") for name, _ in members)
    labels, moments, kept = Labels(), [], []
    for name, node in members:
        key, value = name.lower(), node.value
        if key in _LABEL_KEYS and isinstance(value, str):
            seconds = key in ("start", "end") and re.fullmatch(r"\d{1,5}(?:\.\d+)?", value)
            found, rest = take_leading_labels(f"[{value.strip('[]')}]")
            if seconds:
                moments.append(float(value))
                continue
            if not rest and found.cited and (tagged or not times.could_be_clock(value)):
                moments += [t for t in (found.cited.start, found.cited.end) if t is not None]
                continue
            if not rest and not found.cited:
                labels = labels.over(found)
                continue
        kept.append((name, node))
    if moments:
        end = max(moments) if len(moments) > 1 else None
        labels = replace(labels, cited=times.Cited(min(moments), end))
    if labels:
        kept = [("" if name.lower() in _TEXT_KEYS else name, node) for name, node in kept]
    return labels, kept


def _field_name(key: str) -> str:
    """`refund_amount`, `refundAmount` and `REFUND-AMOUNT` are all "Refund amount"."""
    key = markup.tidy(key)
    if " " not in key:
        key = re.sub(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|[_-]+", " ", key).lower()
    key = key.strip(": ")
    return key[:1].upper() + key[1:]


def _statements(block: Block) -> Iterator[Statement]:
    text = " ".join(words for _, words in block.lines)
    line_ends = list(accumulate(len(words) + 1 for _, words in block.lines))
    field, section, carried = block.field, block.section, block.labels
    edges = [*_starts(text), len(text)]
    for start, end in pairwise(edges):
        opening, words = take_leading_labels(text[start:end].strip().rstrip("|;,； "))
        name, value = markup.split_field(words)
        if name and (value or start):
            field, words = name, value
            if block.field and name != block.field and block.field != block.section:
                section = block.field
            after_name, words = take_leading_labels(words)
            opening = opening.over(after_name)
        words = _NUMBERING.sub("", words)
        if opening.tag:
            carried = block.labels
        labels, words = take_labels(words, tag=opening.tag or carried.tag, cited=opening.cited)
        labels = opening.over(labels).over(carried)
        # A single moment dates its own sentence only: the next may be said much later.
        stretch = opening.cited if opening.cited and opening.cited.end is not None else None
        carried = Labels(opening.tag, opening.source, stretch).over(
            replace(carried, cited=None) if opening.cited else carried
        )
        if not any(map(str.isalnum, words)) and not (field and words.strip("-–—_.:?\"' ")):
            continue
        cited = labels.cited
        yield Statement(
            line=block.lines[bisect_right(line_ends, start)][0],
            text=words,
            field=field,
            section=section,
            tag=labels.tag,
            source=labels.source,
            start=cited.start if cited else None,
            end=cited.end if cited else None,
        )


def _starts(text: str) -> list[int]:
    """Where each statement begins: at a sentence or a further field, with the labels it owns."""
    markers = {marker.start(): marker for marker in MARKER.finditer(text)}
    closes = any(marker.end() >= len(text.rstrip(".")) for marker in markers.values())
    opening, words = take_leading_labels(text)
    labels_trail = closes and not opening
    starts = {0}
    taken = 0
    for start in sentence_starts(text)[1:]:
        if start < taken:
            continue
        while marker := markers.get(start):
            if not labels_trail and marker[0][0] in "[【" and marker.end() < len(text):
                break
            start = taken = marker.end() + (text[marker.end() : marker.end() + 1] == " ")
        if start < len(text) and not _LONE_TIME.fullmatch(text, start):
            starts.add(start)
    in_notes = markup.split_field(words)[0] is not None
    for gap in _FIELD_BREAK.finditer(text):
        ahead = text[gap.end() : gap.end() + 60]
        if gap[0][0] == "," and not (in_notes and ahead[:1].isupper()):
            continue
        if markup.split_field(ahead)[0] and not MARKER.match(text, gap.end()):
            starts.add(gap.end())
    return sorted(starts)
