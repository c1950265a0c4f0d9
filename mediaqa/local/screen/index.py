"""The index of a picture: read where it changes, and keep how long each line stays."""

import importlib
import re
import socket
import sys
from contextlib import suppress
from dataclasses import dataclass, field

import cv2
import numpy as np

from mediaqa.local.screen.changes import CELL, Change, Watcher, slices, watched_size
from mediaqa.local.screen.ocr import Found, find_lines, read_line
from mediaqa.local.screen.smudges import find_smudges, is_plain
from mediaqa.media.frames import Pixels, sampled
from mediaqa.media.recording import Recording
from mediaqa.pictures import Box, Picture, ScreenText, View

_SAMPLES_A_SECOND = 4
_LEGIBLE = 0.85
_SURE_OF_A_SIGN = 0.95
_LOWEST_LINE = 7
"""In pixels, with the detector's margins."""
_MOST_AREAS = 4
_MOST_LINES = 400
_CARD_LIKE = re.compile(r"(?:\d\D{0,2}){8}")

_Area = tuple[int, int, int, int]


@dataclass(eq=False)
class _Line:
    text: str
    confidence: float
    box: Box
    risky: bool = False
    """Whether it cannot be read, yet could be a card number."""
    start: float = 0.0


@dataclass
class _Index:
    """What is known so far."""

    live: list[_Line] = field(default_factory=list)
    texts: list[ScreenText] = field(default_factory=list)
    plain: dict[float, bool] = field(default_factory=dict)
    views: list[tuple[float, bool, list[float]]] = field(default_factory=list)

    def update(self, lines: list[_Line], change: Change, time: float) -> bool:
        """Take `lines` as all that is on the screen, and say whether its words have changed."""
        gone = [line for line in self.live if line not in lines]
        new = [line for line in lines if line not in self.live]
        start = change.since
        cut = change.new_scene or _is_another_slide(self.live, lines)
        for line in new:
            line.start = start
        self.close(gone, start)
        if cut or gone or new:
            self.views.append((start, cut, []))
        self.views[-1][2].append(time)
        self.live = lines
        return sorted(line.text for line in gone if line.text) != sorted(
            line.text for line in new if line.text
        )

    def close(self, lines: list[_Line], end: float) -> None:
        self.texts += [
            ScreenText(
                text=line.text,
                start=line.start,
                end=end,
                box=line.box,
                confidence=round(line.confidence, 3),
                masked=line.risky,
            )
            for line in lines
        ]


def index_picture(recording: Recording) -> Picture:
    """Read a video's picture. Nothing is masked yet. It has no views if no frame can be decoded."""
    _load_urllib3_quietly()
    index, size, end = _Index(), (0, 0), 0.0
    watcher: Watcher | None = None
    for shown in sampled(recording, _SAMPLES_A_SECOND):
        if watcher is None:
            size = shown.size
            watcher = Watcher(watched_size(size))
        end = max(recording.duration, shown.until)
        last = shown.time + 1 / _SAMPLES_A_SECOND >= recording.duration
        grey = shown.grey(watched_size(size))
        if change := watcher.look(grey, shown.time, shown.until, last=last):
            lines = _read(shown.colour(size), change, index.live)
            index.plain[shown.time] = is_plain(grey, [line.box for line in lines])
            fruitful = index.update(lines, change, shown.time)
            worded = [line.box for line in lines if len(line.text) > 2]
            watcher.note(change, shown.time, worded, fruitful=fruitful)
    index.close(index.live, end)
    ends = [*(start for start, _, _ in index.views), end][1:]
    views = [
        View(
            start=start,
            end=until,
            cut=cut,
            plain=all(map(index.plain.get, frames)),
            frames=tuple(frames),
        )
        for (start, cut, frames), until in zip(index.views, ends, strict=True)
    ]
    texts = sorted(index.texts, key=lambda text: (text.start, text.box.top, text.box.left))
    return Picture(width=size[0], height=size[1], views=tuple(views), texts=tuple(texts))


def _load_urllib3_quietly() -> None:
    """RapidOCR imports it unused, and as it loads it binds a socket to try IPv6.

    With that trial skipped, a local run makes no network call at all.
    """
    if "urllib3" in sys.modules:
        return
    has_ipv6, vars(socket)["has_ipv6"] = socket.has_ipv6, False
    try:
        with suppress(ImportError):
            vars(importlib.import_module("urllib3.util.connection"))["HAS_IPV6"] = has_ipv6
    finally:
        vars(socket)["has_ipv6"] = has_ipv6


