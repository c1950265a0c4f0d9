"""Who spoke when: the diarization error rate, as NIST defines it.

The rate depends only on how long each combination of voices lasts, so hours of turns take
milliseconds. The tests hold it to pyannote.metrics, which takes seconds to load.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import product
from typing import NamedTuple

from mediaqa.metrics.speakers import best_partners, changes, count_turns
from mediaqa.metrics.tally import Slicer, Stretches, Tally
from mediaqa.metrics.tokens import speaker_of
from mediaqa.segments import Segment, Span

UNLABELLED = "(no label)"
_Voices = tuple[frozenset[str], frozenset[str]]
"""Who speaks at one moment, by the reference and by the hypothesis."""
_TOUCHING = 1e-6


class Turn(NamedTuple):
    start: float
    end: float
    speaker: str


def turns_of(segments: Iterable[Segment]) -> list[Turn]:
    """Each speaker's speech, merged where it overlaps or touches: nobody speaks twice at once."""
    by_speaker: defaultdict[str, list[Turn]] = defaultdict(list)
    timed = [
        Turn(segment.start, segment.end, speaker_of(segment) or UNLABELLED)
        for segment in segments
        if segment.start is not None and segment.end is not None and segment.end > segment.start
    ]
    for turn in sorted(timed):
        own = by_speaker[turn.speaker]
        if own and turn.start <= own[-1].end + _TOUCHING:
            own[-1] = own[-1]._replace(end=max(turn.end, own[-1].end))
        else:
            own.append(turn)
    return sorted(turn for own in by_speaker.values() for turn in own)


def count_der(
    reference: Sequence[Turn],
    hypothesis: Sequence[Turn],
    slicer: Slicer,
    *,
    collar: float,
    scored: Sequence[Span] | None,
    ignored: Sequence[Span],
) -> tuple[Tally, dict[str, str]]:
    """Seconds of each kind of error, and the reference's speaker for each label.

    `collar` is NIST's: so many seconds on each side of every edge of a reference turn.
    """
    edges = [edge for turn in reference for edge in turn[:2]] if collar else []
    forgiven = [Turn(edge - collar, edge + collar, "") for edge in edges]
    forgiven += [Turn(span.start, span.end, "") for span in ignored]
    by_slice = _durations(reference, hypothesis, slicer, forgiven, scored)
    whole: defaultdict[_Voices, float] = defaultdict(float)
    for durations in by_slice.values():
        for voices, seconds in durations.items():
            whole[voices] += seconds
    shared: defaultdict[tuple[str, str], float] = defaultdict(float)
    for (people, labels), seconds in whole.items():
        for pair in product(labels, people):
            shared[pair] += seconds
    mapping = best_partners(shared)
    tally = Tally()
    for part, durations in by_slice.items():
        for (people, labels), seconds in durations.items():
            right = sum(mapping.get(label) in people for label in labels)
            tally.add(part, "right", right * seconds)
            tally.add(part, "missed", max(len(people) - len(labels), 0) * seconds)
            tally.add(part, "false_alarm", max(len(labels) - len(people), 0) * seconds)
            tally.add(part, "confusion", (min(len(people), len(labels)) - right) * seconds)
    return tally, mapping


def count_turns_by_time(
    reference: Sequence[Turn], hypothesis: Sequence[Turn], slicer: Slicer, tolerance: float
) -> Tally:
    """For files without words: a change is found if the hypothesis has one about then."""
    ours, theirs = (
        changes([(turn.speaker, (turn.start, slicer.at(turn.start))) for turn in side])
        for side in (reference, hypothesis)
    )
    return count_turns(ours, theirs, tolerance)


def within(turns: Sequence[Turn], scored: Sequence[Span] | None) -> list[Turn]:
    """The turns of which some part is scored."""
    stretches = Stretches(scored or ())
    return [turn for turn in turns if scored is None or stretches.overlap(turn.start, turn.end)]


def _durations(
    reference: Sequence[Turn],
    hypothesis: Sequence[Turn],
    slicer: Slicer,
    forgiven: Sequence[Turn],
    scored: Sequence[Span] | None,
) -> dict[int, dict[_Voices, float]]:
    """For each slice, the scored seconds of each combination of voices."""
    layers = reference, hypothesis, forgiven, [Turn(s.start, s.end, "") for s in scored or ()]
    events = [(edge, 0, "", 0) for edge in slicer.edges()]
    for layer, turns in enumerate(layers):
        for start, end, speaker in turns:
            events += [(start, layer, speaker, 1), (end, layer, speaker, -1)]
    active: list[Counter[str]] = [Counter() for _ in layers]
    ours, theirs, in_collar, in_scored = active
    durations: dict[int, dict[_Voices, float]] = defaultdict(lambda: defaultdict(float))
    before = 0.0
    for time, layer, speaker, change in sorted(events):
        if time > before and (ours or theirs) and not in_collar and (in_scored or scored is None):
            voices = frozenset(ours), frozenset(theirs)
            durations[slicer.at((before + time) / 2)][voices] += time - before
        before = time
        active[layer][speaker] += change
        if not active[layer][speaker]:
            del active[layer][speaker]
    return durations
