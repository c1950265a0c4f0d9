"""Second questions about a claim, after the judge's first reading.

An entailment model too easily passes a sentence whose words are all in the passage. Each probe
changes one thing (a value, the tense, a negation, a direction) and asks whether the call backs the
changed sentence better. A probe also tells what kind of error a failed claim is.
"""

import itertools
import re
from collections.abc import Callable
from functools import partial

from mediaqa.checks.actors import wrong_actor
from mediaqa.checks.call import Edits
from mediaqa.checks.details import Details
from mediaqa.checks.meaning import BEYOND_DOUBT, SURE, Reader, Reading
from mediaqa.checks.mentions import RETRACTION, Mention
from mediaqa.checks.outcome import Outcome, probability
from mediaqa.checks.scenes import topic_share
from mediaqa.checks.wording import FURTHER_HELP, clauses_of
from mediaqa.text.extraction import find_values
from mediaqa.text.values import Value, comparable, same_value

_UNEASY = 1.5
"""From here the judge leans to a contradiction, even where it passes the claim."""
_CLEARLY_BETTER = 1.2
_CLEARLY_NOT = -3.0
_SAME_TOPIC = 0.3
_CHANGE = re.compile(
    r"\b(?:instead|chang\w+|mov(?:e|ed|ing)|reschedul\w+|actually|after all|correction|mistake"
    r"|make (?:it|that))\b",
    re.IGNORECASE,
)

_HISTORY = re.compile(
    r"\b(?:original|initial|first|earlier|previous|instead|rather|correct(?:ing|ed (?:to|from|it))"
    r"|chang|mistak|unavailable|offered|not\b)",
    re.IGNORECASE,
)
_NOT_YET = re.compile(
    r"'ll\b|\b(?:will|going to|shall|once|as soon as|yet|need to|have to|if|would(?! like)"
    r"|(?:can|could)(?! (?:I )?(?:help|do for)))\b",
    re.IGNORECASE,
)
_PLANNED = re.compile(
    r"\b(?:will|would|shall|should|can|could|may|might|must|to|be|being|due|offered|promised|not|no"
    r"|never|declined|asked|requested|wanted|needed|already)\b|n't",
    re.IGNORECASE,
)
_NOT_DEEDS = (
    r"said|told|stated|advised|explained|informed|confirmed|reported|mentioned|noted|quoted|called"
    r"|phoned|thanked|provided|supplied|specified|named|preferred|discussed|assured|related|based"
    r"|damaged|interested|estimated|expected|required|included|located|priced|unchanged|\w*eed"
    r"|contacted|passed|turned|rejected|identified|suggested|recommended|inquired|enquired"
)
_DONE = re.compile(
    r"(?P<passive>\b(?:was|were|ha(?:s|ve|d) been) )?(?:\b(?:has|have) )?"
    rf"\b(?!(?:{_NOT_DEEDS})\b)(?P<verb>[a-z]{{2,}}ed|sent|paid|set up|made|done)\b"
)
_DOER = re.compile(r"\b(?:agent|customer|he|she|they) $", re.IGNORECASE)
_NEGATIVE = re.compile(r"\b(did|does|do|was|were|is|are|has|have|had|will|would)(?: not|n't)\b")
_END = r"(?:the |his |her |their )?([\w$£€]+(?:[.,:]\d+)?)"
_ROUTE = re.compile(rf"\b(?:from|out of) {_END}[\w ]{{0,16}}? (?:to|into) {_END}")


def probe(statement: str, reading: Reading, details: Details, reader: Reader) -> Outcome | None:
    """The first objection that holds, if any. `reading` may be of one clause of the statement."""
    if outcome := _superseded(statement, details, reader) or _changed_later(reading, reader):
        return outcome
    probes: list[Callable[[Reading, Reader], Outcome | None]] = [_actor]
    if reading.follows > _CLEARLY_NOT + 1:
        probes += [_not_done, _negated, _reversed, _retracted]
    elif reading.contradicts > 0:
        probes += [_reversed]
    if reading.follows < BEYOND_DOUBT and reading.contradicts > -1:
        probes += [partial(_other_value, mended=details.edits)]
    return next((outcome for each in probes if (outcome := each(reading, reader))), None)


def _put(statement: str, value: Value, other: Mention) -> str:
    return statement[: value.start] + _in_unit_of(value, other) + statement[value.end :]


