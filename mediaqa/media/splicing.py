"""A copy of a recording with sound put into it or text laid over it, written as a stream."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from mediaqa.errors import InputError
from mediaqa.media.clips import silence
from mediaqa.media.container import open_container, picture_streams, sound_stream
from mediaqa.media.recording import Recording, Samples
from mediaqa.media.uploads import ffmpeg_command, ffmpeg_file, steady_picture
from mediaqa.pictures import ScreenText
from mediaqa.segments import Span
from mediaqa.storage.scratch import run_helper, scratch_folder

_SLOWEST_FPS, _FASTEST_FPS = 10, 25
_CAPTION_WIDTH, _CAPTION_ROW = 1280, 56
_CAPTION_LETTERS = 56


@dataclass(frozen=True)
class Insert:
    """Sound that goes in at a time of the source, and moves all that follows."""

    at: float
    samples: Samples
    """With the shape (channels, samples), at the rate of the copy."""


@dataclass(frozen=True)
class Caption:
    """Text on the picture between two times of the source."""

    start: float
    end: float
    text: str


@dataclass(frozen=True)
class Splice:
    """What a copy holds. Inserts and captions are in time order, and inside `span`."""

    source: Recording
    span: Span
    rate: int
    inserts: Sequence[Insert] = ()
    captions: Sequence[Caption] = ()
    silenced: Sequence[Span] = ()
    hidden: Sequence[ScreenText] = ()
    """Text on the picture to blank."""

    @property
    def duration(self) -> float:
        added = sum(insert.samples.shape[1] for insert in self.inserts) / self.rate
        return self.span.end - self.span.start + added

    def write(self, target: Path) -> None:
        """Write `.wav` or `.flac` with the source's channels, or `.mp4` with the picture too."""
        if target.suffix != ".mp4":
            write_sound(target, self._blocks(), self.rate, self.source.channels)
            return
        with _plain_errors(target), scratch_folder(inside=target.parent) as folder:
            self._write_video(target, folder)

    def _blocks(self) -> Iterator[Samples]:
        """Only a short excerpt starts late, so that one is read at once."""
        start, end, rate = self.span.start, self.span.end, self.rate
        blocks = (
            [self.source.read_channels(start, end, rate=rate)]
            if start
            else beginning(self.source, end).blocks(rate=rate)
        )
        waiting, offset = [*self.inserts], round(start * rate)
        for block in blocks:
            silence(block, self.silenced, offset, rate)
            done = 0
            while waiting and (cut := round(waiting[0].at * rate) - offset) < block.shape[1]:
                yield block[:, done:cut]
                yield waiting.pop(0).samples
                done = cut
            yield block[:, done:]
            offset += block.shape[1]
        yield from (insert.samples for insert in waiting)

    def _write_video(self, target: Path, folder: Path) -> None:
        """The picture stands still during an insert, so it stays in step with the sound."""
        import ffmpeg

        start, (fps, width) = self.span.start, _rate_and_width(self.source)
        picture = steady_picture(self.source, start, fps)
        if self.captions:
            picture = picture.filter("scale", width, -2)
        for text in self.hidden:
            box, margin = text.box, text.box.height / 3
            sides = (
                box.left - margin,
                box.top - margin,
                box.width + 2 * margin,
                box.height + 2 * margin,
            )
            place = (
                f"{size}*{side:.4f}" for size, side in zip(("iw", "ih") * 2, sides, strict=True)
            )
            # The picture is read a few times a second, so text may come a little before it is seen.
            shown = f"between(t,{text.start - start - 0.5:.3f},{text.end - start + 0.5:.3f})"
            picture = picture.filter("drawbox", *place, color="gray", t="fill", enable=shown)
        for number, (caption, row) in enumerate(zip(self.captions, self._rows(), strict=True)):
            _draw(caption.text, banner := folder / f"{number}.png", width)
            shown = f"between(t,{caption.start - start:.3f},{caption.end - start:.3f})"
            overlay = ffmpeg.input(ffmpeg_file(banner), format="image2", pattern_type="none")
            picture = picture.overlay(overlay, x=0, y=f"H-h*{row + 1}", enable=shown)
        if self.inserts:
            delay = "+".join(
                f"gte(T,{insert.at - start:.3f})*{insert.samples.shape[1] / self.rate:.3f}"
                for insert in self.inserts
            )
            picture = picture.filter("setpts", f"PTS+({delay})/TB")
            picture = picture.filter("fps", fps=fps, start_time=0)
        streams = [picture]
        if self.source.has_sound:
            self.write(sound := folder / "sound.flac")
            streams.append(ffmpeg.input(ffmpeg_file(sound)).audio)
        output = ffmpeg.output(
            *streams,
            ffmpeg_file(target),
            t=f"{self.duration:.3f}",
            vcodec="libx264",
            preset="veryfast",
            pix_fmt="yuv420p",
            map_metadata="-1",
            map_chapters="-1",
        )
        status, complaints = run_helper(ffmpeg_command(output))
        if status:
            cause = complaints.partition("\n")[0][:200] or "it was stopped"
            raise InputError(
                f"ffmpeg could not make a copy of {self.source.info.path} ({cause}). "
                "Check the space on the disk, or export the video again as MP4."
            )

    def _rows(self) -> Iterator[int]:
        """Captions that are on show together stand one above the other."""
        free_from = [-1.0] * len(self.captions)
        for caption in self.captions:
            row = next(row for row, time in enumerate(free_from) if time < caption.start)
            free_from[row] = caption.end
            yield row


