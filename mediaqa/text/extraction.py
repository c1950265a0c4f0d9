"""Find every value in a text: numbers with their units, dates, spelled codes and addresses."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from mediaqa.text.numbers import Number, find_numbers
from mediaqa.text.quantities import (
    MONTHS,
    bare_number,
    clock_time,
    day_of_month,
    read_quantity,
)
from mediaqa.text.values import Kind, Value
from mediaqa.text.words import lowered

_WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"
_ALPHABET = (
    "alpha bravo charlie delta echo foxtrot golf hotel india juliet kilo lima mike november oscar "
    "papa quebec romeo sierra tango uniform victor whiskey x-ray yankee zulu"
)
_NAMED = re.compile(
    rf"""\b(?:
      (?P<email>[\w+-]{{1,64}}(?:(?:\.|[ ]dot[ ])[\w+-]{{1,64}}){{0,4}}(?:@|[ ]at[ ])
          [a-z][\w-]{{0,62}}(?:(?:\.|[ ]dot[ ])[a-z]{{2,20}}){{1,3}})
    | (?P<year>\d{{4}})-(?P<iso_month>[01]\d)-(?P<iso_day>[0-3]\d)
    | (?P<first>\d\d?)/(?P<second>\d\d?)(?:/(?:\d\d){{1,2}})?
    | (?P<hour>[01]?\d)(?:[ -]|[,.][ ](?!0[1-9]|1[0-2]))  # "May 3, 10 am" is not 3:10.
          (?P<minute>[0-5]\d)[ ]?(?P<half>[ap])(?:\.[ ]?m\b\.?|m\b)
    | (?P<weekday>{"|".join(_WEEKDAYS.split())})s?
    | (?P<month>{"|".join(m for m in MONTHS if m != "May")}|(?<=[a-z][ ])(?-i:May))
    | (?P<noon>noon|midday|midnight)
    | (?P<span>fortnight|half[ ]an[ ]hour|(?:(?<=within[ ])|(?<=in[ ]))(?:an?|the)[ ](?:hour|week))
    )(?!\w)""",
    re.IGNORECASE | re.VERBOSE,
)
_SPANS = {"fortnight": 20160, "half": 30, "hour": 60, "week": 10080}
_LETTERS = re.compile(
    rf"""(?<![^\W\d])(?<!['’])(?:
      (?P<explained>[a-z]),?[ ](?:as[ ]in|for|like)[ ](?P=explained)[a-z-]+
    | double[ -](?P<doubled>[a-z])
    | (?P<word>{"|".join(_ALPHABET.split())})
    | (?P<letters>(?-i:[A-Z]{{1,5}})|[a-z]|(?<=\d)[a-z]{{2}}(?=\d)|[a-z]{{2,3}}(?=-?\d{{3}}))
    )(?![^\W\d])(?!['’]\w)""",
    re.IGNORECASE | re.VERBOSE,
)
_WRITTEN_GAP = re.compile(r"-?|\)[ -]?")
_SPOKEN_GAP = re.compile(
    r"(?:[\s,.…()?-]|\b(?:uh+|um+|er+m?|dash|hyphen|then|and then|oh)\b){0,12}", re.IGNORECASE
)
_RANGE_GAP = re.compile(r" ?[-–] ?| (?:to|till|until|through|and|or)(?: the)? ", re.IGNORECASE)
_DENIAL = re.compile(r"(?:\bnot|n't|\brather than|\binstead of) (?:the |on |at )?$", re.IGNORECASE)
_ENDING = re.compile(r"(?:\b(?:ending|ends|last four|last 4)\b[a-z :]{0,16}|[*•]{2} ?)$", re.I)
_DAY_FOLLOWS = re.compile(r"\s*(?:$|[^\w\s-]|(?:of|at|to|and|or|is|was|in|for|then|but|so)\b)")
_LONGEST_CODE = 40


def find_values(
    text: str, *, spoken: bool = False, numbers: Iterable[Number] | None = None
) -> list[Value]:
    """The values in a text, in order.

    In `spoken` text, punctuation is a transcriber's guess, so a code runs on across it.
    `numbers` are those of `find_numbers`, for a caller that needs them too.
    """
    read = [read_quantity(text, n) for n in (find_numbers(text) if numbers is None else numbers)]
    values = _without_overlaps([*_named(text), *read])
    values = [v for v in _spread_units(text, values) if not _counts_things(text, v)]
    values = _join_codes(text, _without_overlaps([*values, *_letters(text)], keep=values), spoken)
    return [_in_context(text, value) for value in values if not _is_pronoun(text, value)]


def spelled_words(text: str) -> list[tuple[int, int, str]]:
    """Words given letter by letter, each with its span."""
    runs = _runs(text, list(_letters(text)), spoken=True)
    return [
        (run[0].start, run[-1].end, "".join(letter.text for letter in run).title())
        for run in runs
        if len(run) >= 3
    ]


def in_figures(text: str) -> str:
    """Spoken text with its values as they would be written."""
    parts, position = [], 0
    for value in find_values(text, spoken=True):
        parts += [text[position : value.start], shown(value, text)]
        position = value.end
    return tidy_times("".join([*parts, text[position:]]))


def tidy_times(text: str) -> str:
    """Drop what is doubled once a time is written with a.m. or p.m."""
    return re.sub(r"(?<=[ap]\.m\.)(?:\.| in the (?:morning|afternoon|evening))", "", text)


def shown(value: Value, text: str) -> str:
    """A value in figures, unless that would pick one of several readings."""
    words = text[value.start : value.end]
    ambiguous = value.kind == "number" and len(value.readings) > 1 and len(value.text) > 2
    named = value.kind in ("weekday", "month") or words.casefold() in ("noon", "midnight")
    return words if ambiguous or named else value.text


def _named(text: str) -> Iterator[Value]:
    for match in _NAMED.finditer(text):
        start, end = match.span()
        word = lowered(match[0])
        if match["email"]:
            address = word.replace(" dot ", ".").replace(" at ", "@")
            yield Value("email", start, end, address, frozenset({address}))
        elif match["year"] and 0 < int(match["iso_month"]) <= 12:
            month = MONTHS[int(match["iso_month"]) - 1]
            yield day_of_month(start, end, int(match["iso_day"]), month)
        elif match["first"]:
            yield from _numeric_date(match)
        elif match["hour"]:
            half = match["half"].casefold()
            yield clock_time(start, end, int(match["hour"]), int(match["minute"]), half)
        elif name := match["weekday"] or match["month"]:
            kind: Kind = "weekday" if match["weekday"] else "month"
            name = lowered(name).title()
            yield Value(kind, start, end, name, frozenset({name}))
        elif match["noon"]:
            yield clock_time(start, end, 12, 0, "a" if word == "midnight" else "p")
        elif match["span"]:
            minutes = next(length for name, length in _SPANS.items() if name in word)
            yield Value("quantity", start, end, match[0], frozenset({f"={minutes}"}))


def _numeric_date(match: re.Match[str]) -> Iterator[Value]:
    """6/12 can be June 12 or December 6, so it keeps both readings."""
    first, second = int(match["first"]), int(match["second"])
    orders = [(m, d) for m, d in ((first, second), (second, first)) if 0 < m <= 12 and 0 < d <= 31]
    if orders and match[0] not in ("24/7", "1/2"):
        readings = frozenset(str(day) for _, day in orders)
        month = MONTHS[orders[0][0] - 1] if len(set(orders)) == 1 else None
        yield Value("day", *match.span(), match[0], readings, month)


def _letters(text: str) -> Iterator[Value]:
    for match in _LETTERS.finditer(text):
        start, end = match.span()
        letters = match["explained"] or match["letters"] or (match["word"] or "")[:1]
        letters = letters or match["doubled"] * 2
        is_word = match["letters"] in ("a", "A", "I", "i") and re.match(
            r" [a-z]{2}", text[end : end + 3], re.IGNORECASE
        )
        if not is_word and match["letters"] not in ("ZIP", "PIN", "OK"):
            unit = "word" if match["word"] else None
            yield Value("code", start, end, letters.upper(), frozenset(), unit, (letters.upper(),))


def _without_overlaps(values: list[Value], keep: list[Value] | None = None) -> list[Value]:
    """Where two overlap, the one in `keep` wins, and otherwise the longer."""
    kept = {id(value) for value in keep or ()}
    taken: set[int] = set()
    chosen = []
    for value in sorted(values, key=lambda v: (id(v) not in kept, v.start - v.end)):
        if taken.isdisjoint(range(value.start, value.end)):
            taken.update(range(value.start, value.end))
            chosen.append(value)
    return sorted(chosen, key=lambda value: value.start)


def _spread_units(text: str, values: list[Value]) -> list[Value]:
    """In "3 to 5 days" and "April 11 to 14", one unit serves both ends."""
    values = list(values)
    for index in range(len(values) - 1):
        left, right = values[index : index + 2]
        if not _RANGE_GAP.fullmatch(text, left.end, right.start):
            continue
        if left.kind == "number" and right.kind in ("quantity", "percent"):
            values[index] = replace(left, kind=right.kind, unit=right.unit)
        elif "day" in (left.kind, right.kind):
            month = next((v.unit for v in (left, right) if v.kind == "day" and v.unit), None)
            for place, end in ((index, left), (index + 1, right)):
                if not end.unit and end.kind in ("day", "number") and len(end.characters) <= 4:
                    values[place] = replace(end, kind="day", unit=month)
    return values


def _counts_things(text: str, value: Value) -> bool:
    """Whether an ordinal is not a date, as in "the second one" or "First Street"."""
    if value.kind != "day" or value.unit or "/" in value.text:
        return False
    after_the = text[max(value.start - 4, 0) : value.start].casefold() == "the "
    early = value.readings <= {"1", "2", "3"}
    if text[value.start].isdecimal():
        return early and not _DAY_FOLLOWS.match(text, value.end)
    return not after_the or (early and not _DAY_FOLLOWS.match(text, value.end))


def _is_pronoun(text: str, value: Value) -> bool:
    """Whether "one" stands for a thing, as in "a new one", and not for a number."""
    if value.kind != "number" or text[value.start : value.end].casefold() != "one":
        return False
    before = text[max(value.start - 12, 0) : value.start]
    return not re.search(
        r"(?:^|\n|\b(?:at|by|till|until|to|priority|number|row|floor) )$", before, re.IGNORECASE
    )


def _runs(text: str, values: list[Value], spoken: bool) -> list[list[Value]]:
    runs: list[list[Value]] = []
    for value in values:
        if runs and len(runs[-1]) < _LONGEST_CODE and _joins(text, runs[-1][-1], value, spoken):
            runs[-1].append(value)
        else:
            runs.append([value])
    return runs


def _joins(text: str, left: Value, right: Value, spoken: bool) -> bool:
    if not (left.parts and right.parts) or left.typed or right.typed:
        return False
    gap = text[left.end : right.start]
    if not (left.text + right.text).isalnum():
        return False
    if spoken:
        if "word" in (left.unit, right.unit) and gap.strip(" ,"):
            return False
        return bool(_SPOKEN_GAP.fullmatch(gap))
    if gap == " ":
        return (left.text + right.text).isdecimal()
    return bool(_WRITTEN_GAP.fullmatch(gap))


def _join_codes(text: str, values: list[Value], spoken: bool) -> list[Value]:
    joined = []
    for run in _runs(text, values, spoken):
        parts = tuple(piece.text for piece in run)
        code, start, end = "".join(parts), run[0].start, run[-1].end
        if len(run) == 1 and run[0].readings and not re.fullmatch(r"\d{5,}|0\d+", code):
            joined.append(run[0])
        elif any(map(str.isdecimal, code)):
            # Two short numbers are a count said twice, or a range such as 12-4.
            longest = 1 if spoken else 2
            if len(run) == 2 and code.isdecimal() and max(map(len, parts)) <= longest:
                joined += run
                continue
            start -= text[max(start - 1, 0) : start] == "(" and ")" in text[start:end]
            readings = {code, *bare_number(start, end, parts).readings}
            if re.match(r"oh zero", text[start:end], re.IGNORECASE):
                readings.add(code[1:])
            written = code if spoken else text[start:end]
            joined.append(Value("code", start, end, written, frozenset(readings), parts=parts))
    return joined


def _in_context(text: str, value: Value) -> Value:
    before = text[max(value.start - 32, 0) : value.start]
    return replace(value, denied=bool(_DENIAL.search(before)), ending=bool(_ENDING.search(before)))
