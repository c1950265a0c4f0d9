"""A transcript made ready for checking: turns, values, roles and names."""

import bisect
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import accumulate

from mediaqa.checks.mentions import Mention, Place, find_mentions
from mediaqa.checks.turns import as_turns, excerpt
from mediaqa.results import Finding
from mediaqa.segments import Segment
from mediaqa.text.extraction import spelled_words, tidy_times
from mediaqa.text.parts import Names, Part, find_parts, names_by_part
from mediaqa.text.roles import Role, infer_roles, role_of_label
from mediaqa.text.values import Value, same_value
from mediaqa.text.words import sentence_spans, words_of

Edits = Mapping[Place, str]
"""Words to put in the place of others when a turn is shown to the judge."""

UNSURE_WORD = 0.5
_LONG_WORDS, _SCENE_REACH_WORDS = 900, 200
_ROUGH_SHARE = 0.17
_FILLER = re.compile(r"\b(?:u+h+m*|u+m+|e+r+m|mm-?hmm?)\b[,.]? ?", re.IGNORECASE)


class Call:
    """What claims are held against: a conversation, a context text, or both together."""

    def __init__(
        self, segments: Sequence[Segment], *, title: str = "call", findings: Sequence[Finding] = ()
    ) -> None:
        self._noise = [finding for finding in findings if finding.code == "noisy"]
        self.title = title
        self.turns = as_turns(segments)
        self.mentions = find_mentions(self.turns)
        self.roles, self.roles_sure = infer_roles(self.turns)
        self.parts = find_parts(self.turns)
        self._words_before = [0, *accumulate(len(turn.text.split()) for turn in self.turns)]
        self._from_context = frozenset(
            n for n, turn in enumerate(self.turns) if turn.tag == "CONTEXT"
        )
        self._by_turn: dict[int, list[Mention]] = {}
        for mention in self.mentions:
            for place in mention.places:
                self._by_turn.setdefault(place.turn, []).append(mention)

    @cached_property
    def words(self) -> frozenset[str]:
        """Every word that is said or spelled out, or that labels a speaker, in lower case."""
        texts = [f"{turn.speaker or ''} {turn.name or ''} {turn.text}" for turn in self.turns]
        spelled = [word for turn in self.turns for _, _, word in spelled_words(turn.text)]
        return frozenset(words_of(" ".join([*texts, *spelled])))

    @property
    def is_long(self) -> bool:
        """Whether it has several scenes, in which the same words may mean different things."""
        spoken = not self._from_context or min(self._from_context) > 0
        return spoken and (len(self.parts) > 1 or self._words_before[-1] > _LONG_WORDS)

    def part_of(self, turn: int) -> Part:
        """The part in which a turn lies."""
        return self.parts[bisect.bisect(self.parts, turn, key=lambda part: part.turns.start) - 1]

    def around(self, turn: int) -> frozenset[int]:
        """The turns within a minute or two of one, in the same part, and any context."""
        part, words = self.part_of(turn).turns, self._words_before
        first = bisect.bisect_left(words, words[turn] - _SCENE_REACH_WORDS)
        last = bisect.bisect(words, words[turn + 1] + _SCENE_REACH_WORDS)
        return self._from_context.union(range(max(first, part.start), min(last, part.stop)))

    def is_near(self, time: float | None, turns: Sequence[int]) -> bool:
        """Whether a moment may lie in the scene of one of these turns."""
        if time is None or not turns or not self.is_long:
            return True
        before = [
            n for n, turn in enumerate(self.turns) if turn.start is not None and turn.start <= time
        ]
        return any(max(before, default=0) in self.around(turn) for turn in turns)

    @cached_property
    def _names(self) -> dict[Part, Names]:
        return names_by_part(self.turns, self.parts)

    def names_at(self, turn: int) -> Names:
        """The names that speakers go by at a turn."""
        return self._names[self.part_of(turn)]

    @cached_property
    def names(self) -> list[tuple[str, str]]:
        """Each speaker with each name that they give."""
        given = (pair for names in self._names.values() for pair in names.items())
        return list(dict.fromkeys((speaker, name) for speaker, (name, _) in given))

    def hard_to_hear(self, turn: int) -> bool:
        """Whether the listener was unsure of so many words here that it will have misheard some."""
        near = self.around(turn) if self.is_long else range(len(self.turns))
        words = [word for index in near for word in self.turns[index].words]
        scores = [word.confidence for word in words if word.confidence is not None]
        return sum(score < UNSURE_WORD for score in scores) > _ROUGH_SHARE * len(scores)

    def is_noisy(self, turn: int) -> bool:
        """Whether a faint voice could have been drowned around a turn."""
        return any(overlaps(finding, self.turns[turn]) for finding in self._noise)

    def least_sure(self, turns: Iterable[int]) -> float:
        """How sure the listener was of the worst word in these turns."""
        return min((min(self.confidences(self.whole(turn))) for turn in turns), default=1.0)

    def confidences(self, place: Place) -> list[float]:
        """How sure the listener was of each word at a place; all sure where it did not say."""
        return [w.confidence for w in self.quote(place).words if w.confidence is not None] or [1.0]

    def name_of(self, role: Role, turn: int = 0) -> tuple[str, int] | None:
        """The name of the party in a role at a turn, and the turn that holds it."""
        names = self.names_at(turn).items()
        return next((name for speaker, name in names if self.roles.get(speaker) == role), None)

    def role_at(self, turn: int) -> Role | None:
        """The role of a turn's speaker."""
        return self.roles.get(self.turns[turn].speaker or "")

    def label(self, speaker: str | None) -> str | None:
        """What the judge is told a speaker is called."""
        role = self.roles.get(speaker or "")
        if not role or (role_of_label(speaker) and role in words_of(speaker or "")):
            return speaker
        return role.title()

    def mentions_in(self, turn: int) -> list[Mention]:
        """The values that lie, wholly or partly, in a turn."""
        return self._by_turn.get(turn, [])

    def mentions_of(self, value: Value) -> list[Mention]:
        """Where a value is said. Places that state what it is outrank bare numbers."""
        found = [m for m in self.mentions if same_value(value, m.value)]
        found = [m for m in found if value.denied or not m.value.denied]
        typed = [m for m in found if m.value.typed]
        return typed if typed and value.typed and len(value.characters) < 8 else found

    def written(self, turn: int, edits: Edits | None = None, span: slice = slice(None)) -> str:
        """A turn, or part of one, without fillers and with its values in figures."""
        text = self.turns[turn].text
        first, last, _ = span.indices(len(text))
        changes: dict[Place, str] = {}
        for mention in self.mentions_in(turn):
            changes |= replaced(mention.places, mention.shown)
        changes |= edits or {}
        pieces, position = [], first
        inside = [p for p in changes if p.turn == turn and first <= p.start < last]
        for place in sorted(inside, key=lambda place: (place.start, -place.end)):
            if place.start >= position:
                pieces += [text[position : place.start], changes[place]]
                position = place.end
        text = _FILLER.sub("", "".join([*pieces, text[position:last]]))
        return " ".join(tidy_times(text).split())

    def uses_labels(self, statement: str) -> bool:
        """Whether a statement calls a party "Speaker 2", or by a label that is a name."""
        words = f" {' '.join(words_of(statement))} "
        for speaker in self.roles:
            own = words_of(speaker)
            forms = own if "".join(own).isalpha() else [" ".join(own)]
            if not role_of_label(speaker) and any(len(f) > 2 and f" {f} " in words for f in forms):
                return True
        return False

    def passage(
        self, turns: Iterable[int], edits: Edits | None = None, *, own_labels: bool = False
    ) -> str:
        """Turns as one text for the judge, with each change of speaker marked.

        With `own_labels`, speakers keep the transcript's labels in place of their roles.
        """
        lines: list[str] = []
        speaker, last = None, None
        for turn in sorted(turns):
            text, own = self.written(turn, edits), self.turns[turn].speaker
            label = own if own_labels else self.label(own)
            if any(map(str.isalnum, text)):
                if last is not None and self.is_long and turn not in self.around(last):
                    lines.append("(Much later in the call:)")
                    speaker = None
                lines.append(text if label in (None, speaker) else f"{label}: {text}")
                speaker, last = label, turn
        return " ".join(lines)

    def quote(self, place: Place) -> Segment:
        """The words at a place, with their own times if they have any."""
        return excerpt(self.turns[place.turn], place.start, place.end)

    def whole(self, turn: int) -> Place:
        """All of a turn."""
        return Place(turn, 0, len(self.turns[turn].text))

    def sentences(self, turn: int) -> list[Place]:
        """The sentences of a turn."""
        return [Place(turn, *span) for span in sentence_spans(self.turns[turn].text)]


def context_segments(context: str) -> list[Segment]:
    """A context text as untimed segments, a line each."""
    return [Segment(text=line.strip(), tag="CONTEXT") for line in context.splitlines()]


def overlaps(finding: Finding, turn: Segment, slack: float = 0.0) -> bool:
    """Whether they may share a moment, or come within `slack` seconds of each other."""
    if finding.start is None or finding.end is None or turn.start is None or turn.end is None:
        return True
    return finding.start <= turn.end + slack and turn.start - slack <= finding.end


def replaced(places: Sequence[Place], wording: str) -> dict[Place, str]:
    """Edits that show in other words what runs over `places`."""
    return {place: "" if number else wording for number, place in enumerate(places)}
