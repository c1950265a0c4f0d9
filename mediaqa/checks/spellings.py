"""Look for a claim's names in the call, and for what the call has in their place."""

import itertools
import re
from collections.abc import Iterator

from mediaqa.checks.call import Call
from mediaqa.checks.mentions import Place
from mediaqa.checks.mismatch import Rival
from mediaqa.checks.passages import Search
from mediaqa.local.judge import Judge
from mediaqa.text.names import find_names, likeness, sound_of
from mediaqa.text.numbers import find_numbers
from mediaqa.text.roles import Role
from mediaqa.text.words import FUNCTION_WORDS, stem, words_of

# How alike a word must sound to be a rival: beside the same neighbour, as a name, or as any word.
_ALIKE_BESIDE, _ALIKE_NAME, _ALIKE_WORD = 0.5, 0.66, 0.85
_PLAINLY_A_SLIP = 0.8
_PARTY_CUES: dict[Role, re.Pattern[str]] = {
    role: re.compile(rf"\b{role}(?:'s name)?(?: is| was| named| called|,|:)? \(?$", re.IGNORECASE)
    for role in ("agent", "customer")
}
_WORD = re.compile(r"[^\W_]+(?:['’](?=[A-Z])[^\W\d_]+)?")

Spoken = list[tuple[str, Place]]


class Spellings:
    """The words of a call, to compare names with. The judge's vocabulary tells names from words."""

    def __init__(self, call: Call, judge: Judge) -> None:
        self._call = call
        self._judge = judge
        self._words: Spoken = [
            (match[0], Place(index, *match.span()))
            for index, turn in enumerate(call.turns)
            for match in _WORD.finditer(turn.text)
        ]
        # A name may be heard as two words.
        self._pairs: Spoken = [
            (first + second, Place(left.turn, left.start, right.end))
            for (first, left), (second, right) in itertools.pairwise(self._words)
            if left.turn == right.turn and right.start - left.end == 1
        ]
        self._stems = {stem(word) for word in call.words}

    def names_in(self, statement: str) -> list[re.Match[str]]:
        """The names in a statement."""
        return [name for name in find_names(statement, self._could_be_name) if len(name[0]) > 2]

    def is_everyday(self, name: str) -> bool:
        """Whether it is also a plain word, which a summary may merely have capitalised."""
        return self._judge.is_common(name)

    def has(self, name: str) -> bool:
        """Whether the call says or spells it."""
        inflected = self.is_everyday(name) and stem(name.casefold()) in self._stems
        return inflected or set(words_of(name)) <= self._call.words

    def places_of(self, name: str) -> list[Place]:
        """Where the call has words that sound the same, as "1st" does for "First"."""
        sound, rank = sound_of(name), _rank(name)
        if rank:
            return [place for said, place in self._words if _rank(said) == rank]
        return [place for said, place in self._words + self._pairs if sound_of(said) == sound]

    def rivals(self, name: re.Match[str], search: Search) -> tuple[Rival, ...]:
        """What the call may have in place of a name that it lacks, the likeliest first."""
        everyday, own_words = self.is_everyday(name[0]), set(words_of(name.string))
        about = search.best()[0]
        beside = self._beside_same_words(name) | self._named_by_party(name, about)
        ranked: dict[str, tuple[float, list[Place]]] = {}
        for said, place in self._words + self._pairs:
            if said.casefold() in own_words or said.casefold() in FUNCTION_WORDS:
                continue
            score = likeness(name[0], said)
            if place not in beside and (everyday or score < _ALIKE_NAME):
                continue
            capitalised = not said[0].islower() and (place.start or not self.is_everyday(said))
            proper = capitalised or self._judge.is_name(said)
            if place in beside and (proper or score >= _ALIKE_BESIDE):
                score += 1 + search.relevance[place.turn] / 2
            elif everyday or score < (_ALIKE_NAME if proper else _ALIKE_WORD):
                continue
            text = self._call.turns[place.turn].text[place.start : place.end]
            best, places = ranked.get(text, (0, []))
            ranked[text] = max(best, score), [place, *places] if score > best else [*places, place]
        rivals = tuple(
            Rival(text, tuple((place,) for place in places), near=score >= _PLAINLY_A_SLIP)
            for text, (score, places) in sorted(ranked.items(), key=lambda item: -item[1][0])[:2]
        )
        return rivals or (() if everyday else tuple(self._unnamed_parties(own_words, about)))

    def _could_be_name(self, word: str) -> bool:
        """Rare names are in no vocabulary, but neither are words such as "Rebilled"."""
        root = re.sub(r"^(?:re|un|pre|over|under)|(?:ers?|ed|ing|s)$", "", word.casefold())
        known = self.is_everyday(word) or (len(root) > 3 and self.is_everyday(root))
        return self._judge.is_name(word) or not known

    def _beside_same_words(self, name: re.Match[str]) -> set[Place]:
        """Places with the name's neighbour, as "First" has for the "Front" of "Front Street"."""
        before = re.search(r"([A-Z]\w+)[.,]? $", name.string[: name.start()])
        after = re.match(r" (\w+)", name.string[name.end() :])
        places = set()
        for (first, left), (second, right) in itertools.pairwise(self._words):
            if before and _same_word(before[1], first):
                places.add(right)
            if after and _same_word(after[1], second) and not (after[1] + first).islower():
                places.add(left)
        return places

    def _named_by_party(self, name: re.Match[str], turn: int) -> set[Place]:
        """Where the party whom the statement calls by this name gives their own."""
        before = name.string[: name.start()]
        places: set[Place] = set()
        for role, cue in _PARTY_CUES.items():
            titled = role == "customer" and re.search(r"\b(?:Mr|Mrs|Ms|Miss)\.? $", before)
            if (titled or cue.search(before)) and (given := self._call.name_of(role, turn)):
                places.update(self._places_in(given[1], given[0].split()[-1 if titled else 0]))
        return places

    def _unnamed_parties(self, own_words: set[str], about: int) -> Iterator[Rival]:
        """Where both parties give names, a third may stand for the one whom a claim omits."""
        names = self._call.names_at(about)
        if len(names) < 2:
            return
        for name, turn in names.values():
            first = name.split()[0]
            if own_words.isdisjoint(words_of(name)) and (places := self._places_in(turn, first)):
                yield Rival(first, ((places[0],),), near=False)

    def _places_in(self, turn: int, word: str) -> list[Place]:
        return [p for said, p in self._words if p.turn == turn and _same_word(word, said)]


def _rank(word: str) -> tuple[str, ...] | None:
    return next((number.groups for number in find_numbers(word) if number.ordinal), None)


def _same_word(written: str, said: str) -> bool:
    if written == "Dr":
        return said.casefold() in ("dr", "doctor")
    return written.casefold() == said.casefold() and said.casefold() not in FUNCTION_WORDS
