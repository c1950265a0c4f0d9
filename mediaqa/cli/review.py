"""`mediaqa review`."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from mediaqa.cli import options, output
from mediaqa.cli.options import option
from mediaqa.errors import InputError

if TYPE_CHECKING:
    from mediaqa.reviewing.session import Review

_QUEUE, _PAGE, _FILES = "The queue", "The page", "Without the page"


def review(
    source: Annotated[
        Path,
        Argument(
            metavar="SOURCE",
            help="A run's folder, a check or spot check saved with -o, or a recording.",
        ),
    ],
    file: Annotated[
        Path | None,
        Argument(metavar="FILE", help="After a recording: its transcript or timed summary."),
    ] = None,
    reviewer: Annotated[
        str | None, Option(metavar="NAME", help="Who decides. Left out, your login name.")
    ] = None,
    mask: options.Mask = None,
    sample: Annotated[
        str | None, option(_QUEUE, "N|all", "The size of the random sample. At first: 30.")
    ] = None,
    seed: Annotated[int | None, option(_QUEUE, "N", "Which sample. At first: 0.")] = None,
    items: Annotated[
        str | None,
        option(_QUEUE, "KINDS", "Sample only claims, timestamps or turns. At first: auto."),
    ] = None,
    top: Annotated[int | None, option(_QUEUE, "N", "Only the N worst flagged items.")] = None,
    margin: Annotated[
        str | None, option(_QUEUE, "RATE", "The margin wanted on the error rate. At first: 5%.")
    ] = None,
    port: Annotated[int, option(_PAGE, "N", "The port on 127.0.0.1. 0 is any free one.")] = 0,
    no_browser: Annotated[
        bool, option(_PAGE, None, "Only print the link.", "--no-browser")
    ] = False,
    result: Annotated[bool, option(_FILES, None, "Print the result so far.", "--result")] = False,
    as_json: Annotated[
        bool, option(_FILES, None, "Print the result as JSON, and nothing else.", "--json")
    ] = False,
    export: Annotated[Path | None, option(_FILES, "FILE", "Save every decision as CSV.")] = None,
    sheet: Annotated[
        Path | None, option(_FILES, "FOLDER", "Write the open items as a spreadsheet with clips.")
    ] = None,
    filled: Annotated[
        Path | None, option(_FILES, "FILE", "Take in that sheet, as .xlsx or CSV.", "--import")
    ] = None,
    save_references: Annotated[
        Path | None,
        option(_FILES, "FOLDER", "Save fully reviewed transcripts as references, with a suite."),
    ] = None,
) -> None:
    """Listen to what was flagged and to a random sample, decide, and get a true error rate.

    \b
    mediaqa review run/ --top 20 --sample 50
    mediaqa review call.wav call.vtt --sample 3
    mediaqa review run/ --sheet listening/
    mediaqa review run/ --import listening/review.xlsx
    """
    from mediaqa.reviewing.opening import open_run
    from mediaqa.reviewing.outcome import outcome_of
    from mediaqa.reviewing.sampling import read_settings
    from mediaqa.reviewing.session import Review
    from mediaqa.reviewing.telling import print_review
    from mediaqa.runs.reports import FILES
    from mediaqa.text.masking import compile_patterns

    settings, patterns = read_settings(sample, seed, items, margin), tuple(mask or ())
    compile_patterns(patterns)
    if top is not None and top < 0:
        raise InputError(f"--top is {top}. Give a number, 0 or more.")
    who = (reviewer or "").strip()[:100] or _login()
    output.format_of(export, (".csv",))
    output.progress(f"Reading {file or source}...")
    with open_run(source, file, settings.get("kinds"), patterns) as run:
        opened = Review(run, top=top, mask=patterns)
        opened.adjust(**settings)
        if export:
            reports = (run.path / name for name in FILES)
            output.check_outputs([export], [source, file, filled, *reports, *opened.inputs()])
        if result or as_json or export or sheet or filled or save_references:
            _exchange(opened, who, filled, export, sheet, save_references)
        else:
            _serve(opened, who, port, browser=not no_browser)
        opened.update_reports()
        if result or as_json or not sheet:
            output.show(outcome_of(opened), print_review, as_json=as_json)
        if opened.changes and opened.has_reports:
            output.note(f"Report: {run.path / 'report.html'}")


def _exchange(
    review: "Review",
    who: str,
    filled: Path | None,
    export: Path | None,
    sheet: Path | None,
    references: Path | None,
) -> None:
    from mediaqa.report.wording import counted
    from mediaqa.reviewing.references import SUITE, save_references
    from mediaqa.reviewing.sheet_export import write_sheet
    from mediaqa.reviewing.sheet_import import import_sheet
    from mediaqa.reviewing.table import decisions_csv
    from mediaqa.storage.files import write_atomically

    if filled:
        new, stale = import_sheet(review, filled, who)
        output.note(f"Took in {counted(new, 'new answer')}{f', {stale:,} stale' * bool(stale)}.")
        review.update_reports()
    if export:
        write_atomically(export, decisions_csv(review))
        output.note(f"Decisions: {export}")
    if references:
        for path in save_references(review, references):
            output.note(f"Reference: {path}")
        output.note(f"Suite: {references / SUITE}")
    if sheet:
        output.progress("Cutting the clips...")
        path, count = write_sheet(review, sheet)
        output.note(f"Sheet: {path}, with {counted(count, 'item')}. Keep its clips beside it.")


def _serve(review: "Review", who: str, port: int, *, browser: bool) -> None:
    import threading
    import webbrowser

    from mediaqa.reviewing.web.server import Server

    if not (review.order or review.flagged):
        advice = "Try --items auto." if review.settings.kinds else "Finish the run first."
        raise InputError(f"{review.run.plan.source} has no item to review. {advice}")
    server = Server(review, who, review.run.path / "references", port)
    output.note(f"Review: {server.link}")
    output.note("Every decision is saved at once. Ctrl-C ends the review.")
    if browser:
        threading.Thread(target=webbrowser.open, args=(server.link,), daemon=True).start()
    with suppress(KeyboardInterrupt):
        server.run()
    review.refresh()


def _login() -> str:
    import getpass

    try:
        return getpass.getuser()
    except (OSError, KeyError, ImportError):
        return "unnamed"
