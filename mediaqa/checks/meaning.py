"""Ask the judge whether a statement follows from the call."""

import functools
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace

from mediaqa.checks.call import Call, Edits
from mediaqa.checks.evidence import rank_evidence
from mediaqa.checks.gist import left_out
from mediaqa.checks.mentions import Place
from mediaqa.checks.passages import Index, Search
from mediaqa.checks.scenes import CLEARLY_MORE, Scene, find_scenes, has_stray_value
from mediaqa.checks.wording import FURTHER_HELP, clauses_of
from mediaqa.local.judge import Judge
from mediaqa.text.words import words_of

SURE = 3.5
"""Log odds from which a statement is taken to follow, without reading further."""
BEYOND_DOUBT = 5.5
_LONG_STATEMENT = 20
FOREIGN = 0.5
"""The share of a statement without a counterpart in the call, from which it seems made up."""
_FLATLY = 7.0
_WORTH_CUTTING = 0.75
_GIST_HANDICAP = 1.5
_NEAR_WORDS, _WIDE_WORDS = 35, 150
_ANYTHING_ELSE = re.compile(r"\banything (?:else|more)\b", re.IGNORECASE)
_ASKS_FOR_MORE = re.compile(
    r"\b(?:yes|yeah|actually|also|one more|another|can you|could you|i(?:'d| would) like)\b|\?",
    re.IGNORECASE,
)
_LONGEST_FAREWELL = 40


@dataclass(frozen=True)
class Reading:
    """The judge's opinion of one statement, and what it was shown."""

    statement: str
    search: Search
    turns: tuple[int, ...]
    passage: str
    follows: float
    contradicts: float
    handicap: float = 0.0
    """Added to `follows`: the judge trusts a few bare sentences less than the same in context."""
    scattered: bool = False
    """Whether it would follow only from turns that lie far apart and may not belong together."""

    @property
    def is_long(self) -> bool:
        """Whether one wrong word would be diluted by the many right ones."""
        return len(self.statement.split()) >= _LONG_STATEMENT

    @property
    def denies(self) -> bool:
        """Whether the passage surely says otherwise."""
        return self.follows < -SURE and self.contradicts > SURE

    @property
    def flatly_denies(self) -> bool:
        """Whether it does so beyond any doubt. A long statement may have a part that is true."""
        return self.follows < -BEYOND_DOUBT and self.contradicts > _FLATLY and not self.is_long

    @property
    def best(self) -> tuple[int, ...]:
        """The turns shown, the best evidence first."""
        return rank_evidence(self.statement, self.search, self.turns)


