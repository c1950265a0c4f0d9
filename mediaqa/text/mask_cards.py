"""Which runs of digits are payment cards and security codes.

A dictation is a series of runs close together, by anyone. Without a cue, only digits that pass the
Luhn check are a card. After one, any long enough dictation is, since listeners mishear digits.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from rapidfuzz import fuzz

from mediaqa.text.mask_codes import find_codes
from mediaqa.text.mask_digits import (
    ANY_EXPIRY,
    CUE_REACH,
    EXPIRY,
    NAMED_AFTER,
    Cue,
    Group,
    Hit,
    Mention,
    Run,
    Turn,
    find_runs,
)

CARD = "[card]"

_PAUSE = 20
"""Words that may come between two pieces of a card that was asked for."""
_UNCUED_PAUSE, _UNCUED_ASIDE = 8, 2
"""The same where no card is spoken of: across turns, and within one. Any numbers may pass the
Luhn check by chance, so those that merely stand near each other are not joined."""
_WINDOW = 80
"""Groups looked at for one card: enough for 19 single digits, each read back twice."""
_FEWEST_MISHEARD = 12
_ISSUED = re.compile(
    r"3[47]\d{13}|3[068]\d{12}|(?:4\d|5[0-8]|2[2-7]|6\d|35)\d{14}|(?:4\d|6\d)\d{17}"
)


@dataclass(slots=True)
class _Dictation:
    cue: Cue | None
    runs: list[Run] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class _Piece:
    """A group, with the run that holds it and its place in the dictation."""

    index: int
    run: Run
    group: Group

    @property
    def opens(self) -> bool:
        return self.group is self.run.groups[0]

    @property
    def closes(self) -> bool:
        return self.group is self.run.groups[-1]


def find_hits(turns: Sequence[Turn]) -> list[Hit]:
    """The cards and security codes in a conversation, in order and never overlapping."""
    runs = find_runs(turns)
    hits: list[Hit] = []
    known: list[str] = []
    for dictation in _dictations(runs, turns):
        hits += _cards(dictation, known, turns)
    taken = {(hit.turn, hit.start) for hit in hits} | {(hit.turn, hit.end) for hit in hits}
    for hit in find_codes(runs, turns):
        if (hit.turn, hit.start) not in taken and (hit.turn, hit.end) not in taken:
            hits.append(hit)
    return sorted(hits, key=lambda hit: (hit.turn, hit.start))


def _passes_luhn(digits: str) -> bool:
    doubled = (sum(divmod(int(digit) * 2, 10)) for digit in digits[-2::-2])
    return (sum(map(int, digits[::-2])) + sum(doubled)) % 10 == 0


def _dictations(runs: list[Run], turns: Sequence[Turn]) -> Iterator[_Dictation]:
    current = _Dictation(None)
    subject: Mention | None = None
    for run in runs:
        changed = False
        for mention in run.cues:
            if subject and mention.word - subject.word > CUE_REACH:
                subject = None
            subject = _next_subject(subject, mention, dictating=bool(current.runs))
            changed |= mention.cue in ("other", "code", "expiry", "label")
        cue = subject.cue if subject and run.word - subject.word <= CUE_REACH else None
        named = NAMED_AFTER.match(turns[run.turn].text, run.groups[-1].end)
        if named and not named["code"] and cue != "card":
            cue = "card-word"
        if current.runs and (
            changed
            or run.word - current.runs[-1].word > _longest_pause(current, run)
            or (cue in ("card", "card-word") and current.cue not in ("card", cue))
        ):
            yield current
            current = _Dictation(None)
        if not current.runs:
            current.cue = cue
        if run.cues and run.cues[-1].cue == "last-four" and len(run.digits) == 4:
            # "Ending in 1111" names a card. It is a piece of one only while digits are missing.
            so_far = _without_echoes(_pieces(current.runs[-_WINDOW:]))
            if not 0 < len(_join(so_far)) < 15:
                continue
        current.runs.append(run)
    yield current


def _longest_pause(dictation: _Dictation, run: Run) -> int:
    if dictation.cue in ("card", "card-word"):
        return _PAUSE
    return _UNCUED_ASIDE if dictation.runs[-1].turn == run.turn else _UNCUED_PAUSE


def _next_subject(subject: Mention | None, mention: Mention, *, dictating: bool) -> Mention | None:
    """What numbers are about after `mention`. One request can ask for a card and for more."""
    same_breath = subject is not None and subject.sentence == mention.sentence
    asked = subject.cue if subject else None
    if mention.cue == "label":
        return None
    if mention.cue == "card":
        return subject if same_breath and asked == "last-four" else mention
    if mention.cue == "card-word":
        return subject if asked == "card" or (same_breath and asked == "last-four") else mention
    if mention.cue == "other":
        listed = subject and same_breath and asked == "card" and not dictating
        return subject if listed else mention
    return mention if mention.cue == "last-four" else subject


def _cards(dictation: _Dictation, known: list[str], turns: Sequence[Turn]) -> Iterator[Hit]:
    pieces = _pieces(dictation.runs)
    cued = dictation.cue in ("card", "card-word")
    read_back = 14 <= len(_join(_without_echoes(pieces))) <= len(_join(pieces)) - 12
    done = position = 0
    before: Run | None = None
    while position < len(pieces):
        window = pieces[position : position + _WINDOW]
        card = _valid_card(window, dictation.cue, turns, read_back=read_back)
        if card is None:
            position += 1
            continue
        digits, last = card
        # After a cue, what came before is a false start. What follows may be the security code.
        lead = pieces[done:position]
        if cued and not done:
            position = 0
        else:
            yield from _unverified(lead, dictation.cue, known, before)
        tail = _rest_of_run(pieces, last)
        if cued and 3 <= len(rest := _join(tail)) <= 10 and not EXPIRY.fullmatch(rest):
            last = tail[-1].index
        yield from _label(pieces[position : last + 1], digits)
        known[:] = [*known[-3:], digits]
        before = pieces[last].run
        done = position = last + 1
    yield from _unverified(pieces[done:], dictation.cue, known, before)


def _pieces(runs: Sequence[Run]) -> list[_Piece]:
    pairs = [(run, group) for run in runs for group in run.groups]
    return [_Piece(index, *pair) for index, pair in enumerate(pairs)]


def _join(pieces: Sequence[_Piece]) -> str:
    return "".join(piece.group.digits for piece in pieces)


def _rest_of_run(pieces: Sequence[_Piece], index: int) -> list[_Piece]:
    """The next few pieces of the same run."""
    return [piece for piece in pieces[index + 1 : index + 13] if piece.run is pieces[index].run]


def _by_run(pieces: Sequence[_Piece]) -> list[list[_Piece]]:
    runs: list[list[_Piece]] = []
    for piece in pieces:
        if not runs or runs[-1][0].run is not piece.run:
            runs.append([])
        runs[-1].append(piece)
    return runs


def _without_echoes(pieces: Sequence[_Piece]) -> list[_Piece]:
    """Drop each run that repeats the one before it: a read-back, whoever it is credited to."""
    kept: list[_Piece] = []
    previous = ""
    for run in _by_run(pieces):
        echo = _join(run) == previous
        previous = "" if echo else _join(run)
        kept += [] if echo else run
    return kept


def _valid_card(
    window: list[_Piece], cue: Cue | None, turns: Sequence[Turn], *, read_back: bool
) -> tuple[str, int] | None:
    """The digits and last piece of a card that passes the Luhn check and opens `window`."""
    first = window[0]
    if not first.opens and len(first.group.digits) < 4:
        return None
    cued = cue in ("card", "card-word")
    own = [piece for piece in window if piece.run.speaker == first.run.speaker]
    # Every further reading is one more chance in ten of passing by luck.
    streams = [own] if first.run.speaker else []
    streams += [_without_echoes(window)] + ([] if read_back else [window])
    if cued:
        streams = [stream for stream in streams if len(_join(stream)) >= 14][:1]
    for stream in streams:
        digits = ""
        found = None
        for place, piece in enumerate(stream):
            digits += piece.group.digits
            if len(digits) < 13:
                continue
            used, rest = stream[: place + 1], _join(_rest_of_run(stream, place))
            for size in (16, 15):  # One unbroken number that runs into its expiry.
                head, tail = digits[:size], digits[size:]
                runs_on = len(tail) < len(piece.group.digits) and ANY_EXPIRY.fullmatch(tail)
                if runs_on and not found and _ISSUED.fullmatch(head) and _passes_luhn(head):
                    found = head, piece.index
            if len(digits) > 19:
                break
            if not _passes_luhn(digits) or len(set(digits)) == 1:
                continue
            whole = first.opens and piece.closes
            in_blocks = all(len(part.group.digits) >= 4 for part in used)
            if _ISSUED.fullmatch(digits):
                complete = whole and (piece.run is first.run or piece is stream[-1])
                ends = piece.closes or ANY_EXPIRY.match(rest) or (cued and len(rest) > 2)
                sound = complete or in_blocks or (cue != "other" and first.opens and ends)
            else:
                text = turns[first.run.turn].text[first.group.start : piece.group.end]
                alone = whole and piece.run is first.run and "." not in text and not cued
                sound = cue != "other" and (alone or place == 0)
            if sound and not found:
                found = digits, piece.index
        if found:
            return found
    return None


def _unverified(
    pieces: list[_Piece], cue: Cue | None, known: list[str], before: Run | None
) -> Iterator[Hit]:
    """Misheard cards, and pieces of a known card that are said again.

    `before` is the run in which this dictation's last card ended.
    """
    follows = before is not None
    runs = _by_run(pieces)
    if not follows and (digits := _misheard(pieces, cue)):
        yield from _label(pieces, digits)
        known[:] = [*known[-3:], digits[:19]]
        return
    # Digits that carry straight on are more of the card, or its code, unless they are its expiry.
    carries_on = before is not None and cue in ("card", "card-word")
    carries_on = carries_on and not EXPIRY.fullmatch(_join(_without_echoes(pieces)))
    for run in runs:
        digits = _join(run)
        if before and carries_on and (carries_on := run[0].run.word - before.word <= 2):
            before = run[0].run
            if not EXPIRY.fullmatch(digits):
                yield from _label(run, digits)
                continue
        again = len(digits) <= 24 and any(_repeats(digits, card, follows) for card in known)
        last_four = run[0].run.cues and run[0].run.cues[-1].cue == "last-four" and len(digits) == 4
        if (again and not last_four and (cue != "other" or len(digits) >= 13)) or (
            cue in ("card", "card-word") and _misheard(run, cue)
        ):
            yield from _label(run, digits)


def _repeats(digits: str, card: str, follows: bool) -> bool:
    if len(digits) >= _FEWEST_MISHEARD:
        return fuzz.ratio(digits, card) >= 80
    if digits in card:
        return len(digits) >= (2 if follows else 6) and (follows or digits != card[-4:])
    close = len(digits) >= 4 and fuzz.partial_ratio(digits, card) >= 75
    return follows and close and not EXPIRY.fullmatch(digits)


def _misheard(pieces: list[_Piece], cue: Cue | None) -> str:
    """The best reading of a card that fails the Luhn check, or nothing if this is no card."""
    if cue not in ("card", "card-word") or not pieces:
        return ""
    speaker = pieces[0].run.speaker
    own = [piece for piece in pieces if piece.run.speaker == speaker]
    once = _without_echoes(pieces)
    readings = [_join(own), _join(once)] if speaker else [_join(once), _join(own)]
    longest = max((_join(run) for run in _by_run(pieces)), key=len)
    if len(longest) >= (_FEWEST_MISHEARD if cue == "card" else 13):
        likely = [reading for reading in (longest, *readings) if 15 <= len(reading) <= 17]
        return likely[0] if likely else longest
    if cue == "card-word":
        # A card is only mentioned, so a phone number and its read-back must not add up to one.
        readings = [r for r in readings if len(longest) <= 8 and 15 <= len(r) <= 21]
        readings = [reading for reading in readings if reading[0] in "23456"]
    elif len(longest) > 8:
        readings = readings[:1]
    likely = [reading for reading in readings if 15 <= len(reading) <= 17]
    return next((r for r in (*likely, *readings) if len(r) >= _FEWEST_MISHEARD), "")


def _label(pieces: Sequence[_Piece], digits: str) -> Iterator[Hit]:
    """The last piece shows the last four digits, where it is known which those are."""
    if len(digits) > 18 and not _passes_luhn(digits[:30]):
        sizes = [size for size in (16, 15, 17) if ANY_EXPIRY.fullmatch(digits[size:])]
        digits = digits[: sizes[0]] if sizes else digits
    ending = f"[card ending {digits[-4:]}]" if _FEWEST_MISHEARD <= len(digits) <= 19 else CARD
    runs = _by_run(pieces)
    own = [run for run in runs if run[0].run.speaker == runs[0][0].run.speaker]
    last = own[-1] if digits in "".join(map(_join, own)) else runs[-1]
    for run in runs:
        label = ending if run is last or _join(run) == digits else CARD
        yield Hit(run[0].run.turn, run[0].group.start, run[-1].group.end, label)
