"""NIST's line formats: RTTM (who speaks when), STM, CTM and TRN (words), UEM (what to score).

The formats divide fields by white space, but real files have spaces in the names of recordings and
speakers, so a row is read outwards from its times.
"""

import re
from collections.abc import Iterator
from os import PathLike
from typing import Literal

from mediaqa import limits
from mediaqa.errors import InputError
from mediaqa.formats.grouping import Spoken, group_words, with_channel_speakers
from mediaqa.formats.markup import tidy
from mediaqa.formats.records import check_order, seconds
from mediaqa.formats.textfiles import check_written_lines, read_text
from mediaqa.results import Finding, Transcript
from mediaqa.segments import Segment, Span, Word

Kind = Literal["RTTM", "STM", "CTM", "TRN", "UEM"]

UNSCORED_NOTE = "The file gives no words for this stretch of "
"""Opens the finding for a stretch that an STM leaves out of the score."""

_TIME = r"-?(?:\d{1,9}(?:[.,]\d*+)?|\.\d++)(?:e-\d\d?)?"
_NAME = r"[^\s:]++(?: [^\s:]++){0,4}?"
_PLACE = rf"(?P<recording>\S++|{_NAME}) (?P<channel>[A-Za-z]|\d\d?|NA|<NA>)"
_TIMES = rf"(?P<start>{_TIME}) (?P<end>{_TIME})"
_ROWS = {
    "RTTM": re.compile(
        rf"SPEAKER (?P<recording>\S++(?: \S++){{0,9}}?) \S++ {_TIMES} (?![\d.]++ )\S++ \S++ "
        r"(?P<speaker>\S++(?: [^\s<]++){0,9}?)(?: (?:<NA>|NA|-?\d*\.\d++)){0,2}"
    ),
    "UEM": re.compile(rf"{_PLACE} {_TIMES}"),
    "STM": re.compile(
        rf"{_PLACE} (?P<speaker>(?!{_TIME} ){_NAME}|\d++) {_TIMES}"
        r"(?: <[^<> ]*+>)?(?: (?P<text>.*+))?"
    ),
    "CTM": re.compile(
        rf"{_PLACE} (?:{_TIMES}|\* \*) (?P<text>\S++)(?: (?P<confidence>{_TIME}|NA|<NA>)"
        r"(?: (?P<type>\S++)(?: (?P<speaker>\S++))?)?)?"
    ),
    "TRN": re.compile(r"(?P<text>[^:]*?) ?\((?P<recording>(?=[^)]{0,100}\d)[\w.-]{3,100})\)"),
}
_LAYOUTS = {
    "RTTM": "SPEAKER recording 1 start duration <NA> <NA> speaker <NA> <NA>",
    "UEM": "recording channel start end",
    "STM": "recording channel speaker start end words",
    "CTM": "recording channel start duration word",
    "TRN": "words (id)",
}
_RTTM_TYPE = re.compile(
    r"(?:SPEAKER|SPKR-INFO|SEGMENT|NOSCORE|NO_RT_METADATA|LEXEME|NON-LEX|NON-SPEECH|FILLER|EDIT"
    r"|IP|SU|CB|A/P) "
)
_UNSCORED = "IGNORE_TIME_SEGMENT_IN_SCORING"
_SAMPLE_CHARACTERS = 100_000


def nist_kind(text: str) -> Kind | None:
    """Which of the formats most of the first rows have, so that a damaged row is still an error."""
    rows = [row for _, row in _rows(text[:_SAMPLE_CHARACTERS])][:40]
    typed = [row for row in rows if _RTTM_TYPE.match(row)]
    if any("<NA>" in row or _ROWS["RTTM"].fullmatch(row) for row in typed):
        return "RTTM"
    kinds: tuple[Kind, ...] = ("UEM", "STM", "CTM")
    found = {kind: [*filter(None, map(_ROWS[kind].fullmatch, rows))] for kind in kinds}
    # A CTM row whose word is a number, or a UEM row, can pass for another kind; the rest cannot.
    kind = max(kinds, key=lambda kind: sum(map(_is_plain, found[kind])) + len(found[kind]))
    matches = found[kind]
    if len(matches) * 2 >= len(rows) and (
        any(_is_plain(m) and "." in f"{m['start']}{m['end']}" for m in matches)
        or (len(matches) > 1 and len({m["recording"] for m in matches}) < len(matches))
    ):
        return kind
    ids = [match["recording"] for row in rows if (match := _ROWS["TRN"].fullmatch(row))]
    return "TRN" if len(set(ids)) > max(1, len(rows) * 0.8) else None


def _is_plain(row: re.Match[str]) -> bool:
    return " " not in row["recording"]


