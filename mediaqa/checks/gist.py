"""Cut a passage down to the sentences that a statement rests on.

The judge's time follows the length of what it reads, and most true statements rest on a sentence
or two. Whatever could undo those sentences stays in.
"""

import re
from collections.abc import Sequence

import numpy as np

from mediaqa.checks.mentions import RETRACTION, Place
from mediaqa.checks.passages import Search
from mediaqa.text.words import NEGATION

_WORTH_A_SENTENCE = 0.06
_COVERED = 0.5
_QUALIFIES = re.compile(
    r"\b(?:but|if|unless|until|once|only|instead|rather|though|however|except|cancel\w*|chang\w+"
    r"|leave it|forget|afraid|unfortunately|later|first(?=[,.]))\b",
    re.IGNORECASE,
)
_STOCK_QUESTION = re.compile(r"\b(?:help|assist|do for) you\b[^.?]*\?$", re.IGNORECASE)
_SHORT_ANSWER = 6


def left_out(search: Search, turns: Sequence[int]) -> list[Place]:
    """The sentences of these turns that a first reading can do without."""
    call = search.call
    sentences = [place for turn in turns for place in call.sentences(turn)]
    texts = [call.turns[place.turn].text[place.start : place.end] for place in sentences]
    kept = _covering(search, sentences)
    if not kept:
        return []
    first = min(kept)
    for index in sorted(kept):
        kept.update(_partners(index, sentences, texts))
    kept.update(index for index in range(first, len(texts)) if _may_undo(texts[index]))
    for index in sorted(kept):
        if _may_undo(texts[index]):
            kept.update(_partners(index, sentences, texts), _rest_of_turn(index, sentences))
    corrections = [
        place
        for turn in turns
        for mention in call.mentions_in(turn)
        if any(_holds(sentences[index], place) for index in kept for place in mention.places)
        for each in (mention, *mention.corrections)
        for place in each.places
    ]
    return [
        sentence
        for index, sentence in enumerate(sentences)
        if index not in kept and not any(_holds(sentence, place) for place in corrections)
    ]


def _covering(search: Search, sentences: Sequence[Place]) -> set[int]:
    """Few sentences that hold the statement's words and values, or none if too much is missing."""
    if not sentences:
        return set()
    matches = np.stack([search.matches_in(place) for place in sentences])
    preference = 0.05 * search.relevance[[place.turn for place in sentences]]
    covered, chosen = search.given.copy(), set()
    while (gain := np.maximum(matches - covered, 0) @ search.weights).max() > _WORTH_A_SENTENCE:
        best = int(np.where(gain > _WORTH_A_SENTENCE, gain + preference, -1).argmax())
        chosen.add(best)
        covered = np.maximum(covered, matches[best])
    return chosen if search.weights @ covered >= _COVERED else set()


def _partners(index: int, sentences: Sequence[Place], texts: Sequence[str]) -> list[int]:
    """The answer to a question, and the question that a short or bare answer needs."""
    partners = []
    if texts[index].endswith("?") and index + 1 < len(texts):
        partners.append(index + 1)
    if index and sentences[index].turn - sentences[index - 1].turn <= 1:
        asked = texts[index - 1].endswith("?")
        short = len(texts[index].split()) <= _SHORT_ANSWER
        if short or (asked and not _STOCK_QUESTION.search(texts[index - 1])):
            partners.append(index - 1)
            if sentences[index - 1].turn == sentences[index].turn:  # An answer in several bits.
                partners += _partners(index - 1, sentences, texts)
    return partners


def _rest_of_turn(index: int, sentences: Sequence[Place]) -> list[int]:
    """Whoever takes something back goes on to say what holds."""
    turn = sentences[index].turn
    return [later for later in range(index + 1, len(sentences)) if sentences[later].turn == turn]


def _may_undo(text: str) -> bool:
    return any(cue.search(text) for cue in (NEGATION, RETRACTION, _QUALIFIES))


def _holds(sentence: Place, place: Place) -> bool:
    return sentence.turn == place.turn and place.start < sentence.end and sentence.start < place.end