def _in_unit_of(value: Value, other: Mention) -> str:
    """Another value, with the unit of the one whose place it takes."""
    said = other.value
    if (said.typed and (said.unit or not value.unit)) or not re.search(r"\d", value.text):
        return other.shown
    mark = ":" if value.kind == "time" else "." if "." in value.text else None
    figure = next((reading for reading in said.readings if mark and mark in reading), said.text)
    return re.sub(r"\d[\d,.:]*(?<!\.)(?:st|nd|rd|th)?", lambda _: figure, value.text, count=1)


def _superseded(statement: str, details: Details, reader: Reader) -> Outcome | None:
    """A value is out of date if the claim also holds with the one that replaced it."""
    if _HISTORY.search(statement):
        return None
    own = [value for value, _ in details.found]
    stale = []
    for value, mentions in details.found:
        later = [
            other
            for mention in mentions
            for other in mention.corrections
            if comparable(value, other.value) and (value.typed or not other.value.typed)
            if all(m.turn <= other.turn for m in mentions)
        ]
        if later and not any(same_value(v, other.value) for v in own for other in later):
            stale.append((value, later))
    if not stale:
        return None
    for pick in range(min(2, max(len(later) for _, later in stale))):
        changes = [(value, later[min(pick, len(later) - 1)]) for value, later in stale]
        mended = statement
        for value, other in reversed(changes):
            mended = _put(mended, value, other)
        edits = dict(details.edits)
        edits |= {other.places[0]: _in_unit_of(value, other) for value, other in changes}
        follows = reader.read(mended, edits).follows
        first, last = details.mentions_of(changes[0][0])[0].turn, changes[0][1].turn
        said = " ".join(turn.text for turn in reader.call.turns[first : last + 1])
        allowance = 1.5 if RETRACTION.search(said) else 0
        # In a wide passage the judge overlooks a correction, so the old value gets the near one.
        if follows > SURE and follows > reader.glance(statement, details.edits).follows - allowance:
            old = " ".join(value.text for value, _ in changes)
            new = " ".join(_in_unit_of(*change) for change in changes)
            reason = f"summary says {old}, but that is corrected to {new}"
            instead = tuple(other.places[0] for _, other in changes)
            return Outcome("contradicted", reason, (last, first), "superseded", 0.9, instead)
    return None


def _changed_later(reading: Reading, reader: Reader) -> Outcome | None:
    """A long call may come back to a topic, and change what was agreed."""
    call, statement = reader.call, reading.statement
    if not call.is_long or reading.follows < SURE or _HISTORY.search(statement):
        return None
    own, conversation = find_values(statement), call.part_of(reading.best[0]).call
    for value in own:
        last = max(
            (m.turn for m in call.mentions_of(value) if m.turn in reading.turns), default=None
        )
        for other in reversed(call.mentions):
            if last is None or other.turn <= last:
                break
            beside = range(other.turn - 2, min(other.turn + 2, len(call.turns)))
            if (
                call.part_of(other.turn).call != conversation
                or not comparable(value, other.value)
                or topic_share(reading.search, beside) < _SAME_TOPIC
            ):
                continue
            changes = any(_CHANGE.search(call.turns[turn].text) for turn in beside)
            if any(same_value(each, other.value) for each in own):
                if not changes:
                    break  # The last word on the topic is the summary's.
            elif changes and (outcome := _replaced(statement, value, other, last, reader)):
                return outcome
    return None


def _replaced(
    statement: str, value: Value, other: Mention, said: int, reader: Reader
) -> Outcome | None:
    turns = range(max(other.turn - 3, said + 1), min(other.turn + 4, len(reader.call.turns)))
    follows = reader.glance(_put(statement, value, other), {}, turns).follows
    if follows < 0 or reader.glance(statement, {}, turns).follows > follows:
        return None
    new = _in_unit_of(value, other)
    if follows < SURE:
        reason = f"summary says {value.text}, but that may later be changed to {new}"
        return Outcome("unclear", reason, (other.turn, said), "superseded")
    reason = f"summary says {value.text}, but that is later changed to {new}"
    return Outcome("contradicted", reason, (other.turn, said), "superseded", 0.85, other.places[:1])


