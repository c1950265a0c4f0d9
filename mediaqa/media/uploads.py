"""Compact copies of a recording, or of a stretch of it, to send to a model."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Literal
from urllib.parse import quote, unquote_to_bytes

from mediaqa.errors import InputError
from mediaqa.media.container import FORMATS
from mediaqa.media.recording import Recording, mix
from mediaqa.storage.scratch import end_helper, scratch_folder, undone

Form = Literal["mp3", "wav", "mp4"]

MIME_TYPES: dict[Form, str] = {"mp3": "audio/mp3", "wav": "audio/wav", "mp4": "video/mp4"}
BYTES_PER_SECOND: dict[Form, int] = {"mp3": 4_200, "wav": 32_100, "mp4": 60_000}
"""At most, over all but the shortest stretches."""

_RATE = 16000
_READ_SECONDS = 120
_LONGEST_SIDE = 1280
_LEAST_FREE_BYTES = 1_000_000
# In a file without an index a seek lands between key frames, and shows nothing until the next.
_RUN_UP_SECONDS = 20.0
_SOUND: dict[Form, dict[str, str]] = {
    "mp3": {"acodec": "libmp3lame", "audio_bitrate": "32k"},
    "wav": {"acodec": "pcm_s16le"},
    "mp4": {"acodec": "aac", "audio_bitrate": "32k"},
}
_PICTURE = {
    "vcodec": "libx264",
    "preset": "veryfast",
    "crf": "28",
    "maxrate": "400k",
    "bufsize": "2000k",
    "pix_fmt": "yuv420p",
    "movflags": "+faststart",
}


@contextmanager
def upload_copy(
    recording: Recording, start: float, end: float, form: Form, *, fps: float = 5
) -> Iterator[Path]:
    """A temporary file whose second 0 is `start`: mono sound and, in `mp4`, the picture.

    It holds neither the recording's name nor its tags.
    """
    end = min(end, recording.duration)
    if not 0 <= start < end:
        raise InputError(f"{recording.info.path} has nothing from {start:g} s to {end:g} s.")
    if form != "mp4" and not recording.has_sound:
        raise InputError(f"{recording.info.path} has no sound. Use a model that takes video.")
    with scratch_folder(recording.info) as folder:
        target = folder / f"recording.{form}"
        _encode(_command(recording, start, end, form, fps, target), recording, start, end)
        yield target


def ffmpeg_program() -> str:
    """The `ffmpeg` on PATH, or else the one that imageio-ffmpeg brings."""
    if found := shutil.which("ffmpeg"):
        return found
    import imageio_ffmpeg

    try:
        return str(imageio_ffmpeg.get_ffmpeg_exe())
    except RuntimeError:
        raise InputError("There is no ffmpeg on this machine. Install it on PATH.") from None


def ffmpeg_file(path: Path) -> str:
    """A file's name for ffmpeg-python, which fails on one that is not UTF-8.

    The prefix keeps a name such as `concat:a|b` or `-y` from being read as anything but a name.
    """
    return f"file:{quote(os.fsencode(path))}"


def ffmpeg_command(output: Any) -> list[str]:
    """The command line, with the true name of each `ffmpeg_file`."""
    arguments = (
        os.fsdecode(unquote_to_bytes(argument)) if argument.startswith("file:") else argument
        for argument in output.get_args()
    )
    return [ffmpeg_program(), "-nostdin", "-y", "-loglevel", "error", *arguments]


def _command(
    recording: Recording, start: float, end: float, form: Form, fps: float, target: Path
) -> list[str]:
    import ffmpeg

    streams, options = [], {"t": f"{end - start:.3f}", "map_metadata": "-1", "map_chapters": "-1"}
    if form == "mp4":
        streams.append(steady_picture(recording, start, fps))
        options |= _PICTURE
    if recording.has_sound:
        streams.append(ffmpeg.input("pipe:0", format="f32le", ar=_RATE, ac=1).audio)
        options |= _SOUND[form]
    output = ffmpeg.output(*streams, ffmpeg_file(target), **options)
    return ffmpeg_command(output)


def steady_picture(recording: Recording, start: float, fps: float) -> Any:
    """The frame on show at each moment, even one that appeared long before the cut."""
    import ffmpeg

    run_up = min(start, _RUN_UP_SECONDS)
    seek = {"ss": f"{start - run_up:.3f}", "noaccurate_seek": None} if start > run_up else {}
    source = ffmpeg.input(
        ffmpeg_file(recording.path), format_whitelist=FORMATS, protocol_whitelist="file", **seek
    )
    shrink = f"min(1,{_LONGEST_SIDE}/max(iw,ih))"
    return (
        source["V:0"]
        .filter("setpts", f"PTS-{run_up:.3f}/TB")
        .filter("tpad", stop=-1, stop_mode="clone")
        .filter("fps", fps=fps, start_time=0, round="up")
        .filter("scale", f"ceil(iw*{shrink}/2)*2", f"ceil(ih*{shrink}/2)*2")
    )


def _encode(command: list[str], recording: Recording, start: float, end: float) -> None:
    """The sound is decoded here, so that its clock and its mix are the ones that checks use."""
    with tempfile.TemporaryFile() as log:
        try:
            process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=log, stderr=log)
        except OSError as error:
            raise InputError(f"Cannot run {command[0]}: {error.strerror}. Reinstall it.") from None
        with undone(lambda: end_helper(process)):
            # A broken pipe means that ffmpeg has stopped; its status and log say why.
            with suppress(OSError), process.stdin or log as pipe:
                while recording.has_sound and start < end:
                    channels = recording.read_channels(start, min(start + _READ_SECONDS, end))
                    pipe.write(mix(channels).clip(-1, 1).astype("<f4").tobytes())
                    start += _READ_SECONDS
            process.wait()
        if process.returncode:
            log.seek(0)
            cause = log.readline(200).decode("utf-8", "replace").strip()
            advice = "Export the recording again as WAV, MP3 or MP4."
            if shutil.disk_usage(tempfile.gettempdir()).free < _LEAST_FREE_BYTES:
                # Its log is on that disk too.
                cause = f"{tempfile.gettempdir()} is full"
                advice = "Free some space, or set TMPDIR to another folder."
            raise InputError(
                f"ffmpeg could not make a copy of {recording.info.path} to send ({cause}). {advice}"
            )
