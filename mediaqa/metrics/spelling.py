"""Cut a text into the pieces that are compared, as each kind of normalisation spells them."""

import functools
import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mediaqa.metrics.markers import STAND_IN
from mediaqa.text.numbers import Number, find_numbers, plain
from mediaqa.text.quantities import MONTH, MONTHS, day_of_month
from mediaqa.text.values import Value

_UNSPACED = (
    "\u0e00-\u0e4f\u0e80-\u0ecf\u1000-\u103f\u1780-\u17d3\u3005\u3041-\u30fa\u30fc-\u30ff"
    "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"
)
UNSPACED = re.compile(f"[{_UNSPACED}]")
"""A character of a script that is written without spaces, such as Chinese, Japanese or Thai."""
FIGURE = re.compile(r"(?!.{200})\d+(?:[.:]\d+)*")

_CURRENCIES = {"$": "dollars", "£": "pounds", "€": "euros", "¥": "yen", "₹": "rupees"}
_SIGNS = "".join(_CURRENCIES)
_SAID_AS = _CURRENCIES | {
    **{
        "%": "percent",
        "&": "and",
        "@": "at",
        "+": "plus",
        "#": "number",
        "-": "minus",
        "−": "minus",
        ".": "dot",
    },
    **{"ok": "okay", "mr": "mister", "mrs": "missus", "dr": "doctor", "vs": "versus"},
}
_RANGE = re.compile(r"(?<![\w.:-])([1-9]\d?)[-–]([1-9]\d?)(?![\d-])")
_ABBREVIATED = ("mg", "kg", "ml", "GB", "km")


class Piece(NamedTuple):
    """One token. The pieces of one value, such as `42` and `dollars`, share its span."""

    start: int
    end: int
    key: str
    optional: bool = False
    """Whether it stands for a sign, which need not have been spoken."""
    also: tuple[str, ...] = ()
    """Other keys that the whole value may have, with spaces between them."""


def as_written(text: str) -> Iterator[Piece]:
    """Whatever stands between spaces."""
    return (Piece(*match.span(), match[0]) for match in _patterns()["written"].finditer(text))


def as_words(text: str) -> Iterator[Piece]:
    """Without case or punctuation. A number keeps its sign, its point and its symbol."""
    for match in _patterns()["words"].finditer(text):
        yield Piece(*match.span(), _folded(match[0]))


def as_spoken(text: str, values: Sequence[Value], numbers: Sequence[Number]) -> Iterator[Piece]:
    """The same, with numbers in digits and signs in words. The text's own are given."""
    units = [pieces for value in values if (pieces := _value(text, value))]
    taken = {at for pieces in units for at in range(pieces[0].start, pieces[0].end)}
    for number in numbers:
        if taken.isdisjoint(range(number.start, number.end)):
            units.append(_number(text, number))
    position = 0
    for pieces in sorted(units):
        yield from _between(text, position, pieces[0].start)
        yield from pieces
        position = pieces[-1].end
    yield from _between(text, position, len(text))


@functools.cache
def _patterns() -> dict[str, re.Pattern[str]]:
    """`\\w` leaves out combining marks, which are part of a word."""
    marks = "".join(c for c in map(chr, range(0x300, 0xFE00)) if unicodedata.category(c)[0] == "M")
    single = rf"[{_UNSPACED}][{marks}]*|{STAND_IN}"
    letter = rf"[^\W\d_{_UNSPACED}]"
    inner = rf"{letter}|(?![\x00-\u02ff])[{marks}]|['’](?={letter})"
    dotted = rf"(?<![\w.])(?:{letter}\.)+{letter}(?!\w)"
    minus = rf"(?<![^\s(])(?<!\d )[-−](?=[{_SIGNS}]?\d)"
    word = rf"(?:{letter}|\d)(?:{inner}|\d|(?<=\d)[.,:](?=\d))*"
    return {
        "written": re.compile(rf"[{_UNSPACED}][{marks}]*|[^\s{_UNSPACED}]+"),
        "words": re.compile(rf"{single}|{dotted}|(?:{minus})?[{_SIGNS}]?{word}[%{_SIGNS}]?"),
        "spoken": re.compile(
            rf"{single}|{dotted}|{letter}(?:{inner})*|\d+|[%&@+#{_SIGNS}]|(?<=\w)\.(?=[a-z]{{2}})"
        ),
        "minus": re.compile(rf"(?:{minus}|\b(?i:negative) )"),
    }


def _folded(word: str) -> str:
    word = word.casefold().replace("’", "'").replace("−", "-")
    return word.replace(".", "") if word[1:2] == "." and word[0].isalpha() else word


