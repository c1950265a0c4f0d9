"""Let the recording decide between two wordings of a value or a name."""

import math
import re
from collections.abc import Sequence

from rapidfuzz.distance import LCSseq

from mediaqa.checks.call import Call
from mediaqa.checks.details import Details, error_kind
from mediaqa.checks.ear import Ear
from mediaqa.checks.mentions import Place
from mediaqa.checks.mismatch import Mismatch, Rival, Settlement
from mediaqa.checks.outcome import Outcome
from mediaqa.results import ErrorKind, Finding
from mediaqa.text.extraction import find_values
from mediaqa.text.names import likeness, sound_of
from mediaqa.text.values import Value, comparable, looks_alike, same_value
from mediaqa.text.words import words_of

# Nats by which the sound must favour the summary's wording. Our listener is the model that wrote
# the transcript, so it leans to its own words; it has no such leaning to a given transcript's.
_OURS_ACCEPTS, _OURS_ACCUSES = -1.0, -4.0
_GIVEN_ACCEPTS, _GIVEN_ACCUSES = 3.0, -2.0
_NAME_ALLOWANCE, _ROUGH_ALLOWANCE = 1.5, 6.0
# The same, for a fresh hearing against both a given transcript and the summary.
_OVERRULES, _DOUBTS = 7.0, 3.0
_SIMILAR_NAME = 0.6
_SURE_WORD = 0.6


