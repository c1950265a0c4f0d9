"""What a transcript holds besides words: notes on the sound, fillers, and gaps."""

import re

from mediaqa.formats.reply_words import SOUND
from mediaqa.text.mask_digits import LABEL
from mediaqa.text.words import FUNCTION_WORDS

UNCLEAR = "[unclear]"
STAND_IN = "\ue000"
"""Holds the place of a mask's label or of `[unclear]`, each of which is one token."""

_BRACKETED = re.compile(r"\[[^\[\]]{1,60}\]|<[^<>]{1,60}>|\(\( ?\)\)|\([^()]{1,40}\)|\*\w{1,20}\*")
_NOT_MADE_OUT = re.compile(
    r"(?:unclear|inaudible|unintelligible|indistinct|indiscernible|unk)(?: speech)?[\d:., ]*|\?+|"
)
_NOISE = re.compile(
    r"(?:(?:background|long|hold|phone|dog|baby|\w+ly|upbeat|soft|loud) )?"
    r"(?:silence|noises?|music(?: play\w+)?|crosstalk|pauses?|applause|static|typing|clears throat"
    r"|hes|hesitation"
    r"|(?:laugh|cough|sigh|beep|ring|chuckl|bark|sneez)(?:e|e?s|ing|ter)?)"
)
_FILLERS = r"u+h+m*|h+m+|m+-?h+m+|mm+|ähm?|euh|ehm|%hesitation"
_FILLER = re.compile(rf"\W*?(?:{_FILLERS})\W*", re.IGNORECASE)
_ENGLISH_FILLER = re.compile(
    rf"\W*?(?:{_FILLERS}|u+m+|(?-i:[Ee]r)|erm+|a+h+|eh|u[hm]-h(?:uh|um))\W*", re.IGNORECASE
)


def without_markers(text: str, *, sounds: bool) -> tuple[str, dict[int, str]]:
    """The text at the same length, and the token that each `STAND_IN` stands for, by its offset.

    With `sounds`, notes such as `[music]` are blanked. Other words in brackets were said, and stay.
    """
    tokens: dict[int, str] = {}

    def replace(match: re.Match[str]) -> str:
        inside = match[0].strip("[]<>()* ").strip().casefold()
        if LABEL.fullmatch(match[0]):
            tokens[match.start()] = match[0]
        elif _NOT_MADE_OUT.fullmatch(inside):
            tokens[match.start()] = UNCLEAR
        else:
            return " " * len(match[0]) if sounds and _is_note(match[0][0], inside) else match[0]
        return STAND_IN.ljust(len(match[0]))

    return _BRACKETED.sub(replace, text.replace(STAND_IN, " ")), tokens


def is_filler(word: str, before: str, language: str) -> bool:
    """`um` and `er` are words in other languages, and `mm` is a measure after a number."""
    if before[-1:].isdecimal() and word.startswith("mm"):
        return False
    return bool((_ENGLISH_FILLER if language == "en" else _FILLER).fullmatch(word))


def _is_note(bracket: str, inside: str) -> bool:
    if bracket in "(*":
        return bool(_NOISE.fullmatch(inside))
    words = inside.split()
    if len(words) == 1:
        return inside not in FUNCTION_WORDS and not re.search(r"[\d@]", inside)
    opens_as_speech = words[0] in FUNCTION_WORDS - {"no", "on"}
    return not opens_as_speech and bool(SOUND.search(inside) or _NOISE.search(inside))