def _read(image: Pixels, change: Change, live: list[_Line]) -> list[_Line]:
    """Every line of a frame. Those whose pixels are as they were are not read again."""
    height, width = image.shape[:2]
    longer = max(width, height)
    scale = float(np.clip(longer * 0.7, 800, 1344)) / longer
    lines = [line for line in live if not _is_touched(line.box, change)]
    for area in _areas(change, live, (width, height)):
        found = find_lines(image, area, min(scale, 3))[:_MOST_LINES]
        for place in [*found, *find_smudges(image, area, found)]:
            box = _box(place, width, height)
            same = [line for line in lines if line.box.level(box) > 0.6]
            if any(line.box.across(box) > 0.6 for line in same) and not _is_touched(box, change):
                continue
            if line := _line(image, place, box, live):
                lines = [old for old in lines if old not in same or old.box.across(box) <= 0.6]
                lines.append(line)
    return lines


def _line(image: Pixels, place: Found, box: Box, live: list[_Line]) -> _Line | None:
    """A line as it reads now, which may be one that was there before."""
    text, confidence = read_line(image, place)
    across, down = box.width * image.shape[1], box.height * image.shape[0]
    letters = sum(map(str.isalnum, text))
    needed = _LEGIBLE if letters > 2 else _SURE_OF_A_SIGN
    line = _Line(text, confidence, box)
    if not letters or confidence < needed or down < _LOWEST_LINE:
        if across < 3 * down:
            return None  # An icon, or a pattern in a photograph.
        line = _Line("", confidence, box, risky=bool(_CARD_LIKE.search(text)))
    for old in live:
        shift = max(abs(a - b) for (_, a), (_, b) in zip(old.box, box, strict=True))
        alike = (old.text.replace(" ", ""), old.risky) == (line.text.replace(" ", ""), line.risky)
        if alike and shift * image.shape[0] < 0.2 * down + 1:
            return old
    return line


def _areas(change: Change, live: list[_Line], size: tuple[int, int]) -> list[_Area]:
    """Rectangles of the frame that hold what has changed, and no line in part."""
    rows, columns = change.pixels.shape
    cells = cv2.dilate(change.cells.astype(np.uint8), np.ones((3, 5), np.uint8))
    for line in live:
        down, across = slices(line.box, *cells.shape)
        if _is_touched(line.box, change) or cells[down, across].any():
            cells[down, across] = 1
    while True:
        rectangles = cv2.connectedComponentsWithStats(cells)[2][1:, :4]
        if len(rectangles) > _MOST_AREAS:
            rectangles = np.array([cv2.boundingRect(cells)])
        before = np.count_nonzero(cells)
        for x, y, wide, high in rectangles:
            cells[y : y + high, x : x + wide] = 1
        if np.count_nonzero(cells) == before:
            break
    step = np.array([size[0] / columns, size[1] / rows] * 2) * CELL
    corners = (np.array([x, y, x + wide, y + high]) * step for x, y, wide, high in rectangles)
    return [(int(a), int(b), min(int(c), size[0]), min(int(d), size[1])) for a, b, c, d in corners]


def _is_touched(box: Box, change: Change) -> bool:
    return bool(np.count_nonzero(change.pixels[slices(box, *change.pixels.shape)]) >= 3)


def _box(place: Found, width: int, height: int) -> Box:
    left, top, right, bottom = np.round(np.divide(place.bounds, (width, height) * 2), 4).tolist()
    return Box(left=left, top=top, right=right, bottom=bottom)


def _is_another_slide(before: list[_Line], after: list[_Line]) -> bool:
    """Slides share a ground, so only their words tell: the largest line or most of them change."""
    old, new = ([line for line in lines if len(line.text) > 2] for lines in (before, after))
    if not old or not new:
        return False
    kept = {line.text for line in new}
    largest = max(old, key=lambda line: line.box.height)
    lost = sum(len(line.text) for line in old if line.text not in kept)
    is_heading = largest.box.y < 0.6
    return (is_heading and largest.text not in kept) or (
        len(old) > 2 and lost > 0.7 * sum(len(line.text) for line in old)
    )
