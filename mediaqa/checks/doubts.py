"""Verdicts that rest on something uncertain in the transcript itself become unclear."""

import re
from collections.abc import Sequence
from itertools import groupby
from statistics import fmean

from mediaqa.checks.call import UNSURE_WORD, Call, overlaps
from mediaqa.checks.ear import Ear
from mediaqa.checks.meaning import FOREIGN
from mediaqa.checks.mentions import Place
from mediaqa.checks.mismatch import Mismatch
from mediaqa.checks.outcome import Outcome
from mediaqa.checks.passages import Search
from mediaqa.checks.turns import word_spans
from mediaqa.results import Finding
from mediaqa.segments import Segment, Word
from mediaqa.text.redacted import VENDOR_MARK
from mediaqa.text.roles import role_of_label

MOST_MISHEARD = 2
"""How many of a claim's words the listener may be thought to have missed."""
POSSIBLE = -6.0
"""Nats by which other words may trail ours on the same sound, and still cast doubt on them."""
_GARBLED_TURN, _GUESSED_WORD = 0.6, 0.35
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


def unless_misheard(
    outcome: Outcome, search: Search, unsaid: Sequence[Mismatch], ear: Ear | None
) -> Outcome:
    """A verdict is worth no more than the words that it rests on."""
    call, turns = search.call, outcome.turns
    if not turns:
        return outcome
    if outcome.verdict == "supported":
        guessed = [m.text for m in unsaid if m.value and not m.elsewhere]
        if not guessed or call.least_sure(turns[:1]) >= UNSURE_WORD:
            return outcome
        reason = f"{guessed[0]} was not heard, and the words are hard to hear"
    elif outcome.flagged and _may_be_misheard(outcome, search, ear):
        reason = f"it seems that {outcome.reason}, but the words are hard to hear"
    else:
        return outcome
    return Outcome("unclear", reason, turns, outcome.kind, by_ear=True)


def _may_be_misheard(outcome: Outcome, search: Search, ear: Ear | None) -> bool:
    call, turns = search.call, outcome.turns
    if call.hard_to_hear(turns[0]):
        return True
    for scores in (call.confidences(call.whole(turn)) for turn in turns[:2]):
        if fmean(scores) < _GARBLED_TURN:
            return True
    if search.novelty > FOREIGN and search.missing > MOST_MISHEARD:
        return False
    if outcome.verdict != "unsupported":
        return call.is_noisy(turns[0]) and call.least_sure(turns[:2]) < UNSURE_WORD
    if call.is_noisy(turns[0]):
        return True
    lacking = search.lacking(turns)
    if not ear or len(lacking) > MOST_MISHEARD:
        return False
    for place in _guesses(call, turns[:4])[:2]:
        if " " in call.quote(place).text:
            return True
        margin = ear.margin(call, [place], [], lacking) if lacking else None
        if margin is not None and margin > POSSIBLE:
            return True
    return False


def _guesses(call: Call, turns: Sequence[int]) -> list[Place]:
    """Runs of unsure words, of which one at least is little more than a guess."""
    places = []
    for turn in turns:
        spans = word_spans(call.turns[turn])
        for unsure, group in groupby(spans, lambda span: _sureness(span[2]) < UNSURE_WORD):
            run = list(group)
            if unsure and min(_sureness(word) for *_, word in run) < _GUESSED_WORD:
                end = run[-1][0] + len(run[-1][2].text.rstrip(".,?!"))
                places.append(Place(turn, run[0][0], end))
    return places


def _sureness(word: Word) -> float:
    return 1.0 if word.confidence is None else word.confidence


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
    voices_sure = not any(f.code == "voices-uncertain" and overlaps(f, turns[0]) for f in findings)
    if not call.roles_sure:
        cause = "it is not clear who is the agent"
    elif not voices_sure or (confidence is not None and confidence < _SURE_VOICE):
        cause = "the voices are hard to tell apart"
    else:
        return outcome
    reason = f"this depends on who is speaking, and {cause}"
    return Outcome("unclear", reason, outcome.turns, outcome.kind, by_ear=call.roles_sure)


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
    timed = [call.turns[turn] for turn in nearest if call.turns[turn].end is not None]
    for finding in findings:
        start, end = finding.start, finding.end
        if finding.code not in _BLANKS or start is None or end is None:
            continue
        near = any(overlaps(finding, turn, _NEARBY) for turn in timed)
        if near or (end - start >= _ROOM_FOR_A_SENTENCE and call.is_near(start, nearest)):
            return Segment(start=start, end=min(end, start + 20), text=f"[{_BLANKS[finding.code]}]")
    return None
