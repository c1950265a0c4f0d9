"""A recording on disk, read in pieces so that its length does not matter."""

from __future__ import annotations

import hashlib
import os
import stat
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from mediaqa import limits
from mediaqa.errors import InputError
from mediaqa.media.container import open_container, sound_stream, survey
from mediaqa.results import RecordingInfo

if TYPE_CHECKING:
    from av.audio.frame import AudioFrame
    from av.audio.stream import AudioStream
    from av.container import InputContainer

Samples = NDArray[np.float32]

BLOCK_SECONDS = 32
# Decoders need a run-up after a seek: a low-rate MP3 frame borrows bits from many before it.
_RUN_UP_SECONDS = 2.0
# A larger jump in the timestamps is a hole in the sound; a smaller one is rounding.
_HOLE_SECONDS = 0.03


@dataclass(frozen=True)
class Recording:
    """A media file that is known to be readable. Get one from `open_recording`."""

    info: RecordingInfo
    path: Path
    channels: int
    """0 for a video without a sound track."""
    origin: float = 0.0
    """The file's own timestamp for second 0."""
    pictures: int = 0
    """How many video tracks it has. Cover art is none."""

    @property
    def duration(self) -> float:
        """The length in seconds."""
        return self.info.duration

    @property
    def has_sound(self) -> bool:
        """Whether there is a sound track, silent or not."""
        return self.channels > 0

    def read(
        self, start: float, end: float, *, channel: int | None = None, rate: int = 16000
    ) -> Samples:
        """One channel, or the mix of all, for the part of `start` to `end` that exists."""
        if channel is not None and not 0 <= channel < self.channels:
            raise InputError(
                f"{self.path} has {self.channels} channel(s), counted from 0, "
                f"so there is no channel {channel}."
            )
        samples = self.read_channels(start, end, rate=rate)
        return mix(samples) if channel is None else samples[channel]

    def read_channels(self, start: float, end: float, *, rate: int = 16000) -> Samples:
        """Like `read`, but every channel, with the shape (channels, samples)."""
        first, last = round(max(start, 0) * rate), round(min(end, self.duration) * rate)
        nothing = np.zeros((self.channels, 0), np.float32)
        return np.concatenate([nothing, *self._blocks(first, last, rate)], axis=1)

    def blocks(self, *, rate: int = 16000) -> Iterator[Samples]:
        """The whole recording as (channels, samples) arrays, all but the last of equal length."""
        return self._blocks(0, round(self.duration * rate), rate)

    def _blocks(self, first: int, last: int, rate: int) -> Iterator[Samples]:
        """Lay the decoded sound on the recording's clock. What no frame covers is silence."""
        with closing(self._decode(first / rate, rate)) as pieces:
            piece = next(pieces, None)
            for left in range(first, last, BLOCK_SECONDS * rate):
                right = min(left + BLOCK_SECONDS * rate, last)
                block = np.zeros((self.channels, right - left), np.float32)
                while piece is not None:
                    position, samples = piece
                    low, high = max(position, left), min(position + samples.shape[1], right)
                    if low < high:
                        inside = samples[:, low - position : high - position]
                        block[:, low - left : high - left] = inside
                    if position + samples.shape[1] > right:
                        break
                    piece = next(pieces, None)
                yield np.nan_to_num(block, copy=False, posinf=0, neginf=0)

    def _decode(self, start: float, rate: int) -> Generator[tuple[int, Samples], None, None]:
        """Sound from some time before `start`, each piece with the index of its first sample."""
        import av

        run_up = _RUN_UP_SECONDS
        while True:
            with open_container(self.path) as container:
                stream = sound_stream(container)
                if stream is None:
                    return
                from_the_top = start <= run_up
                if not from_the_top:
                    try:
                        container.seek(round((self.origin + start - run_up) * av.time_base))
                    except av.FFmpegError:
                        run_up = start
                        continue
                pieces = self._resample(_frames(container, stream), rate)
                piece = next(pieces, None)
                if from_the_top or (piece is not None and piece[0] <= start * rate):
                    if piece is not None:
                        yield piece
                    yield from pieces
                    return
            run_up *= 8  # The seek landed late, as it may in a file without an index.

    def _resample(self, frames: Iterable[AudioFrame], rate: int) -> Iterator[tuple[int, Samples]]:
        """Resample each unbroken run of frames, and place it by its first timestamp."""
        import av

        resampler: av.AudioResampler | None = None
        position, expected, form = 0, 0.0, None

        def convert(frame: AudioFrame | None) -> Iterator[tuple[int, Samples]]:
            nonlocal position
            for converted in resampler.resample(frame) if resampler else ():
                packed = converted.to_ndarray().astype(np.float32, copy=False)
                yield position, packed.reshape(-1, self.channels).T
                position += converted.samples

        for frame in frames:
            time = expected if frame.time is None else frame.time - self.origin
            frame_form = (frame.format.name, frame.layout.name, frame.sample_rate)
            if frame_form != form or time - expected > _HOLE_SECONDS:
                yield from convert(None)
                same = frame.layout.nb_channels == self.channels
                layout = frame.layout if same else f"{self.channels}c"
                resampler = av.AudioResampler("flt", layout, rate)
                position, expected, form = round(time * rate), time, frame_form
            expected += frame.samples / frame.sample_rate
            yield from convert(frame)
        yield from convert(None)


def open_recording(path: str | os.PathLike[str]) -> Recording:
    """Check that `path` is a whole media file, and measure and hash it."""
    file = Path(path)
    try:
        status = file.stat()
        if stat.S_ISDIR(status.st_mode):
            raise InputError(f"{file} is a folder. Give one recording inside it.")
        if not stat.S_ISREG(status.st_mode):
            raise InputError(f"{file} is not a regular file. Save the recording to a file first.")
        if status.st_size == 0:
            raise InputError(f"{file} is empty. Copy or export the recording again.")
        limits.RECORDING_BYTES.check(status.st_size, str(file))
        contents = survey(file)
        with file.open("rb") as content:
            sha256 = hashlib.file_digest(content, "sha256").hexdigest()
    except FileNotFoundError:
        raise InputError(f"{file} does not exist. Check the path of the recording.") from None
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"Cannot read {file}: {cause}. Check the path and permissions.") from error
    info = RecordingInfo(path=str(file), sha256=sha256, duration=round(contents.duration, 3))
    return Recording(info, file.absolute(), contents.channels, contents.origin, contents.pictures)


def mix(samples: Samples) -> Samples:
    """Average (channels, samples) to one channel, turning over any that would cancel the rest."""
    total = np.zeros(samples.shape[1], np.float32)
    for channel in samples:
        scale = np.sqrt(np.square(total).sum() * np.square(channel).sum())
        total += -channel if (total * channel).sum() < -0.5 * scale else channel
    return total / np.float32(max(len(samples), 1))


def _frames(container: InputContainer, stream: AudioStream) -> Iterator[AudioFrame]:
    """Decode a stream. A damaged packet leaves a hole rather than ending the recording."""
    import av

    with suppress(av.FFmpegError):
        for packet in container.demux(stream):
            with suppress(av.FFmpegError):
                # A damaged frame can state a rate at which it would last for hours.
                frames = stream.decode(packet)
                yield from (f for f in frames if f.sample_rate >= limits.LOWEST_SAMPLE_RATE)
