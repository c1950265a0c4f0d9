"""Hold one statement against one source: its values and names first, then its meaning."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace

from mediaqa.checks.arbiter import Arbiter
from mediaqa.checks.call import UNSURE_WORD, Call
from mediaqa.checks.details import Details, compare_details
from mediaqa.checks.disputes import settle
from mediaqa.checks.doubts import MOST_MISHEARD, POSSIBLE, unless_misheard
from mediaqa.checks.ear import Ear
from mediaqa.checks.meaning import FOREIGN, SURE, Reader, Reading
from mediaqa.checks.mismatch import Mismatch, Settlement
from mediaqa.checks.outcome import Outcome, probability
from mediaqa.checks.passages import Index
from mediaqa.checks.probes import probe
from mediaqa.checks.spellings import Spellings
from mediaqa.checks.wording import plain_statement
from mediaqa.local.judge import Judge
from mediaqa.results import ErrorKind, Verdict
from mediaqa.text.extraction import find_values, in_figures
from mediaqa.text.words import NEGATION, words_of

_FAMILIAR = 0.3
# Nats by which a guided second hearing may trail the first, and still replace it.
_AS_LIKELY = -1.5
_PROMISE = re.compile(
    r"\b(?:promis\w+|assured|guarantee\w*|committed|will|to be|call ?back|offered to)\b", re.I
)
_PURPOSE = re.compile(
    r"(?<!ed)(?<!ing),? (?:in order )?to (?:better |help )?"
    r"(?:determine|decide|find|understand|assess|explore|identify|clarify|gauge|evaluate)\b[^,;]*$"
)
_MONEY = re.compile(r"[$£€¥₹]|\b(?:refund|fee|credit(?! card)|charge|discount|waive)", re.I)
_STATUS = re.compile(r"\b(?:yet|pending|already|still|later|awaiting)\b", re.IGNORECASE)
_PARTY = re.compile(r"\b(?:agent|customer)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Examination:
    """A statement's outcome, and the work behind it."""

    statement: str
    """As the judge read it."""
    outcome: Outcome
    details: Details
    settled: Settlement


