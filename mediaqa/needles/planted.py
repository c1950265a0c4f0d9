"""A recording with lines in it: its file, its transcript, and the copies that people get."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from mediaqa.local.speech import FRAME_SECONDS, Speech
from mediaqa.media.clips import playable_audio
from mediaqa.media.recording import Recording, Samples, open_recording
from mediaqa.media.splicing import Caption, Insert, Splice
from mediaqa.media.uploads import upload_copy
from mediaqa.needle_results import PlantedLine
from mediaqa.needles.facts import Line
from mediaqa.needles.haystack import Clip, Source, spliced
from mediaqa.needles.screens import planted_picture
from mediaqa.needles.sound import PAD_SECONDS
from mediaqa.pictures import Picture
from mediaqa.results import RecordingInfo, Transcript
from mediaqa.segments import Segment, Span
from mediaqa.storage.files import keep_private
from mediaqa.storage.store import fingerprint
from mediaqa.tasks.seeing import see
from mediaqa.tasks.sources import Sound

if TYPE_CHECKING:
    from mediaqa.needles.recordings import RecordingHaystack

_AROUND_SECONDS = 3.0


@dataclass(frozen=True)
class Placed:
    """A line at a time of the haystack: spoken there, or without `sound`, shown from there."""

    index: int
    line: Line
    at: float
    seconds: float
    sound: Samples | None = None
    heard: Segment | None = None


@dataclass(frozen=True)
class StandIn(Sound):
    """A recording whose words and pauses are known without its file, which may not exist."""

    transcript: Callable[[], Transcript]
    voiced: Callable[[], Any]
    """The probability of speech in each frame."""
    seen: Callable[[], Picture | None]

    @cached_property
    def ours(self) -> Transcript:
        return self.transcript()

    @cached_property
    def picture(self) -> Picture | None:
        return self.seen()

    @cached_property
    def speech(self) -> Speech:
        track, duration = self.voiced(), self.recording.duration
        padded = np.pad(track, (0, max(round(duration / FRAME_SECONDS) - len(track), 0)))
        return Speech("shared", {None: padded}, duration)


@dataclass
class PlantedRecording:
    haystack: RecordingHaystack
    splice: Splice
    placed: list[Placed]
    """In time order."""
    folder: Path

    @cached_property
    def lines(self) -> tuple[PlantedLine, ...]:
        found, delay = {}, 0.0
        for one in self.placed:
            pad = 0 if one.sound is None else PAD_SECONDS
            start, end = one.at + delay + pad, one.at + delay + one.seconds - pad
            found[one.index] = PlantedLine(
                role=one.line.role,
                text=one.line.text or (one.heard.text if one.heard else ""),
                start=round(start, 3),
                end=round(end, 3),
                fraction=round((start + end) / 2 / self.splice.duration, 4),
            )
            delay += 0 if one.sound is None else one.seconds
        return tuple(found[index] for index in sorted(found))

    def source(self, sent: str) -> Source:
        hay = self.haystack
        suffix = ".mp4" if sent in ("video", "frames") else hay.sound_suffix(self.splice.span.end)
        path = self.folder / f"recording{suffix}"
        if sent != "transcript" and not path.exists():
            self.splice.write(path)
        # What a kept reply is filed under: the recipe, and not the bytes of this machine's voice.
        said = [[p.line.text, p.line.clip and p.line.clip.info.sha256] for p in self.placed]
        times = [[round(line.start or 0, 1), line.text] for line in self.lines]
        length = self.splice.span.end
        digest = fingerprint([hay.identity(length), length, said, times])
        info = RecordingInfo(path=path.name, sha256=digest, duration=round(self.splice.duration, 3))
        recording = Recording(info, path, hay.channels, pictures=int(hay.has_picture))

        def seen() -> Picture | None:
            """Frames are sent only where they were read, so those need the whole file read."""
            return see(recording, hay.patterns) if sent == "frames" else self._picture

        sound = StandIn(
            recording, hay.listening, hay.patterns, self._transcript, self._voiced, seen
        )
        return sound, None

    def keep(self, target: Path) -> None:
        """Unlike the file that a model gets, this one hides a card that is said or shown."""
        masked = self.haystack.heard.masked if self.haystack.given else ()
        draft = self.folder / f"kept{target.suffix}"
        hidden = (
            [text for text in seen.texts if text.masked] if (seen := self.haystack.seen) else ()
        )
        replace(self.splice, silenced=masked, hidden=hidden).write(draft)
        keep_private(draft)
        draft.replace(target)

    def clip(self, index: int) -> Clip | None:
        """The haystack's own sound is in it only where it is known to hold no card."""
        hay, one = self.haystack, next(one for one in self.placed if one.index == index)
        shown = one.seconds if one.sound is None else 0
        end = min(one.at + shown + _AROUND_SECONDS, self.splice.span.end)
        span = Span(start=max(one.at - _AROUND_SECONDS, 0), end=end)
        masked = () if not hay.given else hay.heard.masked if hay.is_heard else None
        if masked is None and one.sound is not None:
            span = Span(start=one.at, end=one.at)
        silenced = (span,) if masked is None else masked
        excerpt = replace(self.splice, span=span, inserts=(), captions=(), silenced=silenced)
        if one.sound is not None:
            path = self.folder / "clip.wav"
            replace(excerpt, inserts=[Insert(one.at, one.sound)]).write(path)
            return "audio/mpeg", playable_audio(open_recording(path), ())
        path = self.folder / "clip.mp4"
        replace(excerpt, captions=[Caption(one.at, one.at + shown, one.line.text)]).write(path)
        seen = see(written := open_recording(path), hay.patterns)
        if seen and any(text.masked for text in seen.texts):
            return None
        with upload_copy(written, 0, excerpt.duration, "mp4", fps=2) as small:
            return "video/mp4", small.read_bytes()

    @cached_property
    def _picture(self) -> Picture | None:
        with self.haystack.turn:
            seen = self.haystack.seen
            return seen and planted_picture(seen, self.splice, self.folder, self.haystack.patterns)

    def _transcript(self) -> Transcript:
        heard = self.haystack.heard
        inserts = [(one.at, one.seconds, one.heard) for one in self.placed if one.heard]
        segments = spliced(heard.segments, inserts, self.splice.span.end)
        return Transcript(models=heard.models, language=heard.language, segments=segments)

    def _voiced(self) -> Any:
        with self.haystack.turn:
            track = self.haystack.sound.clock.probabilities
        track = track[: round(self.splice.span.end / FRAME_SECONDS)]
        for insert in reversed(self.splice.inserts):
            frames = np.ones(round(insert.samples.shape[1] / self.splice.rate / FRAME_SECONDS))
            track = np.insert(track, min(round(insert.at / FRAME_SECONDS), len(track)), frames)
        return track