class Arbiter:
    """Rules on a claim's values and names by listening to them."""

    def __init__(self, call: Call, ear: Ear) -> None:
        self._call = call
        self._ear = ear
        self._accepted_names: dict[str, tuple[float, Rival]] = {}

    def rule(self, mismatch: Mismatch, details: Details, settled: Settlement) -> bool:
        """Settle a mismatch, unless the sound plainly bears out the transcript or has no say."""
        best = self._accepted_names.get(mismatch.text) or self._best_sounding(mismatch)
        if not best:
            return False
        margin, rival = best
        settled.by_ear = settled.by_ear or rival.near or not mismatch.inferable
        accepts, accuses = self._bounds(mismatch, rival)
        if margin <= accuses:
            settled.upheld = not self._ear.transcript_is_ours
            return False
        details.edits |= rival.edits(mismatch.text)
        settled.answered += rival.starts
        if both_erred := self._third_version(mismatch, rival, margin, settled):
            settled.outcomes.append(both_erred)
        elif margin > accepts:
            self._accept(mismatch, rival, margin, settled)
        else:
            reason = (
                f"summary says {mismatch.text}, transcript says {mismatch.like(rival)}, "
                "and the sound could be either"
            )
            settled.outcomes.append(Outcome("unclear", reason, rival.turns, mismatch.kind))
        return True

    def mend(self, echo: Mismatch, details: Details) -> None:
        """Where a value and its read-back differ in our transcript, one may just be misheard."""
        best = self._best_sounding(echo) if self._ear.transcript_is_ours else None
        if best and best[0] > _OURS_ACCUSES:
            details.edits |= best[1].edits(echo.text)

    def confirm(self, details: Details, turns: Sequence[int], settled: Settlement) -> None:
        """Listen to what a given transcript backs, since the summariser read it too."""
        if self._ear.transcript_is_ours:
            return
        before = len(settled.outcomes)
        for value, mentions in details.found:
            cited = (mention for turn in turns for mention in mentions if mention.turn == turn)
            self._confirm(value.text, value, next(cited, mentions[0]).places, settled)
        for name, place in details.names:
            self._confirm(name, None, (place,), settled)
        settled.by_ear = settled.by_ear or len(settled.outcomes) > before

    def hears(self, value: Value, turn: int) -> bool:
        """Whether a turn holds a value when it is heard afresh."""
        heard = self._ear.hear(self._call, [self._call.whole(turn)]) or ""
        return any(same_value(value, other) for other in find_values(heard, spoken=True))

    def _best_sounding(self, mismatch: Mismatch) -> tuple[float, Rival] | None:
        """The rival in whose place the summary's wording fits best. Two hearings add up."""
        rivals = mismatch.rivals
        if self._ear.transcript_is_ours:
            rivals = rivals[:1] + tuple(rival for rival in rivals[1:2] if rival.near)
        written = [mismatch.text, *([mismatch.value.text] if mismatch.value else [])]
        scored = []
        for rival in rivals:
            margins = [
                self._ear.margin(self._call, places, [rival.text], written)
                for places in rival.places[:2]
            ]
            if known := [margin for margin in margins if margin is not None]:
                scored.append((sum(known), rival))
        return max(scored, key=lambda entry: entry[0], default=None)

    def _bounds(self, mismatch: Mismatch, rival: Rival) -> tuple[float, float]:
        """The margins above which the summary is believed, and below which it is accused."""
        if not self._ear.transcript_is_ours:
            return _GIVEN_ACCEPTS, _GIVEN_ACCUSES
        accuses = _OURS_ACCUSES - _NAME_ALLOWANCE * (mismatch.kind == "name")
        rough = self._call.hard_to_hear(rival.turns[0])
        accuses -= _ROUGH_ALLOWANCE * rough
        written, said = (re.sub(r"\D", "", text) for text in (mismatch.text, rival.text))
        if mismatch.kind != "reference":
            # A value that we heard clearly, or twice, gives way only to a far better fit.
            sure = min(self._call.confidences(rival.starts[0])) >= _SURE_WORD
            firm = mismatch.value and (sure or len(rival.places) > 1)
            return _OVERRULES if firm else _OURS_ACCEPTS, accuses
        # A wording that merely beats a garbled one can hold any digits in the garbled part.
        unheard = len(written) - LCSseq.similarity(written, said)
        garbled = rough or len(said) > len(written) or (said and unheard > 2)
        vouched = not unheard or not garbled
        accepts = _OURS_ACCEPTS if vouched else math.inf
        if not 2 < len(said) < len(written):
            return accepts, accuses
        # Digits that we missed may lie outside the clip. And where we also heard others, beating
        # our garbled wording does not make the summary's right.
        only_missed = unheard == len(written) - len(said)
        return (accepts, -math.inf) if only_missed else (math.inf, accuses)

    def _accept(self, mismatch: Mismatch, rival: Rival, margin: float, settled: Settlement) -> None:
        if mismatch.kind == "name":
            self._accepted_names[mismatch.text] = margin, rival
        settled.notes.append(
            f"the transcript has {rival.text}, but on a second listen {mismatch.text} fits"
        )
        if not self._ear.transcript_is_ours:
            settled.findings.append(self._wrong_words(rival.text, mismatch.text, rival.places[0]))

    def _third_version(
        self, mismatch: Mismatch, rival: Rival, margin: float, settled: Settlement
    ) -> Outcome | None:
        """A summary that beats a given transcript may still be wrong, if both are."""
        if self._ear.transcript_is_ours:
            return None
        places = rival.places[0]
        heard = self._ear.hear(self._call, places) or ""
        other, better = self._instead(mismatch.text, mismatch.value, heard, places, rival.text)
        if not other or better - margin <= _DOUBTS:
            return None
        reason = (
            f"summary says {mismatch.text}, transcript says {rival.text}, recording says {other}"
        )
        if better - margin <= _OVERRULES:
            return Outcome("unclear", f"{reason}, though not clearly", rival.turns, mismatch.kind)
        settled.findings.append(self._wrong_words(rival.text, other, places))
        reason += "; both erred"
        return Outcome("contradicted", reason, rival.turns, mismatch.kind, 0.9, rival.starts)

    def _confirm(
        self, text: str, value: Value | None, places: Sequence[Place], settled: Settlement
    ) -> None:
        if self._call.turns[places[0].turn].tag:
            return
        kind: ErrorKind = error_kind(value) if value else "name"
        turns = (places[0].turn,)
        heard = self._ear.hear(self._call, places) or ""
        other, margin = self._instead(text, value, heard, places, text)
        if other and margin > _OVERRULES and (value or likeness(text, other) < _SIMILAR_NAME):
            reason = f"summary says {text}, recording says {other}; the transcript erred first"
            settled.outcomes.append(Outcome("contradicted", reason, turns, kind, 0.9, (places[0],)))
            settled.findings.append(self._wrong_words(text, other, places))
        elif other and margin > (_DOUBTS if value else _OVERRULES):
            reason = f"summary and transcript say {text}, but it sounds more like {other}"
            settled.outcomes.append(Outcome("unclear", reason, turns, kind))
        elif not self._bears_out(text, value, heard, places):
            reason = f"the transcript has {text}, but it could not be heard at that time"
            settled.outcomes.append(Outcome("unclear", reason, turns, kind))

    def _bears_out(
        self, text: str, value: Value | None, heard: str, places: Sequence[Place]
    ) -> bool:
        """Whether the sound holds the words, or at least fits them as well as what we hear."""
        if value and any(same_value(value, other) for other in find_values(heard, spoken=True)):
            return True
        if not value and any(likeness(text, word) >= _SIMILAR_NAME for word in words_of(heard)):
            return True
        return bool(heard) and self._ear.fit(self._call, places, heard) > -2 * _OVERRULES

    def _instead(
        self, text: str, value: Value | None, heard: str, places: Sequence[Place], written: str
    ) -> tuple[str | None, float]:
        """What a fresh hearing has in place of `text`, and by how much the sound favours that
        over what is `written` there."""
        mentions = self._call.mentions_in(places[0].turn)
        beside = [mention.value for mention in mentions if mention.places[0] != places[0]]
        others = _other_values(value, heard, beside) if value else _other_names(text, heard)
        margins = {o: self._ear.margin(self._call, places, [written], [o]) or 0 for o in others}
        other = max(margins, key=margins.__getitem__, default=None)
        return other, margins.get(other or "", 0)

    def _wrong_words(self, given: str, heard: str, places: Sequence[Place]) -> Finding:
        start, end = self._call.quote(places[0]).start, self._call.quote(places[-1]).end
        message = f"The transcript says {given} where the recording says {heard}."
        return Finding(code="wrong-words", message=message, start=start, end=end)


def _other_values(value: Value, heard: str, beside: list[Value]) -> list[str]:
    """What a hearing has in a value's place; nothing if it has the value."""
    values = find_values(heard, spoken=True)
    if any(same_value(value, other) for other in values):
        return []
    return [
        heard[other.start : other.end]
        for other in values
        if comparable(value, other) or looks_alike(value, other)
        if not any(same_value(known, other) for known in beside)
    ]


def _other_names(name: str, heard: str) -> list[str]:
    if sound_of(name) in map(sound_of, words_of(heard)):
        return []
    capitalised = re.findall(r"\b[A-Z][a-z]+", heard)
    return sorted(capitalised, key=lambda word: -likeness(name, word))[:2]