def _other_value(reading: Reading, reader: Reader, mended: Edits) -> Outcome | None:
    own = find_values(reading.statement)
    rivals: dict[tuple[Value, str], Mention] = {}
    for turn, value in itertools.product(reading.best[:4], own):
        for other in reader.call.mentions_in(turn):
            claimed = other.places[0] in mended or any(same_value(v, other.value) for v in own)
            if comparable(value, other.value) and not (claimed or other.corrections):
                rivals.setdefault((value, other.shown), other)
    likeliest = sorted(rivals.items(), key=lambda rival: rival[0][0].kind != rival[1].value.kind)
    for (value, _), other in likeliest[:2]:
        follows = reader.reread(reading, _put(reading.statement, value, other)).follows
        if follows > max(SURE, reading.follows + _CLEARLY_BETTER):
            reason = (
                f"summary says {value.text}, {reader.call.title} says {_in_unit_of(value, other)}"
                f" ({value.text} belongs to something else)"
            )
            sure = probability(follows - reading.follows)
            turns = (other.turn, *reading.best)
            return Outcome("contradicted", reason, turns, "wrong-thing", sure, other.places[:1])
    return None


def _not_done(reading: Reading, reader: Reader) -> Outcome | None:
    """Where the call speaks of a plan or an offer, put "already" into the claim."""
    for clause in clauses_of(reading.statement):
        done = _DONE.search(clause)
        if not done or _PLANNED.search(clause[: done.end()]):
            continue
        best = reader.index.search(clause).best(reading.turns)[:2]
        said = " ".join(reader.call.turns[turn].text for turn in best)
        if not _NOT_YET.search(said) or done[0] + clause[done.end() :][:8] in said:
            continue
        before, after = clause[: done.start()], clause[done.end() :]
        active = not done["passive"] and (_DOER.search(before) or _ends_in_name(before, reader))
        finished = f"{before}has already {'' if active else 'been '}{done['verb']}{after}"
        again = reader.reread(reading, finished)
        if again.follows < _CLEARLY_NOT and (again.contradicts > 0 or reading.follows < SURE):
            reason = "summary says it was done; in the call it is only offered or planned"
            return Outcome(
                "contradicted", reason, tuple(best), "status", probability(-again.follows)
            )
    return None


def _ends_in_name(text: str, reader: Reader) -> bool:
    names = {word for _, name in reader.call.names for word in name.split()}
    return not names.isdisjoint(text.split()[-1:])


def _negated(reading: Reading, reader: Reader) -> Outcome | None:
    if not _NEGATIVE.search(reading.statement) or FURTHER_HELP.search(reading.statement):
        return None
    positive = _NEGATIVE.sub(r"\1", reading.statement, count=1)
    positive = positive.replace(" any ", " ").replace(" yet ", " already ")
    follows = reader.reread(reading, positive).follows
    if follows <= max(SURE, reading.follows):
        return None
    reason = f"the {reader.call.title} says the opposite"
    return Outcome("contradicted", reason, reading.best, "negation", probability(follows))


def _reversed(reading: Reading, reader: Reader) -> Outcome | None:
    text = reading.statement
    route = _ROUTE.search(text)
    if not route or (reading.follows >= BEYOND_DOUBT and reading.contradicts < 0):
        return None
    between = text[route.end(1) : route.start(2)]
    swapped = text[: route.start(1)] + route[2] + between + route[1] + text[route.end(2) :]
    follows = reader.reread(reading, swapped).follows
    if follows <= max(0, reading.follows + _CLEARLY_BETTER):
        return None
    reason = f"summary says {route[1]} to {route[2]}, call says {route[2]} to {route[1]}"
    sure = probability(follows - reading.follows)
    return Outcome("contradicted", reason, reading.best, "direction", sure)


def _actor(reading: Reading, reader: Reader) -> Outcome | None:
    found = wrong_actor(reading.statement, reader.call, reading.best[:2])
    if not found or (reading.follows < _CLEARLY_NOT and reading.contradicts < 0):
        return None
    reason = f"in the call it is the {found[0]} who does this"
    if reading.follows < BEYOND_DOUBT or reading.contradicts > _UNEASY:
        return Outcome("contradicted", reason, (found[1],), "party", 0.85)
    return Outcome("unclear", f"it may be the {found[0]} who does this", (found[1],), "party")


def _retracted(reading: Reading, reader: Reader) -> Outcome | None:
    """Where a speaker takes words back, hold the claim against only what follows."""
    if reading.contradicts < _UNEASY:
        return None
    turn = reading.best[0]
    text = reader.call.written(turn)
    cue = RETRACTION.search(text, 1)
    if not cue:
        return None
    late = reader.reread(reading, reading.statement, text[cue.start() :])
    if late.follows > _CLEARLY_NOT or late.contradicts < SURE:
        return None
    reason = "the speaker says this, but then takes it back"
    return Outcome("contradicted", reason, (turn,), "superseded", 0.85)
