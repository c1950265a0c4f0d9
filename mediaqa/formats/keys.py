"""What a JSON key or a column's heading says about its value."""

import re
from functools import lru_cache

_UNIT = r"(?: (?:in )?(?:s|secs?|seconds|ms|millis|milliseconds|(?:hh )?mm ss))?"
_ROLES = {
    role: re.compile(pattern)
    for role, pattern in {
        "start": rf"(?:(?:start|begin|from)(?: ?(?:time|timestamp|offset|at|ts))?|time start|t0"
        rf"|(?:approx )?time ?(?:stamps?|code|range|span|frame)?s?(?: range)?|ts?|at|when|range"
        rf"|offsets?|span|interval|start end|seconds){_UNIT}",
        "end": rf"(?:(?:end|stop|to|finish)(?: ?(?:time|timestamp|offset|at|ts))?"
        rf"|time end|t1){_UNIT}",
        "length": rf"(?:duration|dur|length){_UNIT}",
        "speaker": r"(?:speaker|spk)(?: ?(?:id|label|tag|role))?|role|who|voice|participant|person",
        "name": r"(?:speaker |self |stated )?name|says",
        "kind": r"tag|source|type|modality|basis|label|provenance|seen (?:or )?heard(?: both)?"
        r"|(?:source|evidence) type",
        "title": r"title|topic|heading|headline",
        "text": r"(?:\w+ )?(?:text|content|transcript|transcription|utterance|summary|description"
        r"|sentence|statement)|claim|caption|dialog(?:ue)?|speech|line|message|word|said|quote"
        r"|answer|event|what (?:happens|is said|was said)|details?",
        "words": r"words",
        "bookkeeping": r"|id|index|idx|no|n|number|(?:segment|turn)(?: id| number| index)?|seek"
        r"|tokens|temperature|avg logprob|compression ratio|no speech prob|confidence|probability"
        r"|score|channel|recording|speaker confidence|language(?: code)?|lang",
    }.items()
}


@lru_cache(maxsize=1024)
def plain_key(key: str) -> str:
    """`startTime`, `start_time` and `Start Time:` are all "start time"."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", key[:80]))).lower()


@lru_cache(maxsize=1024)
def role_of(key: str) -> str | None:
    """What the value under a key or a column's heading is."""
    key = plain_key(key)
    return next((role for role, pattern in _ROLES.items() if pattern.fullmatch(key)), None)
