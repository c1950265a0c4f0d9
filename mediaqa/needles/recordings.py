"""Audio or video as a haystack: where each line goes, and whether it can be heard there."""

import threading
from collections.abc import Callable, Collection
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from mediaqa.errors import InputError
from mediaqa.local import voice
from mediaqa.local.listening import ListenOptions
from mediaqa.local.speech import Stretch
from mediaqa.media.recording import Recording, Samples, open_recording
from mediaqa.media.splicing import Caption, Insert, Splice, beginning, sample_rate
from mediaqa.needles import call, speaking
from mediaqa.needles.facts import Line, Puzzle
from mediaqa.needles.haystack import Source
from mediaqa.needles.planted import Placed, PlantedRecording, StandIn
from mediaqa.needles.sound import PAD_SECONDS, Room, pauses, room_at
from mediaqa.pictures import Picture
from mediaqa.report.needle_wording import length_name
from mediaqa.results import RecordingInfo, Transcript
from mediaqa.segments import Segment, Span
from mediaqa.storage.scratch import undone
from mediaqa.tasks.sources import Sound
from mediaqa.text.masking import Patterns

SHOWN_SECONDS = 6.0
_LARGEST_WAV_BYTES = 250e6
_LONGEST_STRETCH_SECONDS = 10


class RecordingHaystack:
    """The user's recording, or with `None`, a call that is generated in `folder` on first use."""

    is_text = False

    def __init__(
        self,
        given: Recording | None,
        longest: float,
        *,
        seed: int,
        on_screen: bool,
        listening: ListenOptions,
        patterns: Patterns,
        folder: Path,
        tell: Callable[[str], None],
    ) -> None:
        self.given, self.listening, self.patterns = given, listening, patterns
        self._longest, self._seed, self._on_screen = longest, seed, on_screen
        self._folder, self._tell = folder, tell
        self.has_picture = bool(given and given.pictures)
        self.rate = sample_rate(given) if given else call.RATE
        self.channels = given.channels if given else 1
        if on_screen and not self.has_picture:
            raise InputError(
                "--on-screen needs a video as the haystack. Give one, or leave it out."
            )
        if given and not (on_screen or given.has_sound):
            raise InputError(f"{given.info.path} has no sound to speak into. Add --on-screen.")
        # One trial at a time speaks and listens; the models then have the cores to themselves.
        self.turn = threading.RLock()
        self._rooms: dict[float, Room] = {}
        self._unrelated: dict[tuple[Line, float], tuple[Samples, Segment]] = {}

    def identity(self, length: float) -> object:
        source = self.given.info.sha256 if self.given else f"call {self._seed}"
        return [source, self._on_screen, asdict(self.listening)]

    def suffix(self, length: float) -> str:
        return ".mp4" if self.has_picture else self.sound_suffix(length)

    def sound_suffix(self, length: float) -> str:
        return ".wav" if length * self.rate * self.channels * 2 < _LARGEST_WAV_BYTES else ".flac"

    def likely(self, length: float) -> Source:
        info = RecordingInfo(path="recording", sha256="estimate", duration=length)
        return StandIn(
            Recording(info, self._folder, self.channels, pictures=int(self.has_picture)),
            self.listening,
            self.patterns,
            lambda: Transcript(segments=tuple(call.timed_script(self._seed, length))),
            lambda: np.zeros(0),
            lambda: None,
        ), None

    def prepare(self, puzzle: Puzzle, sent: Collection[str]) -> None:
        if not self._on_screen:
            speaking.sound_of_line(puzzle.lines[0])  # A missing voice shows before the long waits.
            _ = self._pauses
        if {"transcript", "frames"} & {*sent}:
            _ = self.heard, self.seen

    def plant(self, length: float, puzzle: Puzzle, folder: Path) -> PlantedRecording | None:
        with self.turn:
            placed = self._shown(length, puzzle) if self._on_screen else self._said(length, puzzle)
            if placed is None:
                return None
            inserts = [Insert(p.at, p.sound) for p in placed if p.sound is not None]
            shown = [p for p in placed if p.sound is None]
            captions = [Caption(p.at, p.at + p.seconds, p.line.text) for p in shown]
            span = Span(start=0, end=min(length, self.sound.recording.duration))
            splice = Splice(self.sound.recording, span, self.rate, inserts, captions)
            return PlantedRecording(self, splice, placed, folder)

    @cached_property
    def sound(self) -> Sound:
        """As much of the haystack as the longest trial needs."""
        recording = beginning(self.given, self._longest) if self.given else self._generated()
        return Sound(recording, self.listening, self.patterns)

    @property
    def heard(self) -> Transcript:
        """The haystack is listened to once, however many trials use it."""
        with self.turn:
            if not self.is_heard:
                self._tell("Listening to the haystack...")
            return self.sound.ours if self.channels else Transcript()

    @property
    def seen(self) -> Picture | None:
        """Its picture is read once, too."""
        with self.turn:
            return self.sound.picture

    @property
    def is_heard(self) -> bool:
        return "ours" in vars(self.sound)

    @cached_property
    def _pauses(self) -> Any:
        return pauses(self.sound.speech)

    @cached_property
    def _stretches(self) -> list[Stretch]:
        return self.sound.speech.stretches(_LONGEST_STRETCH_SECONDS)

    def _generated(self) -> Recording:
        """It outlives an interrupted run, since a long one takes minutes to speak."""
        path = self._folder / f"call-{self._seed}-{self._longest:g}.flac"
        if not path.exists():
            self._tell(
                f"Speaking a {length_name(self._longest, 'seconds')} call as the haystack..."
            )
            draft = self._folder / "draft.flac"
            with undone(draft.unlink):
                call.record_call(self._seed, self._longest, draft)
                draft.replace(path)
        return open_recording(path)

    def _shown(self, length: float, puzzle: Puzzle) -> list[Placed]:
        if not all(line.text for line in puzzle.lines):
            raise InputError("A clip cannot be shown on screen. Fill in the fact column.")
        seconds = min(SHOWN_SECONDS, length / 2)
        placed = []
        for index, line in enumerate(puzzle.lines):
            at = line.at * length - (0 if line.by_clock else seconds / 2)
            placed.append(Placed(index, line, round(min(max(at, 0), length - seconds), 1), seconds))
        return sorted(placed, key=lambda one: one.at)

    def _said(self, length: float, puzzle: Puzzle) -> list[Placed] | None:
        sounds = [speaking.sound_of_line(line) for line in puzzle.lines]
        seconds = [len(sound) / voice.RATE + 2 * PAD_SECONDS for sound in sounds]
        placed = []
        for index, at in self._places(length, puzzle.lines, seconds):
            line = puzzle.lines[index]
            fitted, heard = self._unrelated.get((line, at)) or self._fit(line, sounds[index], at)
            if line.role in ("answer", "clue") and not speaking.is_heard(line, heard.text):
                return None
            if line.role == "unrelated" and not line.clip:
                self._unrelated[line, at] = fitted, heard
            placed.append(Placed(index, line, at, fitted.shape[1] / self.rate, fitted, heard))
        return placed

    def _places(
        self, length: float, lines: tuple[Line, ...], seconds: list[float]
    ) -> list[tuple[int, float]]:
        """Each line's pause, in time order, such that it lands where it should once all are in."""
        points = self._pauses[self._pauses <= length]
        total = length + sum(seconds)
        aims = {
            index: line.at * (length if line.by_clock else total - seconds[index])
            for index, line in enumerate(lines)
        }
        chosen: list[tuple[int, float]] = []
        landing, earliest = points.copy(), 0.0
        for index in sorted(aims, key=lambda n: (lines[n].role != "unrelated", lines[n].at)):
            if lines[index].role == "unrelated":
                at = points[np.abs(points - lines[index].at * length).argmin()]
            else:
                misses = np.where(points < earliest, np.inf, np.abs(landing - aims[index]))
                at = earliest = points[misses.argmin()]
            landing[points >= at] += seconds[index]
            chosen.append((index, float(at)))
        return sorted(chosen, key=lambda pair: pair[1])

    def _fit(self, line: Line, sound: Samples, at: float) -> tuple[Samples, Segment]:
        if at not in self._rooms:
            self._rooms[at] = room_at(self.sound.recording, self._stretches, at, self.rate)
        room = self._rooms[at]
        fitted = room.fitted(sound, voice.RATE)
        heard = speaking.hear(line, fitted, self.rate, self.listening, self.patterns)
        separate = self.sound.speech.layout == "separate"
        return fitted, heard.model_copy(update={"channel": room.channel if separate else None})
