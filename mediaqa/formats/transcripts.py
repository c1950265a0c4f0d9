"""Transcript files, told apart by their content and never by their name.

Each format has a strict reader, which refuses what it cannot read. The forgiving reader of models'
replies takes over only where a file shows a model's hand, and what it had to mend is reported.
"""

import logging
import re
from os import PathLike
from pathlib import Path

from mediaqa import limits
from mediaqa.errors import InputError
from mediaqa.formats.dialogue import is_exported, read_dialogue
from mediaqa.formats.nist import nist_kind, read_nist
from mediaqa.formats.records import ACCEPTED, LayoutError, check_usable
from mediaqa.formats.replies import check_duration, parse_reply, with_defects
from mediaqa.formats.reply_cues import OWN_NOTE
from mediaqa.formats.reply_words import is_remark
from mediaqa.formats.rows import is_workbook
from mediaqa.formats.segment_json import json_body, json_values, read_own_result, read_segments
from mediaqa.formats.subtitles import MEANT_AS_TIMING, is_subtitles, read_subtitles
from mediaqa.formats.tables import read_table, read_workbook
from mediaqa.formats.textfiles import given_text, read_text, unify_lines
from mediaqa.formats.vendors import VENDOR_KEYS, NoticeError, is_vendors, read_vendor
from mediaqa.results import Transcript

_REPLY_MARKS = re.compile(
    r"^```|</think>|<(?:think|thinking|reasoning)>|\[(?:MEDIA|CONTEXT|ASSUMPTION|time unknown)\b"
    r"|\((?:says: |(?:seen|heard|seen and heard)\))|^\[?\s{0,20}\{\s{0,20}\""
    rf"|^{OWN_NOTE}|^\W{{0,4}}(?:NOTE )?(?:Open questions?|Cannot be determined)\b",
    re.MULTILINE,
)
_MAY_HOLD_TIMES = re.compile(
    r"^[^\w\n]{0,6}\d|[\[(|=] ?\"?\d|^\W{0,4}(?i:start|time)\w*:", re.MULTILINE
)
_ANSWER_KEYS = re.compile(
    r"""["'](?:text|answer|summary|transcript\w*|\w*questions|undetermined)["'] ?:""", re.IGNORECASE
)
"""A model's answer may be JSON with no times at all, under keys that say what it is."""
_TURN_KEYS = re.compile(
    r"""["'](?:speaker\w*|role|tag|agent|customer|text|answer|summary)["'] ?:""",
    re.IGNORECASE,
)
_FIELDS = re.compile(r"\w[\w ]{0,30}: [^;]*+; \w[\w ]{0,30}: ")
"""What the reader of replies makes of a row in which it finds no words."""
_FOREIGN = (
    (r"\[Script Info\]", "SubStation Alpha subtitles"),
    (r"(?i:<\?xml|<!doctype|<html|<tt\b)", "XML or HTML"),
    (r"\{\d+\}\{\d+\}|Scenarist_SCC", "frame-counted subtitles"),
    (r'File type = "ooTextFile', "a Praat TextGrid"),
    (r"#EXTM3U", "a playlist"),
)
_NEVER_PROSE = ".srt .vtt .sbv .rttm .stm .ctm .uem .json .jsonl .csv .tsv .xlsx".split()

_log = logging.getLogger(__name__)


def read_transcript(
    path: str | PathLike[str], *, allow_empty: bool = False, text: str | None = None
) -> Transcript:
    """Read any transcript file, in time order. The segments of an RTTM file have no text.

    With `allow_empty`, a file with no words is a transcript in which nothing is said.
    `text` is the file's, if it has been read already.
    """
    name = f"The transcript {path}"
    transcript, own = _read(path, name, None, converting=False, text=text)
    if own:
        return transcript
    if not transcript.segments and not allow_empty:
        raise InputError(f"{name} holds no words. {ACCEPTED}")
    for finding in transcript.findings:
        if finding.code in ("truncated", "repaired", "guessed-time-format"):
            _log.warning("%s: %s", path, finding.message)
    return _in_time_order(transcript)


