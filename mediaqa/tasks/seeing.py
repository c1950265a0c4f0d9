"""The picture's index, masked and kept, and what a model is given of it."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from mediaqa.local.screen.layout import BETWEEN_FACTS, UNREADABLE, Page, is_number
from mediaqa.media.recording import Recording
from mediaqa.media.stills import stills
from mediaqa.pictures import Picture, ScreenText
from mediaqa.providers.protocol import Image
from mediaqa.results import Finding, Transcript
from mediaqa.segments import Segment
from mediaqa.storage import cache
from mediaqa.text.masking import Patterns, mask_segments

INDEX_VERSION = 1
"""Raise it when reading or masking the screen changes."""
_CACHE_KIND = "pictures"
_SENT_SIDE = 1024
_PART_OF_A_CARD = 6
"""Digits in a row. More than the four that a card keeps."""


def see(recording: Recording, patterns: Patterns = ()) -> Picture | None:
    """What a video shows, from the cache if the same bytes were read before. `None` for sound."""
    if not recording.pictures:
        return None
    key = {
        "sha256": recording.info.sha256,
        "mask": [pattern.pattern for pattern in patterns],
        "version": INDEX_VERSION,
    }
    picture = cache.load(_CACHE_KIND, key, Picture, recording.info)
    if picture is None:
        from mediaqa.local.screen.index import index_picture

        picture = mask_picture(index_picture(recording), patterns)
        cache.store(_CACHE_KIND, key, picture, recording.info)
    return picture


def with_picture(heard: Transcript, recording: Recording, picture: Picture) -> Transcript:
    """A transcript that says how the picture was read."""
    update = {
        "models": heard.models | {"screen_reader": "RapidOCR"},
        "findings": (*heard.findings, *_findings(recording, picture)),
    }
    return heard.model_copy(update=update)


def _findings(recording: Recording, picture: Picture) -> Iterator[Finding]:
    """What of a video's picture was not read."""
    if not picture.views:
        message = "No frame of the picture can be decoded. Export the video again as MP4."
        yield Finding(code="picture-unreadable", message=message)
    elif recording.pictures > 1:
        message = (
            f"The file has {recording.pictures} video tracks. Only the one of "
            f"{picture.width}x{picture.height} was read."
        )
        yield Finding(code="several-pictures", message=message)


def mask_picture(picture: Picture, patterns: Patterns = ()) -> Picture:
    """Mask lines as speech is masked, each among those that it is shown with."""
    words: dict[ScreenText, str] = {}
    for view in picture.views:
        page = Page(picture.texts_at(view.start))
        pairs = [
            [label, line]
            for line in page.lines
            if is_number(line.text) and (label := page.above(line))
        ]
        for lines in ([line for row in page.rows for line in row], *pairs):
            masked, _ = mask_segments([Segment(text=line.text) for line in lines], patterns)
            for line, segment in zip(lines, masked, strict=True):
                if segment.text != line.text:
                    words.setdefault(line, segment.text)
    # A card that is being typed, or is half hidden, is not known for one by its own digits.
    cards = "".join(_digits(line.text) for line, text in words.items() if "[card" in text)
    for line in picture.texts if cards else ():
        runs = re.findall(r"\d[\d -]*\d", line.text) if line not in words else ()
        for run in runs:
            if len(_digits(run)) >= _PART_OF_A_CARD and _digits(run) in cards:
                words[line] = words.get(line, line.text).replace(run, "[card]")
    texts = tuple(
        line.model_copy(update={"text": words[line], "masked": True}) if line in words else line
        for line in picture.texts
    )
    return picture.model_copy(update={"texts": texts})


def with_screen_text(heard: Transcript, picture: Picture) -> Transcript:
    """Speech and screen text in one, in order of time, each marked as heard or seen."""
    shown = _screen_segments(picture)
    said = [segment.model_copy(update={"source": "heard"}) for segment in heard.segments]
    timed = all(segment.start is not None for segment in said)
    segments = sorted([*shown, *said], key=lambda s: s.start or 0) if timed else [*shown, *said]
    return heard.model_copy(update={"segments": tuple(segments)}) if shown else heard


def _screen_segments(picture: Picture) -> list[Segment]:
    """The screen's text: a segment for each slide, and one for what is later added to it."""
    segments = []
    for scene in picture.scenes():
        pages = [Page(picture.texts_at(view.start)) for view in scene]
        shown = [_sentences(page) for page in pages]
        for number, (before, now) in enumerate(pairwise([[], *shown])):
            by_end: dict[float, list[str]] = {}
            for sentence in (sentence for sentence in now if sentence not in before):
                last = number
                while last + 1 < len(shown) and sentence in shown[last + 1]:
                    last += 1
                by_end.setdefault(scene[last].end, []).append(sentence)
            segments += [
                Segment(
                    start=scene[number].start, end=end, text=BETWEEN_FACTS.join(new), source="seen"
                )
                for end, new in by_end.items()
            ]
    return segments


def images(recording: Recording, picture: Picture, times: Sequence[float]) -> tuple[Image, ...]:
    """Frames to send to a model."""
    sides = dict.fromkeys(times, _SENT_SIDE)
    made = stills(recording, picture, sides)
    return tuple(Image(recording.info.sha256, time, jpeg) for time, jpeg in made)


def _sentences(page: Page) -> list[str]:
    facts = [fact.text for fact in (page.title, *page.facts) if fact]
    return list(dict.fromkeys([*facts, *[UNREADABLE] * bool(page.unread)]))


def _digits(text: str) -> str:
    return re.sub(r"\D", "", text)
