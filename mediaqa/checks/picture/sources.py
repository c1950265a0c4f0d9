"""Hold each claim to its source: the screen, the speech, both, or either."""

import re
from dataclasses import replace

from mediaqa.checks.claims import ClaimChecker
from mediaqa.checks.outcome import Outcome
from mediaqa.checks.picture.phrasing import Phrasing, terms_of
from mediaqa.checks.picture.quotes import find_quote
from mediaqa.checks.picture.screen import Screen, Seen
from mediaqa.formats.summary import Statement
from mediaqa.formats.times import clock
from mediaqa.local.screen.layout import BETWEEN_FACTS
from mediaqa.results import FLAGS, Claim, Verdict
from mediaqa.segments import Segment, Span

_MOST_EVIDENCE = 3
_MISHEARD = 90
"""How alike, in percent, a title and our hearing of it must be."""
_WORST_FIRST: tuple[Verdict, ...] = (*FLAGS, "unclear", "supported")
_BEST_FIRST: tuple[Verdict, ...] = (
    "supported", "misplaced", "contradicted", "unclear", "unsupported", "skipped",
)  # fmt: skip


class VideoChecker:
    """Checks the statements of one summary against a video."""

    def __init__(self, speech: ClaimChecker, screen: Screen, tolerance: float) -> None:
        self._speech, self._screen, self._tolerance = speech, screen, tolerance
        self.shown: dict[Statement, Span] = {}
        """When the text that bears out a statement is on the screen."""

    def check(self, statement: Statement) -> Claim:
        """Decide one statement."""
        if statement.source == "heard":
            return self._heard(statement)
        # This costs nothing, and settles what is skipped, assumed or rests on the context.
        blank = self._speech.check(replace(statement, source="seen"))
        if blank.verdict != "unclear" or statement.tag == "CONTEXT":
            return blank
        phrasing = Phrasing(blank.text)
        if statement.source == "seen":
            return _with(blank, self._seen(statement, phrasing))
        if halves := phrasing.halves():
            seen = _with(blank, self._seen(statement, Phrasing(halves[0])))
            said = replace(statement, text=halves[1], field=None)
            return _both(seen, self._said(said, Phrasing(halves[1]), phrasing, seen))
        sight = self._seen(statement, phrasing)
        seen = _with(blank, sight)
        if statement.source == "both":
            core = statement if statement.field else replace(statement, text=phrasing.core)
            return _both(seen, self._said(core, phrasing, phrasing, seen))
        if seen.verdict == "supported" and phrasing.names_screen and not phrasing.names_speech:
            return seen
        return _either(seen, self._heard(statement), phrasing, blind=sight.blind)

    def _seen(self, statement: Statement, phrasing: Phrasing) -> Seen:
        seen = self._screen.examine(phrasing, _cited(statement))
        if seen.shown and seen.outcome.verdict in ("supported", "misplaced"):
            self.shown[statement] = seen.shown
        return seen

    def _heard(self, statement: Statement) -> Claim:
        claim = self._speech.check(replace(statement, source=None))
        reason = re.sub(r"\bthe call\b", "the speech", claim.reason)
        return claim.model_copy(update={"reason": reason.replace(", call says", ", speech says")})

    def _said(self, statement: Statement, own: Phrasing, whole: Phrasing, seen: Claim) -> Claim:
        """The speech's side of a claim. Words that are read out are found as they stand."""
        titles = [quote.text for quote in own.quotes or whole.quotes]
        if own.terms or own.figures:
            shown = seen.evidence[0].text.replace(BETWEEN_FACTS, " ") if seen.evidence else ""
            same = own is whole and not own.figures and set(own.terms) == set(terms_of(shown))
            titles = [shown] if same and seen.verdict == "supported" else []
        turns, cited = self._speech.call.turns, _cited(statement)
        lines = [(turn.text, 0.0) for turn in turns]
        found: list[Segment] = []
        for title in titles:
            hits = [hit for hit in find_quote(title, lines) if hit.fit != "number"]
            places = [turns[h.lines[0]] for h in hits if h.fit == "same" or h.score >= _MISHEARD]
            if not places:
                spoken = statement.text if own.terms else f'The speaker mentions "{title}".'
                return self._heard(replace(statement, text=spoken, field=None))
            found.append(min(places, key=lambda turn: _gap(turn, cited)))
        if not found:
            return self._heard(statement)
        outcome = Outcome("supported", "it is said")
        if cited and (late := [turn for turn in found if _gap(turn, cited) > self._tolerance]):
            reason = f"it is said at {clock(late[0].start or 0)}, not at {clock(cited.start)}"
            outcome = Outcome("misplaced", reason, kind="timestamp")
        return _with(seen, Seen(outcome, tuple(dict.fromkeys(found))))


def _cited(statement: Statement) -> Span | None:
    if statement.start is None:
        return None
    return Span(start=statement.start, end=max(statement.end or 0, statement.start))


def _gap(turn: Segment, cited: Span | None) -> float:
    if cited is None or turn.start is None:
        return 0
    return max(turn.start - cited.end, cited.start - (turn.end or turn.start), 0)


def _with(claim: Claim, seen: Seen) -> Claim:
    outcome = seen.outcome
    update = {name: getattr(outcome, name) for name in ("verdict", "kind", "confidence", "reason")}
    evidence = seen.evidence[:_MOST_EVIDENCE]
    return claim.model_copy(update={**update, "evidence": evidence, "frames": seen.frames})


def _led_by(lead: Claim, other: Claim, seen: Claim, reason: str) -> Claim:
    evidence = (*lead.evidence[:1], *other.evidence[:1], *lead.evidence[1:])[:_MOST_EVIDENCE]
    update = {"text": seen.text, "reason": reason, "evidence": evidence, "frames": seen.frames}
    return lead.model_copy(update=update)


def _both(seen: Claim, heard: Claim) -> Claim:
    """The worse of two verdicts."""
    if heard.verdict == "skipped":
        return seen
    lead, other = sorted((seen, heard), key=lambda claim: _WORST_FIRST.index(claim.verdict))
    reason = lead.reason
    if lead.verdict == "supported":
        reason = "it is shown and said"
    elif other.verdict == "supported":
        reason = f"it is {'said' if lead is seen else 'shown'}, but {reason}"
    return _led_by(lead, other, seen, reason)


def _either(seen: Claim, heard: Claim, phrasing: Phrasing, *, blind: bool) -> Claim:
    """The better of two verdicts, unless the source that the claim itself names denies it."""
    screen = phrasing.names_screen and not phrasing.names_speech
    speech = phrasing.names_speech and not phrasing.names_screen
    if screen and seen.verdict == "contradicted":
        return seen
    if (speech and heard.verdict == "contradicted") or heard.verdict == "skipped":
        return seen if seen.verdict == "supported" and not speech else heard
    visual = screen or phrasing.is_scene
    if seen.verdict == "unclear" and not visual and blind:
        return heard
    if visual and heard.verdict in ("contradicted", "unsupported", "unclear"):
        return seen
    lead, other = sorted((heard, seen), key=lambda claim: _BEST_FIRST.index(claim.verdict))
    if lead.verdict == other.verdict == "unsupported":
        return _led_by(lead, other, seen, f"{heard.reason}, and {seen.reason}")
    return _led_by(lead, other, seen, lead.reason) if lead.verdict == other.verdict else lead
