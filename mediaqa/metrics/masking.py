"""Mask two transcripts alike.

A card number with one digit misheard fails the Luhn check, and would be shown nearly whole beside
the other side's label. So what stands opposite a label is masked too.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from mediaqa.metrics.respelling import differences
from mediaqa.segments import Segment
from mediaqa.text.mask_digits import LABEL
from mediaqa.text.numbers import find_numbers

_MASKED = "[masked]"
_WORD = re.compile(rf"{LABEL.pattern}|[^\s\[]+")
_BRIDGE = 2
"""Matching words that do not end a stretch, since a card is read out between an "okay" or two."""
_WORDS_PER_LABEL = 3


class _Word(NamedTuple):
    segment: int
    start: int
    end: int
    text: str


def masked_like(segments: Sequence[Segment], other: Sequence[Segment]) -> tuple[Segment, ...]:
    """`segments` without what `other` masks. Both have been masked on their own already."""
    if not any(LABEL.search(segment.text) for segment in other):
        return tuple(segments)
    ours, theirs = _words(segments), _words(other)
    stretches: list[tuple[int, int, int, int]] = []
    for a, b, c, d in differences(*([_bare(w.text) for w in side] for side in (ours, theirs))):
        if stretches and a - stretches[-1][1] <= _BRIDGE:
            a, _, c, _ = stretches.pop()
        stretches.append((a, b, c, d))
    hidden: defaultdict[int, list[_Word]] = defaultdict(list)
    for a, b, c, d in stretches:
        labels = [word.text for word in theirs[c:d] if LABEL.fullmatch(word.text)]
        shown = {_bare(word.text) for word in theirs[c:d]}
        words = [word for word in ours[a:b] if not LABEL.fullmatch(word.text)]
        unmatched = [word for word in words if _bare(word.text) not in shown]
        any_word = len(unmatched) <= _WORDS_PER_LABEL * labels.count(_MASKED)
        for word in words if labels else ():
            if _is_number(word.text) or (any_word and _bare(word.text) not in shown):
                hidden[word.segment].append(word)
    return tuple(
        _without(segment, hidden[index]) if index in hidden else segment
        for index, segment in enumerate(segments)
    )


def _words(segments: Sequence[Segment]) -> list[_Word]:
    return [
        _Word(index, *match.span(), match[0])
        for index, segment in enumerate(segments)
        for match in _WORD.finditer(segment.text)
    ]


def _bare(word: str) -> str:
    return word.casefold().strip(".,?!;:")


def _is_number(word: str) -> bool:
    return _bare(word) in ("oh", "double", "triple") or any(find_numbers(word))


def _without(segment: Segment, words: list[_Word]) -> Segment:
    edges = [0, *(edge for word in words for edge in (word.start, word.end)), len(segment.text)]
    first, *rest = (segment.text[a:b] for a, b in zip(edges[::2], edges[1::2], strict=True))
    # Labels that stand together become one.
    kept = [part for part in rest[:-1] if part != " "] + rest[-1:]
    text = _MASKED.join([first, *(part.removeprefix(f" {_MASKED}") for part in kept)])
    return segment.model_copy(update={"text": text, "words": ()})
