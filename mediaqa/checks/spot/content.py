"""Faults of content: wrong words, words that nobody says, loops, and speech left out."""

from collections.abc import Iterator, Sequence
from statistics import fmean

from mediaqa.checks.spot.matching import Match, Matching
from mediaqa.checks.spot.times import fault, runs
from mediaqa.checks.spot.tokens import BLANK, Token, keys_of, quote
from mediaqa.checks.spot.wording import LEAST_LEFT_OUT, Referee, differences, shared
from mediaqa.formats.times import clock
from mediaqa.results import Fault, Transcript

_LEAST_UNHEARD = 2
_LOOP_REACH = 4
_PAUSE_SECONDS = 3.0


class Content:
    """Judges the words of a transcript whose lines have been looked for."""

    def __init__(self, matching: Matching, heard: Transcript, referee: Referee) -> None:
        self._matching = matching
        self._heard = heard
        self._referee = referee
        self.looping = _looping(matching.matches)
        """Lines that only repeat the ones before them."""

    def faults(self, past_end: Sequence[Match]) -> list[Fault]:
        """Lines in `past_end` are already reported."""
        faults = list(self._loops())
        unheard = []
        misworded: list[Fault] = []
        # Lines that were found go first, and take the words at their edges.
        for match in sorted(self._matching.matches, key=lambda match: not match.pairs):
            if match in self.looping or (not match.pairs and match in past_end):
                continue
            if match.pairs or self._has_rival(match):
                misworded += self._wrong_words(match)
            elif self._is_unheard(match):
                unheard.append(match)
        faults += map(self._not_heard, runs(self._matching.matches, unheard))
        return [*faults, *_once_each(misworded), *self._left_out()]

    def _has_rival(self, match: Match) -> bool:
        """Whether about as many other words are said where a line was not found."""
        count, there = len(match.line.keys), self._matching.free(match.start + 0.1, match.end - 0.1)
        return match.covered and count / 2 <= len(there) < count + LEAST_LEFT_OUT

    def _wrong_words(self, match: Match) -> Iterator[Fault]:
        text, segments = match.line.text, self._heard.segments
        found = differences(match, self._matching, segments)
        if upheld := [each for each in found if self._referee.upholds(text, each)]:
            around = [token for each in upheld for token in each.around]
            said = [self._matching.heard[index] for _, index in match.pairs]
            said += [token for each in found for token in each.heard]
            start, end = min(t.start for t in around), max(t.end for t in around)
            close = [token for token in said if start - 6 < token.start and token.end < end + 6]
            details = "; ".join(self._referee.describe(text, each) for each in upheld[:4])
            more = f"; and {len(upheld) - 4} more" if upheld[4:] else ""
            message = f"The words are wrong: {details}{more}."
            yield fault("wrong-words", message, [match], close or around, segments)

    def _is_unheard(self, match: Match) -> bool:
        keys = match.line.keys
        if not match.covered or len(keys) < _LEAST_UNHEARD:
            return False
        # Beside other speech, a murmured "thank you" is easily lost. Over silence it is made up.
        short = len(keys) == _LEAST_UNHEARD
        if short and self._there(match.start - _PAUSE_SECONDS, match.end + _PAUSE_SECONDS):
            return False
        hard = [f for f in self._heard.findings if f.code in ("unheard-speech", "overlap")]
        if any((f.start or 0) < match.end and match.start < (f.end or 0) for f in hard):
            return False
        there = self._there(match.start, match.end)
        if any(token.key == BLANK for token in there) or (there and len(keys) <= LEAST_LEFT_OUT):
            return False
        if shared(keys, keys_of(there)) >= max(LEAST_LEFT_OUT, 0.4 * len(keys)):
            return False  # Said twice, and heard once.
        by_channel = self._heard.settings.get("speakers_from") == "channels"
        if not by_channel and there and match.line.timed and self._talked_over(match):
            return False
        spare = [self._matching.heard[i] for i in self._matching.free(match.start, match.end)]
        if spare and self._referee.could_be(match.line.text, spare):
            return False  # Our listener may have garbled it.
        channels = {segment.channel for segment in self._heard.segments} or {None}
        start = max(match.start - 0.3, 0)
        again = (self._referee.hear(start, match.end + 0.3, channel) for channel in channels)
        return not any(heard if short else shared(keys, heard) >= len(keys) / 2 for heard in again)

    def _talked_over(self, match: Match) -> bool:
        """On one channel, a few words under another speaker's are lost to our listener."""
        overlap = sum(
            max(min(match.end, other.end) - max(match.start, other.start), 0)
            for other in self._matching.matches
            if other.line.speaker != match.line.speaker
        )
        return overlap > 0.3 * (match.end - match.start)

    def _there(self, start: float, end: float) -> list[Token]:
        return [self._matching.heard[index] for index in self._matching.between(start, end)]

    def _not_heard(self, run: Sequence[Match]) -> Fault:
        start, end = run[0].start, max(match.end for match in run)
        # Whatever is said in their place is the same fault.
        self._matching.taken.update(self._matching.free(start, end))
        there = self._there(start, end)
        message = (
            "Nobody says this here." if there else "Nobody says this: no words are heard here."
        )
        return fault("not-heard", message, run, there, self._heard.segments, span=(start, end))

    def _loops(self) -> Iterator[Fault]:
        inner = [match for match in self._matching.matches if match.line.repeats]
        for run in runs(self._matching.matches, [*self.looping, *inner]):
            start, end = run[0].start, max(match.end for match in run)
            self._matching.taken.update(self._matching.free(start, end))
            count = sum(match.line.repeats - 1 if match.line.repeats else 1 for match in run)
            repeats = "one repeat" if count == 1 else f"{count} repeats"
            message = f"The transcript loops: it has {repeats} that the recording does not."
            there = self._there(start, end)
            yield fault("loop", message, run, there, self._heard.segments, span=(start, end))

    def _left_out(self) -> Iterator[Fault]:
        tokens, segments = self._matching.heard, self._heard.segments
        for run in self._free_runs():
            said = [tokens[index] for index in run]
            if _is_substantial(said) and self._referee.confirms(said):
                count = len(quote(said, segments).split())
                message = (
                    f"Speech is left out: {count} word{'s' * (count != 1)} that no line holds."
                )
                yield fault("missing-speech", message, [], said, segments)

    def _free_runs(self) -> list[list[int]]:
        """Heard tokens that no line holds. A lone word far from the rest stays apart."""
        tokens = self._matching.heard
        pieces: list[list[int]] = []
        for index, token in enumerate(tokens):
            if index in self._matching.taken:
                continue
            follows = pieces and pieces[-1][-1] == index - 1
            if follows and token.start - tokens[index - 1].end < _PAUSE_SECONDS:
                pieces[-1].append(index)
            else:
                pieces.append([index])
        joined: list[list[int]] = []
        for piece in (piece for piece in pieces if len(piece) >= 3):
            between = range(joined[-1][-1], piece[0]) if joined else range(0)
            near = joined and tokens[piece[0]].start - tokens[joined[-1][-1]].end < 30
            if near and self._matching.taken.isdisjoint(between):
                joined[-1] += [*between[1:], *piece]
            else:
                joined.append(piece)
        return joined


