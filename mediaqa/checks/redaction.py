"""A name or a number that a call seems to lack may be one that its vendor took out."""

import re
from collections.abc import Sequence

from mediaqa.checks.call import Call
from mediaqa.checks.examiner import Examination
from mediaqa.results import Finding
from mediaqa.segments import Segment
from mediaqa.text.redacted import VENDOR_MARK
from mediaqa.text.words import words_of

_PERSONAL = {"name", "reference", "number", "date"}
_ASKED_AS = {
    "lives": "address",
    "street": "address",
    "postcode": "zip",
    "born": "birth",
    "ends": "digits",
    "ending": "digits",
}
_SILENCED = "[the sound is silenced]"


def redacted_spot(
    examination: Examination, call: Call, findings: Sequence[Finding]
) -> Segment | None:
    """Where to listen, if a flag rests on a personal detail and the call has had some removed.

    A claim stays contradicted where the call's own value is plainly the one that it is about.
    """
    outcome, mismatches = examination.outcome, examination.details.mismatches
    kinds = {mismatch.kind for mismatch in mismatches}
    spots = _spots(call, findings)
    if kinds != {"name"}:  # A name is given once, and holds for the whole call.
        spots = [spot for spot in spots if call.is_near(spot[0].start, outcome.turns[:2])]
    if not spots or not kinds or not kinds <= _PERSONAL:
        return None
    wanted = {_ASKED_AS.get(word, word) for word in words_of(examination.statement)}
    wanted |= {"name"} if kinds == {"name"} and "address" not in wanted else set()

    def fit(turns: Sequence[Segment]) -> int:
        return len(wanted & _topic(turns))

    spot, lead = max(spots, key=lambda spot: fit(spot[1]))
    slip = any(rival.near for mismatch in mismatches for rival in mismatch.rivals)
    rivals = (call.turns[max(place.turn - 1, 0) : place.turn + 1] for place in outcome.instead)
    answered = any(slip or fit(turns) >= fit(lead) for turns in rivals)
    return None if answered else spot


def _spots(call: Call, findings: Sequence[Finding]) -> list[tuple[Segment, Sequence[Segment]]]:
    """Each redacted stretch, with the turns that lead up to it."""
    turns = call.turns
    spots: list[tuple[Segment, Sequence[Segment]]] = [
        (turn, turns[max(index - 1, 0) : index + 1])
        for index, turn in enumerate(turns)
        if VENDOR_MARK.search(turn.text)
    ]
    for finding in findings:
        if finding.code == "silenced" and finding.start is not None:
            before = [t for t in turns if t.start is not None and t.start <= finding.start]
            spots.append(
                (Segment(start=finding.start, end=finding.end, text=_SILENCED), before[-2:])
            )
    return spots


def _topic(turns: Sequence[Segment]) -> set[str]:
    """The words that could say what was asked for, such as the `name` of `[PERSON_NAME]`."""
    text = " ".join(turn.text for turn in turns).casefold()
    return set(re.findall(r"[a-z]{3,}", text)) - {"the", "and", "was", "that", "with", "for"}
