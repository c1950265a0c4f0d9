"""A needle test as text for a terminal."""

from rich.console import Console

from mediaqa.needle_results import NeedleResult
from mediaqa.report import needle_wording as words
from mediaqa.report.answers import print_estimate
from mediaqa.report.score_terminal import print_table
from mediaqa.report.terminal import Page
from mediaqa.results import Result


def print_needle(result: NeedleResult, console: Console) -> None:
    """Print a table for each model, kind and strategy, and what they show."""
    page = Page(console)
    if not result.trials:
        for estimate in result.estimates:
            print_estimate(Result(estimate=estimate), console)
        return
    page.line(("Needle test: ", "bold"), words.about(result))
    for conclusion in result.conclusions:
        console.print()
        page.line((words.title(conclusion), "bold underline"))
        print_table(page, words.table(words.cells_for(result, conclusion), result.unit))
        console.print()
        for line in words.findings_of(conclusion):
            page.line(line, lead=["  "])
    page.heading("Compared on the same trials", result.comparisons)
    for comparison in result.comparisons:
        page.line(comparison.message, lead=[f"  {comparison.kind}: "])
    if remarks := words.remarks(result):
        console.print()
    for remark in remarks:
        page.line((remark, "dim"))
    if result.gate:
        console.print()
        page.outcome(bool(result.passed), result.gate)
