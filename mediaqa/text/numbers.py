"""Find numbers in English text, whether in digits or in words.

Speech gives a number in groups: "one twenty-eight" is (1, 28), which may be 128, 1.28 or 1:28.
The groups are kept, and what stands around them decides later what they mean.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal

from mediaqa.text.words import lowered

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
)
_SMALL_ORDINALS = (
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth "
    "fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ORDINALS = {word: n for n, word in enumerate(_SMALL_ORDINALS.split(), 1)} | {"thirtieth": 30}
_CARDINALS = (
    {word: n for n, word in enumerate(_SMALL.split())}
    | {word: 10 * n for n, word in enumerate(_TENS.split(), 2)}
    | {"oh": 0, "nought": 0}
)
_SCALES = {"hundred": 100, "thousand": 10**3, "grand": 10**3, "million": 10**6, "billion": 10**9}
_REPEATS = {"double": 2, "triple": 3, "treble": 3}


def _any_of(words: Iterable[str]) -> str:
    return "(?:" + "|".join(sorted(words, key=len, reverse=True)) + r")\b"


_CARDINAL, _ORDINAL, _SCALE = _any_of(_CARDINALS), _any_of(_ORDINALS), _any_of(_SCALES)
_WORD = rf"(?:{_any_of(_REPEATS)}[ -])?{_CARDINAL}"
_OPENINGS = "|".join(sorted({word[:2] for word in _CARDINALS | _ORDINALS | _SCALES | _REPEATS}))
_NUMBER = re.compile(
    rf"""
    (?=\d|\b(?:a[ ]|{_OPENINGS}))(?:  # Only for speed: most places open no number.
    (?P<repeat>\b{_any_of(_REPEATS)}[ ](?=\d\b))?
    (?P<digits>\d+(?:[.,:]\d+)*)
        (?:(?P<suffix>st|nd|rd|th)\b | [ ]?(?P<scale>{_SCALE}|(?<=\d)(?-i:k)\b))?
    | \b(?:{_any_of(_TENS.split())}[ -])?{_ORDINAL}(?![ -]?class)
    | \b(?:{_WORD}|(?:a[ ])?(?!grand){_SCALE})
        (?:[ -](?:{_WORD}|{_SCALE}) | (?:(?<=hundred)|(?<=thousand)),?[ ]and[ ]{_CARDINAL}
           | (?<=thousand),[ ]{_CARDINAL}(?=[ ]hundred) | [ ]point[ ]{_CARDINAL}){{0,40}}
        (?P<half>[ ]and[ ]a[ ]half)?
    )
    """,
    re.IGNORECASE | re.VERBOSE,
)
_LONGEST_FIGURE = 24


@dataclass(frozen=True)
class Number:
    """A number as it stands in a text."""

    start: int
    end: int
    groups: tuple[str, ...]
    """Each in digits. One may hold a decimal point, or the colon of a clock time."""
    ordinal: bool = False
    in_words: bool = False


def find_numbers(text: str) -> Iterator[Number]:
    """Every number in the text, in order."""
    for match in _NUMBER.finditer(text):
        if match["digits"]:
            yield Number(*match.span(), _written_groups(match), ordinal=bool(match["suffix"]))
            continue
        words = re.findall(r"[a-z]+", lowered(match[0]).removesuffix(" and a half"))
        if not words or set(words) == {"oh"}:
            continue
        if words[-1] in _ORDINALS:
            day = _ORDINALS[words[-1]] + _CARDINALS.get(words[0], 0)
            yield Number(*match.span(), (str(day),), ordinal=True, in_words=True)
        elif groups := _spoken_groups(words):
            if match["half"]:
                groups = (*groups[:-1], f"{groups[-1].partition('.')[0]}.5")
            yield Number(*match.span(), groups, in_words=True)


def plain(figure: str) -> str:
    """One spelling for equal decimals: 61.00 is 61. Leading zeros stay, since codes have them."""
    return figure.rstrip("0").rstrip(".") if "." in figure else figure


def _written_groups(match: re.Match[str]) -> tuple[str, ...]:
    figure = re.sub(r"\d", lambda digit: str(int(digit[0])), match["digits"])
    if match["repeat"]:
        return (figure,) * _REPEATS[lowered(match["repeat"].strip())]
    if re.fullmatch(r"[1-9]\d{0,2}(?:,\d\d)*(?:,\d{3})+(?:\.\d+)?", figure):
        figure = figure.replace(",", "")
    elif re.fullmatch(r"\d{1,3}(?:\.\d{3}){2,}|\d+(?:\.\d{3})*,\d\d", figure):
        figure = figure.replace(".", "").replace(",", ".")
    elif not re.fullmatch(r"\d+(?:[.:]\d+)?|\d\d?:\d\d:\d\d", figure):
        return tuple(re.findall(r"\d+", figure))
    if match["scale"] and ":" not in figure and len(figure) < _LONGEST_FIGURE:
        figure = _scaled(figure, _SCALES.get(lowered(match["scale"]), 1000))
    return (figure,)


def _scaled(figure: str, scale: int) -> str:
    return plain(f"{Decimal(figure) * scale:f}")


def _spoken_groups(words: list[str]) -> tuple[str, ...]:
    if "point" in words:
        cut = words.index("point")
        whole = "".join(_spoken_groups(words[:cut]))
        fraction = "".join(_spoken_groups([w for w in words[cut + 1 :] if w in _CARDINALS]))
        figure = f"{whole}.{fraction}"
        return (_scaled(figure, _SCALES[words[-1]]) if words[-1] in _SCALES else figure,)
    groups: list[str] = []
    total = current = 0
    room = 0  # The next word joins this group if it is smaller than this.
    repeat = 1
    for word in words:
        if word in _REPEATS:
            repeat = _REPEATS[word]
        elif word in _SCALES:
            if not groups or (word == "hundred" and current >= 100):
                groups.append("")
                total = current = 0
            room = _SCALES[word]
            current = (current or 1) * room
            if room > 100:
                total, current = total + current, 0
            groups[-1] = str(total + current)
        elif word in _CARDINALS:
            number = _CARDINALS[word]
            if 0 < number < room and repeat == 1:
                current += number
                groups[-1] = str(total + current)
            else:
                total, current = 0, number
                groups += [str(number)] * repeat
            room, repeat = 10 if number >= 20 else 0, 1
    return tuple(groups)
