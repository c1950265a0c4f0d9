"""Opening a media file safely, and finding out whether it is whole."""

from __future__ import annotations

import struct
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any, BinaryIO

from mediaqa import limits
from mediaqa.errors import InputError

if TYPE_CHECKING:
    from av.audio.frame import AudioFrame
    from av.audio.stream import AudioStream
    from av.container import InputContainer
    from av.packet import Packet
    from av.video.stream import VideoStream

# Only formats that hold their own media. Playlists, concat scripts and manifests name other files
# or addresses, and FFmpeg recognises them by content whatever the file is called.
FORMATS = (
    "wav,w64,aiff,au,caf,nistsphere,mp3,aac,ac3,eac3,flac,ogg,amr,gsm,wv,"
    "mov,matroska,avi,asf,flv,mpegts,mpeg"
)
_PLAYLIST_MARKS = (b"#extm3u", b"ffconcat", b"[playlist]", b"<mpd", b"<asx", b"<playlist")
# Formats whose stated duration is a record of what was written, not an estimate from the bit rate.
_STATE_DURATION = {"flac", "mov", "matroska", "aiff", "wv"}
# What recorders that write to a pipe put in a WAV header lies just around 2 GiB or below 4 GiB.
_PLACEHOLDER_SIZES = (range(0x7FFF0000, 0x80010000), range(0xFFFF0000, 0x100000000))


@dataclass(frozen=True)
class Contents:
    """What a file really holds."""

    duration: float
    channels: int
    origin: float
    """The timestamp that counts as second 0."""
    pictures: int


@contextmanager
def open_container(path: Path) -> Iterator[InputContainer]:
    """Open `path` such that FFmpeg can reach nothing else, and never reads the name as a URL."""
    import av

    options = {"format_whitelist": FORMATS, "protocol_whitelist": "none"}
    options["max_size"] = "32768"  # Of a WAV file's packets. Small ones take far longer to read.
    # Before version 19, PyAV fails on a tag that is not UTF-8 unless it is told otherwise.
    lenient: Any = {"metadata_errors": "ignore"} if _version(av) < 19 else {}
    try:
        with (
            path.open("rb") as file,
            av.open(file, "r", container_options=options, **lenient) as container,
        ):
            yield container
    except (av.FFmpegError, OSError) as error:
        raise _unreadable(path) from error


def sound_stream(container: InputContainer) -> AudioStream | None:
    """The sound track that a player would choose."""
    from av.stream import Disposition

    streams = container.streams.audio
    marked = [stream for stream in streams if stream.disposition & Disposition.default]
    return next(iter(marked or streams), None)


def picture_streams(container: InputContainer) -> list[VideoStream]:
    """The video tracks, the largest of those that a player would choose first. No cover art."""
    from av.stream import Disposition

    still = Disposition.attached_pic | Disposition.timed_thumbnails
    streams = [s for s in container.streams.video if s.codec_context and not s.disposition & still]
    return sorted(streams, key=lambda s: (not s.disposition & Disposition.default, -_pixels(s)))


def _pixels(stream: VideoStream) -> int:
    return stream.codec_context.width * stream.codec_context.height


def picture_stream(container: InputContainer) -> VideoStream | None:
    """The video track that is read."""
    return next(iter(picture_streams(container)), None)


def encoded(stream: AudioStream, frame: AudioFrame | None) -> list[Packet[AudioStream]]:
    """`stream.encode`, for a file that is to keep its times.

    From PyAV 19, an encoder spreads its delay over the first packets, and the writer of MP3 puts
    only the first one's share in the header. Every player then runs 529 samples late.
    """
    import av

    packets = stream.encode(frame)
    if _version(av) >= 19 and stream.codec_context.name == "libmp3lame":
        for packet in packets:
            if packet.pts is not None and packet.pts < 0 and packet.has_sidedata("skip_samples"):
                skip = packet.get_sidedata("skip_samples")
                skip.update(struct.pack("<I", -packet.pts) + bytes(skip)[4:])
                packet.set_sidedata(skip)
    return packets


def _version(av: ModuleType) -> int:
    return int(av.__version__.split(".")[0])


