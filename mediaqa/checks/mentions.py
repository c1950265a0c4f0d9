"""The values said in a call: where, across how many turns, and which were taken back."""

import bisect
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from mediaqa.segments import Segment
from mediaqa.text.extraction import find_values, shown
from mediaqa.text.values import Value, comparable, same_value

_LONGEST_INTERJECTION = 6
_CORRECTION_REACH = 2
RETRACTION = re.compile(
    r"""\b(?:sorry(?![ ](?:to|about|for)\b)|actually|wait,|(?:hang|hold)[ ]on|i[ ]meant?
    |make[ ](?:it|that)|apologi\w+|my[ ](?:mistake|bad|fault)|scratch|correction|mis(?:read|spoke)
    |wrong|tell[ ]a[ ]lie|on[ ]second[ ]thought|should[ ](?:be|have[ ]said)
    |what[ ]am[ ]i[ ](?:saying|talking)|strike[ ]that|take[ ]that[ ]back)""",
    re.IGNORECASE | re.VERBOSE,
)
"""Words with which a speaker takes something back."""
_OBJECTION = re.compile(
    r"\b(?:instead|changed?)\b|(?:^|[.,?] |\n)(?:oh,? )?no[,.](?! thank)", re.IGNORECASE
)


class Place(NamedTuple):
    """A span of characters in one turn."""

    turn: int
    start: int
    end: int


@dataclass(eq=False)
class Mention:
    """One value as it was said. It has several places if it runs over several turns."""

    value: Value
    places: tuple[Place, ...]
    shown: str
    """In figures, or as it was said where figures would be a guess."""
    corrections: list["Mention"] = field(default_factory=list)
    """Later values that seem to replace it."""

    @property
    def turn(self) -> int:
        """The turn in which it starts."""
        return self.places[0].turn


def find_mentions(turns: Sequence[Segment]) -> list[Mention]:
    """Every value in the turns, in order."""
    mentions = [mention for chain in _chains(turns) for mention in _read(turns, chain)]
    mentions.sort(key=lambda mention: mention.places[0])
    for index, mention in enumerate(mentions):
        mention.corrections = list(_corrections(turns, mention, mentions[index + 1 : index + 12]))
    return mentions


def _chains(turns: Sequence[Segment]) -> list[list[int]]:
    """One speaker's turns that a value may run across: only an "okay" or an echo lies between."""
    chains: list[list[int]] = []
    latest: dict[str | None, list[int]] = {}
    for index, turn in enumerate(turns):
        chain = latest.get(turn.speaker)
        between = turns[chain[-1] + 1 : index] if chain else ()
        if chain and not turn.tag and len(between) <= 2 and all(map(_interjects, between)):
            chain.append(index)
        else:
            chains.append([index])
            latest[turn.speaker] = chains[-1]
    return chains


def _interjects(turn: Segment) -> bool:
    asks = re.search(r"[a-z]{2} [a-z]+\?", turn.text) and not find_values(turn.text)
    return len(turn.text.split()) <= _LONGEST_INTERJECTION and not asks


def _read(turns: Sequence[Segment], chain: list[int]) -> Iterator[Mention]:
    text = "\n".join(turns[index].text for index in chain)
    offsets = [0]
    for index in chain:
        offsets.append(offsets[-1] + len(turns[index].text) + 1)
    for value in find_values(text, spoken=True):
        first, last = (bisect.bisect(offsets, at) - 1 for at in (value.start, value.end - 1))
        places = tuple(
            Place(
                chain[n],
                max(value.start - offsets[n], 0),
                min(value.end, offsets[n + 1] - 1) - offsets[n],
            )
            for n in range(first, last + 1)
        )
        yield Mention(value, places, shown(value, text))


def _corrections(
    turns: Sequence[Segment], mention: Mention, later: Sequence[Mention]
) -> Iterator[Mention]:
    for other in later:
        if other.turn - mention.places[-1].turn > _CORRECTION_REACH:
            break
        if not comparable(mention.value, other.value) or same_value(other.value, mention.value):
            continue
        start, end = mention.places[-1], other.places[0]
        text = "\n".join(turn.text for turn in turns[start.turn : end.turn + 1])
        offset = len(text) - len(turns[end.turn].text)
        # The apology may also follow the new value: "Thursday. Friday, sorry."
        between = text[start.end : offset + end.start] + " " + text[offset + end.end :][:7]
        if (RETRACTION.search(between) or _OBJECTION.search(between)) and not other.value.denied:
            yield other