def transcript_in(text: str, name: str) -> Transcript:
    """Read a transcript that is given as text, such as in a cell. `name` opens any error."""
    transcript, _ = _read("", name, None, converting=False, text=given_text(text, name))
    if not transcript.segments:
        raise InputError(f"{name} holds no words. {ACCEPTED}")
    return _in_time_order(transcript)


def parse_file(path: str | PathLike[str], *, duration: float | None = None) -> Transcript:
    """Read any transcript or saved reply, with its defects as findings. It is not masked."""
    check_duration(duration)
    name = f"The file {path}"
    transcript, own = _read(path, name, duration, converting=True)
    if not (own or transcript.segments or transcript.questions or transcript.undetermined):
        causes = (f.message for f in transcript.findings if "holds no words" not in f.message)
        raise InputError(f"{name} holds no words. {next(causes, ACCEPTED)}")
    return transcript


def parse_text(text: str, *, duration: float | None = None) -> Transcript:
    """Read a reply, whose defects are never errors, or a vendor's JSON or NIST rows."""
    check_duration(duration)
    name = "The text"
    unified = unify_lines(given_text(text, name))
    if is_vendors(unified):
        transcript = _read_json(json_values(unified, name), name)
    elif (kind := nist_kind(unified)) and kind != "TRN":
        transcript = read_nist(unified, kind, name)
    else:
        return parse_reply(text, duration=duration, ending=True)
    return with_defects(_in_time_order(transcript), duration)


def is_program_written(text: str) -> bool:
    """Whether a text is in a format that is never a document, even where it is damaged."""
    if json_body(text):
        return VENDOR_KEYS.search(text) is not None or is_vendors(text)
    return nist_kind(text) not in (None, "TRN")


def spoken_in_one_recording(transcript: Transcript, name: str) -> Transcript:
    """The transcript, if it can stand for one call. `name` opens the error."""
    check_usable(transcript, name)
    recordings = list(dict.fromkeys(s.recording for s in transcript.segments if s.recording))
    if len(recordings) > 1:
        listed = ", ".join(recordings[:3]) + (", ..." if recordings[3:] else "")
        raise InputError(
            f"{name} holds {len(recordings)} recordings ({listed}). Give a file with only one."
        )
    if transcript.segments and not any(segment.text for segment in transcript.segments):
        raise InputError(f"{name} says who speaks when, but holds no words. Give one that does.")
    return transcript


def _read(
    path: str | PathLike[str],
    name: str,
    duration: float | None,
    *,
    converting: bool,
    text: str | None = None,
) -> tuple[Transcript, bool]:
    """The transcript, and whether it is one of mediaqa's own results."""

    def examined(transcript: Transcript) -> Transcript:
        return with_defects(_in_time_order(transcript), duration) if converting else transcript

    def as_reply(text: str) -> Transcript:
        return parse_reply(text, duration=duration, ending=True, name=name)

    if text is None and is_workbook(path):
        return examined(read_workbook(path, name)), False
    text = read_text(path, "file" if converting else "transcript") if text is None else text
    body, may_be_reply = json_body(text), len(text) <= limits.PROSE.most
    if body is None and may_be_reply and _is_reply(text):
        return as_reply(text), False
    if body is None and (kind := nist_kind(text)):
        return examined(read_nist(text, kind, name)), False
    try:
        data = json_values(body, name) if body else None
        if isinstance(data, dict) and "format_version" in data:
            own = read_own_result(data, name)
            return with_defects(own, duration) if duration else own, True
        strict = _read_json(data, name) if body else _read_layout(text, name, converting)
    except InputError as error:
        if isinstance(error, limits.LimitError) or not may_be_reply or is_program_written(text):
            raise
        reply = as_reply(text)
        if not _stands_in(reply, text, error, converting=converting):
            raise
        return reply, False
    if strict is None:
        return _read_prose(path, text, name, duration, converting=converting), False
    if not may_be_reply:
        return examined(strict), False
    if converting and body and not (_beyond_replies(strict) or VENDOR_KEYS.search(text)):
        reply = as_reply(text)
        if reply.segments or not strict.segments:
            return reply, False
    if not converting or body:
        return examined(strict), False
    strict = with_defects(strict, duration)
    if any(finding.code == "past-end" for finding in strict.findings):
        reply = as_reply(text)
        if any(finding.code == "guessed-time-format" for finding in reply.findings):
            return reply, False
    return strict, False


