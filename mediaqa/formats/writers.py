"""Write segments in formats that the readers take back.

A subtitle needs a start and an end, which a segment may lack. Whatever is made up so that it can
be shown, or left out because the format has no place for it, is logged as a warning.
"""

import csv
import html
import io
import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import PurePath

from mediaqa.errors import InputError
from mediaqa.formats.reply_cues import ESTIMATED_END, OWN_NOTE
from mediaqa.formats.rows import FORMULA_MARKS
from mediaqa.formats.summary import QUESTION, UNDETERMINED
from mediaqa.formats.times import NO_TIME, clock
from mediaqa.formats.transcripts import spoken_in_one_recording
from mediaqa.results import Transcript
from mediaqa.segments import Segment

EXTENSIONS = (".srt", ".vtt", ".rttm", ".csv", ".txt")
"""The fields under which a text holds what is no statement about the recording."""

_SOURCES = {"seen": "(seen)", "heard": "(heard)", "both": "(seen and heard)"}
_OVERRIDE = ("{\\", "&#123;\\")
"""How a style override begins, which many players obey, and its escape."""
_READING_SPEED = 12
"""Characters a second, for how long to show a segment that has no end."""
_SHORTEST_SHOWING = 1.5

_log = logging.getLogger(__name__)


@dataclass
class _Cue:
    start: float
    end: float
    estimated: bool
    lines: list[str]


def write_segments(result: Transcript, extension: str, *, name: str = "recording") -> str:
    """The content of a file with one of the `EXTENSIONS`.

    `name` is the recording's id in an RTTM file, where the result does not know one.
    """
    extension = extension.casefold()
    if extension not in EXTENSIONS:
        raise InputError(f"Cannot write {extension!r} files. Use {', '.join(EXTENSIONS)}.")
    if extension in (".rttm", ".csv"):
        if result.questions or result.undetermined:
            _log.warning("%s has no place for open questions or abstentions.", extension)
        name = PurePath(result.recording.path).stem if result.recording else name
        return _csv(result.segments) if extension == ".csv" else _rttm(result.segments, name)
    try:
        spoken_in_one_recording(result, "The transcript")
    except InputError as error:
        cause = str(error).rpartition(". ")[0]
        raise InputError(
            f"{cause}, so it cannot be {extension}. Use .json, .csv or .rttm."
        ) from None
    segments = [segment for segment in result.segments if segment.text.strip()]
    notes = [f"{QUESTION}: {_one_line(text)}" for text in result.questions]
    notes += [f"{UNDETERMINED}: {_one_line(text)}" for text in result.undetermined]
    if extension == ".txt":
        blocks = ([_text_line(segment) for segment in segments], notes)
        return "\n".join("\n".join(block) + "\n" for block in blocks if block)
    duration = result.recording.duration if result.recording else None
    cues = _cues(segments, duration, vtt=extension == ".vtt")
    if estimated := sum(cue.estimated for cue in cues):
        _log.warning("%d subtitle(s) had no usable end time, and got an estimated one.", estimated)
    return _vtt(cues, notes) if extension == ".vtt" else _srt(cues, notes)


def _rttm(segments: Sequence[Segment], name: str) -> str:
    """Other programs divide a row at white space, so names get underscores."""
    rows = [
        f"SPEAKER {'_'.join((s.recording or name).split())} 1 {s.start:.3f} {s.end - s.start:.3f} "
        f"<NA> <NA> {'_'.join(s.speaker.split())} <NA> <NA>\n"
        for s in segments
        if s.speaker and s.start is not None and s.end is not None and s.end >= s.start
    ]
    if segments and not rows:
        raise InputError(
            "No segment has a speaker, a start and an end, so there can be no RTTM. "
            "Use .json or .csv."
        )
    if left_out := len(segments) - len(rows):
        _log.warning("%d segment(s) lack a speaker, a start or an end, and are left out.", left_out)
    return "".join(rows)


def _csv(segments: Sequence[Segment]) -> str:
    """No cell can run as a formula, and a byte-order mark tells Excel of any accents."""
    worded = not segments or any(segment.text for segment in segments)
    columns = [
        column
        for column in ("recording", "start", "end", "speaker", "name", "tag", "source", "text")
        if column in ("start", "end", "speaker")
        or (worded if column == "text" else any(getattr(s, column) for s in segments))
    ]
    table = io.StringIO()
    writer = csv.writer(table, lineterminator="\n")
    writer.writerow(columns)
    writer.writerows([safe_cell(getattr(s, column)) for column in columns] for s in segments)
    text = table.getvalue()
    return text if text.isascii() else f"\ufeff{text}"


