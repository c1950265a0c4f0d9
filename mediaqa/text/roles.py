"""Who is the agent and who is the customer, and what each is called."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Literal

from mediaqa.segments import Segment
from mediaqa.text.numbers import find_numbers
from mediaqa.text.words import FUNCTION_WORDS, words_of

Role = Literal["agent", "customer"]

OTHER_ROLE: dict[Role, Role] = {"agent": "customer", "customer": "agent"}
ROLE_WORDS: dict[Role, tuple[str, ...]] = {
    "agent": ("agent", "representative", "rep", "advisor", "adviser", "operator", "associate"),
    "customer": (
        *("customer", "caller", "client", "guest", "patient", "member", "user", "passenger"),
        *("borrower", "subscriber", "policyholder", "tenant", "cardholder", "owner", "resident"),
    ),
}
_AGENT_SAYS = re.compile(
    r"""(?:how|what)[ ](?:can|may)[ ]i[ ](?:help|assist|do[ ]for) | thanks?(?:[ ]you)?[ ]for[ ]
      (?:calling|holding|waiting) | anything[ ]else | you're[ ]through[ ]to | speaking[.,]
    | (?:can|could|may)[ ]i[ ](?:take|have|get|confirm)[ ](?:your|the|a[ ]name) | would[ ]you[ ]like
    | what(?:'s|[ ]is)[ ](?:your|the[ ]name) | (?:i'm|i[ ]am)[ ]sorry[ ](?:to[ ]hear|about[ ]that)
    | \byour[ ]\w+(?:[ ]\w+){0,2}[ ](?:is|has|will)\b | bear[ ]with[ ]me | one[ ]moment
    | let[ ]me[ ](?:check|look|pull) | \b(?:i'll|we'll|i[ ]will|we[ ]will|i[ ]can)[ ]
      (?:send|email|book|refund|offer|add|text|transfer|help) | \bpress[ ](?:one|two|\d)
    | i've[ ](?:booked|ordered|added|sent|updated) | have[ ]a[ ](?:great|good|nice)[ ]day""",
    re.IGNORECASE | re.VERBOSE,
)
_CUSTOMER_SAYS = re.compile(
    r"""\bi(?:'d|[ ]would)[ ]like\b | \bi[ ](?:need|want|wanted|lost|ordered|bought|paid|got)\b
    | \bmy[ ](?!name|apolog|pleasure|colleague|system|mistake)\w+ | i'm[ ](?:calling|ringing)[ ]
      (?:about|because|for) | \b(?:can|could)[ ]you[ ](?:send|help|check|tell[ ]me[ ]wh)
    | that(?:'s|[ ]is|[ ]was|'ll[ ]be|[ ]will[ ]be)[ ](?:all|everything)\b
    | \bdo[ ]i[ ](?:need|have) | how[ ](?:much|long)[ ](?:is|does|will)""",
    re.IGNORECASE | re.VERBOSE,
)
_NOBODY = re.compile(r"unclear|unknown", re.IGNORECASE)
_CLEAR_LEAD = 3
_NAME = r"(?P<name>(?-i:[A-Z][\w'’-]{0,60}[a-z](?: [A-Z][\w'’-]{0,60}[a-z]){0,3}))"
# Each with how many of a speaker's first segments may hold it: the looser, the fewer.
_INTRODUCTIONS = [
    (re.compile(pattern, re.IGNORECASE), reach)
    for pattern, reach in (
        (rf"\bname(?:'s| is),? (?:uh,? |um,? )?{_NAME}", 14),
        (r"\bmy name(?:'s| is) (?P<name>[a-z]+(?: [a-z]+)?)", 14),
        (rf"{_NAME} (?:speaking|here)\b", 14),
        (rf"\b(?:through to|you're speaking (?:with|to)) {_NAME}", 14),
        (rf"\bthis is {_NAME}", 8),
        (rf"\b(?:it's|i'm|i am) {_NAME}", 3),
    )
]
_ASKS_FOR_NAME = re.compile(
    r"\b(?:name|who am i speaking|who's calling)\b[^.?]{0,1000}+\?", re.IGNORECASE
)
_BARE_NAME = re.compile(rf"(?:^|[,.?] |\b(?:it's|under) ){_NAME}(?=[,.]|$)", re.IGNORECASE)
_NOT_NAMES = frozenset(
    """hi hello hey sure sorry thanks yep good morning afternoon evening right fine great monday
    tuesday wednesday thursday friday saturday sunday""".split()
)


def is_known(speaker: str | None) -> bool:
    """Whether a label stands for one person, as `[speaker unclear]` does not."""
    return bool(speaker) and not _NOBODY.search(speaker or "")


def role_of_label(label: str | None) -> Role | None:
    """The role that a speaker label such as `Sales Agent` or `Caller` states."""
    words = set(words_of(label or ""))
    return next((role for role, names in ROLE_WORDS.items() if words & set(names)), None)


def infer_roles(segments: Sequence[Segment]) -> tuple[dict[str, Role], bool]:
    """Each speaker's role, from the labels or else from the words, and whether it is sure."""
    speakers = list(dict.fromkeys(s.speaker for s in segments if s.speaker))
    stated = {speaker: role for speaker in speakers if (role := role_of_label(speaker))}
    if len(stated) == 1 and len(speakers) == 2:
        other = OTHER_ROLE[next(iter(stated.values()))]
        return {speaker: stated.get(speaker, other) for speaker in speakers}, True
    if stated:
        return stated, True
    if len(speakers) < 2:
        return {}, False
    leaning: Counter[str] = Counter()
    for segment in segments:
        cues = len(_AGENT_SAYS.findall(segment.text)) - len(_CUSTOMER_SAYS.findall(segment.text))
        leaning[segment.speaker or ""] += cues
    ranked = sorted(speakers, key=lambda speaker: leaning[speaker])
    customer, top = ranked[0], leaning[ranked[-1]]
    if top <= leaning[customer]:
        return {}, False
    roles: dict[str, Role] = {s: "agent" for s in ranked[1:-1] if leaning[s] >= 2}
    roles |= {customer: "customer", ranked[-1]: "agent"}
    clear = top - leaning[customer] >= _CLEAR_LEAD and top > 0 and leaning[customer] <= top / 3
    return roles, clear and len(roles) == len(speakers)


def given_name(segments: Sequence[Segment], speaker: str | None) -> tuple[str, int] | None:
    """The name that a speaker gives for themselves, and the index of the segment that holds it."""
    own = [index for index, segment in enumerate(segments) if segment.speaker == speaker]
    asked = [i for i in own if i and _ASKS_FOR_NAME.search(segments[i - 1].text)]
    searches = [(pattern, own[:reach]) for pattern, reach in _INTRODUCTIONS]
    searches.append((_BARE_NAME, asked[:2]))
    for pattern, indexes in searches:
        for index in indexes:
            for match in reversed(list(pattern.finditer(segments[index].text))):
                words = match["name"].split()
                while words and words[-1].casefold() in FUNCTION_WORDS | _NOT_NAMES:
                    words.pop()
                if 0 < len(words) <= 3 and _can_be_name(words[0]):
                    return " ".join(word[0].upper() + word[1:] for word in words), index
    return None


def _can_be_name(word: str) -> bool:
    bare = re.sub(r"['’][a-z]{1,2}$", "", word.casefold())
    return bare not in _NOT_NAMES | FUNCTION_WORDS - {"will", "may"} and not any(find_numbers(word))
