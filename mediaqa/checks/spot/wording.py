"""Where a line and our listener differ, let the sound decide. Our listener errs too."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean

from rapidfuzz import fuzz
from rapidfuzz.distance import Indel

from mediaqa.checks.spot.matching import WORD_SECONDS, Match, Matching
from mediaqa.checks.spot.tokens import BLANK, Token, keys_of, quote, tokenize, whole_words
from mediaqa.local.second_listen import SecondListen
from mediaqa.segments import Segment
from mediaqa.text.extraction import find_values
from mediaqa.text.language import with_digits
from mediaqa.text.mask_digits import LABEL
from mediaqa.text.values import same_value
from mediaqa.text.words import FUNCTION_WORDS

LEAST_LEFT_OUT = 4
"""Fewer words than this are what a clean transcript drops, unless they change the meaning."""

_LONGEST_CLIP_SECONDS = 28.0
_DIGITS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_SOUND_LIKE_DIGITS = {"o": "0", "won": "1", "to": "2", "too": "2", "for": "4", "ate": "8"}
_NEGATIONS = frozenset({"no", "not", "never"})
# By how many nats the sound must favour our words. Whisper favours its own, and common words.
_SWAP_MARGIN, _VALUE_MARGIN, _WORD_MARGIN = 2.0, 4.0, 9.0
_SURE_WORD = 0.7
_SOUNDS_ALIKE = 55


@dataclass(frozen=True)
class Difference:
    """Tokens of a line, and those that we heard in their place. Either may be empty."""

    written: tuple[Token, ...]
    heard: tuple[Token, ...]
    before: Token | None
    after: Token | None
    """The nearest heard tokens on which both agree."""

    @property
    def around(self) -> list[Token]:
        return [token for token in (self.before, *self.heard, self.after) if token]


def differences(match: Match, matching: Matching, heard: Sequence[Segment]) -> list[Difference]:
    """How a line differs from what is said. Heard tokens that stand for its own become taken."""
    tokens, found = matching.heard, []
    written = match.line.tokens
    channel = heard[tokens[match.pairs[0][1]].turn].channel if match.pairs else None
    edges: list[tuple[int, int | None]] = [(-1, None), *match.pairs, (len(written), None)]
    for (left, before), (right, after) in pairwise(edges):
        mine = written[left + 1 : right]
        theirs = [
            index
            for index in _between(before, after, mine, match, matching)
            if channel is None or heard[tokens[index].turn].channel == channel
        ]
        blank = any(token.key == BLANK for token in (*mine, *(tokens[i] for i in theirs)))
        cut_off = None in (before, after) and matching.may_be_cut(match)
        if len(theirs) - len(mine) >= LEAST_LEFT_OUT and not blank and not cut_off:
            continue  # Speech that is left out, which is reported as that.
        matching.taken.update(theirs)
        if (mine or theirs) and not blank and not cut_off:
            ends = (None if index is None else tokens[index] for index in (before, after))
            found += _narrowed(Difference(mine, tuple(tokens[i] for i in theirs), *ends))
    return found


def _narrowed(whole: Difference) -> list[Difference]:
    """Without the edges that sound the same. A number beside a misheard word stands alone too."""
    mine, theirs, before, after = whole.written, whole.heard, whole.before, whole.after
    while mine and theirs and _as_digit(mine[0].key) == _as_digit(theirs[0].key):
        mine, before, theirs = mine[1:], theirs[0], theirs[1:]
    while mine and theirs and _as_digit(mine[-1].key) == _as_digit(theirs[-1].key):
        mine, after, theirs = mine[:-1], theirs[-1], theirs[:-1]
    if not (mine or theirs):
        return []
    ours, others = ([i for i, t in enumerate(side) if t.key.isdigit()] for side in (mine, theirs))
    if ours and others and len(mine) - len(ours) <= 2 and len(theirs) - len(others) <= 3:
        digits = mine[ours[0] : ours[-1] + 1], theirs[others[0] : others[-1] + 1]
        if keys_of(digits[0]) != keys_of(digits[1]):
            return [Difference(*digits, before, after)]
    return [Difference(mine, theirs, before, after)]


def _as_digit(key: str) -> str:
    return _SOUND_LIKE_DIGITS.get(key, key)


def _between(
    before: int | None, after: int | None, mine: Sequence[Token], match: Match, matching: Matching
) -> list[int]:
    """The free tokens between two matches or, at a line's edge, as many as could be its own."""
    tokens = matching.heard
    if before is not None and after is not None:
        return [index for index in range(before + 1, after) if index not in matching.taken]
    if before is None and after is None:
        return matching.free(match.start + 0.1, match.end - 0.1)
    step, edge = (1, before) if before is not None else (-1, after)
    assert edge is not None
    blank = any(token.key == BLANK for token in mine)
    found: list[int] = []
    index = edge + step
    while 0 <= index < len(tokens) and index not in matching.taken:
        token, last = tokens[index], tokens[index - step]
        inside = match.start - 0.3 < (token.start + token.end) / 2 < match.end + 0.3
        near = abs(token.start - last.start) < 1.5 + 2 * WORD_SECONDS
        # The rest of a sentence or a number counts if it is too short to be speech left out.
        goes_on = token.turn == last.turn and inside and len(found) < len(mine) + LEAST_LEFT_OUT
        if not (goes_on or (blank and inside) or (len(found) < len(mine) and (inside or near))):
            break
        found.append(index)
        index += step
    if len(found) - len(mine) >= LEAST_LEFT_OUT and not blank:
        found = found[: len(mine)]
    return sorted(found)


