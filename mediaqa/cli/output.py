"""Where results go: standard output, and files that never replace an input."""

import io
import os
import sys
from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import mediaqa
from mediaqa.errors import InputError

if TYPE_CHECKING:
    from rich.console import Console

    from mediaqa.results import CheckResult, Result, SpotcheckResult, Transcript
    from mediaqa.score_results import ScoreResult
    from mediaqa.segments import Record

R = TypeVar("R", bound="Record")
C = TypeVar("C", "CheckResult", "SpotcheckResult", "ScoreResult")
T = TypeVar("T", bound="Transcript")
SEGMENT_FORMATS = (".json", ".srt", ".vtt", ".rttm", ".csv", ".txt")
REPORT_FORMATS = (".json", ".html", ".txt")
_TEXT_WIDTH = 100


def check_outputs(outputs: Iterable[Path | None], inputs: Iterable[Path | str | None]) -> None:
    """Refuse a bad destination now, rather than after the work."""
    taken = [Path(path) for path in inputs if path]
    for output in filter(None, outputs):
        if output.is_dir():
            raise InputError(f"Cannot write {output}: it is a folder. Name a file.")
        if any(_same_file(output, other) for other in taken):
            raise InputError(f"{output} is also an input or another output. Choose another name.")
        taken.append(output)


def format_of(output: Path | None, known: Collection[str]) -> str | None:
    """The extension of `-o`, which chooses its format."""
    if output and output.suffix.casefold() not in known:
        raise InputError(f"Cannot tell the format of {output}. End it in {', '.join(known)}.")
    return output.suffix.casefold() if output else None


def show(result: R, printer: Callable[[R, "Console"], None], *, as_json: bool) -> None:
    """Print a result to standard output. JSON is always UTF-8."""
    from rich.console import Console

    if as_json:
        sys.stdout.buffer.write(as_json_text(result).encode("utf-8", "replace"))
        sys.stdout.buffer.flush()
    else:
        printer(result, Console())


def deliver(
    result: T, printer: Callable[[T, "Console"], None], saved: Path | None, *, as_json: bool
) -> None:
    """Print or save a model's result. An estimate is only printed."""
    from mediaqa.report.answers import print_estimate

    if result.estimate:
        show(result, print_estimate, as_json=as_json)
    elif as_json or not saved:
        show(result, printer, as_json=as_json)
    if saved and not result.estimate:
        try:
            save(result, saved)
        except InputError:
            if not as_json:  # It may have been paid for.
                show(result, printer, as_json=False)
            raise
    note_usage(result)


def save(result: "Transcript", path: Path, *, name: str | None = None) -> None:
    """Write segments in the format of the extension, and tell the findings that would go unseen."""
    from mediaqa.formats.writers import write_segments
    from mediaqa.report.wording import clock_range, printable
    from mediaqa.storage.files import write_atomically

    extension = path.suffix.casefold()
    text = (
        as_json_text(result)
        if extension == ".json"
        else write_segments(result, extension, name=name or path.stem)
    )
    write_atomically(path, text)
    for finding in result.findings:
        place = ", ".join(filter(None, [finding.code, clock_range(finding.start, finding.end)]))
        note(printable(f"! {finding.message} ({place})"))
    note(f"Saved: {path}")


def save_reports(
    result: C,
    printer: Callable[[C, "Console"], None],
    saved: Path | None,
    html: Path | None,
    *,
    audio: bool,
    frames: bool = True,
    mask: Iterable[str],
) -> None:
    """Write what `-o` and `--html` ask for."""
    from mediaqa.storage.files import write_atomically

    extension = format_of(saved, REPORT_FORMATS)
    if saved and extension != ".html":
        text = as_json_text(result) if extension == ".json" else as_plain_text(result, printer)
        write_atomically(saved, text)
        note(f"Saved: {saved}")
    for page in filter(None, [html, saved if extension == ".html" else None]):
        mediaqa.write_report(result, page, audio=audio, frames=frames, mask=mask)
        note(f"Report: {page}")


def note_usage(result: "Result") -> None:
    """Say what a model really used."""
    from mediaqa.report.answers import usage_line

    sys.stdout.flush()
    if line := usage_line(result):
        note(line)


def as_json_text(result: "Record") -> str:
    """A result as `--json` prints it."""
    import json

    return json.dumps(result.model_dump(), indent=2, ensure_ascii=False) + "\n"


def as_plain_text(result: R, printer: Callable[[R, "Console"], None]) -> str:
    """A result as the terminal shows it, without colours."""
    from rich.console import Console

    text = io.StringIO()
    printer(result, Console(file=text, width=_TEXT_WIDTH, color_system=None))
    return text.getvalue()


def note(message: str) -> None:
    """Tell the user something that is not part of the result."""
    print(message, file=sys.stderr, flush=True)


def progress(message: str) -> None:
    """Say what takes the time, to a person only."""
    if sys.stderr.isatty():
        note(message)


def _same_file(first: Path, second: Path) -> bool:
    try:
        return first.samefile(second)
    except (OSError, ValueError):
        return os.path.normcase(os.path.realpath(first)) == os.path.normcase(
            os.path.realpath(second)
        )
