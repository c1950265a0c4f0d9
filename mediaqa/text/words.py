"""Plain words: which ones carry meaning, and where sentences end."""

import re

FUNCTION_WORDS = frozenset(
    """
    a about after again all also am an and any are as at be because been before being both but by
    can could did do does doing down during each for from had has have having he her here hers him
    himself herself his how i if in into is it its itself just let like may me might more most much
    must my myself no nor not now of off oh ok okay on once one only onto or other our out over own
    per please rather said same shall she should so some such than that the their them then there
    these they this those through to too uh um under until up upon us very via was we well were
    what when where whether which while who whom whose why will with within would yeah yes yet you
    your don doesn didn isn wasn aren won haven hasn couldn wouldn ll ve re mr mrs ms miss dr
    """.split()
)
NEGATION = re.compile(
    r"\b(?:no|not|never|none|nothing|nobody|neither|nor|nope|nah|cannot|without)\b|n['’]t\b",
    re.IGNORECASE,
)
_SENTENCE_END = re.compile(
    r"(?<!\bMr\.)(?<!\bMs\.)(?<!\bMrs\.)(?<!\bDr\.)(?<!\bSt\.)(?<=[.?!])\s+(?![a-z])|(?<=[。？！])"
)


def lowered(matched: str) -> str:
    """What a pattern that ignores case has matched, spelled as the pattern has it.

    Such a pattern also takes the Turkish `ı` and `İ` for `i`, and `casefold` does not.
    """
    return matched.replace("ı", "i").replace("İ", "i").casefold()


def words_of(text: str) -> list[str]:
    """The words, in lower case, without digits or punctuation."""
    return re.findall(r"[^\W\d_]+", text.casefold())


def content_words(text: str) -> list[str]:
    """The words that say what a text is about, each once."""
    return list(dict.fromkeys(w for w in words_of(text) if len(w) > 1 and w not in FUNCTION_WORDS))


def stem(word: str) -> str:
    """A rough stem, under which "booked", "booking" and "books" meet."""
    bare = re.sub(r"(?<=\w{3})(?:ments?|ations?|ings?|ied|ies|ed|es|(?<!s)s|ly|e|y)$", "", word)
    return re.sub(r"(\w)\1$", r"\1", bare)


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """Where each sentence of a turn starts and ends."""
    edges = [0, *(edge for match in _SENTENCE_END.finditer(text) for edge in match.span())]
    spans = zip(edges[::2], [*edges[1::2], len(text)], strict=True)
    return [(start, end) for start, end in spans if end > start]
