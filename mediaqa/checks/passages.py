"""Find the turns of a call that a statement is about."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial

import numpy as np
from numpy.typing import NDArray

from mediaqa.checks.call import Call
from mediaqa.checks.mentions import Place
from mediaqa.checks.wording import search_terms
from mediaqa.local.retrieval import embed
from mediaqa.text.extraction import find_values
from mediaqa.text.words import NEGATION, content_words, stem, words_of

_UNRELATED, _SYNONYM = 0.4, 0.8
_VALUE_WEIGHT, _NAME_WEIGHT = 1.5, 0.4
_HELD = 0.6
_SHORT_TURN = 9
_ABOUT_THE_CALL = re.compile(
    r"\b(?:call(?:ed|ing)?|phoned|rang|contacted|reason|purpose|reported|wanted|in touch)\b", re.I
)
_OPENING_TURNS = 4
_REQUEST = re.compile(r"\bI(?:'d like| would like| want| need)\b", re.IGNORECASE)
_OFFER = re.compile(r"\b(?:(?:I|we|you) (?:can|could)|if you)\b", re.IGNORECASE)

Scores = NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class Search:
    """How each turn of a call bears on one statement."""

    call: Call
    likeness: Scores
    """Of each turn's meaning to the statement's."""
    matches: Scores
    """For each word and value of the statement, how well each turn holds it, from 0 to 1."""
    weights: Scores
    """Of each word and value: rarer ones count for more. They add up to 1."""
    words: tuple[str, ...]
    """The statement's words. Its values follow them in `matches` and `weights`."""
    given: Scores
    """For each of them, 1 if it names a party, which the judge is told in any case."""
    matches_in: Callable[[Place], Scores]
    """As `matches`, for part of a turn."""

    @cached_property
    def relevance(self) -> Scores:
        """One score for each turn."""
        return self.likeness + self.weights @ self.matches

    @property
    def novelty(self) -> float:
        """The share of the statement that has no counterpart anywhere in the call."""
        return float(self.weights @ (1 - self.matches.max(1)))

    @property
    def missing(self) -> int:
        """How many of the statement's words and values have no counterpart in the call."""
        return int((self.matches.max(1) < 0.3).sum())

    def lacking(self, turns: Collection[int]) -> list[str]:
        """The statement's words that these turns do not have."""
        held = self.matches[:, sorted(turns)].max(1)
        return [word for word, share in zip(self.words, held, strict=False) if share < _HELD]

    def best(self, among: Collection[int] | None = None) -> list[int]:
        """Turns, the most relevant first."""
        order = np.argsort(-self.relevance, kind="stable").tolist()
        return [turn for turn in order if among is None or turn in among]

    def select(self, words: int, among: Collection[int] | None = None) -> list[int]:
        """Turns of about `words` words in all, which between them cover the statement."""
        lengths = [len(turn.text.split()) for turn in self.call.turns]
        left = set(range(len(lengths)) if among is None else among)
        chosen: list[int] = []
        covered = np.zeros(len(self.weights), np.float32)
        relevance = self.relevance
        while left and sum(lengths[turn] for turn in chosen) < words:
            gain = self.weights @ np.maximum(self.matches - covered[:, None], 0) + 0.5 * relevance
            for turn in chosen:
                gain[max(turn - 1, 0) : turn + 2] += 0.03
            seed = max(sorted(left), key=lambda turn: gain[turn])
            for turn in (seed, *self._partners(seed, lengths)):
                if turn in left:
                    left.remove(turn)
                    chosen.append(turn)
                    covered = np.maximum(covered, self.matches[:, turn])
        # A turn left out between two others would join a question to the wrong answer.
        return sorted({*chosen, *(t for t in left if t - 1 in chosen and t + 1 in chosen)})

    def _partners(self, seed: int, lengths: Sequence[int]) -> list[int]:
        """The question that a turn answers, the reply that it gets, and what corrects it."""
        turns, partners = self.call.turns, []
        if seed and ("?" in turns[seed - 1].text or lengths[seed] <= _SHORT_TURN):
            partners.append(seed - 1)
        if seed + 1 < len(turns):
            reply = turns[seed + 1].text
            asks = "?" in turns[seed].text or _OFFER.search(turns[seed].text)
            asks = asks or _REQUEST.search(turns[seed].text)
            if asks or lengths[seed + 1] <= _SHORT_TURN or NEGATION.match(reply):
                partners.append(seed + 1)
        for mention in self.call.mentions_in(seed):
            partners += [place.turn for place in mention.places]
            partners += [other.turn for other in mention.corrections[:1]]
        return partners


