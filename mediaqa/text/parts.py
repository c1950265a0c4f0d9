"""Where a recording starts afresh, at a transfer or with another call, and who is on it then."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from mediaqa.segments import Segment
from mediaqa.text.roles import given_name

Names = dict[str, tuple[str, int]]
"""For each speaker who gives a name: the name, and the turn that holds it."""

GREETING = re.compile(r"\b(?:how|what) (?:can|may) (?:i|we) (?:help|assist|do for)\b", re.I)
_INTRODUCTION = re.compile(
    r"\b(?:name is|this is|speaking|through to|for calling|hello|good (?:morning|afternoon))\b",
    re.I,
)
_FAREWELL = re.compile(r"\b(?:have a (?:\w+ )?(?:day|one|evening|weekend)|(?:good)?bye)\b", re.I)
_LEAST_WORDS = 30
_GREETING_TURNS, _FAREWELL_WORDS = 5, 25


@dataclass(frozen=True)
class Part:
    """The turns from one agent's greeting to the next."""

    turns: range
    call: int
    """Parts with no farewell between them have the same number."""


def find_parts(turns: Sequence[Segment]) -> list[Part]:
    """All turns, in parts. Most recordings have one."""
    starts, calls = [0], [0]
    for index, turn in enumerate(turns):
        if turn.tag == "CONTEXT" or not GREETING.search(turn.text):
            continue
        if (start := _introduction(turns, index)) is None:
            continue
        before = " ".join(earlier.text for earlier in turns[starts[-1] : start]).split()
        if len(before) >= _LEAST_WORDS:
            ending = " ".join([*before[-_FAREWELL_WORDS:], turns[start].text])
            starts.append(start)
            calls.append(calls[-1] + bool(_FAREWELL.search(ending)))
    spans = map(range, starts, [*starts[1:], len(turns)])
    return list(map(Part, spans, calls))


def names_by_part(turns: Sequence[Segment], parts: Sequence[Part]) -> dict[Part, Names]:
    """A name holds through a transfer, unless its speaker gives another."""
    by_part: dict[Part, Names] = {}
    by_call: dict[int, Names] = {}
    for part in parts:
        own, names = turns[part.turns.start : part.turns.stop], by_call.setdefault(part.call, {})
        for speaker in dict.fromkeys(turn.speaker for turn in own if turn.speaker):
            if given := given_name(own, speaker):
                names[speaker] = given[0], part.turns[given[1]]
        by_part[part] = dict(names)
    return by_part


def _introduction(turns: Sequence[Segment], greeting: int) -> int | None:
    """The first of the turns in which whoever greets also says who they are."""
    first = None
    for index in range(greeting, max(greeting - _GREETING_TURNS, -1), -1):
        if turns[index].speaker != turns[greeting].speaker:
            break
        *ended, rest = _FAREWELL.split(turns[index].text)
        first = index if _INTRODUCTION.search(rest) else first
        if ended:
            break
    return first