def _once_each(faults: Sequence[Fault]) -> Iterator[Fault]:
    """A word that is wrong in the same way throughout has one cause."""
    alike: dict[str, list[Fault]] = {}
    for each in faults:
        alike.setdefault(each.message.casefold(), []).append(each)
    for first, *more in alike.values():
        times = ", ".join(clock(each.start or 0) for each in more)
        lines = tuple(line for each in (first, *more) for line in each.lines)
        update = {"message": f"{first.message} The same at {times}.", "lines": lines}
        yield first.model_copy(update=update) if more else first


def _is_substantial(said: Sequence[Token]) -> bool:
    keys = keys_of(said)
    enough = len(keys) > LEAST_LEFT_OUT or sum(key.isdigit() for key in keys) >= 3
    return enough and fmean(token.confidence for token in said) > 0.5


def _looping(matches: Sequence[Match]) -> list[Match]:
    """Lines that are not heard, and have a twin close by. One short twin is no loop."""
    texts = [match.line.keys for match in matches]
    twins = [
        match
        for index, match in enumerate(matches)
        if len(match.pairs) < 0.7 * len(texts[index])
        and match.covered
        and texts[max(index - _LOOP_REACH, 0) : index + _LOOP_REACH + 1].count(texts[index]) > 1
    ]
    return [
        match
        for run in runs(matches, twins)
        if len(run) >= 3 or sum(len(match.line.keys) for match in run) >= 6
        for match in run
    ]
