"""Count everything that one recording's two transcripts allow."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from mediaqa.metrics import diarization, speakers, words
from mediaqa.metrics.alignment import align
from mediaqa.metrics.lines import aligned_lines
from mediaqa.metrics.tally import Slicer, Stretches, Tally
from mediaqa.metrics.times import time_errors
from mediaqa.metrics.tokens import Token, speaker_of, tokenize
from mediaqa.score_results import AlignedLine, Normalization, TimeError
from mediaqa.segments import Segment, Span

_MOSTLY = 0.9
"""The share of segments that must have both times for who speaks when to be known."""


@dataclass(frozen=True)
class Options:
    normalize: Normalization
    collar: float
    tolerance: float


@dataclass(frozen=True)
class Pair:
    """One recording's transcripts, masked."""

    reference: Sequence[Segment]
    hypothesis: Sequence[Segment]
    held: frozenset[str]
    """What both sides hold, as `held_by` names it."""
    language: str
    scored: Sequence[Span] | None = None
    """Where speakers are scored. `None` is everywhere."""
    ignored: Sequence[Span] = ()
    """Where the reference declines to give the words."""


@dataclass
class Counted:
    """One recording's counts for each measure, and the evidence for them."""

    tallies: dict[str, Tally] = field(default_factory=dict)
    speaker_map: dict[str, str] = field(default_factory=dict)
    time_errors: list[tuple[int, TimeError]] = field(default_factory=list)
    """Each with its slice."""
    lines: tuple[AlignedLine, ...] = ()
    confusions: Counter[tuple[str, str]] = field(default_factory=Counter)


def held_by(segments: Sequence[Segment]) -> frozenset[str]:
    """Which of words, speakers, starts and ends a transcript has."""
    timed = sum(None not in (segment.start, segment.end) for segment in segments)
    held = {
        "words": any(segment.text for segment in segments),
        "speakers": any(map(speaker_of, segments)),
        "starts": any(segment.start is not None for segment in segments),
        "ends": timed >= max(_MOSTLY * len(segments), 1),
    }
    return frozenset(name for name, there in held.items() if there)


def count(pair: Pair, options: Options) -> Counted:
    """Where there are both words and times, turns and speakers are matched by the words."""
    counted = Counted()
    with_words = "words" in pair.held
    ours = tokenize(pair.reference, options.normalize, pair.language) if with_words else []
    slicer = Slicer(pair.reference, ours)
    if pair.held >= {"speakers", "ends"}:
        _count_by_time(counted, pair, slicer, options)
    if with_words:
        _count_by_words(counted, pair, ours, slicer, options)
    return counted


def _count_by_time(counted: Counted, pair: Pair, slicer: Slicer, options: Options) -> None:
    ours, theirs = map(diarization.turns_of, (pair.reference, pair.hypothesis))
    counted.tallies["der"], counted.speaker_map = diarization.count_der(
        ours, theirs, slicer, collar=options.collar, scored=pair.scored, ignored=pair.ignored
    )
    ours, theirs = (diarization.within(side, pair.scored) for side in (ours, theirs))
    counted.tallies["turns"] = diarization.count_turns_by_time(
        ours, theirs, slicer, options.tolerance
    )
    counted.tallies["speakers"] = _presence(
        (part, side, turn.speaker)
        for side, turns in (("R", ours), ("H", theirs))
        for turn in turns
        if turn.speaker != diarization.UNLABELLED
        for part in range(slicer.at(turn.start), slicer.at(turn.end - 1e-3) + 1)
    )


def _count_by_words(
    counted: Counted, pair: Pair, ours: list[Token], slicer: Slicer, options: Options
) -> None:
    ignored = Stretches(pair.ignored)
    theirs = [
        token
        for token in tokenize(pair.hypothesis, options.normalize, pair.language)
        if token.time is None or not ignored.hold(token.time)
    ]
    words.mark_names(ours, pair.reference, pair.language)
    steps = align(ours, theirs, options.normalize)
    placed = list(slicer.placed(steps))
    tallies = counted.tallies
    tallies["wer"], tallies["cer"] = words.count_words(placed), words.count_characters(placed)
    for kind in ("numbers", "dates", "names"):
        tallies[kind] = words.count_items(placed, kind)
    counted.confusions = words.confusions(steps)
    mapping = None
    if "speakers" in pair.held:
        mapping = counted.speaker_map = speakers.map_speakers(steps)
        tallies["cpwer"] = speakers.count_cpwer(ours, theirs, placed, slicer, options.normalize)
        tallies["wrong_speaker"] = speakers.count_wrong_speaker(placed, mapping)
        tallies["turns"] = speakers.count_turns_by_words(placed)
        tallies["speakers"] = _presence(
            (part, side, token.speaker)
            for part, step in placed
            for side, token in (("R", step.reference), ("H", step.hypothesis))
            if token and token.speaker
        )
    if "starts" in pair.held:
        errors = time_errors(steps, pair.reference, pair.hypothesis)
        counted.time_errors = [(slicer.at(error.time), error) for error in errors]
        tallies["times"] = Tally()
        for part, error in counted.time_errors:
            tallies["times"].add(part, "wrong" if abs(error.error) > options.tolerance else "right")
    counted.lines = aligned_lines(steps, pair.reference, pair.hypothesis, mapping)


def _presence(speech: Iterable[tuple[int, str, str]]) -> Tally:
    """Who speaks in each slice. A name opens with the letter of its side."""
    tally = Tally()
    for part, side, speaker in speech:
        tally.add(part, side + speaker)
    return tally
