"""Which word of the hypothesis stands for which of the reference."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from mediaqa.metrics.markers import UNCLEAR
from mediaqa.metrics.respelling import respelled
from mediaqa.metrics.tokens import Token
from mediaqa.score_results import Edit, Normalization

_EDITS: dict[str, Edit] = {
    "equal": "hit",
    "substitute": "substitution",
    "delete": "deletion",
    "insert": "insertion",
}
_WORDS_IN_A_GAP = 5
"""How many words one `[unclear]` in the reference excuses."""


class Step(NamedTuple):
    """One token of either side, or one of each."""

    edit: Edit
    reference: Token | None
    hypothesis: Token | None


def align(
    reference: Sequence[Token], hypothesis: Sequence[Token], normalize: Normalization
) -> list[Step]:
    """The fewest edits that turn one into the other. `[unclear]` is a gap, and never a word."""
    ours, theirs = list(reference), list(hypothesis)
    our_gaps: Counter[int] = Counter()
    their_gaps: Counter[int] = Counter()
    if normalize == "spoken":
        theirs = respelled(ours, theirs)
    if normalize != "none":
        (ours, our_gaps), (theirs, their_gaps) = _without_gaps(ours), _without_gaps(theirs)
    steps: list[Step] = []
    pairs = edits([token.key for token in ours], [token.key for token in theirs])
    for right, group in groupby(pairs, key=lambda pair: pair[0] == "hit"):
        stretch = list(group)
        excused, declined = 0, False
        if not right:
            (_, first_i, first_j), (last, i, j) = stretch[0], stretch[-1]
            ours_at = range(first_i, i + 1 + (last != "insertion"))
            excused = _WORDS_IN_A_GAP * sum(our_gaps[at] for at in ours_at)
            declined = any(their_gaps[at] for at in range(first_j, j + 1 + (last != "deletion")))
        for edit, i, j in stretch:
            if edit == "insertion":
                steps.append(Step("unscored" if excused > 0 else edit, None, theirs[j]))
                excused -= 1
            elif edit == "deletion":
                steps.append(Step("unclear" if declined else edit, ours[i], None))
            else:
                steps.append(Step(edit, ours[i], theirs[j]))
    return steps


def edits(ours: Sequence[str], theirs: Sequence[str]) -> Iterator[tuple[Edit, int, int]]:
    """jiwer's alignment, one edit at a time, with the position on each side."""
    for edit, down, across in runs_of_edits(ours, theirs):
        for step in range(max(len(down), len(across))):
            yield edit, down.start + (len(down) and step), across.start + (len(across) and step)


def runs_of_edits(
    ours: Sequence[str], theirs: Sequence[str]
) -> Iterator[tuple[Edit, range, range]]:
    """The same, with edits of one kind taken together."""
    import jiwer

    def unchanged(tokens: Sequence[str]) -> Any:
        return lambda _: [list(tokens)]

    for run in jiwer.process_words("", "", unchanged(ours), unchanged(theirs)).alignments[0]:
        down = range(run.ref_start_idx, run.ref_end_idx)
        yield _EDITS[run.type], down, range(run.hyp_start_idx, run.hyp_end_idx)


def _without_gaps(tokens: list[Token]) -> tuple[list[Token], Counter[int]]:
    """The words, and how many gaps stand before each."""
    words: list[Token] = []
    gaps: Counter[int] = Counter()
    for token in tokens:
        if token.key == UNCLEAR:
            gaps[len(words)] += 1
        else:
            words.append(token)
    return words, gaps
