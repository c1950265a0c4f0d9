"""A score as text for a terminal or a log."""

from collections.abc import Sequence

from rich.cells import cell_len
from rich.console import Console

from mediaqa.report import score_tables as tables
from mediaqa.report.terminal import Page, print_findings
from mediaqa.report.wording import counted, printable
from mediaqa.score_results import ScoreResult

_CONFUSIONS = 8
_RECORDINGS = 10


def print_score(result: ScoreResult, console: Console) -> None:
    """Print each hypothesis's rates, then how they compare, then the limits."""
    page, names = Page(console), tables.short_names(result)
    for each in (result, *result.others):
        count = f", {counted(len(each.recordings), 'recording')}" * (len(each.recordings) > 1)
        page.line((names[each.hypothesis], "bold"), f" against {names[each.reference]}{count}")
        console.print()
        _print_hypothesis(page, each)
        console.print()
    page.line((tables.conventions(result), "dim"))
    page.heading("Comparisons", result.comparisons)
    for comparison in result.comparisons:
        style = "bold" if comparison.significant else ""
        page.line((tables.comparison_line(comparison, names), style), lead=["  - "])
    page.line((tables.comparison_caveat(result.comparisons), "dim"), lead=["  "])
    if result.gates:
        console.print()
    for each in (result, *result.others):
        for gate in each.gates:
            whose = f"{names[each.hypothesis]}: " if result.others else ""
            page.outcome(gate.passed, whose + tables.gate_line(gate))


def _print_hypothesis(page: Page, result: ScoreResult) -> None:
    rows = list(tables.rows(result, result.settings["tolerance"]))
    intervals = any(row.interval for row in rows)
    cells = [["", "All", *["95% interval"] * intervals, *map(str.title, result.thirds)]]
    cells += [[row.title, row.value, *[row.interval] * intervals, *row.thirds] for row in rows]
    print_table(page, cells)
    page.console.print()
    width = max(len(row.title) for row in rows) + 2
    for row in rows:
        if row.detail:
            page.line(row.detail, lead=[(f"  {row.title:<{width}}", "dim")])
    if common := result.confusions[:_CONFUSIONS]:
        page.heading("Commonest confusions", common)
        for pair in common:
            page.line(f"{pair.reference} -> {pair.hypothesis}", lead=[f"{pair.count:>5}  "])
    if len(result.recordings) > 1:
        worst, titles = tables.worst_first(result)[:_RECORDINGS], tables.main_rates(result)
        page.heading("Recordings with the most errors", worst)
        cells = [
            [r.name, *(tables.main_rates(r).get(title, "-") for title in titles)] for r in worst
        ]
        print_table(page, [["", *titles], *cells])
    print_findings(page, result.findings)
    page.heading("Not measured", result.notes)
    for note in result.notes:
        page.line((note, "dim"), lead=["  - "])


def print_table(page: Page, cells: Sequence[Sequence[str]]) -> None:
    """The first row is the header. Rows are never wrapped, so that the columns stay columns."""
    cells = [[printable(cell) for cell in row] for row in cells]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    for index, (title, *values) in enumerate(cells):
        text = f"  {title}{' ' * (widths[0] - cell_len(title))}"
        text += "".join(f"  {v:>{width}}" for v, width in zip(values, widths[1:], strict=True))
        page.row(text, "" if index else "dim")
