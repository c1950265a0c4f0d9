"""Hold a claim's values and names against the call's, character by character."""

import itertools
import re
from dataclasses import dataclass, field, replace
from decimal import Decimal

from mediaqa.checks.call import Call, replaced
from mediaqa.checks.mentions import RETRACTION, Mention, Place
from mediaqa.checks.mismatch import Mismatch, Rival
from mediaqa.checks.passages import Search
from mediaqa.checks.scenes import CLEARLY_MORE, find_scenes, topic_share
from mediaqa.checks.spellings import Spellings
from mediaqa.results import ErrorKind
from mediaqa.text.extraction import find_values
from mediaqa.text.numbers import find_numbers
from mediaqa.text.values import Kind, Value, comparable, looks_alike, resemblance, same_value
from mediaqa.text.words import words_of

_ERROR_KINDS: dict[Kind, ErrorKind] = {
    "amount": "amount",
    "percent": "amount",
    "time": "time",
    "day": "date",
    "weekday": "date",
    "month": "date",
    "quantity": "number",
    "number": "number",
    "code": "reference",
    "email": "reference",
}
_RELEVANT_TURNS = 4
_LARGEST_COUNT = 12
_SIGN_IN_WORDS = re.compile(r"\b(?:credit|overdrawn|owe|debt|arrears|below)", re.IGNORECASE)
_ADDRESS = re.compile(r"\b(?:address|street|avenue|road)\b", re.IGNORECASE)
_POSTCODE = re.compile(r"\b(?:zip|postal|post ?code)\b", re.IGNORECASE)


@dataclass
class Details:
    """How a claim's values and names compare with the call's."""

    found: list[tuple[Value, list[Mention]]] = field(default_factory=list)
    names: list[tuple[str, Place]] = field(default_factory=list)
    mismatches: list[Mismatch] = field(default_factory=list)
    echoes: list[Mismatch] = field(default_factory=list)
    """Values that are found, but are nearly the same again in a neighbouring turn."""
    edits: dict[Place, str] = field(default_factory=dict)
    """Shows the judge each value that matches in the summary's own spelling."""

    def mentions_of(self, value: Value) -> list[Mention]:
        """Where one of the values that were found is said."""
        return next(mentions for found, mentions in self.found if found == value)


def compare_details(statement: str, search: Search, spellings: Spellings | None) -> Details:
    """Look for each value, and with `spellings`, for each name."""
    call, details = search.call, Details()
    values = find_values(statement)
    for value in values:
        if mentions := call.mentions_of(value):
            details.found.append((value, mentions))
            details.echoes += _echoes(statement, value, values, call)
            if borrowed := _borrowed(statement, value, values, search):
                details.mismatches.append(borrowed)
            for mention in mentions:
                if value.typed or not mention.value.typed:
                    spelling = _spelling(statement, value, mention)
                    if _ends_an_address(mention, call) and _POSTCODE.search(statement):
                        spelling = f"ZIP code {spelling}"
                    details.edits |= replaced(mention.places, spelling)
                for slip in _slips_for(mention, values, call):
                    details.edits |= replaced(slip.places, statement[value.start : value.end])
        elif places := _same_rank(statement, value, call):
            details.edits |= dict.fromkeys(places, statement[value.start : value.end])
        elif not (value.denied or _said_in_pieces(value, call)):
            details.mismatches.append(_value_mismatch(statement, value, values, search))
    if spellings:
        for name in spellings.names_in(statement):
            if not any(value.start <= name.start() < value.end for value in values):
                _compare_name(name, search, spellings, details)
    return details


def error_kind(value: Value) -> ErrorKind:
    """What kind of error a wrong value is."""
    is_code = value.kind == "number" and value.text.isdecimal() and len(value.text) > 3
    return "reference" if is_code else _ERROR_KINDS[value.kind]


def _spelling(statement: str, value: Value, mention: Mention) -> str:
    if mention.value.typed and (mention.value.unit or not value.unit) and value.kind != "quantity":
        return mention.shown
    if value.ending and len(mention.value.characters) > len(value.characters):
        return f"{mention.shown}, ending {value.text}"
    if value.kind == mention.value.kind == "quantity" and value.unit == mention.value.unit:
        return mention.shown
    return statement[value.start : value.end]


def _slips_for(mention: Mention, own: list[Value], call: Call) -> list[Mention]:
    """Values that a speaker mends to this one in the same breath. They only confuse the judge."""
    if not RETRACTION.search(call.turns[mention.turn].text):
        return []
    return [
        slip
        for slip in call.mentions_in(mention.turn)
        if slip.corrections[:1] == [mention] and slip.value.kind == mention.value.kind
        if not any(same_value(value, slip.value) for value in own)
    ]


def _ends_an_address(mention: Mention, call: Call) -> bool:
    """Nobody says "ZIP code" when giving an address, but summaries label it."""
    turns = call.turns[max(mention.turn - 5, 0) : mention.turn + 1]
    said = " ".join(turn.text for turn in turns)
    five_digits = re.fullmatch(r"\d{5}", mention.value.text)
    return bool(five_digits and _ADDRESS.search(said) and not _POSTCODE.search(said))