class Examiner:
    """Examines statements against a call, a context, or both together."""

    def __init__(
        self, call: Call, judge: Judge | None, ear: Ear | None = None, *, hasty: bool = True
    ) -> None:
        """Without a `judge`, only values are compared."""
        self.call = call
        self._index = Index(call)
        self._spellings = Spellings(call, judge) if judge else None
        self._ear = ear
        self._hasty = hasty
        self.reader = Reader(self._index, judge, hasty=hasty) if judge else None
        self._arbiter = Arbiter(call, ear) if ear else None

    def examine(self, text: str, field: str | None = None) -> Examination:
        """Decide one statement."""
        statement = plain_statement(text, field, self.call) if self.reader else text
        search = self._index.search(statement)
        details = compare_details(statement, search, self._spellings)
        settled = settle(statement, search, details, self.reader, self._arbiter)
        if flagged := [outcome for outcome in settled.outcomes if outcome.flagged]:
            outcome = _together(flagged)
        elif settled.garbled:
            outcome = _together(settled.outcomes)
        elif self.reader:
            outcome = self._meaning(statement, details, settled, self.reader)
            outcome = unless_misheard(outcome, search, settled.open, self._ear)
        else:
            outcome = self._values_only(details, settled, tuple(search.best()))
        if not outcome.flagged:
            if self._arbiter:
                self._arbiter.confirm(details, outcome.turns, settled)
            if doubts := [o for o in settled.outcomes if o.flagged] or settled.outcomes:
                outcome = _together(doubts)
        if settled.notes and outcome.verdict == "supported":
            reason = "; ".join([outcome.reason, *settled.notes])
            values = [place.turn for place in settled.answered if self.call.mentions_in(place.turn)]
            outcome = replace(outcome, reason=reason, turns=(*values[:1], *outcome.turns))
        outcome = replace(outcome, by_ear=outcome.by_ear or settled.by_ear)
        return Examination(statement, outcome, details, settled)

    def follows_within(self, examination: Examination, turns: Collection[int]) -> bool:
        """Whether these turns alone back a statement that the whole call is known to back."""
        if not self.reader or not turns:
            return False
        edits = examination.details.edits
        return self.reader.glance(examination.statement, edits, turns).follows >= SURE / 2

    def _values_only(
        self, details: Details, settled: Settlement, turns: tuple[int, ...]
    ) -> Outcome:
        found = ", ".join(value.text for value, _ in details.found)
        reason = "the judge reads only English"
        if found and not settled.open:
            reason = f"the {self.call.title} has {found}, but {reason}, so the rest is unchecked"
        said = [mention.turn for _, mentions in details.found for mention in mentions]
        return Outcome("unclear", reason, (*said, *turns))

    def _meaning(
        self, statement: str, details: Details, settled: Settlement, reader: Reader
    ) -> Outcome:
        reading = reader.read(statement, details.edits)
        doubt = None
        if reading.follows < SURE and reading.contradicts < -SURE:
            reading = self._without_purpose(reading, settled, reader)
        if reading.follows < SURE:
            reading, doubt = self._hear_again(statement, reading, details, settled, reader)
        objection = probe(statement, reading, details, reader)
        if objection and reading.handicap:  # A few bare sentences can clear a claim, not fail it.
            reading = reader.glance(reading.statement, details.edits, reading.turns)
            objection = probe(statement, reading, details, reader)
        if objection:
            return objection
        if doubt:
            return Outcome("unclear", doubt, reading.best, by_ear=True)
        return self._verdict(statement, reading, settled.open, reader)

    def _verdict(
        self, statement: str, reading: Reading, unsaid: list[Mismatch], reader: Reader
    ) -> Outcome:
        """`unsaid` are the statement's values and names that nobody says."""
        title, turns = self.call.title, reading.best
        part = "" if reading.statement == statement else f': "{reading.statement}"'
        if reading.scattered:
            reason = (
                f"the {title} has its pieces, but so far apart that they may not belong together"
            )
            return Outcome("unclear", reason + part, turns)
        unsaid = [mismatch for mismatch in unsaid if not mismatch.elsewhere]
        name = next((mismatch for mismatch in unsaid if mismatch.kind == "name"), None)
        verdict = _leaning(reading)
        sure = probability(abs(reading.follows))
        if verdict == "contradicted":
            kind = self._kind_of_contradiction(reading, reader)
            reason = f"the {title} says otherwise{part and ' about'}{part}"
            if kind == "party":
                reason = "the call has the parties the other way round"
            return Outcome(verdict, reason, turns, kind, max(sure, 0.6))
        if verdict == "unsupported":
            reason = f"nothing in the {title} says{part or ' so'}"
            if unsaid:
                reason = f"the {title} never mentions {unsaid[0].text}"
            return Outcome(verdict, reason, turns, _kind_of_invention(reading), sure)
        if name:
            return Outcome("unclear", f"the {title} never mentions {name.text}", turns, "name")
        if verdict == "supported":
            return Outcome(verdict, f"the {title} says so", turns, None, sure)
        return Outcome(verdict, f"the {title} neither clearly says nor denies this{part}", turns)

    def _without_purpose(self, reading: Reading, settled: Settlement, reader: Reader) -> Reading:
        """Summarisers add why a thing was discussed. Nobody says that, and it states no fact."""
        purpose = _PURPOSE.search(reading.statement)
        if not purpose or find_values(purpose[0]):
            return reading
        bare = reader.reread(reading, f"{reading.statement[: purpose.start()]}.")
        if bare.follows < SURE:
            return reading
        settled.notes.append(f'"{purpose[0].strip(" ,.")}" is the summary\'s own gloss')
        return bare

    def _hear_again(
        self,
        statement: str,
        reading: Reading,
        details: Details,
        settled: Settlement,
        reader: Reader,
    ) -> tuple[Reading, str | None]:
        """Our own mishearing must not become the summary's error.

        A turn with unsure words is heard again with the claim as a hint. The hint proves nothing:
        the new wording counts only if, without it, the sound fits it about as well as the old.
        """
        if not self._ear or not self._ear.transcript_is_ours:
            return reading, None
        if reading.search.missing > MOST_MISHEARD:
            return reading, None
        near = (*reading.best[:4], *reading.search.best()[:6])  # A misheard turn ranks lower.
        if self._hasty and reading.flatly_denies:
            near = reading.best[:1]  # Only the denial itself could be misheard.
        worst = {turn: self.call.least_sure([turn]) for turn in near}
        for turn in sorted((t for t in worst if worst[t] < UNSURE_WORD), key=worst.__getitem__)[:2]:
            place, said = self.call.whole(turn), self.call.turns[turn].text
            heard = self._ear.hear(self.call, [place], hint=statement) or ""
            if not set(words_of(heard)) - set(words_of(said)) & set(words_of(statement)):
                continue
            margin = self._ear.margin(self.call, [place], [], [heard])
            if margin is None or margin < POSSIBLE:
                continue
            again = reader.read(statement, {**details.edits, place: in_figures(heard)})
            if again.follows >= SURE and margin >= _AS_LIKELY:
                settled.notes.append(f'on a second listen the words are "{heard}"')
                settled.by_ear = True
                return again, None
            if again.follows > max(0, reading.follows + 2):
                return again, f'the words are hard to hear, and could be "{heard}"'
        return reading, None

    def _kind_of_contradiction(self, reading: Reading, reader: Reader) -> ErrorKind:
        statement = reading.statement
        if _STATUS.search(statement):
            return "status"
        if NEGATION.search(statement):
            return "negation"
        if _PARTY.search(statement) and self.call.roles:
            swapped = _PARTY.sub(_other_party, reading.passage)
            if reader.reread(reading, statement, swapped).follows >= SURE:
                return "party"
        kind = _kind_of_invention(reading)
        return "statement" if kind == "invented" else kind


