"""Runs of dictated digits, and the words before them that say what they are.

This reads digits as a string and never as a quantity: "forty-one eleven" is 4111, and a leading
"oh" counts.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice, tee
from typing import Literal

from mediaqa.text.words import lowered

LABEL = re.compile(r"\[(?:card(?: ending \d{4})?|security code|masked)\]")
CUE_REACH = 40
"""Words after which a cue is forgotten."""
EXPIRY = re.compile(r"(?:0[1-9]|1[0-2])(?:20)?[23]\d")
"""Digits that are safe to leave as an expiry. Three could as well be the security code."""
ANY_EXPIRY = re.compile(r"(?:0?[1-9]|1[0-2])(?:20)?[23]\d")
NAMED_AFTER = re.compile(
    r",? (?:is|was|that['’]s) (?:the|my|her|his|their) (?:\w+ )?"
    r"(?:(?P<code>security code|cv[vc])|card)\b",
    re.IGNORECASE,
)

Cue = Literal["card", "card-word", "code", "expiry", "last-four", "other", "label"]

_ONES = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
_TEENS = ["ten", "eleven", "twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen"]
_TENS = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
_VALUES = {
    **{word: value for value, word in enumerate([*_ONES, *_TEENS, "eighteen", "nineteen"])},
    **{word: value * 10 for value, word in enumerate(_TENS, 2)},
    **{"oh": 0, "o": 0, "nought": 0, "naught": 0, "niner": 9},
}
_REPEATS = {"double": 2, "triple": 3, "treble": 3, "quadruple": 4}
_SOUND_ALIKES = {"for": "4", "to": "2", "too": "2", "won": "1", "ate": "8"}

_ONE = rf"(?:{'|'.join(_ONES[1:])})\b"
_BELOW_100 = (
    rf"(?:(?:{'|'.join(_TENS)})\b(?:[ -]{_ONE})?"
    rf"|(?:{'|'.join(_TEENS)}|eighteen|nineteen)\b|{_ONE})"
)
_HUNDREDS = rf"{_BELOW_100}(?:[ -]hundred\b(?: (?:and )?{_BELOW_100})?)?"
_DIGIT = rf"(?:{_ONE}|(?:zero|oh|o|nought|naught|niner)\b(?!['’]))"
_SPOKEN = (
    rf"(?:{'|'.join(_REPEATS)})[ -](?:{_DIGIT}|\d(?!\d))"
    rf"|{_HUNDREDS}(?: thousand\b(?: (?:and )?{_HUNDREDS})?)?|{_DIGIT}"
)
_NOT_DICTATED = (
    r"[$€£¥₹] ?\d[\d,]*+(?:\.\d+)?|\+\d{1,3}(?:[ -]?\d){6,11}(?!\d)|\d{4}-\d\d-\d\d(?![\d-])"
    r"|\d\d?(?:/\d\d?)?/\d{2,4}(?![\d/])|\d\d?:\d\d(?::\d\d)?(?!\d)|\d{1,3}\.\d{7,}"
    r"|(?:speaker|spk)[ _:]?\d\d?(?![ ,.-]{0,2}\d)"
)
_LONGEST_GAP = 1000
"""Fillers that may stand between two digits of a run."""
_GAP = r"[ _-]?"
_KIND = rf"{_GAP}(?:number|num|no|id|code|#)"
_CUES: dict[Cue, str] = {
    "code": rf"(?:card{_GAP})?security{_GAP}(?:code|digits)|c[ .-]{{0,2}}v[ .-]{{0,2}}[vc2]2?|csc"
    rf"|card{_GAP}(?:verification(?:{_GAP}(?:code|value|number))?|code|security{_GAP}number)"
    r"|(?:digits?|numbers?|code) (?:\w+ )?(?:on|from|at) the (?:back|reverse|signature)"
    r"|(?:three|3)[ -]digit (?:code|number)|back of (?:the|your|my) card",
    "last-four": rf"last{_GAP}(?:four|4)|(?:card )?(?:ending|ends)(?: in| with)?",
    "other": rf"(?:gift|loyalty|library|member(?:ship)?|insurance|sim|id|rewards?){_GAP}card"
    rf"(?:{_KIND})?|zip|post(?:al)?{_GAP}code|date of birth|imei|iban|(?:call|reach) (?:me|you)"
    r"|(?:order|(?:tele)?phone|mobile|cell|contact|call-?back|account|routing|tracking|reference"
    r"|ref|confirmation|booking|ticket|case|claim|policy|invoice|serial|member(?:ship)?|meter"
    rf"|customer|security|transaction|authori[sz]ation)(?:{_KIND}|(?= is\b|\.?:? #?\d))"
    r"(?<!customer)",
    "card": rf"(?:card|cc|visa|mastercard|amex){_GAP}(?:numbers?|num|no|#|details|digits|info\w*)"
    r"|long (?:card )?number|(?:numbers?|digits) (?:\w+ )?(?:on|of|from|across|off) "
    r"(?:the|your|my|that|his|her) (?:\w+ ){0,4}?card|(?:15|16|fifteen|sixteen)[ -]digits?",
    "card-word": r"cards?|visa|master ?card|amex|american express|debit|tarjeta|carte|karte",
    "expiry": r"expir\w*|exp|valid (?:thru|through|until)|good (?:thru|through)",
}
_CUE_NAMES = list(_CUES)
_TOKEN = re.compile(
    rf"(?P<label>(?-i:{LABEL.pattern}))|(?P<value>{_NOT_DICTATED})|(?:"
    + "|".join(f"(?P<cue{index}>{pattern})" for index, pattern in enumerate(_CUES.values()))
    + r")(?![^\W\d_])"
    + rf"|(?P<written>\d++(?![^\W_]))|(?P<spoken>{_SPOKEN})"
    # A word ends where camelCase does, so that a key such as `newCardNumber` shows its cue.
    + r"|(?P<word>(?-i:[A-Z]?[a-z]++(?=[A-Z][a-z]))|[^\W_]++(?:['’][a-z]+)?)|(?P<stop>[.?!](?= ))",
    re.IGNORECASE,
)
_JOINS = re.compile(
    r"(?:[\s,._/…·‐‑–—-]|\b(?:u[hm]+|erm?|ah|hmm|and|then|dash|hyphen|space|okay|ok|next)\b)*+",
    re.IGNORECASE,
)
_UNIT = re.compile(
    r" ?%|[ -](?:dollars?|cents?|euros?|pounds?|bucks|percent|digits?|seconds?|sec|moment|minutes?"
    r"|hours?|days?|weeks?|months?|years?|times?|more|[ap]\.?m)\b",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Turn:
    """A stretch of text by one speaker."""

    text: str
    speaker: str | None = None
    fresh: bool = False
    """Whether it opens a new subject, as a new field or recording does."""


@dataclass(frozen=True, slots=True)
class Hit:
    """Characters of a turn to replace."""

    turn: int
    start: int
    end: int
    label: str


@dataclass(frozen=True, slots=True)
class Group:
    """Digits said as one word or number, and their place in the turn."""

    digits: str
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Mention:
    """A cue, placed by counts of the words and sentences before it."""

    cue: Cue
    word: int
    sentence: int


@dataclass(slots=True)
class Run:
    """Digits with nothing but pauses between them."""

    turn: int
    speaker: str | None
    groups: list[Group]
    word: int
    """How many words of any turn, other than digits, come before it."""
    after: str
    """The word before it in its sentence, in lower case; empty after a cue."""
    cues: list[Mention] = field(default_factory=list)
    """The cues since the run before it."""

    @property
    def digits(self) -> str:
        return "".join(group.digits for group in self.groups)


def find_runs(turns: Sequence[Turn]) -> list[Run]:
    """Every run of digits, in order. Amounts, dates and a stray "one" are not among them."""
    runs: list[Run] = []
    cues: list[Mention] = []
    words = sentence = 0
    for index, turn in enumerate(turns):
        sentence += 1
        if turn.fresh:
            cues.append(Mention("label", words, sentence))
        tokens, ahead = tee(_tokens(turn.text))
        spoken = (t for t in ahead if isinstance(t, re.Match) and t.lastgroup == "word")
        brief = len([*islice(spoken, 3)]) < 3
        del ahead, spoken  # Or every token of the turn is kept for them.
        after = ""
        for token in tokens:
            if isinstance(token, list):
                if len(token) > 1 or len(token[0].digits) > 1 or brief:
                    runs.append(Run(index, turn.speaker, token, words, after, cues))
                    cues = []
                continue
            kind = token.lastgroup or ""
            after = token[0].lower().replace("’", "'") if kind == "word" else ""
            if kind == "stop":
                sentence += 1
            elif kind == "label":
                cues.append(Mention("label", words, sentence))
            elif kind.startswith("cue"):
                cues.append(Mention(_CUE_NAMES[int(kind[3:])], words, sentence))
            else:
                words += 1
    return runs


def _tokens(text: str) -> Iterator[re.Match[str] | list[Group]]:
    """The text's words and cues, with each run of digits gathered into one list."""
    run: list[Group] = []
    between: list[re.Match[str]] = []
    for token in _TOKEN.finditer(text):
        numeral = token.lastgroup in ("written", "spoken")
        if not numeral or (len(token[0]) < 13 and _UNIT.match(text, token.end())):
            between.append(token)
            if len(between) > _LONGEST_GAP:
                yield from _without_exclamation(run, text)
                yield from between
                run, between = [], []
            continue
        group = Group(_digits(token[0]), *token.span())
        if run and not _JOINS.fullmatch(text, run[-1].end, group.start):
            heard = _SOUND_ALIKES.get(text[run[-1].end : group.start].strip(" ,-").lower())
            if heard and len(run[-1].digits) == len(group.digits) == 1:
                run.append(Group(heard, *between[-1].span()))
            else:
                yield from _without_exclamation(run, text)
                run = []
        if not run:
            yield from between
        between = []
        run.append(group)
    yield from _without_exclamation(run, text)
    yield from between


def _without_exclamation(run: list[Group], text: str) -> Iterator[list[Group]]:
    """An "oh" is no digit when alone, or when a comma sets it off from a longer number."""
    if run and text[run[0].start : run[0].end].lower() in ("oh", "o"):
        aside = len(run) == 1 or "," in text[run[0].end : run[1].start]
        listed = len(run) > 2 and "," in text[run[1].end : run[2].start]
        if aside and not (listed and len(run[1].digits) == 1):
            run = run[1:]
    if run:
        yield run


def _digits(numeral: str) -> str:
    if numeral.isdecimal():
        return numeral if numeral.isascii() else "".join(str(int(digit)) for digit in numeral)
    words = re.split(r"[ -]", lowered(numeral))
    if words[0] in _REPEATS:
        return _digits(words[1]) * _REPEATS[words[0]]
    total = value = 0
    for word in words:
        if word == "thousand":
            total, value = value * 1000, 0
        elif word == "hundred":
            value *= 100
        else:
            value += _VALUES.get(word, 0)
    return str(total + value)