def _between(text: str, start: int, end: int) -> Iterator[Piece]:
    """The words from one number to the next."""
    if end - start == 1 and _is_range(text, start):
        yield Piece(start, end, "to", optional=True)
        return
    sign = _patterns()["minus"].search(text, max(start, end - len("negative ")), end + 1)
    signed = sign is not None and sign.end() == end < len(text)
    for match in _patterns()["spoken"].finditer(
        text, start, sign.start() if sign and signed else end
    ):
        key = _folded(match[0])
        if key == "oh" and start and end < len(text) and text[start:end].strip(" ,.-") == match[0]:
            key = "0"
        yield Piece(*match.span(), _SAID_AS.get(key, key), optional=key in (".", "+", "#"))
    if sign and signed:
        yield Piece(*sign.span(), "minus")


def _is_range(text: str, dash: int) -> bool:
    """Whether a dash is said as "to", as in 3-5 days and not in a date or a phone number."""
    around = _RANGE.finditer(text, max(dash - 2, 0), dash + 4)
    return any(m.end(1) == dash and int(m[1]) < int(m[2]) for m in around)


def _number(text: str, number: Number) -> list[Piece]:
    start, end, groups = number.start, number.end, number.groups
    if number.ordinal and len(groups) == 1 and groups[0].isdecimal() and len(groups[0]) < 10:
        return [Piece(start, end, _ordinal(groups[0]))]
    # An "oh" in front may be no zero, so it stays a word of its own that can match another "oh".
    lead = [Piece(start, start + 2, "0")] if text[start : start + 3].casefold() == "oh " else []
    if lead and len(groups) > 1:
        return lead + [Piece(start + 3, end, plain(group)) for group in groups[1:]]
    return [Piece(start, end, plain(group)) for group in groups]


def _ordinal(figure: str) -> str:
    day = int(figure) % 100
    return figure.lstrip("0") + day_of_month(0, 0, day, None).text[-2:]


def _value(text: str, value: Value) -> list[Piece]:
    """The pieces of a value that has a unit, in one order however it was put."""
    if value.kind not in ("amount", "percent", "quantity", "time", "day"):
        return []
    words = text[value.start : value.end]
    piece = functools.partial(Piece, value.start, value.end)
    figures = [plain(group) for number in find_numbers(words) for group in number.groups]
    sign = [piece("minus")] if value.text.startswith("-") else []
    if re.search(r"\d $", text[max(value.start - 2, 0) : value.start]) and words[0] == "-":
        sign = []
    if value.kind == "amount":
        return sign + _amount(value, words, figures)
    if value.kind == "percent" and re.search(r"%|cent", words, re.IGNORECASE):
        return [*sign, *map(piece, figures), piece("percent")]
    if value.kind == "quantity" and value.unit in _ABBREVIATED and value.text[-1].isalpha():
        return [*map(piece, figures), piece(str(value.unit).casefold())]
    if value.kind == "time":
        return _time(value, words)
    return _day(value, words, figures) if value.kind == "day" else []


def _amount(value: Value, words: str, figures: list[str]) -> list[Piece]:
    piece = functools.partial(Piece, value.start, value.end)
    if len(value.readings) == 1:
        figures = [min(value.readings).lstrip("-")]
    if re.fullmatch(r"0\.\d\d?", figures[0]):
        pence = value.unit == "£" or re.search(r"p(?:ence)?$", words)
        return [piece(str(int(figures[0][2:].ljust(2, "0")))), piece("pence" if pence else "cents")]
    unit = _CURRENCIES.get(value.unit or "$", "")
    return [*map(piece, figures), piece(unit, optional=(value.unit or "$") in words)]


def _time(value: Value, words: str) -> list[Piece]:
    piece = functools.partial(Piece, value.start, value.end)
    stated = re.search(r"[ap]\.? ?m\b|noon|midday|midnight", words, re.IGNORECASE)
    by_24_hours = re.fullmatch(r"(0\d|1[3-9]|2\d):(\d\d)", words)
    also = (plain(words.replace(":", ".")), *words.split(":")) if by_24_hours else ()
    clock = piece(
        min(value.readings).removesuffix(":00"), also=also and (also[0], " ".join(also[1:]))
    )
    if value.unit and (stated or by_24_hours):
        return [clock, piece(f"{value.unit}m", optional=not stated)]
    return [clock]


def _day(value: Value, words: str, figures: list[str]) -> list[Piece]:
    piece = functools.partial(Piece, value.start, value.end)
    if "/" in words:
        orders = [(int(month), day) for month, day in (figures[:2], figures[1::-1])]
        also = tuple(
            " ".join([MONTHS[month - 1].casefold(), _ordinal(day), *figures[2:]])
            for month, day in orders
            if 0 < month <= 12
        )
        return [piece(figure, also=also) for figure in figures]
    day = min(value.readings)
    if not (day.isdecimal() and len(value.readings) == 1):
        day = "".join(figures)
    if not re.fullmatch(r"\d\d?", day):
        return []
    year = figures[:1] if re.match(r"\d{4}-", words) else []
    named = year or re.search(rf"\b(?:{MONTH})\b", words, re.IGNORECASE)
    month = [value.unit.casefold()] if value.unit and named else []
    return [piece(key) for key in (*month, _ordinal(day), *year)]
