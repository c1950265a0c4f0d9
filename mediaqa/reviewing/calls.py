"""One case's recording as a reviewer may hear it: silent wherever masked words are spoken."""

import math
import struct
import threading
from collections.abc import Sequence
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np

from mediaqa.errors import InputError
from mediaqa.local.listening import ListenOptions
from mediaqa.media.clips import silence
from mediaqa.media.recording import Recording, Samples, mix, open_recording
from mediaqa.results import Result
from mediaqa.reviewing.items import transcript_of
from mediaqa.runs.cases import Case
from mediaqa.segments import Segment, Span, Word
from mediaqa.storage.files import write_atomically
from mediaqa.storage.origins import filed_under
from mediaqa.storage.scratch import scratch_folder
from mediaqa.tasks.transcribe import transcribe_locally
from mediaqa.text.masking import compile_patterns

RATE = 16000
_HEADER_BYTES = 44
_AROUND_SECONDS = 20.0
"""Also listened to on each side of a stretch, since part of a card number is not known for one."""
_listening = threading.Lock()


class Call:
    """The sound is one long WAV file that exists nowhere: each part is made when it is asked for.

    So any format plays, at once however long it is, and the player's time is the recording's.
    """

    def __init__(self, result: Result, inputs: Case, mask: Sequence[str] = ()) -> None:
        self.result, self.inputs = result, inputs
        self.masked = result.masked
        self.turns = [turn for turn in transcript_of(result) if turn.start is not None]
        self._patterns = compile_patterns([*inputs.options.mask, *mask])
        self._heard: list[Span] = []
        self._wordless = not transcript_of(result)
        self.is_heard = "listener" in result.models and not getattr(result, "sample", None)
        """Whether our own listener has been through all of it, and so has found any card."""
        self.is_heard &= set(mask) <= set(inputs.options.mask)

    @cached_property
    def recording(self) -> Recording:
        if not self.result.recording:
            raise InputError("This case has no recording, so it can only be read.")
        info = self.result.recording
        recording = recording_at(Path(info.path))
        if recording.info.sha256 != info.sha256:
            raise InputError(f"{info.path} has changed since it was heard. Check it again.")
        return recording

    def samples(self, start: float, end: float) -> Samples:
        """Mono sound, which is silence for a video without any."""
        sound = mix(self.recording.read_channels(start, end, rate=RATE)).clip(-1, 1)
        silence(sound, self.masked, round(max(start, 0) * RATE), RATE)
        return sound

    def peaks(self, start: float, end: float, count: int) -> list[float]:
        """The waveform, with its loudest part as 1 unless all of it is faint."""
        sound = np.abs(self.samples(start, end))
        sound = np.pad(sound, (0, max(round((end - start) * RATE) - len(sound), 0)))
        peaks = [float(part.max(initial=0)) for part in np.array_split(sound, count)]
        loudest = max(*peaks, 0.05)
        return [round(peak / loudest, 2) for peak in peaks]

    @property
    def wav_size(self) -> int:
        return _HEADER_BYTES + 2 * round(self.recording.duration * RATE)

    def wav_bytes(self, first: int, last: int) -> bytes:
        """The file's bytes from `first` up to `last`."""
        low, high = (max(byte - _HEADER_BYTES, 0) for byte in (first, last))
        data = _pcm(self.samples(low // 2 / RATE, (high + 1) // 2 / RATE))[low % 2 :]
        header = _header(self.wav_size - _HEADER_BYTES)[first:last]
        return header + data[: high - low].ljust(high - low, b"\0")

    def listen(self, start: float, end: float) -> None:
        """Hear a stretch that our listener has not, for its words and for any card in it."""
        first = max(start - _AROUND_SECONDS, 0)
        last = min(end + _AROUND_SECONDS, self.recording.duration)
        if self.is_heard or last - first < 0.1 or not self.recording.has_sound:
            return
        with _listening:
            if any(span.start <= start and end <= span.end for span in self._heard):
                return
            with filed_under(self.recording.info), scratch_folder() as folder:
                sound = self.recording.read(first, last, rate=RATE).clip(-1, 1)
                write_atomically(path := folder / "stretch.wav", wav(sound), private=True)
                own = self.inputs.options
                options = ListenOptions(asr=own.asr, language=own.language, speakers=1)
                heard = transcribe_locally(open_recording(path), options, self._patterns)
            later = (Span(start=s.start + first, end=s.end + first) for s in heard.masked)
            self.masked = tuple(dict.fromkeys((*self.masked, *later)))
            # What lies around the stretch is trusted only at the recording's own ends.
            at_end = last == self.recording.duration
            sure = Span(start=start if first else -math.inf, end=math.inf if at_end else end)
            self._heard.append(sure)
            if self._wordless:
                found = (_moved(turn, first) for turn in heard.segments)
                turns = [turn for turn in self.turns if not _touches(turn, sure)]
                turns += [turn for turn in found if _touches(turn, sure)]
                self.turns = sorted(turns, key=lambda turn: turn.start or 0)

    @property
    def summary(self) -> str:
        return " ".join(claim.text for claim in getattr(self.result, "claims", ()))

    @property
    def needs_words(self) -> bool:
        """Whether there is nothing to show beside the sound until it is listened to."""
        return self._wordless and not self.is_heard


def recording_at(path: Path) -> Recording:
    """Opening reads the whole file, so it is done once while the file stays the same."""
    try:
        status = path.stat()
    except (OSError, ValueError):
        return open_recording(path)  # Which says what is wrong.
    return _opened(path.absolute(), status.st_size, status.st_mtime_ns)


@lru_cache(256)
def _opened(path: Path, *_state: int) -> Recording:
    return open_recording(path)


def wav(samples: Samples) -> bytes:
    return _header(2 * len(samples)) + _pcm(samples)


def _pcm(samples: Samples) -> bytes:
    return (samples * 32767).astype("<i2").tobytes()


def _header(size: int) -> bytes:
    size = min(size, 0xFFFFFFFF - _HEADER_BYTES)
    form = (16, 1, 1, RATE, 2 * RATE, 2, 16)
    return struct.pack("<4sI8sIHHIIHH4sI", b"RIFF", size + 36, b"WAVEfmt ", *form, b"data", size)


def _touches(turn: Segment, span: Span) -> bool:
    return (turn.start or 0) < span.end and span.start < (turn.end or 0)


def _moved(turn: Segment, by: float) -> Segment:
    """Voices that are heard in a short stretch cannot be named, so it has no speaker."""

    def times(timed: Segment | Word) -> dict[str, float]:
        return {"start": (timed.start or 0) + by, "end": (timed.end or 0) + by}

    words = tuple(word.model_copy(update=times(word)) for word in turn.words)
    return turn.model_copy(update={**times(turn), "words": words, "speaker": None})