def _leaning(reading: Reading) -> Verdict:
    """The judge's log odds as a verdict. Between the bounds it is not trusted either way."""
    follows, contradicts = reading.follows, reading.contradicts
    if follows >= SURE:
        uneasy = follows < 5 and contradicts > (0.8 if reading.is_long else 1.8)
        return "unclear" if uneasy else "supported"
    # A call can hardly deny what it has no words about.
    foreign = reading.search.novelty > FOREIGN and follows < -SURE
    if contradicts > (SURE if foreign else 1) and follows < (SURE if reading.is_long else 0):
        return "contradicted"
    # A long paraphrase of things that are all in the call often only adds a gloss.
    gloss = reading.is_long and reading.search.novelty < _FAMILIAR
    return "unsupported" if follows < (-7 if gloss else -2.5) else "unclear"


def _other_party(match: re.Match[str]) -> str:
    other = "customer" if match[0].casefold() == "agent" else "agent"
    return other.title() if match[0][0].isupper() else other


def _kind_of_invention(reading: Reading) -> ErrorKind:
    if _PROMISE.search(reading.statement):
        return "promise"
    return "amount" if _MONEY.search(reading.statement) else "invented"


def _together(outcomes: list[Outcome]) -> Outcome:
    """Several faults of one claim as one outcome, led by a contradiction if there is one."""
    outcomes = sorted(outcomes, key=lambda outcome: outcome.verdict != "contradicted")
    reason = "; ".join(dict.fromkeys(outcome.reason for outcome in outcomes))
    turns = tuple(turn for outcome in outcomes for turn in outcome.turns)
    instead = tuple(place for outcome in outcomes for place in outcome.instead)
    return replace(outcomes[0], reason=reason, turns=turns, instead=instead)
