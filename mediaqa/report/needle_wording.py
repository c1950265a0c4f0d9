"""The words that every report of a needle test shares."""

from collections.abc import Sequence

from mediaqa.needle_results import Cell, Conclusion, Condition, NeedleResult, Outcome, Rate
from mediaqa.report import wording
from mediaqa.report.overview import file_name

UNSCORED: dict[Outcome, str] = {"failed": "failed", "too-long": "too long", "unheard": "unheard"}


def length_name(length: float, unit: str) -> str:
    """Like `2h`, `1m30s` or `16k tokens`."""
    if unit == "tokens":
        is_round = length >= 1000 and length % 100 == 0
        return f"{length / 1000:g}k tokens" if is_round else f"{length:,.0f} tokens"
    minutes, seconds = divmod(round(length), 60)
    parts = zip((*divmod(minutes, 60), seconds), "hms", strict=True)
    return "".join(f"{number}{sign}" for number, sign in parts if number) or "0s"


def percent(share: float | None) -> str:
    """In whole points, since a cell has few trials."""
    return wording.percent(share, digits=0)


def interval(rate: Rate) -> str:
    return "-" if rate.low is None else f"{rate.low * 100:.0f}-{percent(rate.high)}"


def tally(rate: Rate) -> str:
    return f"{rate.count}/{rate.total}" if rate.total else "-"


def condition_name(condition: Condition) -> str:
    return f"{condition.model} ({condition.strategy})"


def title(condition: Condition) -> str:
    return f"{condition.model}, {condition.kind}, {condition.strategy}"


def cell_name(cell: Cell, unit: str) -> str:
    place = " ".join(filter(None, [cell.position, "at", length_name(cell.length, unit)]))
    return f"{place} ({title(cell)})"


def cells_for(result: NeedleResult, condition: Condition) -> list[Cell]:
    return [cell for cell in result.cells if title(cell) == title(condition)]


def unscored(cell: Cell) -> str:
    """Like `2 failed`, or for a cell with nothing else, `too long`."""
    counts = {name: cell.outcomes[key] for key, name in UNSCORED.items() if cell.outcomes[key]}
    if len(counts) == 1 and not cell.recall.total:
        return next(iter(counts))
    return ", ".join(f"{count} {name}" for name, count in counts.items())


def table(cells: Sequence[Cell], unit: str) -> list[list[str]]:
    """A header and a row for each cell, without the columns that no cell fills."""
    rows = [
        {
            "length": length_name(cell.length, unit),
            "position": cell.position or "",
            "span": "" if cell.span is None else length_name(cell.span, unit),
            "correct": tally(cell.recall),
            "recall": percent(cell.recall.rate),
            "95% interval": interval(cell.recall),
            "abstained": str(cell.outcomes["abstained"]),
            "wrong": str(cell.outcomes["wrong"]),
            "right time": tally(cell.on_time) if cell.on_time.total else "",
            "not scored": unscored(cell),
        }
        for cell in cells
    ]
    columns = [column for column in rows[0] if any(row[column] for row in rows)]
    return [columns, *([row[column] for column in columns] for row in rows)]


def findings_of(conclusion: Conclusion) -> list[str]:
    middle = [] if conclusion.kind == "absent" else [conclusion.middle.message]
    return [*middle, conclusion.length_message] if conclusion.recall.total else []


def about(result: NeedleResult) -> str:
    """The haystack, the size of the test and its seed."""
    given = result.settings.get("haystack")
    parts = [
        file_name(str(given)) if given else "a generated call",
        "needles on screen" if result.settings.get("on_screen") else None,
        wording.counted(len(result.trials), "trial"),
        f"seed {result.settings.get('seed')}",
    ]
    return ", ".join(filter(None, parts))


def remarks(result: NeedleResult) -> list[str]:
    """What bears on the whole test."""
    found = [finding.message for finding in result.findings]
    if result.replaced:
        why = "the local listener could not make out"
        why = "were in the text already" if result.unit == "tokens" else why
        found.append(f"Replaced: {wording.counted(result.replaced, 'needle')} that {why}.")
    errors: dict[tuple[str, Outcome], str] = {}
    for trial in result.trials:
        if trial.error:
            errors.setdefault((trial.model, trial.outcome), trial.error)
    return found + [f"First {UNSCORED[kind]}: {error}" for (_, kind), error in errors.items()]