def _same_rank(statement: str, value: Value, call: Call) -> list[Place]:
    """Where "5th Avenue" is said as "Fifth Avenue": in words, that is not taken for a value."""
    thing = re.match(r" \w+", statement[value.end :])
    if value.kind != "day" or value.unit or not thing:
        return []
    return [
        Place(index, number.start, number.end)
        for index, turn in enumerate(call.turns)
        for number in find_numbers(turn.text)
        if number.ordinal and number.groups[0] in value.readings
        if turn.text[number.end :].casefold().startswith(thing[0].casefold())
    ]


def _said_in_pieces(value: Value, call: Call) -> bool:
    """Seat F11 may be said as "row F, seat eleven", and a month only inside a date."""
    if value.kind == "month":
        return any(mention.value.unit == value.text for mention in call.mentions)
    if value.kind != "code" or len(value.parts) != 2 or value.characters.isdecimal():
        return False
    letters, digits = sorted(value.parts, key=str.isdecimal)
    return any(
        digits in mention.value.readings
        and mention.value.kind != "code"
        and letters.casefold() in words_of(call.turns[mention.turn].text)
        for mention in call.mentions
    )


def _echoes(statement: str, value: Value, own: list[Value], call: Call) -> list[Mismatch]:
    said = call.mentions_of(value)
    return [
        Mismatch(
            statement[value.start : value.end],
            error_kind(value),
            (Rival(other.shown, (other.places,), near=True),),
            value,
        )
        for other in call.mentions
        if any(_reads_back(mention, other, call) for mention in said)
        if looks_alike(value, other.value) and not any(same_value(v, other.value) for v in own)
    ][:1]


def _reads_back(one: Mention, other: Mention, call: Call) -> bool:
    """Whether two parties say them in turn, and nobody objects."""
    in_turn = 0 < abs(one.turn - other.turn) <= 2
    by_two = call.turns[one.turn].speaker != call.turns[other.turn].speaker
    return in_turn and by_two and not one.corrections and not other.corrections


def _borrowed(statement: str, value: Value, own: list[Value], search: Search) -> Mismatch | None:
    """A value of a long call is in doubt if the claim's own scene has another in its place."""
    call = search.call
    if not call.is_long:
        return None
    topic = find_scenes(search)[0]
    its_own = max(topic_share(search, call.around(m.turn)) for m in call.mentions_of(value))
    if its_own > topic.topic - CLEARLY_MORE:
        return None
    mismatch = _value_mismatch(statement, value, own, search)
    return replace(mismatch, inferable=True, elsewhere=True) if mismatch.rivals else None


def _value_mismatch(statement: str, value: Value, own: list[Value], search: Search) -> Mismatch:
    call, relevance = search.call, search.relevance
    among, mentions = None, call.mentions
    if call.is_long:
        among = {turn for scene in find_scenes(search) if scene.on_topic for turn in scene.turns}
        mentions = [m for m in mentions if m.turn in among and not same_value(value, m.value)]
    relevant = {near for turn in search.best(among)[:_RELEVANT_TURNS] for near in (turn, turn + 1)}
    ranked = []
    for mention in mentions:
        said = mention.value
        alike, near = resemblance(value, said), looks_alike(value, said)
        fits = comparable(value, said) or (near and not (value.typed and said.typed))
        fits = fits or (value.kind == "month" and said.kind == "day" and bool(said.unit))
        taken = any(same_value(other, said) for other in own)
        if fits and (near or mention.turn in relevant):
            score = alike + relevance[mention.turn] + 0.3 * (value.kind == said.kind) - taken
            ranked.append((score - 0.4 * bool(mention.corrections), near, mention))
    ranked.sort(key=lambda entry: -entry[0])
    rivals: dict[str, Rival] = {}
    for _, near, mention in ranked:
        same = [m for *_, m in ranked if m.value.readings & mention.value.readings]
        key = same[0].shown
        rivals.setdefault(key, Rival(key, tuple(m.places for m in same), near))
    small = value.text.isdecimal() and len(value.text) < 3 and int(value.text) <= _LARGEST_COUNT
    signed = _SIGN_IN_WORDS.search(statement) and any(
        m.value.readings & {f"-{reading}" for reading in value.readings} for m in call.mentions
    )
    inferable = bool(small or signed or value.kind == "quantity" or _is_sum(value, mentions))
    written = statement[value.start : value.end]
    return Mismatch(written, error_kind(value), tuple(rivals.values())[:3], value, inferable)


def _is_sum(value: Value, mentions: list[Mention]) -> bool:
    """Whether an amount is the sum or the difference of two that are said."""
    if value.kind != "amount":
        return False
    said = {min(m.value.readings) for m in mentions if m.value.kind == "amount"}
    pairs = itertools.combinations(sorted(map(Decimal, said))[:40], 2)
    return any(Decimal(min(value.readings)) in (low + high, high - low) for low, high in pairs)


def _compare_name(
    name: re.Match[str], search: Search, spellings: Spellings, details: Details
) -> None:
    word = name[0]
    places, everyday = spellings.places_of(word), spellings.is_everyday(word)
    if places and not everyday:
        details.names.append((word, places[0]))
    if spellings.has(word):
        return
    if places:
        details.edits |= dict.fromkeys(places, word)
    elif (rivals := spellings.rivals(name, search)) or not everyday:
        details.mismatches.append(Mismatch(word, "name", rivals, inferable=True))
