"""What the readers of a reply gather, before its times are decided."""

import re
from collections import Counter
from dataclasses import dataclass, field

from mediaqa.formats.markup import tidy
from mediaqa.limits import Limit
from mediaqa.results import Finding
from mediaqa.segments import Source, Tag
from mediaqa.text.masking import mask_text

MOST_FINDINGS = 20
"""Of one code. The rest are counted."""
LABELS = ("start", "end", "speaker", "name", "tag", "source")

_LONGEST_QUOTE = 100
_NOTHING = re.compile(r"\W{0,3}(?:none(?: identified| noted)?|n/a|nothing|null)?\W{0,3}", re.I)


@dataclass
class Piece:
    """A segment whose times are still stamps."""

    text: str = ""
    start: str | None = None
    end: str | None = None
    speaker: str | None = None
    """Empty where the reply says that the speaker is unclear."""
    name: str | None = None
    tag: Tag | None = None
    source: Source | None = None
    words: list["Piece"] = field(default_factory=list)

    def labels(self) -> set[str]:
        """Which labels it has."""
        return {label for label in LABELS if getattr(self, label) is not None}

    def fill(self, other: "Piece") -> None:
        """Take the labels that it lacks from `other`. An end only comes with its start."""
        missing = other.labels() - self.labels()
        if self.start and other.start and self.start != other.start:
            missing.discard("end")
        for label in missing:
            setattr(self, label, getattr(other, label))


@dataclass
class Draft:
    """All that has been read of a reply so far."""

    name: str = "The reply"
    """Opens any error."""
    pieces: list[Piece] = field(default_factory=list)
    questions: list[str] = field(default_factory=list)
    undetermined: list[str] = field(default_factory=list)
    _findings: list[Finding] = field(default_factory=list)
    _counts: Counter[str] = field(default_factory=Counter)
    _amounts: Counter[str] = field(default_factory=Counter)

    def count(self, limit: Limit, more: int = 1) -> None:
        """Refuse the reply as soon as it holds too much of something."""
        self._amounts[limit.unit] += more
        limit.check(self._amounts[limit.unit], self.name)

    def add_to(self, section: str, text: str) -> None:
        """Add to the `questions` or the `undetermined`, unless the text only says "None"."""
        if not _NOTHING.fullmatch(text):
            getattr(self, section).append(text)

    def report(
        self,
        code: str,
        message: str,
        *,
        quote: str = "",
        start: float | None = None,
        end: float | None = None,
    ) -> None:
        """Record a finding. The quote is masked before it is shortened, which could hide a card."""
        self._counts[code] += 1
        if self._counts[code] > MOST_FINDINGS:
            return
        if quote:
            quote = mask_text(tidy(quote[: _LONGEST_QUOTE * 10]))
            quote = re.sub(r"(?<![\d:.,])\d(?:[ -]?\d){7,}", "[digits]", quote)
            shown = quote if len(quote) <= _LONGEST_QUOTE else quote[:_LONGEST_QUOTE] + "…"
            message = f'{message}: "{shown}"'
        self._findings.append(Finding(code=code, message=message, start=start, end=end))

    def leave_out(self, what: str, text: str) -> None:
        """Say that some text is in no segment."""
        self.report("unparsed", f"{what} was left out", quote=text)

    def has(self, code: str) -> bool:
        """Whether such a finding was recorded."""
        return self._counts[code] > 0

    def findings(self) -> tuple[Finding, ...]:
        """The findings, with a count of those that are not listed."""
        more = (
            Finding(code=code, message=f"There are {count - MOST_FINDINGS:,} more of this kind.")
            for code, count in self._counts.items()
            if count > MOST_FINDINGS
        )
        return (*self._findings, *more)
