"""From what the user names to a run's folder.

A saved result, or a recording with a file, becomes a run of one case in a folder beside the file.
Its decisions, reports and gates then work as any run's do.
"""

from pathlib import Path
from typing import Any

from pydantic import ValidationError

from mediaqa.api.spotchecking import read_written
from mediaqa.checks.spot.summary import cited_line, sounds_spoken
from mediaqa.checks.spot.tokens import lines_of
from mediaqa.checks.spot.transcript import written_line
from mediaqa.errors import InputError
from mediaqa.formats.jsontext import loaded
from mediaqa.formats.rows import is_workbook
from mediaqa.formats.saved import read_statements
from mediaqa.formats.textfiles import read_text
from mediaqa.media.recording import Recording
from mediaqa.results import FORMAT_VERSION, CheckResult, Result, SpotcheckResult
from mediaqa.reviewing.calls import recording_at
from mediaqa.reviewing.sampling import stored_settings
from mediaqa.runs.cases import Case, Kind, Options
from mediaqa.runs.folder import Outcome, Plan, RunFolder
from mediaqa.runs.places import check_storable, is_run, shown_name
from mediaqa.runs.sources.paths import MEDIA_EXTENSIONS
from mediaqa.runs.tallies import Expected, tally_of
from mediaqa.storage.store import Store, fingerprint
from mediaqa.text.masking import compile_patterns, mask_segments

UNHEARD = "mediaqa did not listen to this recording. Any fault here was found by a person."
_WHAT = "Name a run's folder, a result saved with -o, or a recording and its transcript."


def open_run(source: Path, file: Path | None, kinds: object, mask: tuple[str, ...]) -> RunFolder:
    """`kinds` is what is to be sampled, if the user said. It settles what a doubtful file is."""
    if not source.exists():
        raise InputError(f"{source} does not exist. {_WHAT}")
    if source.is_dir():
        if file:
            raise InputError(f"{source} is a folder, and takes no second file. {_WHAT}")
        return RunFolder.open(source)
    if file is None and source.suffix.casefold() in MEDIA_EXTENSIONS:
        raise InputError(f"{source} is a recording. Name its transcript or timed summary after it.")
    named = file or source
    check_storable(source, named)
    folder = named.with_name(f"{named.name}.review")
    if is_run(folder):
        with RunFolder.open(folder) as before:
            kinds = stored_settings(before.store).kinds if kinds is None else kinds
            earlier = before.inputs(shown_name(named))
            mask = mask or (earlier.options.mask if earlier else ())
    recording = recording_at(source) if file else None
    saved = _saved(named)
    if saved and {"claims", "passed"} & saved.keys():
        result = _result(named, saved, recording)
    elif recording:
        result = _unheard(recording, named, kinds, mask)
    elif saved and isinstance(saved.get("recording"), dict):
        found = _located(str(saved["recording"].get("path")), named)
        result = _unheard(recording_at(found), named, kinds, mask)
    else:
        raise InputError(f"{source} is not the result of a check or a spot check. {_WHAT}")
    _keep(folder, named, result, mask)
    return RunFolder.open(folder)


def _saved(path: Path) -> dict[str, Any] | None:
    data = None if is_workbook(path) else loaded(read_text(path, "file"), f"The file {path}")
    if not (isinstance(data, dict) and "format_version" in data):
        return None
    if data["format_version"] != FORMAT_VERSION:
        raise InputError(f"{path} was written by another version of mediaqa. Upgrade mediaqa.")
    return data


def _result(path: Path, saved: dict[str, Any], recording: Recording | None) -> Result:
    if not {"claims", "lines"} & saved.keys():
        raise InputError(f"{path} is not the result of a check or a spot check. {_WHAT}")
    try:
        result = (CheckResult if "claims" in saved else SpotcheckResult).model_validate(saved)
    except ValidationError as error:
        place = ".".join(map(str, error.errors()[0]["loc"]))
        raise InputError(f"{path} is damaged at {place}. Save the result again.") from None
    if recording and not (result.recording and result.recording.sha256 == recording.info.sha256):
        raise InputError(f"{path} is not about {recording.info.path}. Name the one it checked.")
    if not result.recording:
        return result
    found = recording.path if recording else _located(result.recording.path, path)
    info = result.recording.model_copy(update={"path": str(found)})
    return result.model_copy(update={"recording": info})


def _located(recording: str, result: Path) -> Path:
    """A result names its recording as it was typed, in a folder that we do not know."""
    given = Path(recording)
    for path in (result.parent / given, given, result.parent / given.name):
        if path.is_file():
            return path.absolute()
    raise InputError(
        f"The recording of {result} is not at {recording}. "
        f"Name it first: mediaqa review RECORDING {result}"
    )


def _unheard(recording: Recording, file: Path, kinds: object, mask: tuple[str, ...]) -> Result:
    """The file's lines in the form of a spot check that has no verdicts."""
    patterns = compile_patterns(mask)
    forced: Any = {("timestamp",): "summary", ("turn",): "transcript"}
    given, summary = read_written(file, forced.get(kinds, "auto"), recording, patterns)
    info = recording.info.model_copy(update={"path": str(recording.path)})
    result = SpotcheckResult(recording=info, notes=(UNHEARD,), passed=True)
    if summary and not (given and sounds_spoken(given.segments)):
        statements = read_statements(summary, patterns)[0]
        cited = tuple(cited_line(each) for each in statements if each.start is not None)
        return result.model_copy(update={"kind": "summary", "lines": cited})
    assert given
    segments, spans = mask_segments(given.segments, patterns)
    lines = tuple(
        written_line(line).model_copy(
            update={"words": tuple(word for n in line.members for word in segments[n].words)}
        )
        for line in lines_of(segments)
        if line.start is not None
    )
    if not lines:
        raise InputError(
            f"{file} has no times, so there is no moment to play. Run mediaqa spotcheck or "
            "mediaqa check on it with -o result.json, and review that."
        )
    return result.model_copy(update={"lines": lines, "masked": (*given.masked, *spans)})


def _keep(folder: Path, file: Path, result: Result, mask: tuple[str, ...]) -> None:
    if folder.is_dir() and not is_run(folder) and any(folder.glob("[!.]*")):
        raise InputError(f"{folder} is in the way of this review's store. Move it away.")
    name, text = shown_name(file), result.model_dump_json()
    kind: Kind = "check" if isinstance(result, CheckResult) else "spotcheck"
    files = {"summary" if kind == "check" else "transcript": str(file.absolute())}
    files |= {"recording": result.recording.path} if result.recording else {}
    case = Case(id=name, name=name, kind=kind, files=files, options=Options(mask=mask))
    outcome = Outcome(
        type=type(result).__name__,
        digest=fingerprint(text),
        tally=tally_of(result, kind, Expected()),
    )
    new = not is_run(folder)
    with RunFolder(Store.for_run(folder)) as run, run.store.transaction():
        plan, baseline = (Plan(source=name, audio=1), None) if new else (run.plan, run.baseline)
        run.begin(plan, baseline, [case])
        run.finish(case, outcome, text, case)
