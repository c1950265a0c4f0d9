"""Settle the values and names of a claim that the transcript does not have."""

from mediaqa.checks.arbiter import Arbiter
from mediaqa.checks.call import UNSURE_WORD, Call
from mediaqa.checks.details import Details
from mediaqa.checks.meaning import SURE, Reader
from mediaqa.checks.mismatch import Mismatch, Rival, Settlement
from mediaqa.checks.outcome import Outcome
from mediaqa.checks.passages import Search
from mediaqa.text.values import Value

_BETTER = 1.0


def settle(
    statement: str, search: Search, details: Details, reader: Reader | None, arbiter: Arbiter | None
) -> Settlement:
    """Decide each mismatch, by the recording where there is one and else by the words.

    Where the summary wins, `details.edits` gains its wording.
    """
    settled = Settlement()
    for value, mentions in details.found:
        if all(_is_likelier_cents(value, mention.value) for mention in mentions):
            reason = f'the call says "{mentions[0].shown}", which may not mean {value.text}'
            settled.outcomes.append(Outcome("unclear", reason, (mentions[0].turn,), "amount"))
    if arbiter:
        for echo in details.echoes:
            arbiter.mend(echo, details)
    for mismatch in details.mismatches:
        if arbiter and arbiter.rule(mismatch, details, settled):
            continue
        meant = (r for r in mismatch.rivals if _stands_for(r, mismatch, statement, details, reader))
        if rival := next(meant, None):
            doubt = _drowned_name(mismatch, search.call)
            settled.garbled = settled.garbled or doubt is not None
            settled.outcomes.append(doubt or _contradiction(mismatch, rival, search.call, settled))
        elif mismatch.inferable:
            settled.open.append(mismatch)
        elif arbiter and mismatch.value and arbiter.hears(mismatch.value, search.best()[0]):
            reason = f"the transcript lacks {mismatch.text}, but a second listen has it"
            turns = (search.best()[0],)
            settled.outcomes.append(Outcome("unclear", reason, turns, mismatch.kind, by_ear=True))
            settled.garbled = True
        else:
            settled.outcomes.append(_absent(mismatch, search))
    return settled


def _stands_for(
    rival: Rival, mismatch: Mismatch, statement: str, details: Details, reader: Reader | None
) -> bool:
    """Whether the claim would be true with the call's value, and is not as it is."""
    if not reader:
        return rival.near or bool(mismatch.value and mismatch.value.typed)
    if rival.near and not (mismatch.value and mismatch.inferable):
        return True
    mended = statement.replace(mismatch.text, mismatch.like(rival), 1)
    if mismatch.inferable and (own := reader.read(statement, details.edits).follows) >= SURE:
        return mismatch.elsewhere and reader.read(mended, details.edits).follows > own + _BETTER
    return rival.near or reader.glance(mended, details.edits).follows > 0


def _drowned_name(mismatch: Mismatch, call: Call) -> Outcome | None:
    """No grammar steadies a name, so in noise a second listen repeats the first one's guess."""
    for rival in mismatch.rivals if mismatch.kind == "name" else ():
        if call.is_noisy(rival.turns[0]) and min(call.confidences(rival.starts[0])) < UNSURE_WORD:
            reason = (
                f"summary says {mismatch.text}, transcript says {rival.text}, "
                "but the name is hard to hear"
            )
            return Outcome("unclear", reason, rival.turns, "name", by_ear=True)
    return None


def _contradiction(mismatch: Mismatch, rival: Rival, call: Call, settled: Settlement) -> Outcome:
    reason = f"summary says {mismatch.text}, {call.title} says {mismatch.like(rival)}"
    if mismatch.elsewhere:
        reason += f" ({mismatch.text} belongs to something else)"
    if settled.upheld:
        reason += "; the recording bears out the transcript, so the summary erred"
    kind = "wrong-thing" if mismatch.elsewhere else mismatch.kind
    sure = 0.97 if rival.near else 0.9
    return Outcome("contradicted", reason, rival.turns, kind, sure, rival.starts)


def _absent(mismatch: Mismatch, search: Search) -> Outcome:
    turns = tuple(search.best()[:1])
    if search.call.hard_to_hear(turns[0]) or search.call.is_noisy(turns[0]):
        reason = f"{mismatch.text} was not heard, but the words are hard to hear"
        return Outcome("unclear", reason, turns, mismatch.kind, by_ear=True)
    reason = f"the {search.call.title} never mentions {mismatch.text}"
    return Outcome("unsupported", reason, turns, mismatch.kind, 0.9)


def _is_likelier_cents(written: Value, said: Value) -> bool:
    """The words "forty-two ten" can be $4,210, but far more often are $42.10."""
    with_cents = any("." in reading for reading in said.readings - written.readings)
    return written.kind == "amount" and not said.typed and with_cents and len(said.text) == 4