class Referee:
    """Rules on differences by listening again. What it hears is compared, and never shown."""

    def __init__(self, listener: SecondListen, heard: Sequence[Segment], language: str) -> None:
        self._listener = listener
        self._heard = heard
        self._language = language
        self.unsettled: list[float] = []
        """Where we hear another number than the line has, but not surely enough to say so."""

    def hear(
        self, start: float, end: float, channel: int | None = None, hint: str = ""
    ) -> list[str]:
        """The keys of a stretch, or of the start of a long one, heard with nothing around it."""
        end = min(end, start + _LONGEST_CLIP_SECONDS)
        return keys_of(tokenize(self._listener.hear(start, end, channel=channel, hint=hint)))

    def confirms(self, tokens: Sequence[Token]) -> bool:
        """Whether these words are heard a second time, and so are not made up over noise."""
        start = tokens[0].start
        keys = keys_of(token for token in tokens if start <= token.start < start + 12)
        end = min(max(token.end for token in tokens), start + 13)
        again = self.hear(start, end, self._heard[tokens[0].turn].channel)
        return not keys or shared(keys, again) >= 0.5 * len(keys)

    def could_be(self, text: str, tokens: Sequence[Token]) -> bool:
        """Whether the sound of these heard words fits a line's `text` nearly as well."""
        start, end = tokens[0].start, max(token.end for token in tokens)
        ours = quote(tokens, self._heard)
        if end - start > _LONGEST_CLIP_SECONDS or LABEL.search(ours):
            return False
        channel = self._heard[tokens[0].turn].channel
        # A poor first hearing alone would set a bar that any line clears.
        again = self._listener.hear(start, end, channel=channel) or ours
        wordings = [ours, again, text, text.capitalize()]
        scores = self._listener.score(start, end, wordings, channel=channel)
        # Garbling may halve the number of words, so a line longer than that earns no more.
        count = min(len(tokenize(text)), 2 * len(tokens))
        return _lead(max(scores[:2]), scores[2:], count) < _WORD_MARGIN

    def upholds(self, text: str, difference: Difference) -> bool:
        """Whether the difference matters, and the recording is against the line's `text`."""
        written, heard = keys_of(difference.written), keys_of(difference.heard)
        exact = _is_exact(written, heard, difference)
        if not (exact or _matters(written, heard)) or self._same_value(text, difference):
            return False
        sure = fmean(token.confidence for token in difference.heard or difference.around)
        swap = bool(exact and written and heard)
        # Whisper's doubt about a digit is mostly doubt about how to write it.
        if sure < _SURE_WORD and not swap:
            return False
        turns = sorted({token.turn for token in _core(difference)})
        clip = [self._heard[turn] for turn in turns]
        start, end = min(s.start or 0 for s in clip), max(s.end or 0 for s in clip)
        if end - start > _LONGEST_CLIP_SECONDS:
            return False
        ours = " ".join(segment.text for segment in clip)
        theirs = [self._swapped(turns, difference, words) for words in _spellings(text, difference)]
        margin = 0.0
        if not LABEL.search(ours):  # Masked words cannot be scored, only heard.
            own, *others = self._listener.score(
                start, end, [ours, *theirs], channel=clip[0].channel
            )
            margin = _lead(own, others, len(written))
            if margin < (_SWAP_MARGIN if swap else _VALUE_MARGIN if exact else _WORD_MARGIN):
                self.unsettled += [difference.around[0].start] * (swap and margin > 0)
                return False
        # A name that Whisper does not know is heard rightly once it is expected.
        hint = "" if exact else " ".join(written).title()
        again = self.hear(start, end, clip[0].channel, hint)
        mine, other = (Indel.distance(keys_of(tokenize(t)), again) for t in (ours, theirs[0]))
        needed = max(1, (len(written) + len(heard)) * 0.6)
        if swap and margin >= 2 * _VALUE_MARGIN:
            needed = 0  # A few digits with nothing around them are often garbled.
        self.unsettled += [difference.around[0].start] * (swap and other - mine < needed)
        return bool(other - mine >= needed)

    def _swapped(self, turns: Sequence[int], difference: Difference, words: str) -> str:
        """Our own text with the line's words put in, so that only they differ."""
        offsets, text = {}, ""
        for turn in turns:
            offsets[turn] = len(text)
            text += self._heard[turn].text + " "
        core = _core(difference)
        first, last = offsets[core[0].turn] + core[0].first, offsets[core[-1].turn] + core[-1].last
        if difference.heard:
            words = words[:1].upper() + words[1:] if text[first].isupper() else words
        elif difference.before:
            first, words = last, words if words.isdigit() else f" {words}"
        else:
            last, words = first, words if words.isdigit() else f"{words} "
        return " ".join((text[:first] + words + text[last:]).split())

    def _same_value(self, text: str, difference: Difference) -> bool:
        """Whether the two are one value in two notations, such as 5.05 and "five oh five"."""
        if not any(token.key.isdigit() for token in (*difference.written, *difference.heard)):
            return False
        turns = sorted({token.turn for token in difference.around})
        ours = " ".join(self._heard[turn].text for turn in turns)
        if self._language != "en":
            theirs, ours = (with_digits(each, self._language) for each in (text, ours))
            figures = ["".join(filter(str.isdigit, each)) for each in (theirs, ours)]
            return figures[0] in figures[1] or figures[1] in figures[0]
        said = [
            value
            for token in _core(difference)
            for value in find_values(self._heard[token.turn].text)
            if value.start <= token.last and token.first <= value.end
        ]
        mine = difference.written
        written = [
            value
            for value in find_values(text)
            if not mine or (value.start < mine[-1].last and mine[0].first < value.end)
        ]
        return any((a.typed or b.typed) and same_value(a, b) for a in written for b in said)

    def describe(self, text: str, difference: Difference) -> str:
        """The difference in a few words."""
        mine, said = difference.written, quote(difference.heard, self._heard)
        written = whole_words(text, mine[0].first, mine[-1].last).strip(".,?!") if mine else ""
        said = said.strip(".,?!")
        if written and said:
            return f'it has "{written}" where the recording says "{said}"'
        return f'"{written}" is not said' if written else f'it leaves out "{said}"'


