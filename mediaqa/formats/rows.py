"""CSV files and Excel workbooks as numbered rows of text, whatever the rows mean.

A cell keeps its line breaks, and empty rows are left out. `name` opens any error.
"""

import csv
import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Iterator, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from mediaqa import limits
from mediaqa.errors import InputError

DIVIDERS = "\t;,|"
FORMULA_MARKS = ("=", "+", "-", "@")
"""A spreadsheet runs a cell that opens with one of these, unless an apostrophe comes first."""

Row = tuple[int, list[str]]
"""The line or row number that a person would look for, and the cells."""

_CHUNK = 1 << 20
_WIDEST_ROW, _LAST_ROW = 16_384, 1_048_576
"""Excel's own limits."""
_READ_WHOLE = ("xl/styles.xml", "xl/workbook.xml", "[Content_Types].xml")


def csv_rows(text: str, divider: str, name: str) -> Iterator[Row]:
    """Each row, with the line on which it begins. An unclosed quotation mark is an error."""
    check_cells(text, divider, name)
    # Tab-separated files often leave quotation marks as they were spoken.
    unquoted = divider == "\t" and re.search(r'(?:^|\t)"(?:[^"]|"")*+(?:"[^\t\n]|\Z)', text)
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))  # A cell can hold a whole call.
    reader = csv.reader(
        (line[0] for line in re.finditer(r"[^\n]*\n|[^\n]+", text)),
        delimiter=divider,
        skipinitialspace=True,
        quoting=csv.QUOTE_NONE if unquoted else csv.QUOTE_MINIMAL,
        strict=True,
    )
    line, count = 1, 0
    try:
        for cells in reader:
            if any(cells := [cell.strip() for cell in cells]):
                limits.ROWS.check(count, name)  # The header is no row.
                count += 1
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{name}, row {line}, cannot be read as CSV ({error}). Check its quotation marks."
        ) from None


def check_cells(text: str, divider: str, name: str) -> None:
    """Refuse a table that would fill the memory, before it is divided."""
    limits.CELLS.check(text.count(divider), name)


def first_rows(text: str, divider: str) -> list[Row]:
    """The top of a text, read forgivingly, to find its divider and header by.

    Each row has the line on which it ends.
    """
    reader = csv.reader(
        io.StringIO(text[:20_000]).readlines()[:40], delimiter=divider, skipinitialspace=True
    )
    rows = [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
    return [row for row in rows if any(row[1]) and not row[1][0].startswith("sep=")]


def unescaped(cell: str) -> str:
    """A cell without the apostrophe that kept it from running as a formula."""
    escaped = cell.startswith("'") and cell.lstrip("'").startswith(FORMULA_MARKS)
    return cell[1:] if escaped else cell


def is_workbook(path: str | PathLike[str]) -> bool:
    """Whether a file is an Excel workbook, whatever its name."""
    try:
        if not Path(path).is_file():
            return False
        with zipfile.ZipFile(path) as archive:
            return "xl/workbook.xml" in archive.namelist()
    except (OSError, ValueError, NotImplementedError, zipfile.BadZipFile):
        return False


def sheet_rows(path: str | PathLike[str], name: str) -> dict[str, list[Row]]:
    """The rows of each visible sheet, by its title. A formula gives its last value."""
    from openpyxl import load_workbook

    sheets: dict[str, list[Row]] = {}
    rows = cells = characters = 0
    try:
        _check_unpacked(path, name)
        with Path(path).open("rb") as file, warnings.catch_warnings(action="ignore"):
            book = load_workbook(file, read_only=True, data_only=True, keep_links=False)
            for sheet in (each for each in book.worksheets if each.sheet_state == "visible"):
                sheet.reset_dimensions()  # Some programs state a size that is too small.
                sheets[sheet.title] = []
                for number, row in enumerate(sheet.iter_rows(), 1):
                    if number > _LAST_ROW:
                        raise limits.ROWS.error(name)
                    shown = _shown_row(row)
                    cells += len(shown) or 1
                    limits.CELLS.check(cells, name)
                    if any(shown):
                        limits.ROWS.check(rows, name)  # The header is no row.
                        # A text is stored once, however many cells show it.
                        rows, characters = rows + 1, characters + sum(map(len, shown))
                        limits.WORKBOOK_BYTES.check(characters, name)
                        sheets[sheet.title].append((number, shown))
    except limits.LimitError:
        raise
    except Exception as error:  # A damaged workbook fails with errors of many unrelated kinds.
        cause = type(error).__name__
        raise InputError(f"{name} is a damaged workbook ({cause}). Save it again.") from None
    return sheets


def _check_unpacked(path: str | PathLike[str], name: str) -> None:
    """Count what a workbook holds as it streams past. Parsed, it takes a hundred times as long."""
    with zipfile.ZipFile(path) as archive:
        members = archive.infolist()
        limits.WORKBOOK_BYTES.check(sum(member.file_size for member in members), name)
        cells = strings = 0
        for member in members:
            sheet = member.filename.startswith(("xl/worksheets/", "xl/sharedStrings"))
            if not (sheet or member.filename in _READ_WHOLE):
                continue
            tags = in_row = in_cell = 0
            with archive.open(member) as part:
                while chunk := part.read(_CHUNK):
                    found = sum(map(chunk.count, (b"<c ", b"<c>", b"<c/")))
                    cells, strings = cells + found, strings + chunk.count(b"<si")
                    tags += 0 if sheet else chunk.count(b"<")
                    in_row = 0 if b"<row" in chunk else in_row + found
                    in_cell = 0 if b"<" in chunk else in_cell + len(chunk)
                    limits.CELLS.check(max(cells, strings), name)
                    limits.STYLES.check(tags, name)
                    limits.PROSE.check(in_cell, f"{name}, in one cell,")
                    if in_row > _WIDEST_ROW:
                        raise limits.COLUMNS.error(name)


def _shown_row(row: Sequence[Any]) -> list[str]:
    """One column past the limit is kept, to be refused. Colour to a sheet's edge makes no cells."""
    shown = ["" if cell.value is None else _shown(cell) for cell in row[: limits.COLUMNS.most + 1]]
    while len(row) > limits.COLUMNS.most and shown and not shown[-1]:
        shown.pop()
    return shown


def _shown(cell: Any) -> str:
    """Excel keeps a typed `1:15` as an hour and a quarter, but shows it as it was meant."""
    value = cell.value
    if isinstance(value, datetime.time):
        value = datetime.datetime.combine(datetime.date.min, value) - datetime.datetime.min
    if isinstance(value, datetime.timedelta):
        minutes, milliseconds = divmod(round(value.total_seconds() * 1000), 60_000)
        shows_seconds = "s" in cell.number_format.lower()
        return (
            f"{minutes // 60}:{minutes % 60:02}" + f":{milliseconds / 1000:06.3f}" * shows_seconds
        )
    if isinstance(value, float):
        return f"{value:.15g}"
    return str(value).strip()
