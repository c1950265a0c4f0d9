"""The rows of an export, with the line breaks inside its cells kept."""

import csv
import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from mediaqa import limits
from mediaqa.errors import InputError
from mediaqa.formats.jsontext import loaded
from mediaqa.formats.markup import tidy
from mediaqa.formats.rows import check_cells, is_workbook, sheet_rows, unescaped
from mediaqa.formats.textfiles import check_written_lines, read_text, unify_lines

_DIVIDERS = ",;\t|"
_FENCE = re.compile(r"\A```\w*$|^```\Z", re.MULTILINE)
_JSON = re.compile(r'\s*(?:\[\s*)?\{\s*"')
_TITLE_ROWS = 20
_MOST_REREADINGS = 20


class Row(NamedTuple):
    """A row's cells by heading, or why it cannot be read."""

    line: int
    cells: dict[str, str]
    error: str | None = None


Cells = tuple[int, list[str] | str]
"""A line number, and the cells or an error."""
Fit = Callable[[Sequence[str]], int]
"""How many of the headings are ones that a run needs."""


def read_rows(path: Path, fit: Fit) -> tuple[list[str], Iterable[Row]]:
    """The headings and the rows below them. The row that fits best, near the top, is the header."""
    name = f"The export {path}"
    tables: Sequence[Callable[[], Iterable[Cells]]]
    if is_workbook(path):
        sheets = sheet_rows(path, name)
        fitting = [title for title, rows in sheets.items() if _header(rows, fit)[0][0] > 1]
        if len(fitting) > 1:
            raise InputError(
                f"{name} has calls on several sheets ({', '.join(fitting)}). "
                "Save each as a file of its own."
            )
        tables = [rows.__iter__ for rows in sheets.values()]
    else:
        text = _FENCE.sub("", read_text(path, "export").rstrip())
        if text and (_JSON.match(text) or path.suffix.casefold() == ".jsonl"):
            return _json_rows(text, name)
        lines = text.split("\n")
        for divider in _DIVIDERS:
            check_cells(text, divider, name)
        tables = [partial(_csv_rows, lines, divider, name) for divider in _DIVIDERS]
    headers = [_header(table(), fit) for table in tables]
    if not any(headings for _, _, headings in headers):
        raise InputError(f"{name} is empty. Export the calls again.")
    best = max(range(len(tables)), key=lambda index: headers[index][0])
    _, line, headings = headers[best]
    limits.COLUMNS.check(len(headings), name)
    below = (number for number, _ in tables[best]() if number > line)
    count = sum(1 for _ in islice(below, limits.ROWS.most + 1))
    _check_size(count, sum(map(bool, headings)), name)
    names = _distinct(headings)
    return names, (
        _row(number, cells, names)
        for number, cells in tables[best]()
        if number > line and (isinstance(cells, str) or [*map(tidy, cells)] != headings)
    )


def _check_size(rows: int, columns: int, name: str) -> None:
    """Every case gets a value for every heading, however short its row."""
    limits.ROWS.check(rows, name)
    limits.COLUMNS.check(columns, name)
    limits.CELLS.check(rows * columns, name)


def _header(rows: Iterable[Cells], fit: Fit) -> tuple[tuple[int, int], int, list[str]]:
    """How well the likeliest header fits, its line and its cells."""
    candidates = [
        ((fit(cells), sum(map(bool, cells))), line, [*map(tidy, cells)])
        for line, row in islice(rows, _TITLE_ROWS)
        if not isinstance(row, str) and (cells := row[: limits.COLUMNS.most + 1])
    ]
    return max(candidates, key=lambda each: each[0], default=((0, 0), 0, []))


def _distinct(headings: Sequence[str]) -> list[str]:
    names: list[str] = []
    for number, heading in enumerate(headings, 1):
        names.append(f"{heading} {number}" if heading and heading in names else heading)
    return names


def _row(line: int, cells: list[str] | str, names: Sequence[str]) -> Row:
    if isinstance(cells, str):
        return Row(line, {}, cells)
    named = {name: _text(cell) for name, cell in zip(names, cells, strict=False) if name}
    width = max(index for index, name in enumerate(names) if name) + 1
    if any(cells[width:]):
        return Row(line, named, "has more cells than the header. Put quotation marks around text.")
    return Row(line, named)


def _text(cell: str) -> str:
    """Excel spells out a carriage return, and gives a plain date a time."""
    cell = re.sub(r"\A(\d{4}-\d\d-\d\d) 00:00:00\Z", r"\1", cell.replace("_x000D_", ""))
    return unescaped(unify_lines(cell))


def _csv_rows(lines: Sequence[str], divider: str, name: str) -> Iterator[Cells]:
    """After a row with a broken quotation, go on at the next line, so that it swallows no other."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.TEXT_BYTES.most))
    first = reread = 0
    while first < len(lines):
        rest = (lines[index] + "\n" for index in range(first, len(lines)))
        reader = csv.reader(rest, delimiter=divider, skipinitialspace=True, strict=True)
        begins = first
        try:
            for cells in reader:
                if any(cells := [cell.strip() for cell in cells]):
                    yield begins + 1, cells
                begins = first + reader.line_num
            return
        except csv.Error:
            reread += first + reader.line_num - begins - 1
            if reread > _MOST_REREADINGS * len(lines) + 100_000:
                raise InputError(
                    f"{name} has quotation marks that are not closed in many rows, such as at "
                    f"line {begins + 1}. Export it again."
                ) from None
            # Tab-separated files often leave quotation marks as they were spoken.
            plain = [cell.strip() for cell in lines[begins].split("\t")]
            broken = "has a quotation mark that is not closed or not doubled. Mend it."
            yield begins + 1, plain if divider == "\t" else broken
            first = begins + 1


def _json_rows(text: str, name: str) -> tuple[list[str], list[Row]]:
    values: Iterable[tuple[int, object]]
    if text.lstrip().startswith("["):
        if not isinstance(whole := loaded(text, name), list):
            raise InputError(f"{name} is not valid JSON. Export it again, best as JSON Lines.")
        limits.ROWS.check(len(whole), name)
        values = enumerate(whole, 1)
    else:
        check_written_lines(text, name, limits.ROWS)
        lines = enumerate((line.strip().rstrip(",") for line in text.split("\n")), 1)
        kept = ((number, line) for number, line in lines if line and line[0] not in "#/")
        values = ((number, loaded(line, f"{name}, line {number},")) for number, line in kept)
    rows: list[Row] = []
    headings: dict[str, None] = {}
    for line, value in values:
        if isinstance(value, dict):
            rows.append(Row(line, {tidy(key): _as_cell(each) for key, each in value.items()}))
            headings |= dict.fromkeys(rows[-1].cells)
        else:
            rows.append(Row(line, {}, "is not a JSON object. Mend it."))
        _check_size(len(rows), len(headings), name)
    return [*headings], rows


def _as_cell(value: object) -> str:
    if isinstance(value, list) and all(isinstance(item, str | int | float) for item in value):
        text = "".join(f"{item}\n" for item in value)
    elif isinstance(value, dict | list):
        text = json.dumps(value, ensure_ascii=False, indent=1)
    else:
        text = "" if value is None else str(value).strip()
    return unify_lines(text)
