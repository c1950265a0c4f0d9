"""A value or a name on which a summary and a transcript differ, and what becomes of it."""

import re
from dataclasses import dataclass, field

from mediaqa.checks.call import replaced
from mediaqa.checks.mentions import Place
from mediaqa.checks.outcome import Outcome
from mediaqa.results import ErrorKind, Finding
from mediaqa.text.values import Value


@dataclass(frozen=True)
class Rival:
    """What the call has where the summary has something else."""

    text: str
    places: tuple[tuple[Place, ...], ...]
    """Each time that it is said."""
    near: bool
    """Whether it is so like the summary's that one is plainly a slip for the other."""

    @property
    def starts(self) -> tuple[Place, ...]:
        """Where each saying of it begins."""
        return tuple(places[0] for places in self.places)

    @property
    def turns(self) -> tuple[int, ...]:
        """The turns that hold it."""
        return tuple(dict.fromkeys(place.turn for places in self.places for place in places))

    def edits(self, wording: str) -> dict[Place, str]:
        """Edits that show it in other words."""
        return dict(edit for places in self.places for edit in replaced(places, wording).items())


@dataclass(frozen=True)
class Mismatch:
    """A value or a name of the summary that the call's transcript does not have."""

    text: str
    kind: ErrorKind
    rivals: tuple[Rival, ...]
    """The likeliest first."""
    value: Value | None = None
    inferable: bool = False
    """Whether a fair summary could hold it though nobody says it, like a count or a sum."""
    elsewhere: bool = False
    """Whether it is said after all, but in another scene than the one that the claim is about."""

    def like(self, rival: Rival) -> str:
        """A rival, punctuated like the summary's where both are codes of one length."""
        is_code = self.value and self.value.kind == "code" and rival.text.isalnum()
        if is_code and len(rival.text) == len(re.findall(r"[^\W_]", self.text)):
            characters = iter(rival.text)
            return re.sub(r"[^\W_]", lambda _: next(characters), self.text)
        return rival.text


@dataclass
class Settlement:
    """What became of a claim's values and names."""

    outcomes: list[Outcome] = field(default_factory=list)
    """One for each that is wrong or in doubt."""
    notes: list[str] = field(default_factory=list)
    open: list[Mismatch] = field(default_factory=list)
    """Nobody says them, but the judge may find that they follow."""
    answered: list[Place] = field(default_factory=list)
    """Where the call has words that the summary gives otherwise, and may be right to."""
    garbled: bool = False
    """Whether the transcript has a likely mishearing in a value's place, to mislead the judge."""
    by_ear: bool = False
    """Whether the sound decided something, or showed that it cannot be decided."""
    upheld: bool = False
    """Whether the recording bore out a given transcript against the summary."""
    findings: list[Finding] = field(default_factory=list)
