"""A run on the terminal."""

from rich.console import Console
from rich.table import Table
from rich.text import Text

from mediaqa.report.answers import described
from mediaqa.report.terminal import UNDER_OUTCOME, Page
from mediaqa.report.wording import counted, printable
from mediaqa.runs.reports.sections import Cell, Section, headline, sections
from mediaqa.runs.results import RunEstimate, RunResult
from mediaqa.runs.summary import worst_first
from mediaqa.runs.work.coordinator import duration

_MOST_CASES = 10
_MOST_PROBLEMS = 3
_MOST_ROWS = 12
_MOST_GROUP_COLUMNS = 4
_STYLES = {"failed": "red", "errored": "red", "passed": "green", "pending": "yellow", "": ""}


def print_run(result: RunResult, console: Console) -> None:
    """The tables, the worst cases, and last, where the eye comes to rest, the outcome."""
    page = Page(console)
    if result.estimate:
        _print_estimate(page, result.estimate)
        return
    for section in sections(result):
        _print_section(page, section)
    worst = [case for case in worst_first(result.cases) if case.status in ("failed", "errored")]
    page.heading("Worst cases", worst)
    # Some of each, so that a few bad rows are not hidden behind many failed calls.
    errored = [case for case in worst if case.status == "errored"][: _MOST_CASES // 2]
    for case in (
        *[c for c in worst if c.status == "failed"][: _MOST_CASES - len(errored)],
        *errored,
    ):
        lead = (f"{case.status:<9}", _STYLES[case.status])
        page.line((case.id, "bold"), f": {case.headline}", lead=[lead])
        for line in (*(case.broken if case.limits else ()), *case.problems[:_MOST_PROBLEMS]):
            page.line(line, lead=[" " * 9 + "- "])
    behind = [case for case in result.behind_gates() if case.status == "passed"]
    page.heading("Behind the broken gates", behind)
    for case in behind:
        page.line((case.id, "bold"), f": {case.headline}")
    console.print()
    page.outcome(result.passed, headline(result) + ".")
    counts = (f"{count:,} {status}" for status, count in result.counts.items())
    page.line(", ".join(counts), lead=[UNDER_OUTCOME])


def _print_section(page: Page, section: Section) -> None:
    page.console.print()
    page.line((section.title, "bold underline"))
    for note in section.notes:
        page.line(note)
    if not section.rows:
        return
    table = Table(box=None, pad_edge=False, header_style="dim")
    most = _MOST_GROUP_COLUMNS if section.headings[1] == "Cases" else None
    for heading in section.headings[:most]:
        table.add_column(Text(printable(heading)), overflow="fold")
    for row in section.rows[:_MOST_ROWS]:
        table.add_row(*map(_text, row[:most]))
    page.console.print(table)
    if (more := len(section.rows) - _MOST_ROWS) > 0:
        page.line((f"And {more:,} more, in the report.", "dim"))


def _text(cell: Cell) -> Text:
    aside = f" ({printable(cell.aside)})" if cell.aside else ""
    return Text.assemble((printable(cell.text), _STYLES[cell.tone]), (aside, "dim"))


def _print_estimate(page: Page, estimate: RunEstimate) -> None:
    if not estimate.cases:
        page.line("Nothing is left to do.")
    else:
        page.line(
            (f"About {estimate.hours:,.2f} hours ({duration(estimate.hours * 3600)})", "bold"),
            f" for {counted(estimate.cases, 'case')} with {estimate.recorded_hours:,.2f} hours of "
            f"recordings, on {counted(estimate.jobs, 'worker')}.",
        )
    if estimate.usage:
        page.line(f"Providers: roughly {described(estimate.usage)}.")
    for note in estimate.notes:
        page.line((note, "dim"))