def write_sound(target: Path, blocks: Iterable[Samples], rate: int, channels: int) -> None:
    """Write (channels, samples) blocks as `.wav` or `.flac`."""
    import av

    form, layout = target.suffix[1:], f"{channels}c"
    codec: Any = "flac" if form == "flac" else "pcm_s16le"
    with _plain_errors(target), target.open("wb") as file, av.open(file, "w", form) as container:
        stream = container.add_stream(codec, rate=rate, layout=layout)
        position = 0
        for block in filter(np.size, blocks):
            packed = (block.T.clip(-1, 1) * 32767).round().astype(np.int16).reshape(1, -1)
            frame = av.AudioFrame.from_ndarray(packed, format="s16", layout=layout)
            frame.sample_rate, frame.pts = rate, position
            position += block.shape[1]
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))


def beginning(recording: Recording, seconds: float) -> Recording:
    """The start of a recording as a recording of its own, with no copy made."""
    if seconds >= recording.duration:
        return recording
    update = {"duration": seconds, "sha256": f"{recording.info.sha256}:{seconds:.3f}"}
    return replace(recording, info=recording.info.model_copy(update=update))


def sample_rate(recording: Recording) -> int:
    """The rate at which the sound is stored."""
    with open_container(recording.path) as container:
        stream = sound_stream(container)
        return (stream.rate if stream else 0) or 16000


@contextmanager
def _plain_errors(target: Path) -> Iterator[None]:
    import av

    try:
        yield
    except (OSError, av.FFmpegError) as error:
        raise InputError(
            f"Cannot write {target}: {error.strerror or error}. Check the space on the disk."
        ) from error


def _rate_and_width(recording: Recording) -> tuple[float, int]:
    """Of the copy. A picture too narrow for legible text is enlarged."""
    with open_container(recording.path) as container:
        stream = next(s for s in container.streams.video if s in picture_streams(container))
        rate, frame = float(stream.average_rate or 0), next(container.decode(stream), None)
    if frame is None:
        raise InputError(f"{recording.info.path} has no frame to show. Export it again as MP4.")
    sides = (frame.height, frame.width) if frame.rotation % 180 else (frame.width, frame.height)
    width = max(sides[0] * min(1, _CAPTION_WIDTH / max(sides)), _CAPTION_WIDTH / 2)
    return round(min(max(rate, _SLOWEST_FPS), _FASTEST_FPS), 3), 2 * round(width / 2)


def _draw(text: str, target: Path, width: int) -> None:
    """A banner as wide as the picture. Drawn here, the text never enters a filter graph."""
    import textwrap

    from matplotlib import get_data_path
    from PIL import Image, ImageDraw, ImageFont

    lines = textwrap.wrap(text, _CAPTION_LETTERS)
    height = _CAPTION_ROW * max(len(lines), 2)
    banner = Image.new("RGB", (_CAPTION_WIDTH, height), "white")
    font = ImageFont.truetype(Path(get_data_path()) / "fonts" / "ttf" / "DejaVuSans.ttf", 38)
    centre = (_CAPTION_WIDTH / 2, height / 2)
    ImageDraw.Draw(banner).text(
        centre, "\n".join(lines), "black", font, anchor="mm", align="center", spacing=14
    )
    banner.resize((width, max(height * width // _CAPTION_WIDTH, 2))).save(target)