class Index:
    """A call's turns and words as vectors."""

    def __init__(self, call: Call) -> None:
        self.call = call
        texts = [call.written(turn) for turn in range(len(call.turns))]
        self._turns = embed(texts)
        self._exchanges = embed(
            f"{texts[turn - 1]} {text}" if turn and "?" in texts[turn - 1] else text
            for turn, text in enumerate(texts)
        )
        holders: dict[str, list[int]] = {}
        for turn, text in enumerate(texts):
            for word in content_words(text):
                holders.setdefault(word, []).append(turn)
        self._holders = list(holders.values())
        self._numbers = {word: number for number, word in enumerate(holders)}
        self._stems = np.array([stem(word) for word in holders], dtype=object)
        self._words = embed(holders)
        # Where the parties change, a name tells the scenes apart like any other word.
        constant = [name for _, name in call.names if len(call.parts) == 1]
        self._party_names = set(words_of(" ".join(constant)))
        self.search = lru_cache(maxsize=16)(self._search)
        """Hold a statement against every turn."""

    def _search(self, statement: str) -> Search:
        values = find_values(statement)
        bare = statement
        for value in reversed(values):
            bare = f"{bare[: value.start]} {bare[value.end :]}"
        query, terms = search_terms(statement, bare)
        count = len(self.call.turns)
        matches = np.zeros((len(terms) + len(values), count), np.float32)
        scaled = (embed(terms) @ self._words.T - _UNRELATED) / (_SYNONYM - _UNRELATED)
        nearness = scaled.clip(0, 0.9).astype(np.float32)
        for row, near, term in zip(matches, nearness, terms, strict=False):
            near[self._stems == stem(term)] = 1
            for word in np.flatnonzero(near > 0):
                row[self._holders[word]] = np.maximum(row[self._holders[word]], near[word])
        said = [[m.places[0] for m in self.call.mentions_of(value)] for value in values]
        for row, places in zip(matches[len(terms) :], said, strict=True):
            row[[place.turn for place in places]] = 1
        weights = np.log1p(count / np.maximum((matches**2).sum(1), 1))
        weights[len(terms) :] *= _VALUE_WEIGHT
        given = np.array(
            [t in self._party_names for t in terms] + [False] * len(values), np.float32
        )
        weights[given > 0] *= _NAME_WEIGHT
        vector = embed([query])[0]
        likeness = np.maximum(self._turns @ vector, self._exchanges @ vector - 0.03)
        if _ABOUT_THE_CALL.search(statement):
            for part in self.call.parts:
                opening = part.turns[:_OPENING_TURNS]
                likeness[[t for t in opening if self.call.role_at(t) == "customer"][:1]] += 0.15
        weights /= max(weights.sum(), 1e-9)
        matches_in = partial(self._matches_in, nearness, said)
        return Search(self.call, likeness, matches, weights, tuple(terms), given, matches_in)

    def _matches_in(self, nearness: Scores, said: list[list[Place]], part: Place) -> Scores:
        words = content_words(self.call.written(part.turn, span=slice(part.start, part.end)))
        columns = [self._numbers[word] for word in words if word in self._numbers]
        values = [
            any(p.turn == part.turn and part.start <= p.start < part.end for p in places)
            for places in said
        ]
        return np.concatenate([nearness[:, columns].max(1, initial=0), values], dtype=np.float32)