def survey(path: Path) -> Contents:
    """Measure a file by walking its packets, since headers may be absent, estimated or wrong."""
    import av

    _check_header(path)
    with open_container(path) as container:
        sound = sound_stream(container)
        streams = [*container.streams.audio, *container.streams.video]
        if not streams or (sound is not None and sound.codec_context is None):
            raise _unreadable(path)
        origin = max(container.start_time or 0, 0) / av.time_base
        end, channels = origin, 0
        # Damage ends the walk; the comparison below tells whether much was lost.
        with suppress(av.FFmpegError):
            for packet in container.demux(streams):
                if packet.pts is not None and packet.time_base is not None:
                    end = max(end, float((packet.pts + (packet.duration or 0)) * packet.time_base))
                    limits.RECORDING_SECONDS.check(end - origin, str(path))
                if not channels and sound is not None and packet.stream is sound:
                    with suppress(av.FFmpegError):
                        channels = sum(f.layout.nb_channels for f in sound.decode(packet)[:1])
        pictures = len(picture_streams(container))
        stated = (container.duration or 0) / av.time_base
        kind = container.format.name.split(",")[0]

    duration = end - origin
    if duration <= 0:
        raise InputError(f"{path} holds no sound or picture. Export the recording again.")
    if sound is not None and not channels:
        raise _unreadable(path)
    promised = _promised_duration(path, kind, stated, duration)
    if promised - end > max(0.5, 0.01 * promised):
        raise InputError(
            f"{path} is cut off: its header promises {promised:.1f} s but it holds "
            f"{duration:.1f} s. Copy or export the recording again."
        )
    if kind == "ogg" and _ends_inside_a_page(path):
        raise InputError(
            f"{path} is cut off: it stops short after {duration:.1f} s. "
            "Copy or export the recording again."
        )
    return Contents(duration, channels, origin, pictures)


def _check_header(path: Path) -> None:
    """Refuse what is past a limit without walking it. A stated length counts once it is seen."""
    import av

    with open_container(path) as container:
        if (sound := sound_stream(container)) and (codec := sound.codec_context):
            limits.CHANNELS.check(codec.layout.nb_channels, str(path))
            limits.SAMPLE_RATE.check(codec.sample_rate, str(path))
            if 0 < codec.sample_rate < limits.LOWEST_SAMPLE_RATE:
                raise InputError(
                    f"{path} has under {limits.LOWEST_SAMPLE_RATE:,} samples a second, which "
                    "cannot hold speech. Export the recording again."
                )
        if picture := picture_stream(container):
            limits.PIXELS.check(_pixels(picture), str(path))
        origin, stated = max(container.start_time or 0, 0), container.duration or 0
        longest = limits.RECORDING_SECONDS.most * av.time_base
        if stated > longest:
            with suppress(av.FFmpegError, OverflowError):
                container.seek(origin + min(longest + 60 * av.time_base, (longest + stated) // 2))
                packet = next(container.demux(), None)
                if packet is not None and packet.pts is not None and packet.time_base:
                    reached = float(packet.pts * packet.time_base) - origin / av.time_base
                    limits.RECORDING_SECONDS.check(reached, str(path))


def _promised_duration(path: Path, kind: str, stated: float, found: float) -> float:
    """How long the header says the recording is, or 0 where it does not say."""
    with path.open("rb") as file:
        if kind == "wav":
            promised, present = _wav_data_sizes(file, path.stat().st_size)
            return found * promised / max(present, 1)
        if kind in _STATE_DURATION or (kind == "mp3" and _has_mp3_index(file)):
            return stated
    return 0


def _wav_data_sizes(file: BinaryIO, file_size: int) -> tuple[int, int]:
    """The bytes of sound that a WAV header promises, and the bytes that follow it."""
    order = ">" if file.read(12).startswith(b"RIFX") else "<"
    large_size = 0
    while len(header := file.read(8)) == 8:
        name, size = struct.unpack(f"{order}4sI", header)
        body = file.tell()
        if name == b"ds64":
            large_size = int.from_bytes(file.read(16)[8:], "little")
        elif name == b"data":
            unknown = any(size in sizes for sizes in _PLACEHOLDER_SIZES)
            return large_size if unknown else size, file_size - body
        file.seek(body + size + size % 2)
    return 0, 0


def _has_mp3_index(file: BinaryIO) -> bool:
    """Whether the first frame counts the frames. Without that, an MP3 promises no length."""
    tag = file.read(10)
    tag_size = 10 + sum(byte << 7 * place for place, byte in enumerate(reversed(tag[6:])))
    file.seek(tag_size if tag.startswith(b"ID3") else 0)
    frame = file.read(64)
    return any(mark in frame for mark in (b"Xing", b"Info", b"VBRI"))


def _ends_inside_a_page(path: Path) -> bool:
    """Ogg states no length, but each page of at most 64 KiB states its own."""
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - (1 << 17), 0))
        tail = file.read()
    page = tail[max(tail.rfind(b"OggS\0"), 0) :]
    if len(page) < 27:
        return True
    body = 27 + page[26]
    return len(page) < body + sum(page[27:body])


def _unreadable(path: Path) -> InputError:
    try:
        with path.open("rb") as file:
            head = file.read(512).lower()
    except OSError as error:
        return InputError(f"Cannot read {path}: {error.strerror}. Check the path and permissions.")
    if any(mark in head for mark in _PLAYLIST_MARKS):
        return InputError(f"{path} is a playlist, not a recording. Give the media file itself.")
    return InputError(
        f"{path} is not audio or video that can be read, or it is cut off. "
        "Give a whole WAV, MP3, Opus, FLAC, M4A or video file."
    )
