"""Read one number with the words around it: is it money, a time, a day or a measure?"""

import re
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal

from mediaqa.text.numbers import Number, find_numbers, plain
from mediaqa.text.values import Value
from mediaqa.text.words import lowered

MONTHS = (
    "January February March April May June July August September October November December"
).split()
MONTH = "|".join(f"{name[:3]}(?:{name[3:]}|t)?" for name in MONTHS)
_CURRENCIES = {
    "$": "dollars? bucks? usd dólares",
    "£": "pounds? quid gbp",
    "€": "euros? eur",
    "¥": "yen jpy 円",
    "₹": "rupees? inr",
}
_MINUTES = {"minute": 1, "hour": 60, "day": 1440, "week": 10080, "month": 43800, "year": 525600}
_MEASURES = {
    "minute": "minutes? mins?",
    "hour": "hours? hrs? h",
    "day": "days? nights?",
    "week": "weeks? wks?",
    "month": "months? mos?",
    "year": "years? yrs?",
    "mg": "milligrams? mg",
    "kg": "kilos? kilograms? kgs?",
    "ml": "millilit(?:er|re)s? ml",
    "GB": "gigs? gigabytes? gb",
    "mile": "miles? mi",
    "km": "kilomet(?:er|re)s? km",
}
_REACH = 48


def _either(spellings: str) -> str:
    return "|".join(spellings.split())


def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE)


_SIGNS = "".join(_CURRENCIES)
_CURRENCY_BEFORE = _pattern(rf"([{_SIGNS}]|\b(?:usd|gbp|eur|jpy|inr)) ?(-?)$")
_CURRENCY_AFTER = _pattern(
    rf"[ -]?((?:{_either(' '.join(_CURRENCIES.values()))})(?![a-z])|[{_SIGNS}](?! ?\d))"
)
_CENTS = _pattern(r" ?(?:cents?|pence|p)\b(?!\.? ?m\b)")
_PERCENT = _pattern(r" ?(?:%|per ?cent\b)")
_MEASURE = _pattern(
    rf"([ -]?(?:(?:business|working|calendar|more|full|extra) )?)"
    rf"({_either(' '.join(_MEASURES.values()))})\b"
)
_HALF_OF_DAY = _pattern(
    r"(?P<clock> o'? ?clock)?"
    r"(?: ?(?P<letter>[ap])(?:\. ?m\b\.?| ?m\b)|(?P<noon> noon\b)"
    r"|(?=(?: in the| this| tomorrow| at| that)? "
    r"(?P<part>morning|afternoon|evening|(?:to)?night)\b))?"
)
_PAST_THE_HOUR = _pattern(
    r"\b(?:(?:a )?(quarter) (past|after|to)|(half)(?: past)?|(five|ten|twenty) (past)) $"
)
_MONTH_BEFORE = _pattern(rf"\b({MONTH})\.? (?:the )?$")
_MONTH_AFTER = _pattern(rf"(?: of)? ({MONTH})\b")
_MINUS = _pattern(r"(?:\b(?:minus|negative) |(?:^|(?<=[\s(]))[-−])$")


def read_quantity(text: str, number: Number) -> Value:
    """The value that a number stands for, with its span widened over its unit."""
    before = text[max(number.start - _REACH, 0) : number.start]
    after = text[number.end : number.end + _REACH]
    for reader in (_day, _amount, _percent, _time, _measure):
        if value := reader(number, before, after):
            break
    else:
        value = bare_number(number.start, number.end, number.groups)
    sign = _MINUS.search(text[max(value.start - _REACH, 0) : value.start])
    if sign and value.kind in ("amount", "percent", "number"):
        return _negative(replace(value, start=value.start - len(sign[0])))
    return value


def bare_number(start: int, end: int, groups: Sequence[str]) -> Value:
    """A number without a unit, which can still be an amount or a time."""
    readings = _figures(groups) | _clock_readings(groups)
    text = "".join(groups)
    return Value("number", start, end, text, frozenset(readings), parts=(text,))


def day_of_month(start: int, end: int, day: int, month: str | None) -> Value:
    """A day, in the month whose name starts like `month`."""
    name = next((m for m in MONTHS if month and m[:3] == month[:3].title()), None)
    suffix = "th" if day // 10 == 1 else {1: "st", 2: "nd", 3: "rd"}.get(day % 10, "th")
    text = f"{name} {day}" if name else f"{day}{suffix}"
    return Value("day", start, end, text, frozenset({str(day)}), name)


def clock_time(start: int, end: int, hour: int, minute: int, half: str | None) -> Value:
    """A time of day. `half` is `a`, `p` or unknown."""
    if hour > 12 or hour == 0:
        half = "p" if 12 < hour < 24 else "a"
    clock = f"{hour % 12 or 12}:{minute:02}"
    text = f"{clock.removesuffix(':00')} {half}.m." if half else clock
    return Value("time", start, end, text, frozenset({clock}), half)


def _figures(groups: Sequence[str]) -> set[str]:
    """The digits run together, and "fourteen sixty" also as 14.60."""
    joined = "".join(groups)
    figures = {plain(joined)}
    ends_in_cents = len(groups) > 1 and (len(groups[-1]) == 2 or groups[-2] == "0")
    if ends_in_cents and joined.isdecimal() and 2 < len(joined) < 6:
        figures.add(plain(f"{joined[:-2]}.{joined[-2:]}"))
    return figures


