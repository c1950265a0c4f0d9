"""Where there is speech, and whether each channel holds a party of its own."""

from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from mediaqa.local.background import noisy, silenced
from mediaqa.local.device import cpu_threads
from mediaqa.media.recording import Recording, Samples, mix

RATE = 16000
_FRAME = 512
FRAME_SECONDS = _FRAME / RATE

# Speech is a run of frames above the low probability that somewhere passes the high one.
_HIGH, _LOW = 0.5, 0.25
_SHORTEST_SECONDS = 0.12
_PAUSE_SECONDS = 0.5
_LEAD_SECONDS, _TAIL_SECONDS = 0.2, 0.15
_WARM_UP_FRAMES = 32
_MOST_THREADS = 2
_QUIETEST_DB = 22
_REACH_FRAMES = 25
_NOISE_FRAMES = 45
# How far above its usual leak from another channel a sound must be to be a channel's own.
_LEAK_MARGIN_DB = 8
_ECHO_FRAMES = 8

Frames = NDArray[np.float32]


@dataclass(frozen=True)
class Stretch:
    """Speech without a long pause, on one channel or (`None`) in the mix."""

    start: float
    end: float
    channel: int | None = None

    @property
    def seconds(self) -> float:
        return self.end - self.start


@dataclass(frozen=True)
class Speech:
    """What the voice detector found in a recording."""

    layout: Literal["separate", "shared", "single"]
    """A party on each channel; the same speech on several; or speech on one at most."""
    tracks: dict[int | None, Frames]
    """The probability of speech in each frame, for each channel worth hearing or for the mix."""
    duration: float
    silenced: tuple[tuple[float, float], ...] = ()
    """Where the sound seems to have been taken out."""
    noisy: tuple[tuple[float, float], ...] = ()

    def stretches(self, longest: float) -> list[Stretch]:
        """All speech by starting time, cut at its weakest moments to `longest` seconds."""
        found = []
        for channel, track in self.tracks.items():
            for first, last in _speech_runs(track, _PAUSE_SECONDS):
                start = max(first * FRAME_SECONDS - _LEAD_SECONDS, 0)
                end = min(last * FRAME_SECONDS + _TAIL_SECONDS, self.duration)
                while end - start > longest:
                    cut = _weakest(track, start + longest / 3, min(start + longest, end - 1))
                    found.append(Stretch(start, cut, channel))
                    start = cut
                found.append(Stretch(start, end, channel))
        return sorted(found, key=lambda stretch: stretch.start)

    def voiced(self, stretch: Stretch) -> NDArray[np.float64]:
        """The times of the frames in `stretch` that are surely speech."""
        first, last = round(stretch.start / FRAME_SECONDS), round(stretch.end / FRAME_SECONDS)
        frames = np.flatnonzero(self.tracks[stretch.channel][first:last] >= _HIGH)
        return (first + frames + 0.5) * FRAME_SECONDS


def find_speech(recording: Recording) -> Speech:
    """Run the voice detector over every channel, in one streaming pass."""
    if not recording.has_sound:
        return Speech("single", {}, recording.duration)
    probabilities, levels = _measure(recording, mixed=False)
    flaws = [
        tuple(find(levels, probabilities >= _HIGH, FRAME_SECONDS)) for find in (silenced, noisy)
    ]
    speaking = [c for c, track in enumerate(probabilities) if _speech_runs(track, 0)]
    if len(speaking) < 2:
        return Speech("single", {c: probabilities[c] for c in speaking}, recording.duration, *flaws)
    own = {c: _own_speech(c, speaking, probabilities, levels) for c in speaking}
    parties: dict[int | None, Frames] = {
        c: track for c, track in own.items() if _is_party(track, probabilities[c])
    }
    if len(parties) > 1:
        return Speech("separate", parties, recording.duration, *flaws)
    mixed = _measure(recording, mixed=True)[0][0]
    return Speech("shared", {None: mixed}, recording.duration, *flaws)


def speech_probabilities(samples: Samples) -> Frames:
    """Silero's probability of speech for each frame. Tones and most music score low."""
    from faster_whisper.vad import get_vad_model

    padded = np.pad(samples, (0, -len(samples) % _FRAME))
    return np.asarray(get_vad_model()(padded), np.float32).ravel()


