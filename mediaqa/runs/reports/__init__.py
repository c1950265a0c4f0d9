"""The files of a run's folder. All are made from the store, and can be made again at any time."""

from collections.abc import Callable

from filelock import FileLock

from mediaqa.errors import InputError
from mediaqa.runs.folder import PAGES, RunFolder
from mediaqa.runs.reports.junit import junit
from mediaqa.runs.reports.markdown import markdown
from mediaqa.runs.reports.overview import overview_page
from mediaqa.runs.reports.pages import write_pages
from mediaqa.runs.reports.tables import csv_lines, json_lines
from mediaqa.runs.results import RunResult
from mediaqa.runs.summary import summarize_run
from mediaqa.storage.files import write_atomically

FILES = ("results.csv", "results.jsonl", "junit.xml", "summary.md", "report.html")
OUTPUTS = (*FILES, PAGES)


def write_reports(run: RunFolder, note: Callable[[str], None] = lambda _: None) -> RunResult:
    """Judge the run as it stands, with people's rulings, and bring its files up to date.

    A page is written only if its case has changed. `note` is told what takes time.
    """
    lock = FileLock(run.path / ".reports.lock", mode=0o600)
    try:
        with lock:
            for draft in (*run.path.glob(".mediaqa-*.tmp"), *run.path.glob("*/.mediaqa-*.tmp")):
                draft.unlink(missing_ok=True)  # Left by a run that was killed while writing.
            result = summarize_run(run, [*run.cases()])
            plan = run.plan
            write_atomically(run.path / "junit.xml", junit(result), private=True)
            write_atomically(run.path / "summary.md", markdown(result, plan), private=True)
            write_atomically(run.path / "results.csv", csv_lines(result), private=True)
            write_atomically(run.path / "results.jsonl", json_lines(run, result), private=True)
            write_atomically(run.path / "report.html", overview_page(result, plan), private=True)
            write_pages(run, result, note)
    except OSError as error:
        raise InputError(f"Cannot write in {run.path}: {error.strerror or error}.") from error
    return result


def remove_reports(run: RunFolder) -> None:
    """Before new work begins, so that a run which is cut short leaves no old verdict standing."""
    for name in FILES:
        try:
            (run.path / name).unlink(missing_ok=True)
        except OSError as error:
            raise InputError(
                f"Cannot replace {run.path / name}: {error.strerror}. Close it and run this again."
            ) from error