def _clock(groups: Sequence[str]) -> tuple[int, int] | None:
    match = re.fullmatch(r"(\d\d?)(?:[.: ]?(\d\d|0 \d))?(?::00)?", " ".join(groups))
    if not match:
        return None
    hour, minute = int(match[1]), int((match[2] or "0").replace(" ", ""))
    return (hour, minute) if hour <= 24 and minute < 60 else None


def _clock_readings(groups: Sequence[str]) -> set[str]:
    clock = _clock(groups)
    if not clock or not 0 < clock[0] <= 12 or re.fullmatch(r"0\d", "".join(groups)):
        return set()
    return set(clock_time(0, 0, *clock, None).readings)


def _negative(value: Value) -> Value:
    readings = frozenset(f"-{reading}" for reading in value.readings)
    return replace(value, text=f"-{value.text}", readings=readings, parts=())


def _day(number: Number, before: str, after: str) -> Value | None:
    figure = "".join(number.groups)
    if not re.fullmatch(r"\d\d?", figure) or not 0 < int(figure) <= 31:
        return None
    start, end = number.start, number.end
    earlier, later = _MONTH_BEFORE.search(before), _MONTH_AFTER.match(after)
    if later and (number.ordinal or later[1] != "may"):
        start -= 4 if before.casefold().endswith(" the ") else 0
        return day_of_month(start, end + later.end(), int(figure), later[1])
    if earlier and (number.ordinal or earlier[1] != "may") and not _time(number, before, after):
        return day_of_month(start - len(earlier[0]), end, int(figure), earlier[1])
    return day_of_month(start, end, int(figure), None) if number.ordinal else None


def _amount(number: Number, before: str, after: str) -> Value | None:
    start, end = number.start, number.end
    figures = _figures(number.groups)
    figure = "".join(number.groups)
    if ":" in figure:
        return None
    earlier, later = _CURRENCY_BEFORE.search(before), _CURRENCY_AFTER.match(after)
    if earlier:
        name, start = earlier[1], start - len(earlier[0])
        end += later.end() if later else 0
    elif later:
        name, end = later[1], end + later.end()
        if figure.isdecimal() and (change := _small_change(after[later.end() :])):
            figure, end = f"{figure}.{change[0]:0>2}", end + change[1]
            figures = {plain(figure)}
    elif (cents := _CENTS.match(after)) and re.fullmatch(r"\d\d?(\.\d+)?", figure):
        readings = frozenset({plain(f"{Decimal(figure) / 100:f}")})
        return Value("amount", start, end + cents.end(), figure + cents[0], readings)
    else:
        return None
    sign = next(
        sign
        for sign, names in _CURRENCIES.items()
        if name == sign or re.fullmatch(_either(names), name, re.IGNORECASE)
    )
    whole, point, fraction = figure.partition(".")
    grouped = re.sub(r"(?<=\d)(?=(?:\d{3}){1,6}$)", ",", whole)
    value = Value("amount", start, end, sign + grouped + point + fraction, frozenset(figures), sign)
    return _negative(value) if earlier and earlier[2] else value


def _small_change(after: str) -> tuple[str, int] | None:
    """The cents in "and four cents" or "eighteen pounds forty", and where they end."""
    number = next(find_numbers(after), None)
    if not number or number.ordinal or not re.fullmatch(r"\d\d?", "".join(number.groups)):
        return None
    gap, rest = after[: number.start], after[number.end :]
    if (cents := _CENTS.match(rest)) and gap in (" ", " and ", ", "):
        return "".join(number.groups), number.end + cents.end()
    if gap == " " and len("".join(number.groups)) == 2 and not _MEASURE.match(rest):
        return "".join(number.groups), number.end
    return None


def _percent(number: Number, before: str, after: str) -> Value | None:
    if not (match := _PERCENT.match(after)):
        return None
    text, readings = f"{''.join(number.groups)}%", frozenset(_figures(number.groups))
    return Value("percent", number.start, number.end + match.end(), text, readings)


def _time(number: Number, before: str, after: str) -> Value | None:
    clock, marks = _clock(number.groups), _HALF_OF_DAY.match(after)
    if not clock or not marks or number.ordinal:
        return None
    (hour, minute), start = clock, number.start
    part = lowered(marks["part"] or marks["noon"] or "")
    if part == "night" and not after.startswith(" at"):
        part = ""
    half = (marks["letter"] or "").casefold() or (part and ("a" if part == "morning" else "p"))
    past = _PAST_THE_HOUR.search(before) if minute == 0 and hour <= 12 else None
    if past:
        start -= len(past[0])
        word = lowered(past[1] or past[3] or past[4])
        minute = {"quarter": 15, "half": 30, "five": 5, "ten": 10, "twenty": 20}[word]
        if (past[2] or "").casefold() == "to":
            hour, minute = hour - 1 or 12, 60 - minute
    elif not (half or marks["clock"] or ":" in number.groups[0]):
        return None
    if not half and re.fullmatch(r"0\d:\d\d", number.groups[0]):
        half = "a"
    return clock_time(start, number.end + marks.end(), hour, minute, half or None)


def _measure(number: Number, before: str, after: str) -> Value | None:
    match, figure = _MEASURE.match(after), "".join(number.groups)
    if not match or not re.fullmatch(r"\d{1,9}(\.\d+)?", figure):
        return None
    unit = next(u for u, names in _MEASURES.items() if _pattern(_either(names)).fullmatch(match[2]))
    readings = {plain(figure), number.groups[-1]}
    if unit in _MINUTES:
        readings.add("=" + plain(f"{Decimal(figure) * _MINUTES[unit]:f}"))
    end = number.end + match.end()
    return Value("quantity", number.start, end, figure + match[0], frozenset(readings), unit)
