"""Segments for files that list only words, and speakers for files that name only channels."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from mediaqa import limits
from mediaqa.formats.sentences import ends_with_stop
from mediaqa.segments import Segment, Word

_PAUSE_SECONDS = 1.0
_LONGEST_SECONDS = 15.0
_UNSPACED = "\u3000-\u30ff\u3400-\u9fff\uff00-\uffef"
_NEEDLESS_SPACE = re.compile(f"(?<=[{_UNSPACED}]) (?=[{_UNSPACED}])")


class Spoken(NamedTuple):
    """A word, and where it belongs."""

    word: Word
    speaker: str | None = None
    channel: int | None = None
    recording: str | None = None


def running_text(words: Iterable[str]) -> str:
    """Chinese and Japanese are written without spaces."""
    return _NEEDLESS_SPACE.sub("", " ".join(words))


def group_words(
    spoken: Iterable[Spoken],
    join: Callable[[Iterable[str]], str] = running_text,
    name: str = "The transcript",
) -> list[Segment]:
    """A segment runs, on its own channel, to a sentence's end, a pause or another speaker."""
    runs: list[list[Spoken]] = []
    latest: dict[tuple[str | None, int | None], list[Spoken]] = {}
    for item in spoken:
        if not item.word.text:
            continue
        run = latest.get((item.recording, item.channel))
        if run is None or not _continues(run, item):
            run = latest[item.recording, item.channel] = []
            runs.append(run)
            limits.SEGMENTS.check(len(runs), name)
        run.append(item)
    return [
        Segment(
            recording=run[0].recording,
            start=min((i.word.start for i in run if i.word.start is not None), default=None),
            end=max((i.word.end for i in run if i.word.end is not None), default=None),
            text=join(item.word.text for item in run),
            speaker=run[0].speaker,
            channel=run[0].channel,
            words=tuple(item.word for item in run),
        )
        for run in runs
    ]


def _continues(run: list[Spoken], item: Spoken) -> bool:
    first, last, word = run[0].word, run[-1].word, item.word
    if item.speaker != run[0].speaker:
        return False
    if word.start is None:
        return True
    pause = 0 if last.end is None else word.start - last.end
    length = 0 if first.start is None else word.start - first.start
    stops = ends_with_stop(last.text) and not word.text[0].islower() and len(last.text) > 1
    is_title = re.fullmatch(r"(?:Mrs?|Ms|Dr|St|[A-Z])\.", last.text)
    return (
        pause < _PAUSE_SECONDS and 0 <= length < _LONGEST_SECONDS and not (stops and not is_title)
    )


def with_channel_speakers(segments: Sequence[Segment]) -> list[Segment]:
    """Each of several channels is another party, even where their labels are the same.

    A lone channel says nothing about who speaks, so it is dropped.
    """
    channels: dict[str | None, set[int | None]] = {}
    heard_on: dict[tuple[str | None, str | None], set[int | None]] = {}
    for segment in segments:
        channels.setdefault(segment.recording, set()).add(segment.channel)
        heard_on.setdefault((segment.recording, segment.speaker), set()).add(segment.channel)
    labelled = []
    for segment in segments:
        if len(channels[segment.recording]) < 2:
            segment = segment.model_copy(update={"channel": None})
        elif segment.channel is not None and (
            not segment.speaker or len(heard_on[segment.recording, segment.speaker]) > 1
        ):
            speaker = f"Channel {segment.channel} {segment.speaker or ''}".strip()
            segment = segment.model_copy(update={"speaker": speaker})
        labelled.append(segment)
    return labelled
