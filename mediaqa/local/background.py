"""What lies between the words: dead silence where a detail was taken out, or loud noise."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

_DEAD_DB, _ALIVE_DB = -85, -68
_SHORTEST_SECONDS, _LONGEST_SECONDS = 0.3, 20.0
_AFTER_SPEECH_SECONDS = 3.0
_MOST_DEAD = 0.25
_NOISY_DB = 22
_WINDOW_SECONDS, _LEAST_SPEECH_SECONDS = 45.0, 2.0


def silenced(
    levels: NDArray[np.float32], speaking: NDArray[np.bool_], frame_seconds: float
) -> list[tuple[float, float]]:
    """Sudden dead silence soon after speech, on a line that otherwise always has some noise.

    Both arrays have the shape (channels, frames). On a line that is often dead between turns,
    nothing can be told.
    """
    found = set()
    anyone, reach = np.asarray(speaking.any(axis=0)), round(_AFTER_SPEECH_SECONDS / frame_seconds)
    for track, speech in zip(levels, speaking, strict=True):
        dead = track < _DEAD_DB
        if not speech.any() or dead.sum() > _MOST_DEAD * (~speech).sum():
            continue
        edges = np.flatnonzero(np.diff(dead, prepend=False, append=False))
        for first, last in edges.reshape(-1, 2).tolist():
            fits = _SHORTEST_SECONDS <= (last - first) * frame_seconds <= _LONGEST_SECONDS
            # A noise gate fades, and a cut does not.
            sides = track[max(first - 2, 0) : first], track[last : last + 2]
            cut = all((side > _ALIVE_DB).any() for side in sides)
            in_call = anyone[max(first - reach, 0) : first].any() and anyone[last:].any()
            if fits and cut and in_call:
                found.add((first * frame_seconds, last * frame_seconds))
    return sorted(found)


def noisy(
    levels: NDArray[np.float32], speaking: NDArray[np.bool_], frame_seconds: float
) -> list[tuple[float, float]]:
    """Where even the pauses are nearly as loud as the speech, so a faint voice could be drowned."""
    frames = levels.shape[1]
    count = max(round(frames * frame_seconds / _WINDOW_SECONDS), 1)
    found: list[tuple[float, float]] = []
    for first, last in pairwise(np.linspace(0, frames, count + 1, dtype=int).tolist()):
        margins = [
            np.percentile(track[speech], 75) - np.percentile(track, 10)
            for track, speech in zip(levels[:, first:last], speaking[:, first:last], strict=True)
            if speech.sum() * frame_seconds >= _LEAST_SPEECH_SECONDS
        ]
        if margins and min(margins) < _NOISY_DB:
            start = first * frame_seconds
            goes_on = found and found[-1][1] == start
            found.append((found.pop()[0] if goes_on else start, last * frame_seconds))
    return found
