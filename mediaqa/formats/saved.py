"""A summary as statements, from text, a vendor's file or one of mediaqa's own results."""

from dataclasses import replace
from os import PathLike

from pydantic import ValidationError

from mediaqa import limits
from mediaqa.errors import InputError
from mediaqa.formats.jsontext import loaded
from mediaqa.formats.records import check_usable
from mediaqa.formats.rows import is_workbook
from mediaqa.formats.segment_json import check_counts
from mediaqa.formats.summary import Statement, read_summary
from mediaqa.formats.textfiles import given_text, read_text
from mediaqa.formats.vendors import vendor_summary
from mediaqa.results import FORMAT_VERSION, Answer, Transcript
from mediaqa.segments import Segment
from mediaqa.text.masking import Patterns, mask_text

_NAME = "The summary"


def read_statements(summary: str | Answer, patterns: Patterns = ()) -> tuple[list[Statement], str]:
    """The statements, masked, and the summary's own words as they were written.

    Of a result only the segments count, each as the line of its number.
    """
    given = summary if isinstance(summary, Transcript) else given_text(summary, _NAME)
    given = own_result(given) or given if isinstance(given, str) else given
    if isinstance(given, str):
        return read_summary(given) and read_summary(mask_text(given, patterns)), given
    limits.SUMMARY.check(sum(len(segment.text) for segment in given.segments), _NAME)
    check_usable(given, _NAME)
    lines = [_line(segment) for segment in given.segments]
    statements = [
        replace(
            statement,
            line=number,
            tag=segment.tag or statement.tag,
            source=segment.source or statement.source,
            start=statement.start if segment.start is None else segment.start,
            end=statement.end if segment.start is None else segment.end,
        )
        for number, (segment, line) in enumerate(zip(given.segments, lines, strict=True), 1)
        for statement in _read(mask_text(line, patterns))
    ]
    if not statements:
        raise InputError("The summary has no segments. Give one with at least one statement.")
    return statements, "\n".join(lines)


def summary_in(transcript: str | PathLike[str] | Transcript | None) -> str:
    """The summary that a vendor's transcript file holds."""
    if transcript is None or isinstance(transcript, Transcript):
        raise InputError("There is no summary to check. Give one with --summary.")
    name = f"The file {transcript}"
    text = "" if is_workbook(transcript) else read_text(transcript, "transcript")
    if found := vendor_summary(text, name):
        return found
    raise InputError(f"{name} holds no summary of its own. Give one with --summary.")


def _line(segment: Segment) -> str:
    return " ".join([*([f"{segment.speaker}:"] if segment.speaker else []), *segment.text.split()])


def _read(line: str) -> list[Statement]:
    """A line that looks like a heading or broken JSON is still something that a model said."""
    try:
        return read_summary(line)
    except InputError:
        return [Statement(line=1, text=line)] if any(map(str.isalnum, line)) else []


def own_result(text: str) -> Answer | None:
    """The result that `text` is the JSON of, if it is one. Any with segments is a summary."""
    data = loaded(text, _NAME)
    if not (isinstance(data, dict) and {"format_version", "segments"} <= data.keys()):
        return None
    if "claims" in data:
        raise InputError("The summary is the result of a check. Give the summary that it checked.")
    if data["format_version"] != FORMAT_VERSION:
        raise InputError("The summary was written by another version of mediaqa. Upgrade mediaqa.")
    check_counts(data["segments"], _NAME)
    try:
        return Answer.model_validate({"task": "summarize", **data})
    except ValidationError as error:
        place = ".".join(map(str, error.errors()[0]["loc"]))
        raise InputError(f"The summary is damaged at {place}. Write it again.") from None