def shared(keys: Sequence[str], others: Sequence[str]) -> int:
    """How many tokens two wordings have in common, in order."""
    return int(Indel.similarity(keys, others)) // 2


def _lead(own: float, others: Sequence[float], count: int) -> float:
    """By how many nats our wording wins, less what `count` other words cost Whisper anyway."""
    return own - max(others) - 2 * max(count - 1, 0)


def _core(difference: Difference) -> Sequence[Token]:
    """The heard tokens in dispute or, if there are none, the one that the line's stand beside."""
    return difference.heard or difference.around[:1]


def _is_exact(written: Sequence[str], heard: Sequence[str], difference: Difference) -> bool:
    """Whether only digits or a negation differ, where one sound changes the meaning."""
    keys = [*written, *heard]
    if written and heard and all(key.isdigit() for key in (*written, *map(_as_digit, heard))):
        return True
    if all(key.isdigit() for key in keys):
        beside = any(token.key.isdigit() for token in difference.around)
        return (beside and set(keys) != {"0"}) or len(keys) > 1
    flipped = _NEGATIONS.isdisjoint(written) != _NEGATIONS.isdisjoint(heard)
    return flipped and set(keys) - {"no"} <= _NEGATIONS | {"yes", "do", "did"} and keys != ["no"]


def _matters(written: Sequence[str], heard: Sequence[str]) -> bool:
    """Small words and other spellings of one sound are the transcriber's choice."""
    if all(key in FUNCTION_WORDS or (len(key) < 3 and key.isascii()) for key in written):
        return False
    if list(written) == ["all", "right"]:
        return False
    if len(heard) < len(written) and FUNCTION_WORDS.issuperset(heard):
        return len(written) >= 3
    sounds = (
        "".join(_DIGITS[int(key)] if key.isdecimal() else key for key in keys)
        for keys in (written, heard)
    )
    days = written[0].endswith("day") and heard[0].endswith("day") and written[0] != heard[0]
    return days or fuzz.ratio(*sounds) < _SOUNDS_ALIKE


def _spellings(text: str, difference: Difference) -> Iterator[str]:
    """The line's words with capitals and digits both ways, so that style decides nothing."""
    mine = difference.written
    keys = keys_of(mine)
    if keys and all(key.isdecimal() for key in keys):
        yield from dict.fromkeys(["".join(keys), " ".join(_DIGITS[int(key)] for key in keys)])
    words = text[mine[0].first : mine[-1].last] if mine else ""
    yield from dict.fromkeys([words, words.title(), words.lower()] if len(keys) < 4 else [words])
