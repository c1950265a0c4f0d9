"""Errors in words and characters, and in the numbers, dates and names among them."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from mediaqa.metrics.alignment import Step, runs_of_edits
from mediaqa.metrics.spelling import FIGURE, UNSPACED
from mediaqa.metrics.tally import Tally
from mediaqa.metrics.tokens import Kind, Token
from mediaqa.score_results import Edit
from mediaqa.segments import Segment
from mediaqa.text.names import find_names
from mediaqa.text.roles import given_name, role_of_label

Placed = Sequence[tuple[int, Step]]
"""Steps, each with its slice of the recording."""

_PIECE, _UNSPACED_PIECE = 1000, 20_000
_LONGEST_PIECE = 200_000
"""Characters. Where no words agree for longer than this, both sides are cut in proportion."""
_MARGIN = 6
"""Words that must agree on each side of a cut."""
_INNER = re.compile(r"\w(?:.*\w)?")
_TITLED = re.compile(r"\b(?:mrs?|ms|dr|mister|missus)\.? ([^\W\d_]{3,})")


def count_words(placed: Iterable[tuple[int, Step]], tally: Tally | None = None) -> Tally:
    """Count each kind of edit, and the tokens that are characters and not words."""
    tally = tally or Tally()
    for part, step in placed:
        tally.add(part, step.edit)
        if step.reference and UNSPACED.match(step.reference.key):
            tally.add(part, "characters")
    return tally


def count_characters(placed: Placed) -> Tally:
    """The same for characters, with a space between words as jiwer has it."""
    counts: Counter[tuple[int, Edit]] = Counter()
    for index, piece in enumerate(_pieces(placed)):
        ours, owners = _spelled([(p, s.edit, s.reference) for p, s in piece if s.reference], index)
        written = [(p, s.edit, s.hypothesis) for p, s in piece if s.hypothesis]
        theirs, _ = _spelled([token for token in written if token[1] != "unscored"], index)
        parts = math.ceil(min(len(ours), len(theirs)) / _LONGEST_PIECE) or 1
        for n in range(parts):
            cuts = [slice(len(s) * n // parts, len(s) * (n + 1) // parts) for s in (ours, theirs)]
            _count_edits(ours[cuts[0]], theirs[cuts[1]], owners[cuts[0]], counts)
    tally = Tally()
    for (part, edit), amount in counts.items():
        tally.add(part, edit, amount)
    return tally


def _count_edits(
    ours: list[str],
    theirs: list[str],
    owners: list[tuple[int, Edit]],
    counts: Counter[tuple[int, Edit]],
) -> None:
    for edit, down, across in runs_of_edits(ours, theirs):
        if edit == "insertion":
            counts[owners[min(down.start, len(owners) - 1)][0] if owners else 0, edit] += len(
                across
            )
        for (part, fate), amount in Counter(owners[down.start : down.stop]).items():
            counts[part, "unclear" if edit == "deletion" and fate == "unclear" else edit] += amount


def _pieces(placed: Placed) -> Iterator[Placed]:
    """Cut amid words that agree, since aligning takes time by the square of the length."""
    first, run, before = 0, 0, False
    for index, (_, step) in enumerate(placed):
        unspaced = step.reference is not None and UNSPACED.match(step.reference.key) is not None
        alike, before = unspaced == before, unspaced
        run = (run * alike + 1) * (step.edit == "hit")
        if run >= 2 * _MARGIN and index - first > (_UNSPACED_PIECE if unspaced else _PIECE):
            yield placed[first : index - _MARGIN]
            first = index - _MARGIN
    yield placed[first:]


def _spelled(
    tokens: list[tuple[int, Edit, Token]], pieces_before: int
) -> tuple[list[str], list[tuple[int, Edit]]]:
    characters: list[str] = []
    owners: list[tuple[int, Edit]] = []
    spaced = pieces_before > 0
    for part, edit, token in tokens:
        was_spaced, spaced = spaced, not UNSPACED.match(token.key)
        text = " " * (was_spaced and spaced) + token.key
        characters += text
        owners += [(part, edit)] * len(text)
    return characters, owners


def count_items(placed: Placed, kind: Kind) -> Tally:
    """A number, date or name of several tokens is one item, and right only if all of it is."""
    tally = Tally()
    items: list[list[int]] = []
    last: Token | None = None
    for index, (_, step) in enumerate(placed):
        if token := step.reference:
            if token.kind == kind and last and last.kind == kind and last.segment == token.segment:
                items[-1][1] = index
            elif token.kind == kind:
                items.append([index, index])
            last = token
    for first, final in items:
        wrong = any(step.edit != "hit" for _, step in placed[first : final + 1])
        if kind != "names":
            beside = (placed[at][1] for at in (first - 1, final + 1) if 0 <= at < len(placed))
            wrong = wrong or any(map(_adds_to_number, beside))
        tally.add(placed[first][0], "wrong" if wrong else "right")
    return tally


def _adds_to_number(step: Step) -> bool:
    key = step.hypothesis.key if step.hypothesis and step.edit == "insertion" else ""
    return key == "minus" or bool(FIGURE.fullmatch(key))


def mark_names(tokens: Sequence[Token], segments: Sequence[Segment], language: str) -> None:
    """Mark the reference's names: by their capitals, by a title, or by an introduction."""
    names = {name for segment in segments for name in _TITLED.findall(segment.text.casefold())}
    for speaker in {segment.speaker for segment in segments[:100]}:
        if given := given_name(segments[:100], speaker):
            names.update(given[0].casefold().split())
    in_lower_case = {token.shown for token in tokens if token.shown.islower()} - names
    if language != "de":  # German gives every noun a capital.
        for segment in segments:
            found = find_names(segment.text, lambda _: False)
            names.update(match[0].casefold().replace("’", "'") for match in found)
    for token in tokens:
        word = _bare(token.shown)
        ordinary = word in in_lower_case and (token.shown.islower() or token.opens)
        if word in names and not (token.kind or ordinary or role_of_label(word)):
            token.kind = "names"


def _bare(shown: str) -> str:
    word = _INNER.search(shown.casefold().replace("’", "'"))
    return word[0].removesuffix("'s") if word else ""


def confusions(steps: Iterable[Step]) -> Counter[tuple[str, str]]:
    """How often each word was replaced by each other."""
    return Counter(
        (step.reference.key, step.hypothesis.key)
        for step in steps
        if step.edit == "substitution" and step.reference and step.hypothesis
    )
