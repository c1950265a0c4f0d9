"""A transcript as the tokens that are compared, each with its speaker and its time."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from mediaqa.metrics import markers, spelling
from mediaqa.score_results import Normalization
from mediaqa.segments import Segment
from mediaqa.text.extraction import find_values
from mediaqa.text.language import with_digits
from mediaqa.text.numbers import find_numbers
from mediaqa.text.roles import is_known
from mediaqa.text.values import Value

Kind = Literal["numbers", "dates", "names"]

_PAUSE = 1.0
"""Seconds between two segments of a speaker after which a number does not run on."""
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u2060\ufeff]")
_DATES = ("day", "weekday", "month", "time")


@dataclass(slots=True)
class Token:
    """A word, a number, or a character of a script without spaces."""

    key: str
    """What is compared."""
    shown: str
    said: str
    """The text that it comes from. Empty where the token before it covers that too."""
    segment: int
    speaker: str | None
    time: float | None
    exact: bool
    """Whether the file states the time. Otherwise it is interpolated within the segment."""
    opens: bool = False
    """Whether it is the first of its segment."""
    glued: bool = False
    """Whether no space stands before it, as in the second half of `e-mail`."""
    optional: bool = False
    also: tuple[str, ...] = ()
    kind: Kind | None = None


def speaker_of(segment: Segment) -> str | None:
    """A channel tells people apart as well as a label does, and says as little of their roles."""
    if is_known(segment.speaker):
        return segment.speaker
    return None if segment.channel is None else f"Channel {segment.channel + 1}"


def tokenize(segments: Sequence[Segment], normalize: Normalization, language: str) -> list[Token]:
    """The tokens in order. A value may run on from one segment into the speaker's next."""
    tokens: list[Token] = []
    for run in _runs(segments):
        lines = [_Line(index, segments[index], normalize, language) for index in run]
        for token in _tokens(lines, normalize):
            last = tokens[-1] if tokens else None
            if last and last.key == "[card]" and token.key.startswith("[card"):
                # One card is one token, however many segments it is read out in.
                last.key = last.shown = last.said = token.key
                continue
            token.opens = not last or last.segment != token.segment
            if token.opens and token.time is not None and not token.exact and token.said:
                token.time, token.exact = segments[token.segment].start, True
            tokens.append(token)
    return tokens


class _Line:
    """A segment's text without what is ignored, and the time at each place in it."""

    def __init__(self, index: int, segment: Segment, normalize: Normalization, language: str):
        self.index, self.segment, self.speaker = index, segment, speaker_of(segment)
        self.text = segment.text
        self.stand_ins: dict[int, str] = {}
        if normalize != "none":
            self.text = _unified(self.text)
        if normalize == "spoken":
            self.text = with_digits(self.text, language)
        self._word_times: dict[int, float] = {}
        position = 0
        for word in segment.words:
            text = word.text if normalize == "none" else _unified(word.text)
            at = self.text.find(text, position, position + len(text) + 40)
            if at >= 0:
                position = at + len(text)
                if word.start is not None:
                    self._word_times[at] = word.start
        if normalize != "none":
            self.text, self.stand_ins = markers.without_markers(
                self.text, sounds=normalize == "spoken"
            )
        self.words: list[re.Match[str]] = []
        for match in re.finditer(r"\S+", self.text):
            before = self.words[-1][0] if self.words else ""
            if normalize != "spoken" or not markers.is_filler(match[0], before, language):
                self.words.append(match)

    def time_at(self, offset: int) -> tuple[float | None, bool]:
        start, end = self.segment.start, self.segment.end
        if offset in self._word_times:
            return self._word_times[offset], True
        if start is None or end is None:
            return start, False
        return start + (end - start) * offset / len(self.text), False


def _unified(text: str) -> str:
    return _INVISIBLE.sub("", unicodedata.normalize("NFKC", text))


def _runs(segments: Sequence[Segment]) -> Iterator[range]:
    first = 0
    for index in range(1, len(segments)):
        before, after = segments[index - 1], segments[index]
        pause = 0 if before.end is None or after.start is None else after.start - before.end
        if before.speaker != after.speaker or pause > _PAUSE:
            yield range(first, index)
            first = index
    yield range(first, len(segments))


def _tokens(lines: list[_Line], normalize: Normalization) -> Iterator[Token]:
    words = [(line, word) for line in lines for word in line.words]
    text = "".join(f" {word[0]}" for _, word in words)
    starts, position = [], 1
    for _, word in words:
        starts.append(position)
        position += len(word[0]) + 1
    numbers = list(find_numbers(text))
    values = find_values(text, numbers=numbers)
    kinds = _kinds(text, values)
    if normalize == "spoken":
        pieces = list(spelling.as_spoken(text, values, numbers))
    else:
        pieces = list((spelling.as_words if normalize == "basic" else spelling.as_written)(text))
    for index, piece in enumerate(pieces):
        place = bisect_right(starts, piece.start) - 1
        line, word = words[place]
        offset = word.start() + piece.start - starts[place]
        before, after = pieces[index - 1] if index else None, pieces[index + 1 : index + 2]
        continues = before is not None and before.start == piece.start
        said = "" if continues else text[piece.start : piece.end]
        shared = continues or (bool(after) and after[0].start == piece.start)
        key = piece.key
        if normalize != "none" and key == markers.STAND_IN:
            key = said = line.stand_ins[offset]
        time, exact = line.time_at(offset)
        yield Token(
            key=key,
            shown=key if shared else said,
            said=said,
            segment=line.index,
            speaker=line.speaker,
            time=time,
            exact=exact and not continues,
            glued=before is not None and not continues and before.end > starts[place],
            optional=piece.optional,
            also=piece.also,
            kind=kinds.get(piece.start) or kinds.get(piece.end - 1),
        )


def _kinds(text: str, values: Sequence[Value]) -> dict[int, Kind]:
    """What kind of value each offset lies in. A year belongs to the date before it."""
    kinds: dict[int, Kind] = {}
    date_end = None
    for value in values:
        gap = None if date_end is None else text[date_end : value.start]
        is_year = gap in (" ", ", ") and re.fullmatch(r"(?:19|20)\d\d", value.text)
        is_date = value.kind in _DATES or bool(is_year)
        date_end = value.end if is_date else None
        if value.kind != "email":
            kind: Kind = "dates" if is_date else "numbers"
            kinds.update(dict.fromkeys(range(value.start, value.end), kind))
    return kinds
