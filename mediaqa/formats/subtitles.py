"""SRT, WebVTT and SBV, with the speakers that Zoom, Teams and captioners write in them.

Players skip a cue that they cannot read. Here it is an error, since its words would go unscored.
"""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from mediaqa import limits
from mediaqa.errors import InputError
from mediaqa.formats.dialogue import split_speakers
from mediaqa.formats.markup import tidy
from mediaqa.formats.records import check_order, seconds
from mediaqa.results import Transcript
from mediaqa.segments import Segment

_STAMP = r"\d{1,4}(?::\d\d?){1,2}(?:[.,]\d{1,9}|:\d{3})?"
_TIMING = re.compile(
    rf"({_STAMP})(?: ?[-–—]{{1,2}}> ?|(?<=\.\d{{3}}),)({_STAMP})"
    r"(?: (?:align|position|line|size|vertical|region|[XY][12]):\S+)*+"
)
MEANT_AS_TIMING = re.compile(r"[\d:.,-]{3,}\S{0,9} ?-{1,2}>|\d:\d\d:\S{2,7},\d:\d\d:\S{2,7}$")
_NO_CUE = re.compile(r"(?:WEBVTT|NOTE)(?: |$)|(?:STYLE|REGION)$")
_VOICE = re.compile(r"<v(?:\.[^\s<>]*+)?(?: ([^<>]{0,200}))?>")
_MARKUP = re.compile(
    r"<rt>[^<>]*+|</?(?:[biucv]|ruby|rt|font|lang|span)(?:[. ][^<>]{0,200})?>|<[\d:.]{5,14}>"
    r"|\{\\[^{}]{1,80}\}",
    re.IGNORECASE,
)
_WORD_TIME = re.compile(r"<[\d:.]{5,14}><c>")
_FULL_NAME = re.compile(r"[^\W\d][\w'’-]*(?:,? [\w'’()-]+){1,3}")
_DASH = re.compile(r"(?:>>+|[-–—](?![\d-])) ?")


@dataclass
class _Cue:
    start: float | None
    end: float | None
    lines: list[str] = field(default_factory=list)


def is_subtitles(text: str) -> bool:
    """Whether a text opens as subtitles do, with times on a line of their own."""
    lines = [line for line in map(tidy, text[:5000].split("\n")) if line][:12]
    return bool(lines) and (
        lines[0].startswith("WEBVTT") or any(_TIMING.fullmatch(line) for line in lines)
    )


def read_subtitles(text: str, name: str, *, any_order: bool = False) -> Transcript:
    """A segment for each cue, or for each voice in it. `name` opens any error.

    With `any_order`, a cue that ends before it starts is left for the caller to report.
    """
    limits.SEGMENTS.check(text.count("-->"), name)
    cues = list(_cues([tidy(line) for line in text.split("\n")], name, any_order))
    if _WORD_TIME.search(text):
        _unroll(cues)
    _voice_names(cues)
    parts = [(cue, voice, words) for cue in cues for voice, words in _parts(cue.lines)]
    limits.SEGMENTS.check(len(parts), name)
    if not any(voice for _, voice, _ in parts):
        named = split_speakers([words for _, _, words in parts])
        parts = [(part[0], *pair) for part, pair in zip(parts, named, strict=True)]
    language = re.search(r"^Language: ([a-z]{2,3})\b", text[:200], re.MULTILINE)
    return Transcript(
        language=language[1] if language else None,
        segments=tuple(
            Segment(start=cue.start, end=cue.end, speaker=speaker, text=words)
            for cue, speaker, words in parts
            if words
        ),
    )


def _cues(lines: list[str], name: str, any_order: bool) -> Iterator[_Cue]:
    cue: _Cue | None = None
    aside = False
    for index, line in enumerate(lines):
        place = f"{name}, line {index + 1},"
        opens_block = not index or not lines[index - 1]
        if not line:
            aside = False
        elif timing := _TIMING.fullmatch(line):
            if cue:
                yield cue
            cue = _Cue(seconds(timing[1], "start", place), seconds(timing[2], "end", place))
            if not any_order:
                check_order(cue.start, cue.end, place)
            aside = False
        elif MEANT_AS_TIMING.match(line):
            raise InputError(
                f"{place} has times that cannot be read: {line[:40]!r}. "
                "Write them like 00:00:07.000 --> 00:00:11.890."
            )
        elif aside or (opens_block and _NO_CUE.match(line)):
            aside = True
        elif _names_a_cue(lines, index, awaited=bool(cue and not cue.lines)):
            continue
        elif cue and not (opens_block and (cue.lines or line.isdigit())):
            cue.lines.append(line)
        else:
            raise InputError(
                f"{place} belongs to no subtitle: there are no times above it. "
                "Add them, or remove the blank line before it."
            )
    if cue:
        yield cue


def _names_a_cue(lines: list[str], index: int, *, awaited: bool) -> bool:
    """Whether a line is the number or identifier above a cue's times."""
    below = [*lines[index + 1 : index + 3], "", ""]
    opens_block = not index or not lines[index - 1]
    if lines[index].isdigit():
        spaced = opens_block and not below[0]
        return (opens_block or not awaited) and bool(MEANT_AS_TIMING.match(below[spaced]))
    return opens_block and bool(MEANT_AS_TIMING.match(below[0]))


def _unroll(cues: list[_Cue]) -> None:
    """Automatic captions scroll: each cue shows the line before it again."""
    shown = ""
    for cue in cues:
        if cue.lines and _plain(cue.lines[0]) == shown and not _WORD_TIME.search(cue.lines[0]):
            del cue.lines[0]
        shown = next(filter(None, map(_plain, reversed(cue.lines))), shown)


def _voice_names(cues: list[_Cue]) -> None:
    """Text copied from Teams has the speaker's name alone on the first line of every cue."""
    names = [cue.lines[0] if len(cue.lines) > 1 else "" for cue in cues]
    if len(set(names)) < len(names) and all(_FULL_NAME.fullmatch(n) and n.istitle() for n in names):
        for cue in cues:
            cue.lines[0] = f"<v {cue.lines[0]}>"


def _parts(lines: list[str]) -> Iterator[tuple[str | None, str]]:
    """The words of each voice. A dash or a name that opens a line also marks another."""
    pieces = _VOICE.split("\n".join(lines))
    for voice, said in zip([None, *pieces[1::2]], pieces[::2], strict=True):
        turns: list[list[str]] = []
        for line in filter(None, map(_plain, said.split("\n"))):
            dash = _DASH.match(line)
            if not turns or (
                not voice and (dash or re.match(r"(?:[A-Z][\w.]* ?){1,2}\d?: ", line[:40]))
            ):
                turns.append([])
            turns[-1].append(line[dash.end() :] if dash else line)
        for turn in turns:
            yield _plain(voice or "") or None, " ".join(turn).strip()


def _plain(text: str) -> str:
    bare = _MARKUP.sub("", text)
    return tidy(re.sub(r"&#?\w{1,8};", lambda entity: html.unescape(entity[0]), bare))