class Reader:
    """Shows the judge a few turns of a call at first, and more if those do not settle it."""

    def __init__(self, index: Index, judge: Judge, *, hasty: bool = True) -> None:
        """Unless `hasty`, no reading is cut short."""
        self._hasty = hasty
        self.index = index
        self.call = index.call
        self.judge = judge
        self.weigh = functools.lru_cache(maxsize=256)(judge.weigh)

    def read(self, statement: str, edits: Edits, among: Collection[int] | None = None) -> Reading:
        """The best case that the call makes for a statement.

        Facts from far-apart turns may each follow though their sum does not fit one passage, and
        one wrong clause may hide in a long sentence. Then the reading is the weakest clause's.
        """
        whole = self._located(statement, edits, among)
        clauses = clauses_of(statement)
        if len(clauses) == 1 or whole.follows >= (BEYOND_DOUBT if whole.is_long else SURE):
            return whole
        weakest = min((self._located(c, edits, among) for c in clauses), key=lambda r: r.follows)
        if whole.follows < 0 and whole.contradicts > SURE and weakest.follows < BEYOND_DOUBT:
            # Clauses that only just pass do not outweigh a denial of their sum.
            weakest = replace(weakest, follows=min(weakest.follows, SURE / 2))
        decides = weakest.denies or weakest.follows > whole.follows or whole.follows < 0
        return weakest if decides else whole

    def glance(
        self, statement: str, edits: Edits, among: Collection[int] | None = None, words: int = 0
    ) -> Reading:
        """One reading, of the nearest turns only unless `words` asks for more."""
        search = self.index.search(statement)
        if among is None and self.call.is_long:
            among = max(find_scenes(search), key=lambda scene: scene.rank).turns
        turns = search.select(words or _NEAR_WORDS + len(statement.split()), among)
        return self._reading(statement, search, turns, self._passage(statement, turns, edits))

    def reread(self, reading: Reading, statement: str, passage: str | None = None) -> Reading:
        """The same turns held against another statement."""
        odds = self.weigh(passage or reading.passage, statement)
        follows = odds.follows + reading.handicap
        return replace(reading, statement=statement, follows=follows, contradicts=odds.contradicts)

    def _passage(
        self, statement: str, turns: Sequence[int], edits: Edits, without: Iterable[Place] = ()
    ) -> str:
        call, own_labels = self.call, self.call.uses_labels(statement)
        passage = _roles(call, statement) if own_labels else _names(call, statement, edits, turns)
        passage += call.passage(
            turns, {**edits, **dict.fromkeys(without, "")}, own_labels=own_labels
        )
        if FURTHER_HELP.search(statement) and turns and _closing_turn(call, turns[-1]) in turns:
            passage += " The agent offered further help, but the customer needed nothing else."
        return passage

    def _reading(
        self, statement: str, search: Search, turns: Sequence[int], passage: str
    ) -> Reading:
        odds = self.weigh(passage, statement)
        return Reading(statement, search, tuple(turns), passage, odds.follows, odds.contradicts)

    def _gist(self, statement: str, edits: Edits, among: Collection[int] | None) -> Reading | None:
        """A reading of only the key sentences, if they are few and leave no doubt."""
        search = self.index.search(statement)
        if not self._hasty or search.novelty >= FOREIGN:
            return None
        turns = search.select(_NEAR_WORDS + len(statement.split()), among)
        passage = self._passage(statement, turns, edits, left_out(search, turns))
        whole = self._passage(statement, turns, edits)
        if len(passage + statement) > _WORTH_CUTTING * len(whole + statement):
            return None
        gist = self._reading(statement, search, turns, passage)
        if gist.follows < SURE or gist.contradicts > 1:
            return None
        return replace(gist, follows=gist.follows + _GIST_HANDICAP, handicap=_GIST_HANDICAP)

    def _located(self, statement: str, edits: Edits, among: Collection[int] | None) -> Reading:
        """In a long call, scene by scene, and only then from turns that lie far apart."""
        if among is not None or not self.call.is_long:
            return self._widening(statement, edits, among)
        scenes = find_scenes(self.index.search(statement))
        readings: dict[Scene, Reading] = {}
        for scene in sorted(scenes, key=lambda scene: -scene.rank):
            if scene is scenes[0] or not readings:
                reading = self._widening(statement, edits, scene.turns, gist=scene.on_topic)
            else:
                reading = self.glance(statement, edits, scene.turns)
            if reading.follows >= SURE:
                return reading
            readings[scene] = reading
        topical = readings[scenes[0]]
        best = max(topical, *readings.values(), key=lambda reading: reading.follows)
        best = topical if best.follows < 0 < topical.contradicts else best
        return self._across_scenes(edits, topical, best) or best

    def _across_scenes(self, edits: Edits, topical: Reading, best: Reading) -> Reading | None:
        """What the whole call makes of a statement, if that holds more of it than any scene."""
        search, scenes = best.search, find_scenes(best.search)
        if 1 - search.novelty < max(scene.holds for scene in scenes) + CLEARLY_MORE:
            return None
        joined = self._widening(best.statement, edits, range(len(self.call.turns)), gist=False)
        several_calls = len({self.call.part_of(turn).call for turn in joined.best[:3]}) > 1
        if joined.follows < SURE or (several_calls and best.denies):
            return None
        if several_calls or topical.denies or has_stray_value(search, scenes[0]):
            return replace(joined, follows=0, contradicts=0, scattered=True)
        return joined

    def _widening(
        self, statement: str, edits: Edits, among: Collection[int] | None, *, gist: bool = True
    ) -> Reading:
        near = self._gist(statement, edits, among) if gist else None
        near = near or self.glance(statement, edits, among)
        if near.follows >= SURE or (self._hasty and _is_hopeless(near)):
            return near
        wide = self.glance(statement, edits, among, _WIDE_WORDS + 2 * len(statement.split()))
        uneasy = near.follows < -SURE and near.contradicts > 0 and wide.contradicts > 1
        if (near.denies or uneasy) and wide.follows < BEYOND_DOUBT:
            # The judge reads a long passage less closely, so it cannot simply overrule itself.
            wide = replace(wide, follows=min(wide.follows, SURE / 2))
        denies = wide.follows < 0 < wide.contradicts
        return wide if denies or wide.follows > near.follows else near


def _is_hopeless(near: Reading) -> bool:
    """Whether more turns could not help: the call has no words for it, or flatly denies it."""
    foreign = near.search.novelty > FOREIGN and near.contradicts < -SURE
    return near.flatly_denies or (foreign and near.follows < -_FLATLY and not near.is_long)


def _names(call: Call, statement: str, edits: Edits, turns: Sequence[int]) -> str:
    """Who the parties are in these turns, if the statement calls them by name."""
    named, lines = set(words_of(statement)), []
    given = dict.fromkeys(pair for turn in turns for pair in call.names_at(turn).items())
    for speaker, (name, turn) in given:
        for place, wording in edits.items():
            if place.turn == turn:
                name = name.replace(call.turns[turn].text[place.start : place.end], wording)
        if speaker in call.roles and not named.isdisjoint(words_of(name)):
            lines.append(f"The {call.roles[speaker]} is {name}. ")
    return "".join(dict.fromkeys(lines))


def _roles(call: Call, statement: str) -> str:
    """Which label has which role, if the statement names a role too."""
    roles = call.roles if {"agent", "customer"} & set(words_of(statement)) else {}
    return "".join(f"{speaker} is the {role}. " for speaker, role in roles.items())


def _closing_turn(call: Call, near: int) -> int | None:
    """The agent's "anything else?", if only goodbyes follow it.

    The short "no" that answers it is the word that listeners lose most often, but how the call
    goes on tells the answer just as well.
    """
    part = call.part_of(near).turns
    asking = [
        index
        for index in part
        if _ANYTHING_ELSE.search(call.turns[index].text) and call.role_at(index) != "customer"
    ]
    if not asking:
        return None
    rest = call.turns[asking[-1] + 1 : part.stop]
    replies = " ".join(t.text for t in rest if t.speaker != call.turns[asking[-1]].speaker)
    declines = re.match(r"\W*(?:no|nope|nah)\b", replies, re.IGNORECASE)
    brief = 0 < sum(len(turn.text.split()) for turn in rest) <= _LONGEST_FAREWELL
    return asking[-1] if brief and (declines or not _ASKS_FOR_MORE.search(replies)) else None