def safe_cell(value: str | float | None) -> str:
    """One line that no spreadsheet runs as a formula."""
    if not isinstance(value, str):
        return "" if value is None else f"{value:.6f}".rstrip("0").rstrip(".")
    text = _one_line(value)
    # Where semicolons divide cells, a spreadsheet would also start one after each in the words.
    text = re.sub(r";(?=[=+@-])", "; ", text)
    return f"'{text}" if text.lstrip("'").startswith(FORMULA_MARKS) else text


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _labels(segment: Segment) -> list[str]:
    tag = [f"[{segment.tag}]"] if segment.tag else []
    return tag + ([_SOURCES[segment.source]] if segment.source else [])


def _speaker(segment: Segment) -> str:
    name = f" (says: {segment.name})" if segment.name and segment.name != segment.speaker else ""
    return _one_line(segment.speaker + name) if segment.speaker else ""


def _text_line(segment: Segment) -> str:
    """`[0:12-0:20.5] [MEDIA] (heard) Agent: words`, with only what is known."""
    parts = _labels(segment)
    if segment.start is not None:
        until = "" if segment.end is None else f"-{_exact(segment.end)}"
        parts.insert(0, f"[{_exact(segment.start)}{until}]")
    if speaker := _speaker(segment):
        parts.append(f"{speaker}:")
    return " ".join([*parts, _one_line(segment.text)])


def _exact(seconds: float) -> str:
    """Past an hour there is always a fraction, so that the last field cannot pass for one."""
    whole, milliseconds = divmod(round(max(seconds, 0) * 1000), 1000)
    fraction = f".{milliseconds:03}".rstrip("0") if milliseconds else ".0" * (whole >= 3600)
    return clock(whole) + fraction


def _cues(segments: list[Segment], duration: float | None, *, vtt: bool) -> list[_Cue]:
    """Cues in time order. A segment with no time is shown, and marked, with the one before it."""
    starts = [segment.start for segment in segments if segment.start is not None]
    if segments and not starts:
        raise InputError("No segment has a time, so there can be no subtitles. Use .txt or .json.")
    ordered = sorted({*starts, *([] if duration is None else [duration])})
    following = dict(pairwise(ordered))
    cues: list[_Cue] = []
    early: list[str] = []
    for segment in segments:
        start, end, line = segment.start, segment.end, _cue_line(segment, vtt=vtt)
        if start is None:
            (cues[-1].lines if cues else early).append(f"{NO_TIME} {line}")
        elif end is not None and round(end * 1000) > round(start * 1000):
            cues.append(_Cue(start, end, False, [line]))
        else:
            end = start + max(_SHORTEST_SHOWING, len(segment.text) / _READING_SPEED)
            end = max(min(end, following.get(start, end)), start + 0.002)
            cues.append(_Cue(start, end, True, [line]))
    if cues:
        cues[0].lines[1:1] = early
    if untimed := len(segments) - len(starts):
        _log.warning("%d segment(s) have no time. They are marked %s.", untimed, NO_TIME)
    return sorted(cues, key=lambda cue: cue.start)


def _cue_line(segment: Segment, *, vtt: bool) -> str:
    speaker, text = _speaker(segment), _one_line(segment.text)
    if vtt:
        words = html.escape(" ".join([*_labels(segment), text]), quote=False)
        voice = f"<v {html.escape(speaker, quote=False)}>" if speaker else ""
        return voice + words.replace(*_OVERRIDE)
    line = " ".join([*_labels(segment), *([f"{speaker}:"] if speaker else []), text])
    # SRT has no escapes of its own, so only what a player would obey is changed.
    line = re.sub(r"&(?=#?\w+;)|<(?=[\w/|])|(?<=-)>", lambda mark: html.escape(mark[0]), line)
    return line.replace(*_OVERRIDE)


def _timing(cue: _Cue, point: str) -> str:
    def stamp(seconds: float) -> str:
        whole, milliseconds = divmod(round(max(seconds, 0) * 1000), 1000)
        return f"{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02}{point}{milliseconds:03}"

    return f"{stamp(cue.start)} --> {stamp(cue.end)}"


def _srt(cues: list[_Cue], notes: list[str]) -> str:
    if notes:
        _log.warning("SRT has no place for open questions or abstentions. Use .vtt to keep them.")
    return "".join(
        "\n".join([str(number), _timing(cue, ","), *cue.lines, "\n"])
        for number, cue in enumerate(cues, 1)
    )


def _vtt(cues: list[_Cue], notes: list[str]) -> str:
    blocks = ["WEBVTT"]
    if any(cue.estimated for cue in cues):
        blocks.append(f"{OWN_NOTE} the true end of a cue named {ESTIMATED_END} is unknown.")
    for number, cue in enumerate(cues, 1):
        name = f"{number} {ESTIMATED_END}" if cue.estimated else str(number)
        blocks.append("\n".join([name, _timing(cue, "."), *cue.lines]))
    blocks += [f"NOTE {html.escape(note, quote=False)}" for note in notes]
    return "\n\n".join(blocks) + "\n"
