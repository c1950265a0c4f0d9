"""A reply as lines without their dressing, and the labels that each one has."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace
from itertools import zip_longest

from mediaqa import limits
from mediaqa.formats import markup, reply_inline, reply_labels, reply_words, stamps
from mediaqa.formats.reply_cues import CUE, plain_lines
from mediaqa.formats.reply_draft import Draft, Piece
from mediaqa.formats.reply_labels import Head, read_head
from mediaqa.formats.reply_tables import read_rows
from mediaqa.formats.reply_words import NAME

_SLOWEST_WORD, _SHORTEST_TOPIC = 4.0, 15.0
"""Seconds. A long stretch with fewer words than this allows is summarised, not spoken."""
_HEADING = re.compile(r"#{1,6} |(?=(\*\*|__)[^*_]++\1:?$)")


@dataclass
class Line:
    """One line, or one of the statements that share a line."""

    text: str
    head: Head = field(default_factory=Head)
    apart: bool = False
    """Whether a blank line or a rule is above it."""
    ruled: bool = False
    bulleted: bool = False
    indented: bool = False
    heading: bool = False
    cue: bool = False
    row: bool = False


def split_lines(text: str, draft: Draft) -> list[Line]:
    """The lines that hold something, each with its labels read."""
    lines: list[Line] = []
    apart, ruled = True, False
    plain = plain_lines(text, draft)
    draft.count(limits.SEGMENTS, sum(bool(line.strip()) for line in plain))
    for item in read_rows(plain, draft):
        if isinstance(item, Piece):
            lines.append(Line(item.text, Head(item), apart=True, row=True))
            apart, ruled = True, False
            continue
        raw = markup.tidy(item.removeprefix(CUE))
        if not raw or markup.is_rule(raw):
            apart, ruled = True, ruled or bool(raw)
            continue
        body = markup.strip_bullet(raw)
        heading = _HEADING.match(body)
        words = markup.strip_emphasis(body[heading.end() :] if heading else body)
        words = markup.strip_bullet(words) if heading or body.startswith("**") else words
        words = reply_labels.plain_labels(words)
        line = Line(words, apart=apart, ruled=ruled, bulleted=body != raw, heading=bool(heading))
        line.indented, line.cue = item[0].isspace(), item.startswith(CUE)
        limits.SEGMENTS.check(sum(map(words.count, "[(<{【（")), draft.name)
        for number, part in enumerate(reply_inline.split_line(words) if words else ()):
            draft.count(limits.SEGMENTS, bool(number))
            lines.append(Line(part, bulleted=True) if number else replace(line, text=part))
        apart = ruled = False
    _read_heads(lines)
    return [line for line, below in zip_longest(lines, lines[1:]) if not _is_index(line, below)]


def _is_index(line: Line, below: Line | None) -> bool:
    """Whether a line only numbers the times below it, as in subtitles."""
    if not (below and line.apart and line.text.isdigit()) or below.apart:
        return False
    return bool(below.head.piece.end and not below.head.piece.text)


def _read_heads(lines: list[Line]) -> None:
    """Read each line's labels, then settle the doubtful ones by what the other lines do."""
    lines = [line for line in lines if not line.row]
    for line in lines:
        line.head = read_head(line.text)
    timed = [line.head for line in lines if line.head.piece.start]
    clocks = any(head.bare or head.keyed for head in timed) or (
        not timed and sum(bool(re.fullmatch(r"[\d:]{4,8}", line.text)) for line in lines) > 1
    )
    bracketed = sum(not head.bare for head in timed) * 2 >= len(timed)
    counted = len(timed) > 1 and [head.piece.start for head in timed] == [
        str(n + 1) for n in range(len(timed))
    ]
    for line in lines:
        head = line.head
        if (
            counted
            and line.text[0] == "["
            and head.piece.start
            and not (head.piece.end or head.keyed)
        ):
            line.text, line.bulleted = line.text.partition("]")[2].strip() or line.text, True
            line.head = read_head(line.text)
        elif head.bare and bracketed and head.piece.labels() == {"start"} and not line.apart:
            line.head = head if line.bulleted else Head(Piece(line.text))
        elif clocks and not head.piece.start:
            line.head = read_head(line.text, clocks=True)
    _settle_speakers(lines)


def _settle_speakers(lines: list[Line]) -> None:
    """A label that is no role is a person if it comes back, or if nothing makes it a field."""
    timed = [line.head for line in lines if line.head.piece.start]
    rows = Counter(head.piece.text for head in timed if head.piece.speaker is None)
    names = (len(text) < 40 and re.fullmatch(NAME, text) and text[-1] != "." for text in rows)
    if (
        rows.total() > len(rows) > 1
        and all(names)
        and all(map(reply_words.may_be_speaker, rows))
        and len(lines) >= 2 * len(timed)
    ):
        for head in timed:  # `[00:03] Ana Ruiz` above the words.
            if head.piece.speaker is None:
                head.piece.speaker, head.piece.text = head.piece.text, ""
    counts = Counter(line.head.piece.speaker for line in lines if line.head.label)
    all_differ = len(counts) > 3 and max(counts.values()) == 1
    under_time = any(not head.piece.text for head in timed)
    in_dialogue = False
    for line, below in zip_longest(lines, lines[1:]):
        piece = line.head.piece
        in_dialogue = in_dialogue or bool(piece.start and piece.speaker)
        if not (line.head.label and piece.speaker) or reply_words.is_role(piece.speaker):
            continue
        probe = replace(piece, text=piece.text or (below.text if below else ""))
        reply_inline.take_inner_labels(probe)
        listed = all_differ and (probe.end or not probe.start)
        stated = probe.tag or probe.source or listed or _is_sparse(probe)
        alone = not (probe.start or under_time or in_dialogue) and (len(counts) == 1 or timed)
        if counts[piece.speaker] == 1 and (stated or alone):
            line.heading = line.heading or bool(piece.start and not piece.text)
            piece.text = f"{line.head.label}: {piece.text}".strip()
            piece.speaker = piece.name = None


def _is_sparse(piece: Piece) -> bool:
    if not (piece.start and piece.end and piece.start.count(":") == 1):
        return False
    length = stamps.seconds(piece.end) - stamps.seconds(piece.start)
    return length > max(_SHORTEST_TOPIC, len(piece.text) / 5 * _SLOWEST_WORD)