def read_nist(text: str, kind: Kind, name: str) -> Transcript:
    """The segments of an RTTM file have no text. `name` opens any error."""
    if kind == "UEM":
        raise InputError(
            f"{name} is a UEM file, which holds no words or speakers. Give it to score as --uem."
        )
    rows = _matches(text, kind, name)
    if kind == "STM":
        return _read_stm(rows)
    if kind == "CTM":
        segments = with_channel_speakers(group_words(_ctm_words(text, name), " ".join, name))
    elif kind == "TRN":
        segments = [Segment(recording=r["recording"], text=_words(r["text"])) for r, _ in rows]
    else:
        segments = []
        for row, place in rows:
            start, end = _span(row, place, lasting=True)
            speaker = None if row["speaker"] == "<NA>" else row["speaker"]
            segments.append(
                Segment(recording=row["recording"], start=start, end=end, text="", speaker=speaker)
            )
    return Transcript(segments=tuple(segments))


def read_uem(path: str | PathLike[str]) -> dict[str, list[Span]]:
    """The stretches to score, by recording."""
    name = f"The UEM file {path}"
    stretches: dict[str, list[Span]] = {}
    for row, place in _matches(read_text(path, "UEM file"), "UEM", name):
        start, end = _span(row, place, lasting=False)
        stretches.setdefault(row["recording"], []).append(Span(start=start, end=end))
    if not stretches:
        raise InputError(f"{name} is empty. Write rows of: {_LAYOUTS['UEM']}.")
    return stretches


def _rows(text: str) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(text.split("\n"), 1):
        if (row := tidy(line)) and not row.startswith((";;", "#")):
            yield number, row


def _matches(text: str, kind: Kind, name: str) -> Iterator[tuple[re.Match[str], str]]:
    """Each row, with the opening of an error about it."""
    check_written_lines(text, name, limits.TIMED_WORDS if kind == "CTM" else limits.SEGMENTS)
    for number, row in _rows(text):
        place = f"{name}, line {number},"
        if match := _ROWS[kind].fullmatch(row):
            yield match, place
        elif kind != "RTTM" or row.startswith("SPEAKER ") or not _RTTM_TYPE.match(row):
            raise InputError(f"{place} is no {kind} row. Write it as: {_LAYOUTS[kind]}.")


def _span(row: re.Match[str], place: str, *, lasting: bool) -> tuple[float, float]:
    """With `lasting`, the second time is a duration."""
    start = seconds(row["start"].replace(",", "."), "start", place) or 0.0
    end = seconds(row["end"].replace(",", "."), "duration" if lasting else "end", place) or 0.0
    end = round(start + end, 6) if lasting else end
    check_order(min(start, end) if lasting else start, end, place)
    return start, max(start, end)


def _channel(label: str) -> int | None:
    """`A` and `1` are the first."""
    if label.isdecimal():
        return max(int(label) - 1, 0)
    return ord(label.lower()) - ord("a") if len(label) == 1 else None


def _words(text: str) -> str:
    """The first of each `{ um / uh }`, without the `;tags` that a word may carry."""
    text = re.sub(r"(?<=[^\s\\]);(?=[;\w])\S*", "", text).replace("\\;", ";")
    text = re.sub(r"\{([^{}/]*+)/[^{}]*+\}", r"\1", text)
    return " ".join(word for word in text.split() if word != "@")


def _read_stm(rows: Iterator[tuple[re.Match[str], str]]) -> Transcript:
    segments, findings = [], []
    for row, place in rows:
        start, end = _span(row, place, lasting=False)
        text = _words(row["text"] or "")
        if text.upper() == _UNSCORED:
            message = f"{UNSCORED_NOTE}{row['recording']}."
            findings.append(Finding(code="unparsed", message=message, start=start, end=end))
        elif text:
            segment = Segment(
                recording=row["recording"], start=start, end=end, text=text, speaker=row["speaker"]
            )
            segments.append(segment)
    return Transcript(segments=tuple(segments), findings=tuple(findings))


def _ctm_words(text: str, name: str) -> Iterator[Spoken]:
    """Of alternatives, the first."""
    passed_over = False
    from_zero = re.search(r"\s0\s", text) and any(
        row["channel"] == "0" for row, _ in _matches(text, "CTM", name)
    )
    for row, place in _matches(text, "CTM", name):
        if row["text"].startswith("<ALT"):
            passed_over = row["text"] == "<ALT>"
        elif not passed_over:
            start, end = _span(row, place, lasting=True) if row["start"] else (None, None)
            sure = row["confidence"] or ""
            confidence = float(sure) if re.fullmatch(r"0?\.\d+|[01](?:\.0*)?", sure) else None
            word = Word(text=_words(row["text"]), start=start, end=end, confidence=confidence)
            label = row["channel"]
            channel = int(label) if from_zero and label.isdecimal() else _channel(label)
            speaker = None if row["speaker"] in ("NA", "<NA>", "null") else row["speaker"]
            yield Spoken(word, speaker, channel, row["recording"])
