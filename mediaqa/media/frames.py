"""A video's frames, upright and timed by the stream's own timestamps."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import TYPE_CHECKING, cast

import numpy as np
from numpy.typing import NDArray

from mediaqa import limits
from mediaqa.media.container import open_container, picture_stream
from mediaqa.media.recording import Recording

if TYPE_CHECKING:
    from av.container import InputContainer
    from av.packet import Packet
    from av.video.frame import VideoFrame
    from av.video.stream import VideoStream

Pixels = NDArray[np.uint8]

_LONGEST_SIDE = 2560
_WORTH_A_SEEK = 8.0
"""Seconds ahead from which seeking beats decoding on."""
_DENSE = 0.045
"""Seconds between frames."""
_BATCH = 16
_SAME_TIME = 0.0006
_PLANAR = ("yuv420p", "yuvj420p", "yuv422p", "yuvj422p", "yuv444p", "yuvj444p", "nv12", "gray")


@dataclass(frozen=True)
class Shown:
    """A frame, and for how long it is on show. Its pixels are converted only when asked for."""

    time: float
    until: float
    frame: VideoFrame
    stretch: float
    """The width of a pixel over its height."""

    @property
    def size(self) -> tuple[int, int]:
        """Width and height as a player shows them, but within what is worth reading."""
        width, height = self.frame.width * self.stretch, self.frame.height
        shrink = min(1, _LONGEST_SIDE / max(width, height))
        across, down = max(round(width * shrink), 1), max(round(height * shrink), 1)
        return (down, across) if self._turns % 2 else (across, down)

    def colour(self, size: tuple[int, int] | None = None) -> Pixels:
        """Blue, green and red, as OpenCV has them."""
        return self._upright(self.frame.to_ndarray(format="bgr24"), size or self.size)

    def grey(self, size: tuple[int, int]) -> Pixels:
        frame = self.frame
        if frame.format.name not in _PLANAR or frame.planes[0].line_size < 0:
            return self._upright(frame.to_ndarray(format="gray"), size)
        plane = frame.planes[0]
        rows = np.frombuffer(memoryview(cast(bytes, plane)), np.uint8).reshape(-1, plane.line_size)
        return self._upright(rows[: frame.height, : frame.width], size)

    @property
    def _turns(self) -> int:
        return round(self.frame.rotation / 90) % 4

    def _upright(self, pixels: NDArray[np.generic], size: tuple[int, int]) -> Pixels:
        import cv2

        lying = size[::-1] if self._turns % 2 else size
        sized = np.asarray(pixels, np.uint8)
        # Averaging is quick only by a whole factor.
        while sized.shape[1] >= 2 * lying[0] and sized.shape[0] >= 2 * lying[1]:
            half = (sized.shape[1] // 2, sized.shape[0] // 2)
            sized = np.asarray(cv2.resize(sized, half, interpolation=cv2.INTER_AREA), np.uint8)
        if sized.shape[1::-1] != lying:
            sized = np.asarray(cv2.resize(sized, lying), np.uint8)
        return np.ascontiguousarray(np.rot90(sized, self._turns), np.uint8)


def sampled(recording: Recording, per_second: int) -> Iterator[Shown]:
    """The frame on show at each tick, once. A frame that is held for long is never passed over."""
    with open_container(recording.path) as container:
        for shown in _frames(container, recording, thinned=True):
            if math.ceil(shown.time * per_second - 1e-3) < shown.until * per_second - 1e-3:
                yield shown


def frames_at(recording: Recording, times: Iterable[float]) -> Iterator[Shown]:
    """The frames that `sampled` gave with these times, in order. Never a neighbour instead."""
    wanted = sorted(set(times), reverse=True)
    may_seek = True
    while wanted:
        with open_container(recording.path) as container:
            sought = may_seek and wanted[-1] > _WORTH_A_SEEK
            if sought:
                _seek(container, recording.origin + wanted[-1] - 0.5)
            left = len(wanted)
            for shown in _frames(container, recording):
                if shown.time < wanted[-1] - _SAME_TIME:
                    continue
                found = shown.time <= wanted[-1] + _SAME_TIME
                if not found and sought and len(wanted) == left:
                    break
                wanted.pop()
                if found:
                    yield shown
                if not wanted or (may_seek and wanted[-1] - shown.time > _WORTH_A_SEEK):
                    break
            if len(wanted) == left:
                if not sought:
                    return
                may_seek = False  # The seek landed late, as it may in a file without an index.


def frames_between(recording: Recording, start: float, end: float) -> Iterator[Shown]:
    """Every frame that is on show at some time from `start` to `end`."""
    for run_up in (0.5, _WORTH_A_SEEK, start):
        with open_container(recording.path) as container:
            if sought := start - run_up > 0:
                _seek(container, recording.origin + start - run_up)
            frames = _frames(container, recording)
            first = next(frames, None)
            if sought and (first is None or first.time > start):
                continue  # The seek landed late.
            for shown in chain(filter(None, [first]), frames):
                if shown.time >= end:
                    break
                if shown.until > start:
                    yield shown
            return


def _seek(container: InputContainer, time: float) -> None:
    import av

    stream = picture_stream(container)
    if stream and stream.time_base:
        with suppress(av.FFmpegError):
            container.seek(int(time / stream.time_base), stream=stream)


def _frames(
    container: InputContainer, recording: Recording, *, thinned: bool = False
) -> Iterator[Shown]:
    stream = picture_stream(container)
    if stream is None:
        return
    stretch = float(stream.sample_aspect_ratio or 1)
    held: tuple[float, VideoFrame] | None = None
    for frame in _decoded(container, stream, thinned):
        if frame.pts is None:  # As in AVI, which only counts its frames.
            time = held[0] + 1 / float(stream.average_rate or 25) if held else 0.0
        else:
            time = max(frame.time - recording.origin, 0)
        time = round(time, 3)
        if held and time > held[0]:
            yield Shown(held[0], time, held[1], stretch)
        if not held or time >= held[0]:
            held = (time, frame)
    if held:
        yield Shown(held[0], max(recording.duration, held[0] + 0.001), held[1], stretch)


def _decoded(container: InputContainer, stream: VideoStream, thinned: bool) -> Iterator[VideoFrame]:
    """A damaged packet loses its frame, and not the rest of the video.

    `thinned` leaves out frames that no other is built on, but only where they come thick and
    fast: with a variable rate, such a frame can be a whole slide.
    """
    import av

    stream.codec_context.thread_type = "AUTO"
    # A later frame may be larger than the header says. The decoder counts its padding too.
    stream.codec_context.options = {"max_pixels": str(limits.PIXELS.most * 11 // 10)}
    batches = _batches(container, stream)
    before: list[Packet[VideoStream]] = []
    batch = next(batches, [])
    while batch:
        after = next(batches, [])
        stamps = [packet.pts for packet in (*before, *batch, *after)]
        times = sorted(stamp for stamp in stamps if stamp is not None)
        # Packets come out of order, so the ends of the run have holes.
        inner = times[_BATCH // 2 * bool(before) : -_BATCH // 2]
        gap = max((b - a for a, b in pairwise(inner)), default=math.inf)
        dense = len(times) == len(stamps) and gap * (stream.time_base or 1) <= _DENSE
        stream.codec_context.skip_frame = "NONREF" if thinned and dense and after else "DEFAULT"
        for packet in batch:
            with suppress(av.FFmpegError):
                yield from stream.decode(packet)
        before, batch = batch, after


def _batches(container: InputContainer, stream: VideoStream) -> Iterator[list[Packet[VideoStream]]]:
    import av

    batch = []
    with suppress(av.FFmpegError):
        for packet in container.demux(stream):
            batch.append(packet)
            if len(batch) == _BATCH:
                yield batch
                batch = []
    if batch:
        yield batch
