"""Who said which words. Labels are matched by what they cover, never by their names."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np
from rapidfuzz.distance import Levenshtein

from mediaqa.metrics.alignment import Step, align
from mediaqa.metrics.respelling import numbered
from mediaqa.metrics.tally import Slicer, Tally
from mediaqa.metrics.tokens import Token
from mediaqa.metrics.words import Placed, count_words
from mediaqa.score_results import Normalization

Change = tuple[float, int]
"""Where the speaker changes, in words or seconds, and the slice in which that falls."""

_WORDS_OFF = 2
"""By how many words a change of speaker may be misplaced and still be found."""


def map_speakers(steps: Sequence[Step]) -> dict[str, str]:
    """The reference's speaker for each label, one to one, so that most words agree."""
    shared = Counter(
        (theirs.speaker, ours.speaker)
        for _, ours, theirs in steps
        if ours and theirs and ours.speaker and theirs.speaker
    )
    return best_partners(shared)


def best_partners(shared: Mapping[tuple[str, str], float]) -> dict[str, str]:
    """The person for each label, one to one, given what each label and person have in common."""
    from scipy.optimize import linear_sum_assignment

    labels, people = (sorted({pair[side] for pair in shared}) for side in (0, 1))
    if not shared:
        return {}
    table = np.array([[shared.get((label, person), 0) for person in people] for label in labels])
    pairs = zip(*linear_sum_assignment(table, maximize=True), strict=True)
    return {labels[row]: people[column] for row, column in pairs if table[row, column]}


def is_misattributed(step: Step, mapping: dict[str, str]) -> bool:
    """Whether both sides have the word, and the hypothesis gives it to another or to nobody."""
    _, ours, theirs = step
    if not (ours and theirs and ours.speaker):
        return False
    return mapping.get(theirs.speaker or "") != ours.speaker


def count_wrong_speaker(placed: Placed, mapping: dict[str, str]) -> Tally:
    tally = Tally()
    for part, step in placed:
        if step.reference and step.hypothesis and step.reference.speaker:
            tally.add(part, "wrong" if is_misattributed(step, mapping) else "right")
    return tally


def count_cpwer(
    reference: Sequence[Token],
    hypothesis: Sequence[Token],
    placed: Placed,
    slicer: Slicer,
    normalize: Normalization,
) -> Tally:
    """Word errors between each speaker's words and each label's, under the best pairing."""
    from scipy.optimize import linear_sum_assignment

    ours, theirs = _by_speaker(reference), _by_speaker(hypothesis)
    spelled = _by_speaker([step.hypothesis for _, step in placed if step.hypothesis])
    sides = [*ours.values(), *(spelled.get(label, []) for label in theirs)]
    keys = numbered(*([token.key for token in side] for side in sides))
    # What a pairing saves over leaving both unpaired, so that the table need not be square.
    saved = [
        [len(a) + len(b) - Levenshtein.distance(a, b) for b in keys[len(ours) :]]
        for a in keys[: len(ours)]
    ]
    table = np.array(saved).reshape(len(ours), len(theirs))
    partners = dict(zip(*linear_sum_assignment(table, maximize=True), strict=True))
    labels = list(theirs)
    tally = Tally()
    for row, tokens in enumerate(ours.values()):
        partner = theirs.pop(labels[partners[row]]) if row in partners else []
        count_words(slicer.placed(align(tokens, partner, normalize)), tally)
    for part, step in placed:
        if step.hypothesis and step.hypothesis.speaker in theirs:
            tally.add(part, "unscored" if step.edit == "unscored" else "insertion")
    return tally


def _by_speaker(tokens: Sequence[Token]) -> dict[str | None, list[Token]]:
    grouped = defaultdict(list)
    for token in tokens:
        grouped[token.speaker].append(token)
    return grouped


def count_turns_by_words(placed: Placed) -> Tally:
    """Changes are placed among the words that both sides have, so wrong times do no harm."""
    sides: tuple[list[tuple[str, Change]], ...] = ([], [])
    shared = 0
    for part, (_, *tokens) in placed:
        for side, token in zip(sides, tokens, strict=True):
            if token and token.speaker:
                side.append((token.speaker, (shared, part)))
        shared += all(tokens)
    return count_turns(changes(sides[0]), changes(sides[1]), _WORDS_OFF)


def changes(speech: Sequence[tuple[str, Change]]) -> list[Change]:
    """The places at which another speaker takes over."""
    return [place for (before, _), (speaker, place) in pairwise(speech) if speaker != before]


def count_turns(ours: Sequence[Change], theirs: Sequence[Change], reach: float) -> Tally:
    """Match changes one to one, in order, where they lie within `reach` of each other."""
    tally = Tally()
    waiting = list(reversed(theirs))
    for place, part in ours:
        while waiting and waiting[-1][0] < place - reach:
            tally.add(waiting.pop()[1], "extra")
        found = bool(waiting) and waiting[-1][0] <= place + reach
        if found:
            waiting.pop()
        tally.add(part, "found" if found else "missed")
    for _, part in waiting:
        tally.add(part, "extra")
    return tally