def _read_json(data: object, name: str) -> Transcript:
    return read_vendor(data, name) or read_segments(data, name)


def _read_layout(text: str, name: str, converting: bool) -> Transcript | None:
    for pattern, kind in _FOREIGN:
        if re.match(pattern, text.lstrip()):
            raise LayoutError(f"{name} looks like {kind}, which mediaqa cannot read. {ACCEPTED}")
    if is_subtitles(text):
        return read_subtitles(text, name, any_order=converting)
    return read_table(text, name)


def _read_prose(
    path: str | PathLike[str], text: str, name: str, duration: float | None, *, converting: bool
) -> Transcript:
    """Turns or plain sentences. Models write times in more ways than people do."""
    transcript = Transcript(segments=tuple(read_dialogue(text, name)))
    timed = _timed(transcript)
    if is_exported(text):
        return transcript
    if converting or (timed < len(transcript.segments) and _MAY_HOLD_TIMES.search(text)):
        reply = parse_reply(text, duration=duration, ending=True, name=name)
        if converting or _timed(reply) > max(timed, len(reply.segments) / 2):
            transcript = reply
    suffix = Path(path).suffix.casefold()
    if suffix in _NEVER_PROSE and transcript.segments and not _labelled(transcript):
        raise InputError(
            f"{name} is not laid out as {suffix} files are: it has no times or speakers. "
            "Mend it, or name it .txt if it is plain text."
        )
    return transcript


def _is_reply(text: str) -> bool:
    """Whether a text has a model's labels, or its remark above or below labelled lines."""
    first, _, rest = text.strip().partition("\n")
    last = rest.rpartition("\n\n")[2]
    remarks = (line for line in (first, last) if len(line) < 200 and "\n" not in line)
    framed = ":" in rest and any(is_remark(line, beside_labels=False) for line in remarks)
    return framed or _REPLY_MARKS.search(text) is not None


def _stands_in(reply: Transcript, text: str, error: InputError, *, converting: bool) -> bool:
    """Whether the forgiving reading of a refused file found its structure and names its defects."""
    codes = {finding.code for finding in reply.findings} - {"loop", "past-end"}
    if any(MEANT_AS_TIMING.search(segment.text[:200]) for segment in reply.segments):
        return False
    if isinstance(error, NoticeError):
        return False
    if _labelled(reply) * 2 <= len(reply.segments):
        worded = any(segment.words for segment in reply.segments)
        return converting and not worded and _ANSWER_KEYS.search(text) is not None
    if sum(bool(_FIELDS.match(s.text)) for s in reply.segments) * 2 > len(reply.segments) > 1:
        return False
    if json_body(text) and not (_timed(reply) or _TURN_KEYS.search(text)):
        return False
    named = {"truncated", "repaired"}
    if converting:
        named |= {"out-of-order", "guessed-time-format"}
    if is_subtitles(text):
        return converting and "truncated" in codes
    if isinstance(error, LayoutError) or "```" in text or (converting and json_body(text)):
        return True
    return bool(codes & named) or not codes


def _beyond_replies(transcript: Transcript) -> bool:
    """Whether it holds something that the reader of replies has no place for."""
    return bool(transcript.settings or transcript.language) or any(
        s.recording or s.words or s.channel is not None or not s.text for s in transcript.segments
    )


def _timed(transcript: Transcript) -> int:
    return sum(segment.start is not None for segment in transcript.segments)


def _labelled(transcript: Transcript) -> int:
    return sum(bool(s.start is not None or s.speaker or s.tag) for s in transcript.segments)


def _in_time_order(transcript: Transcript) -> Transcript:
    if _timed(transcript) < len(transcript.segments):
        return transcript
    ordered = sorted(transcript.segments, key=lambda s: (s.recording or "", s.start or 0.0))
    return transcript.model_copy(update={"segments": tuple(ordered)})
