"""Who does a thing, by the grammar of the claim and of the call.

The judge is poor at this: it hears "I'll send the form" and passes "the customer will send it".
"""

import re
from collections.abc import Sequence

from mediaqa.checks.call import Call
from mediaqa.text.roles import OTHER_ROLE, Role
from mediaqa.text.words import FUNCTION_WORDS, stem, words_of

_HELPERS = (
    r"(?:(?:will|would|shall|must|should|can|could|is|am|are|has|have|had|to|going|just|also|then"
    r"|now|already|be|need|needs|agreed|promised|offered|said (?:he|she|they)) ){0,5}"
)
_CLAIMED = re.compile(
    r"(?:[A-Z][\w -]{2,24}: )?(?:[Tt]he )?(?P<subject>[Aa]gent|[Cc]ustomer|He|She"
    rf"|(?:M[rs]s?\. )?[A-Z][a-z]+(?: [A-Z][a-z]+)?) {_HELPERS}(?P<verb>[a-z]+)\b"
)
_SAID = re.compile(
    r"\b(?:(?P<self>I|we)(?:'ll|'ve|'m|'re|'d)? |(?:you(?:'ll|'ve|'re|'d)?|please) )"
    rf"{_HELPERS}(?P<verb>[a-z]+)\b",
    re.IGNORECASE,
)
_SAME_ACT = (
    "call phon ring rang contact",
    "send sent email post mail text forward submit fax",
    "pay paid",
    "bring brought",
)
# A party may rightly be said to do these through the other: a customer books, and so does an agent.
_SHARED_ACTS = frozenset(
    map(
        stem,
        """book order cancel reserve schedule transfer change move set get got take took keep need
        want like say said tell told ask give gave see hear receive confirm use go add switch make
        made upgrade arrange update remove reset check""".split(),
    )
)


def wrong_actor(statement: str, call: Call, turns: Sequence[int]) -> tuple[Role, int] | None:
    """The party that does in these turns what the statement has the other do, and where."""
    claimed = _CLAIMED.match(statement)
    role = subject_role(statement, call)
    if not claimed or not role:
        return None
    act = _act(claimed["verb"])
    if claimed["verb"] in FUNCTION_WORDS or act in _SHARED_ACTS:
        return None
    actors = [
        (speaker if said["self"] else OTHER_ROLE[speaker], turn)
        for turn in turns
        if (speaker := call.role_at(turn))
        for said in _SAID.finditer(call.turns[turn].text.replace("’", "'"))
        if _act(said["verb"].casefold()) == act
    ]
    return actors[0] if actors and all(actor != role for actor, _ in actors) else None


def subject_role(statement: str, call: Call) -> Role | None:
    """The party that a statement opens with."""
    claimed = _CLAIMED.match(statement)
    return _role_of(claimed["subject"], call) if claimed else None


def _act(verb: str) -> str:
    root = stem(verb)
    return next((same for same in _SAME_ACT if root in map(stem, same.split())), root)


def _role_of(subject: str, call: Call) -> Role | None:
    """A summary's "he" or "she" is nearly always the customer."""
    words = set(words_of(subject))
    if "agent" in words:
        return "agent"
    if words & {"customer", "he", "she"}:
        return "customer"
    named = {speaker for speaker, name in call.names if words & set(words_of(name))}
    return call.roles.get(named.pop()) if len(named) == 1 else None
