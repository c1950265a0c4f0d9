"""Transcripts written as `Speaker: words`, with or without times, or as plain paragraphs."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import groupby

from mediaqa import limits
from mediaqa.formats import markup, sentences, times
from mediaqa.formats.tags import MARKER, take_leading_labels
from mediaqa.formats.textfiles import check_written_lines
from mediaqa.formats.times import RANGE, Cited
from mediaqa.segments import Segment
from mediaqa.text.roles import role_of_label

_NAME = r"[^\W\d_][\w.'’#&-]{0,30}(?:,? [\w.'’#&-]{1,30}){0,3}?"
_CLOCK = r"[\[(]?\d\d?:\d\d(?::\d\d)? ?[AaPp]\.?[Mm]\.?[\])]?"
_STAMP = rf"(?: ?{_CLOCK}|(?: [-–—|] | ?)[\[(]?(?P<time>{RANGE})[\])]?)"
_SPEAKER = re.compile(
    rf"(?:{_CLOCK} (?:- )?)?[\[<]?(?P<name>{_NAME}(?: \([^\W\d][^()]{{0,30}}\))?)[\]>]?{_STAMP}?"
    r" ?(?:：|:(?!//)(?:(?<!\d:)|(?!\d))) ?"
)
_CAPTION_SPEAKER = re.compile(
    r"\[(?P<bracketed>(?i:speaker|spk)[ _]?\w{1,3}|[^\[\]]{1,40}(?=\]:))\]:? ?"
    r"|(?P<name>[^\s:：\[,?!]++(?:,? [^\s:：,?!]++){0,5})(?:：|:(?: |$))"
)
_SPEAKER_ROW = re.compile(rf"(?P<name>{_NAME}){_STAMP}")
_EXPORTED = re.compile(
    r"(?P<name>Speaker \d{1,3}) (?P<time>\d\d:\d\d:\d\d) "
    rf"|\[(?P<bracketed>{_NAME})\] (?:(?P<early>00:\d\d:\d\d)|\d\d:\d\d:\d\d)$"
)
"""Rev's text, and Zoom's saved captions, which give the time of day."""
_ABOUT_THE_CALL = re.compile(
    r"(?:call |recording |meeting )?(?:date|time|duration|length|id|title|subject|topic|file"
    r"|language|participants|attendees|speakers|transcript|recorded|exported|generated|source)"
    r"(?: (?:on|at|by))?",
    re.IGNORECASE,
)
_LONGEST_TITLE = 12


@dataclass
class _Turn:
    speaker: str | None
    cited: Cited | None
    parts: list[str]


def read_dialogue(text: str, name: str = "The transcript") -> list[Segment]:
    """A line with no speaker or time carries on the turn above it. `name` opens any error."""
    limits.PROSE.check(len(text), name)
    check_written_lines(text, name)
    tidied = (markup.tidy(line) for line in text.split("\n"))
    lines = [
        "" if markup.is_rule(line) else markup.strip_emphasis(markup.strip_bullet(line))
        for line in tidied
    ]
    rows = [(line, _read_line(line)) for line in lines if line]
    speakers = _speakers([turn for _, turn in rows])
    if not speakers and not any(turn.cited for _, turn in rows):
        return _paragraphs(lines, name)
    turns: list[_Turn] = []
    for line, turn in rows:
        if turn.speaker not in speakers:
            turn = _read_line(line, named=False)
        above = turns[-1] if turns else None
        if above and _awaits(above, turn):
            above.speaker = above.speaker or turn.speaker
            above.cited, above.parts = above.cited or turn.cited, turn.parts
        elif turn.speaker or turn.cited:
            turns.append(turn)
        elif above:
            above.parts += turn.parts
        elif not _is_title_row(line):
            turns.append(turn)
    return [
        Segment(
            start=turn.cited.start if turn.cited else None,
            end=turn.cited.end if turn.cited else None,
            speaker=turn.speaker,
            text=" ".join(turn.parts),
        )
        for turn in turns
        if turn.parts
    ]


def is_exported(text: str) -> bool:
    """Whether a text opens as those that Rev and Zoom save."""
    return _EXPORTED.match(markup.tidy(text.lstrip()[:200].partition("\n")[0])) is not None


def split_speakers(lines: list[str]) -> list[tuple[str | None, str]]:
    """The speaker and the words of each caption, where some open with `Name:` or `[Speaker 1]`."""
    matches = [_CAPTION_SPEAKER.match(line) for line in lines]
    labels = [match and (match["name"] or match["bracketed"]) for match in matches]
    counts = Counter(label for label in labels if label)
    mostly_labelled = counts.total() * 2 > len(lines)
    names = {
        name
        for name, count in counts.items()
        if (mostly_labelled and (count > 1 or _is_capitalised(name) or " " not in name))
        or (_is_capitalised(name) and (count > 1 or name.isupper() or role_of_label(name)))
    }
    return [
        (label, line[match.end() :]) if match and label in names else (None, line)
        for line, match, label in zip(lines, matches, labels, strict=True)
    ]


def _awaits(above: _Turn, turn: _Turn) -> bool:
    """Whether `above` is only a time or a name, on a row of its own, that belongs to `turn`."""
    return not (above.parts or (above.speaker and turn.speaker) or (above.cited and turn.cited))


def _read_line(line: str, *, named: bool = True) -> _Turn:
    if named and (row := _EXPORTED.match(line)):
        time, said = row["time"] or row["early"], line[row.end() :]
        at = times.parse_range(time) if time else None
        return _Turn(row["name"] or row["bracketed"], at, [said] if said else [])
    cited, words = _take_time(line)
    speaker = None
    if named and (match := _SPEAKER.match(words) or _speaker_row(words)):
        speaker, words = match["name"], words[match.end() :]
        if cited is None and match["time"]:
            cited = times.parse_range(match["time"])
        elif cited is None and MARKER.match(words):
            cited, words = _take_time(words)
    if cited is None and (last := re.search(rf"\[({RANGE})\]$", words[-50:])):
        cited, words = times.parse_range(last[1]), words[: -len(last[0])].rstrip()
    return _Turn(speaker, cited, [words] if words else [])


def _take_time(line: str) -> tuple[Cited | None, str]:
    if re.fullmatch(RANGE, line):
        return times.parse_range(line), ""
    bare = re.match(rf"({RANGE}) (?:[-–—|] )?", line)
    if bare and _SPEAKER.match(line, bare.end()) and not re.match(_CLOCK, line):
        return times.parse_range(bare[1]), line[bare.end() :]
    labels, rest = take_leading_labels(line)
    # Spoken words may well begin "At 10:15, ...", so only a time in first place counts.
    return (labels.cited, rest) if labels.cited and not line[0].isalpha() else (None, line)


def _speaker_row(line: str) -> re.Match[str] | None:
    """`Ana Ruiz 0:03` above the words, as meeting recorders write."""
    match = _SPEAKER_ROW.fullmatch(line)
    return match if match and _is_capitalised(match["name"]) else None


def _is_capitalised(name: str) -> bool:
    return not any(word[0].islower() for word in name.split())


def _speakers(turns: list[_Turn]) -> set[str]:
    """The labels that are people: words before a colon can also be a heading or just speech."""
    counts = Counter(turn.speaker for turn in turns if turn.speaker)
    mostly_labelled = counts.total() * 10 >= len(turns) * 9
    names = {
        name
        for name, count in counts.items()
        if not _ABOUT_THE_CALL.fullmatch(name)
        and not markup.is_title(name)
        and (
            count > 1
            or _is_capitalised(name)
            or " " not in name
            or (mostly_labelled and markup.split_field(f"{name}: ")[0])
        )
    }
    opens = any(turn.speaker in names for turn in turns[:2])
    return names if opens or sum(counts[name] for name in names) > 1 else set()


def _is_title_row(line: str) -> bool:
    name, _ = markup.split_field(line)
    if name is not None or line.startswith("#") or markup.is_title(line):
        return True
    spoken = sentences.ends_with_stop(line) or line[0].islower()
    return not spoken and len(line.split()) <= _LONGEST_TITLE


def _paragraphs(lines: list[str], name: str) -> list[Segment]:
    """With no turns to go by, a sentence is the unit; or a line, where nothing is punctuated."""
    first = next((index for index, line in enumerate(lines) if line), 0)
    if markup.is_title(lines[first].strip("#: ")):
        lines = lines[first + 1 :]
    pieces: list[str] = []
    for _, group in groupby(lines, key=bool):
        paragraph = [line for line in group if line]
        if any(map(sentences.has_stop, paragraph)):
            paragraph = sentences.split_sentences(" ".join(paragraph))
        pieces += paragraph
    limits.SEGMENTS.check(len(pieces), name)
    return [Segment(text=piece) for piece in pieces if any(map(str.isalnum, piece))]
