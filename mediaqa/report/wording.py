"""The words and number formats that every report shares."""

import re

from mediaqa.formats.times import clock
from mediaqa.results import Claim, DetailKind, ErrorKind, LostDetail, Verdict
from mediaqa.segments import Segment

VERDICTS: dict[Verdict, str] = {
    "contradicted": "contradicted",
    "unsupported": "unsupported",
    "misplaced": "misplaced",
    "unclear": "unclear",
    "assumed": "assumed",
    "supported": "supported",
    "skipped": "not checked",
}
MUST_KEEP_STATUSES = {
    "kept": "kept",
    "lost": "lost",
    "wrong-value": "wrong value",
    "not-in-call": "not in call",
}
_ERROR_KINDS: dict[ErrorKind, str] = {
    "party": "wrong party",
    "status": "wrong status",
    "direction": "from and to swapped",
    "superseded": "corrected later",
    "wrong-thing": "belongs to something else",
    "timestamp": "cited time",
}
_DETAIL_KINDS: dict[DetailKind, str] = {"item": "must-keep item"}
_POSITIONS = {"early": "early in the call", "middle": "mid-call", "late": "late in the call"}

_BREAKS = re.compile(r"[\t\n\r\u2028\u2029]+")
# Control codes, direction overrides and lone surrogates. The joiners and direction marks that
# Arabic, Hebrew and Indic text need are left alone.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Put text on one line, and spell out what could drive a terminal or reorder a page."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], _BREAKS.sub(" ", text))


def clock_range(start: float | None, end: float | None) -> str:
    """Write as much of a stretch as is known, which may be nothing."""
    if start is None:
        return ""
    if end is None or clock(end) == clock(start):
        return clock(start)
    return f"{clock(start)}-{clock(end)}"


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count:,} {noun}s"


def percent(share: float | None, digits: int = 1) -> str:
    """A share from 0 to 1. One error among many never reads as none, nor one miss as all."""
    if share is None:
        return "-"
    step = 10**-digits / 100
    if 0 < share <= step / 2:
        return f"<{step:.{digits}%}"
    if 1 - step / 2 <= share < 1:
        return f">{1 - step:.{digits}%}"
    return f"{share:.{digits}%}"


def source_of(quote: Segment) -> str:
    """Who or what a quote comes from; empty when that is unknown."""
    if quote.source == "seen":
        return "Screen"
    return "Context" if quote.tag == "CONTEXT" else quote.speaker or ""


def error_kind(kind: str) -> str:
    """A kind of error in a run's tables: a claim's, or one that is already in words."""
    words = next((name for code, name in _ERROR_KINDS.items() if code == kind), kind)
    return words if " " in kind else f"claim: {words}"


def claim_notes(claim: Claim) -> list[str]:
    """The short facts shown beside a claim's verdict."""
    notes = [_ERROR_KINDS.get(claim.kind, claim.kind)] if claim.kind else []
    notes.append(f"line {claim.line}")
    if claim.start is not None:
        notes.append(f"cites {clock_range(claim.start, claim.end)}")
    return notes


def detail_notes(detail: LostDetail) -> list[str]:
    """The short facts shown beside a lost detail."""
    notes = [_DETAIL_KINDS.get(detail.kind, detail.kind)]
    if detail.required:
        notes.append("required")
    if detail.position:
        notes.append(_POSITIONS[detail.position])
    return notes