def _measure(recording: Recording, *, mixed: bool) -> tuple[Frames, Frames]:
    """Speech probability and level in dB, each with the shape (channels, frames)."""
    jobs: list[Future[list[Frames]]] = []
    levels, threads = [], min(cpu_threads(), _MOST_THREADS)
    before = np.zeros((1 if mixed else recording.channels, _WARM_UP_FRAMES * _FRAME), np.float32)
    with ThreadPoolExecutor(threads) as pool:  # The detector itself uses one core.
        for decoded in recording.blocks(rate=RATE):
            block = mix(decoded)[None] if mixed else decoded
            block = np.pad(block, ((0, 0), (0, -block.shape[1] % _FRAME)))
            warmed = np.concatenate([before, block], axis=1)
            before = warmed[:, -before.shape[1] :]
            wait(jobs[-threads - 1 : -threads])  # Or the whole recording would queue in memory.
            jobs.append(pool.submit(_detect, warmed))
            power = np.square(block).reshape(len(block), -1, _FRAME).mean(axis=2)
            levels.append(10 * np.log10(power + 1e-9))
    probabilities = [job.result() for job in jobs]
    decibels = np.concatenate(levels, axis=1)
    tracks = zip(np.concatenate(probabilities, axis=1), decibels, strict=True)
    return np.stack([_with_loudness(*track) for track in tracks]), decibels


def _detect(warmed: Samples) -> list[Frames]:
    return [speech_probabilities(_audible(channel))[_WARM_UP_FRAMES:] for channel in warmed]


def _with_loudness(probabilities: Frames, levels: Frames) -> Frames:
    """Trust sound that is as loud as the speech is.

    On telephone lines the detector is slow to start, and doubts short answers such as "no".
    """
    sure = probabilities >= _HIGH
    if not sure.any():
        return probabilities
    noise = -_spread(-levels, _NOISE_FRAMES)
    loud = (levels > np.percentile(levels[sure], 90) - _QUIETEST_DB) & (levels > noise + 15)
    raised = np.where(loud, np.minimum(probabilities * 1.6, 1), probabilities)
    beside_speech = loud & (_spread(raised, _REACH_FRAMES) >= _HIGH)
    return np.where(beside_speech, np.maximum(raised, _LOW), raised).astype(np.float32)


def _audible(samples: Samples) -> Samples:
    """Turn up a quiet recording, in which the detector would miss speech."""
    return samples * np.float32(np.clip(0.3 / (np.abs(samples).max() + 1e-9), 1, 30))


def _own_speech(channel: int, speaking: list[int], probabilities: Frames, levels: Frames) -> Frames:
    """A channel's speech, less what is only a copy, a leak or an echo of another channel."""
    track: Frames = probabilities[channel].copy()
    for other in speaking:
        if other == channel:
            continue
        active = probabilities[other] >= _HIGH
        loud = active & (levels[other] >= np.percentile(levels[other][active], 98) - 10)
        theirs = _spread(levels[other], _ECHO_FRAMES)
        leak = np.percentile((_spread(levels[channel], _ECHO_FRAMES) - theirs)[loud], 30)
        explained = _spread(levels[channel], 2) < theirs + leak + _LEAK_MARGIN_DB
        track[explained & (_spread(probabilities[other], _ECHO_FRAMES) >= _LOW)] = 0
    return track


def _is_party(own: Frames, everything: Frames) -> bool:
    """Whether what is left of a channel is speech, and not just crumbs of another's."""
    runs = [(last - first) * FRAME_SECONDS for first, last in _speech_runs(own, 0)]
    share = sum(runs) / (np.count_nonzero(everything >= _HIGH) * FRAME_SECONDS)
    return bool(share > 0.5) or sum(run for run in runs if run >= 0.6) >= 1


def _spread(values: Frames, reach: int) -> Frames:
    """The highest value within `reach` frames."""
    windows = sliding_window_view(np.pad(values, reach, mode="edge"), 2 * reach + 1)
    return np.asarray(windows.max(axis=1), np.float32)


def _speech_runs(track: Frames, pause: float) -> list[tuple[int, int]]:
    """The first frame and the end of each run of speech, joined across pauses under `pause` s."""
    edges = np.flatnonzero(np.diff(track >= _LOW, prepend=False, append=False))
    runs: list[tuple[int, int]] = []
    for first, last in edges.reshape(-1, 2).tolist():
        if runs and (first - runs[-1][1]) * FRAME_SECONDS < pause:
            first = runs.pop()[0]
        runs.append((first, last))
    return [
        (first, last)
        for first, last in runs
        if (last - first) * FRAME_SECONDS >= _SHORTEST_SECONDS and track[first:last].max() >= _HIGH
    ]


def _weakest(track: Frames, start: float, end: float) -> float:
    """The moment between two times that is least likely to be inside a word."""
    first, last = int(start / FRAME_SECONDS), int(end / FRAME_SECONDS)
    smooth = np.convolve(track[first:last], np.ones(3), mode="valid")
    return (first + 1.5 + int(smooth.argmin())) * FRAME_SECONDS
