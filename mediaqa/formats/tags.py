"""The labels on a statement: where it comes from, how it was perceived, and when."""

import re
from dataclasses import dataclass, replace

from mediaqa.formats import times
from mediaqa.formats.times import RANGE, Cited
from mediaqa.segments import Source, Tag
from mediaqa.text.words import lowered

_TAGS: dict[str, Tag] = {"media": "MEDIA", "context": "CONTEXT", "assumption": "ASSUMPTION"}
_BOTH = r"both|seen ?(?:and|&|\+|/|,) ?heard|heard ?(?:and|&|\+|/|,) ?seen"
_SOURCE = rf"{_BOTH}|seen|heard"
_PART = rf"(?>{RANGE}|(?:media|context|assumption|{_SOURCE})\b)"
_LEAD_IN = r"(?:(?:source|tag|timestamp|at|from|around|see)\b|[ ,;:|@~–—-]){0,6}+"
_INSIDE = rf"(?:{_LEAD_IN}{_PART}){{1,8}} ?"
MARKER = re.compile(
    rf"(?:\*{{1,3}}|__)?(?:\[{_INSIDE}\]|\({_INSIDE}\)|【{_INSIDE}】|（{_INSIDE}）)(?:\*{{1,3}}|__)?"
    rf"|\bsource: ?(?:{_SOURCE})\b(?=\.?$|\.? ?[\[(|]|\. )\.?",
    re.IGNORECASE,
)
"""Brackets that hold nothing but labels, or `Source: heard`."""

_BARE_TAG = re.compile(r"(MEDIA|CONTEXT|(?i:assumption))(?: ?:| [-–—]| (?=\d\d?:\d\d)) ?")
_AFTER_LABEL = re.compile(r" ?(?:[:|,]|[-–—](?= ))? ?")
_TAG_WORD = re.compile("|".join(_TAGS))
_SOURCE_WORD = re.compile(_SOURCE)


@dataclass(frozen=True)
class Labels:
    """What a statement says about itself."""

    tag: Tag | None = None
    source: Source | None = None
    cited: Cited | None = None

    def __bool__(self) -> bool:
        return bool(self.tag or self.source or self.cited)

    def over(self, other: "Labels") -> "Labels":
        """These labels, with their gaps filled from `other`."""
        return Labels(self.tag or other.tag, self.source or other.source, self.cited or other.cited)


def read_labels(marker: str) -> Labels:
    """The labels named in a text that is known to hold nothing else."""
    marker = lowered(marker)
    tag = _TAG_WORD.search(marker)
    source: Source | None = None
    if found := _SOURCE_WORD.search(marker):
        source = "seen" if found[0] == "seen" else "heard" if found[0] == "heard" else "both"
    return Labels(_TAGS[tag[0]] if tag else None, source, times.parse_range(marker))


def take_labels(
    sentence: str, *, tag: Tag | None = None, cited: Cited | None = None
) -> tuple[Labels, str]:
    """Split a sentence's labels from its words, given those that it has from elsewhere.

    A sentence that already cites a time keeps every other doubtful time as content.
    """
    labels, text = (Labels(cited=cited), sentence) if cited else take_leading_labels(sentence)
    markers = [(marker, read_labels(marker[0])) for marker in MARKER.finditer(text)]
    sure = {marker.start() for marker, found in markers if not _is_doubtful(marker[0], found)}
    for marker, found in markers:
        if marker.start() in sure:
            labels = labels.over(found)
    expected = (labels.tag or tag) == "MEDIA" or labels.source is not None
    time_wanted = expected or not times.about_schedule(text)
    kept, position = [], 0
    for marker, found in markers:
        if marker.start() not in sure:
            if not (labels.cited is None and time_wanted if found.cited else labels.cited):
                continue
            labels = labels.over(found)
        kept.append(text[position : marker.start()].rstrip())
        position = marker.end()
    if kept:
        text = _close_gaps([*kept, text[position:]])
    for take in (times.take_leading, times.take_trailing):
        if labels.cited is None:
            cited, rest = take(text, expected=expected)
            if cited and any(map(str.isalnum, rest)):
                labels, text = replace(labels, cited=cited), rest
    return labels, text


def take_leading_labels(text: str) -> tuple[Labels, str]:
    """Split off the labels that open a line. A lone bare time stays: it may be a value."""
    labels, position = Labels(), 0
    while marker := MARKER.match(text, position) or _BARE_TAG.match(text, position):
        found = read_labels(marker[0])
        if found.cited and labels.cited:
            break
        labels, position = labels.over(found), marker.end()
        if gap := _AFTER_LABEL.match(text, position):
            position = gap.end()
    text = text[position:]
    if labels.cited is None:
        cited, rest = times.take_leading(text, expected=labels.tag == "MEDIA")
        if cited and (labels or any(map(str.isalnum, rest))):
            return replace(labels, cited=cited), rest
    return labels, text


def _is_doubtful(marker: str, found: Labels) -> bool:
    """`(10:15)` may be a time of day, `(30s)` an age and `(both)` a plain word."""
    if found.tag or not marker.strip("*_").startswith(("(", "（")):
        return False
    if found.cited is None:
        return marker.strip("*_()").lower() == "both"
    return found.source is None and (times.could_be_clock(marker) or ":" not in marker)


def _close_gaps(pieces: list[str]) -> str:
    """Join what stood around markers, without the punctuation that only held them."""
    text = " ".join("".join(pieces).split()).lstrip(":,| ").rstrip(",|–—- ")
    return re.sub(r"(?<=[.!?])(?<!\.\.)\.$", "", text)
