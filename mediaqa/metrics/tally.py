"""Counts kept by where in the recording they fall, so that any part of it can be summed."""

import math
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate

from mediaqa.metrics.alignment import Step
from mediaqa.metrics.tokens import Token
from mediaqa.score_results import Third
from mediaqa.segments import Segment, Span

Counts = defaultdict[str, float]

SLICES = 30
WHOLE = range(SLICES)
THIRDS: dict[Third, range] = {"early": WHOLE[:10], "middle": WHOLE[10:20], "late": WHOLE[20:]}


class Tally:
    """Named counts for each slice of a recording."""

    def __init__(self) -> None:
        self._counts: defaultdict[str, list[float]] = defaultdict(lambda: [0] * SLICES)

    def add(self, part: int, name: str, amount: float = 1) -> None:
        self._counts[name][part] += amount

    def over(self, parts: range) -> Counts:
        sums: Counts = defaultdict(int)
        for name, counts in self._counts.items():
            sums[name] = sum(counts[parts.start : parts.stop])
        return sums


class Stretches:
    """Spans that may overlap, to be asked about many times."""

    def __init__(self, spans: Iterable[Span]) -> None:
        ordered = sorted((span.start, span.end) for span in spans)
        self._starts = [start for start, _ in ordered]
        self._reach = [-math.inf, *accumulate((end for _, end in ordered), max)]

    def overlap(self, start: float, end: float) -> bool:
        return self._reach[bisect_left(self._starts, end)] > start

    def hold(self, time: float) -> bool:
        return self._reach[bisect_right(self._starts, time)] > time


class Slicer:
    """Cuts the reference into equal slices: of its time, or of its words where it has no times."""

    def __init__(self, segments: Sequence[Segment], tokens: Sequence[Token]) -> None:
        starts = [segment.start for segment in segments if segment.start is not None]
        self.start = min(starts, default=0.0)
        self.end = max([*starts, *(s.end for s in segments if s.end is not None)], default=0.0)
        # Without ends, all of a segment's words would fall at its start.
        timed = self.end > self.start and all(None not in (s.start, s.end) for s in segments)
        self._slices = {
            id(token): self.at(token.time or 0) if timed else index * SLICES // len(tokens)
            for index, token in enumerate(tokens)
        }

    def at(self, time: float) -> int:
        share = (time - self.start) / ((self.end - self.start) or 1)
        return int(min(max(share * SLICES, 0), SLICES - 1))

    def edges(self) -> list[float]:
        """The times at which one slice ends and the next begins."""
        return [self.start + (self.end - self.start) * part / SLICES for part in WHOLE[1:]]

    def placed(self, steps: Sequence[Step]) -> Iterator[tuple[int, Step]]:
        """Each step with its slice. An inserted word lies with the reference's word before it."""
        part = next((self._slices[id(step.reference)] for step in steps if step.reference), 0)
        for step in steps:
            if step.reference:
                part = self._slices[id(step.reference)]
            yield part, step
