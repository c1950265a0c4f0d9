"""Verdicts that rest on something uncertain in the transcript itself become unclear."""

import re
from collections.abc import Sequence

from mediaqa.checks.call import Call
from mediaqa.checks.outcome import Outcome
from mediaqa.results import Finding
from mediaqa.segments import Segment
from mediaqa.text.redacted import VENDOR_MARK
from mediaqa.text.roles import role_of_label

_SURE_VOICE = 0.6
_BLANKS = {
    "unheard-speech": "there is speech that could not be made out",
    "overlap": "two people talk at once",
}
_REDACTED = re.compile(
    r"\[(?:pii|pci|redacted|inaudible|unintelligible|unclear|crosstalk|masked)[^\]]{0,20}\]|[*#]{4,}",
    re.IGNORECASE,
)
_ROOM_FOR_A_SENTENCE = 3.0
_NEARBY = 4.0


def with_party_doubt(
    outcome: Outcome, statement: str, call: Call, findings: Sequence[Finding]
) -> Outcome:
    """Doubt a verdict about who did something, if it is not sure who is speaking."""
    names_a_party = role_of_label(statement) is not None
    rests = outcome.kind == "party" or (outcome.verdict == "supported" and names_a_party)
    turns = [call.turns[turn] for turn in outcome.turns[:1]]
    if not rests or not turns or turns[0].tag or outcome.verdict == "unclear":
        return outcome
    if not turns[0].speaker and role_of_label(turns[0].text):
        return outcome  # A document names the party itself.
    confidence = turns[0].speaker_confidence
    voices_sure = not any(f.code == "voices-uncertain" and _covers(f, turns[0]) for f in findings)
    if not call.roles_sure:
        cause = "it is not clear who is the agent"
    elif not voices_sure or (confidence is not None and confidence < _SURE_VOICE):
        cause = "the voices are hard to tell apart"
    else:
        return outcome
    reason = f"this depends on who is speaking, and {cause}"
    return Outcome("unclear", reason, outcome.turns, outcome.kind, by_ear=call.roles_sure)


def _covers(finding: Finding, turn: Segment) -> bool:
    if finding.start is None or finding.end is None or turn.start is None or turn.end is None:
        return True
    return finding.start <= turn.end and turn.start <= finding.end


def _lacks_words(text: str) -> bool:
    return bool(_REDACTED.search(text) or VENDOR_MARK.search(text))


def blank_spot(outcome: Outcome, call: Call, findings: Sequence[Finding]) -> Segment | None:
    """A stretch without usable words in which an unsupported claim could lie.

    One long enough for a sentence could hold any claim about its scene; a shorter one only
    finishes a nearby turn.
    """
    nearest = outcome.turns[:2]
    for turn in sorted({near for best in nearest for near in (best, best + 1)}):
        if turn < len(call.turns) and _lacks_words(call.turns[turn].text):
            return call.turns[turn]
    times = [(call.turns[turn].start, call.turns[turn].end) for turn in nearest]
    for finding in findings:
        start, end = finding.start, finding.end
        if finding.code not in _BLANKS or start is None or end is None:
            continue
        near = any(
            first is not None
            and last is not None
            and first - _NEARBY < end
            and start < last + _NEARBY
            for first, last in times
        )
        if near or (end - start >= _ROOM_FOR_A_SENTENCE and call.is_near(start, nearest)):
            return Segment(start=start, end=min(end, start + 20), text=f"[{_BLANKS[finding.code]}]")
    return None
