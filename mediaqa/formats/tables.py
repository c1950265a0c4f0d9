"""The rows of a CSV file or an Excel workbook as a transcript."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from os import PathLike

from mediaqa import limits
from mediaqa.errors import InputError
from mediaqa.formats.markup import tidy
from mediaqa.formats.records import field_of, read_record, refuse_milliseconds
from mediaqa.formats.reply_words import is_role
from mediaqa.formats.rows import DIVIDERS, Row, csv_rows, first_rows, sheet_rows, unescaped
from mediaqa.formats.textfiles import check_written_lines
from mediaqa.formats.times import parse_time
from mediaqa.results import Transcript

_TITLE_ROWS = 12
_TIMES = ("start", "end", "length")
_WHISPER_HEADER = "start\tend\ttext\n"
_NAME_COLUMNS = "Name its columns in a first row, such as: start, end, speaker, text."


def read_table(text: str, name: str) -> Transcript | None:
    """`None` if the text is no table. `name` opens any error."""
    if text.startswith(_WHISPER_HEADER) and not re.search(r"^\d*[.:,]", text, re.MULTILINE):
        # Whisper's own tables count whole milliseconds under these headings, and quote nothing.
        check_written_lines(text, name)
        lines = text.split("\n")[1:]
        rows = [(number, line.split("\t", 2)) for number, line in enumerate(lines, 2) if line]
        if any(len(cells[0]) > 3 or len("".join(cells[1:2])) > 3 for _, cells in rows):
            return _read_rows(["start ms", "end ms", "text"], rows, name, "\t")
    if re.search(r"^\|", text[:4000], re.MULTILINE):
        return None  # A Markdown table is left to the reader of replies.
    samples = {divider: [*_tidied(first_rows(text, divider))] for divider in DIVIDERS}
    for find in (_named_columns, _evident_columns):
        for divider, sample in samples.items():
            if found := find(sample):
                header_line, columns = found
                body = (row for row in csv_rows(text, divider, name) if row[0] > header_line)
                return _read_rows(columns, _tidied(body), name, divider)
    if any(map(_is_grid, samples.values())):
        raise InputError(f"{name} is a table with no column of words. {_NAME_COLUMNS}")
    return None


def read_workbook(path: str | PathLike[str], name: str) -> Transcript:
    """Read the one sheet that holds a transcript."""
    sheets = {title: [*_tidied(rows)] for title, rows in sheet_rows(path, name).items()}
    for find in (_named_columns, _evident_columns):
        found = {title: header for title, rows in sheets.items() if (header := find(rows[:40]))}
        if len(found) > 1:
            raise InputError(
                f"{name} has a transcript on several sheets ({', '.join(found)}). "
                "Save each as a file of its own."
            )
        for title, (header_line, columns) in found.items():
            body = (row for row in sheets[title] if row[0] > header_line)
            return _read_rows(columns, body, f"{name}, sheet {title}", None)
    raise InputError(f"{name} has no sheet with a column of words. {_NAME_COLUMNS}")


def _tidied(rows: Iterable[Row]) -> Iterator[Row]:
    tidied = ((line, [*map(tidy, cells)]) for line, cells in rows)
    return (row for row in tidied if any(row[1]))


def _named_columns(rows: list[Row]) -> tuple[int, list[str]] | None:
    """The header's line and its cells, below any title rows."""
    for line, cells in rows[:_TITLE_ROWS]:
        fields = {field_of(cell)[0] for cell in cells if not cell.endswith((".", "?", "!"))}
        worded = fields & {"text", "words"} and fields & {"start", "speaker", "name", "recording"}
        if (worded or {"start", "speaker"} <= fields) and all(len(cell) < 60 for cell in cells):
            return line, cells
    return None


def _evident_columns(rows: list[Row]) -> tuple[int, list[str]] | None:
    """With no header: one or two columns of times, one of speakers or both, and then the words."""
    if not rows or not 2 <= len(rows[0][1]) <= limits.COLUMNS.most:
        return None
    columns: list[str] = []
    for index in range(len(rows[0][1]) - 1):
        cells = [row[index] if index < len(row) - 1 else "" for _, row in rows]
        if all(map(_is_time, cells)) and "end" not in columns:
            columns.append("end" if "start" in columns else "start")
        elif "speaker" not in columns and _are_speakers(cells):
            columns.append("speaker")
        else:
            break
    worded = any(any(map(str.isalpha, "".join(row[len(columns) :]))) for _, row in rows)
    plain = len(columns) > 1 or (columns and len(rows) > 1 and _is_even(rows))
    numbered = [row[0] for _, row in rows] == [str(n) for n in range(1, len(rows) + 1)]
    if numbered and len(rows) > 2:
        rest = _evident_columns([(line, row[1:]) for line, row in rows])
        return rest and (0, ["number", *rest[1]])
    return (0, [*columns, "text"]) if plain and worded else None


def _is_time(cell: str) -> bool:
    return bool(re.fullmatch(r"\d+(?:[.,]\d+)?", cell)) or parse_time(cell) is not None


def _are_speakers(cells: list[str]) -> bool:
    if not all(re.fullmatch(r"[^\W\d][\w.'’-]*(?: [\w.'’-]+){0,2}", cell) for cell in cells):
        return False
    return all(map(is_role, cells)) or (
        1 < len(set(cells)) <= len(cells) * 0.75 and all(map(str.istitle, cells))
    )


def _is_even(rows: list[Row]) -> bool:
    return len({len(cells) for _, cells in rows}) == 1


def _is_grid(rows: list[Row]) -> bool:
    """Rows of one width under a row of single words or numbers, which speech hardly gives."""
    return (
        len(rows) > 1
        and len(rows[0][1]) > 1
        and _is_even(rows)
        and all(re.fullmatch(r"[\w.-]*\w(?: \w+)?", cell) for cell in rows[0][1])
        and (len(rows[0][1]) > 2 or any(map(_is_time, rows[1][1])))
    )


def _read_rows(
    columns: list[str], rows: Iterable[Row], name: str, divider: str | None
) -> Transcript:
    while not columns[-1]:
        columns = columns[:-1]
    fields = [field_of(column)[0] for column in columns]
    worded = "text" in fields or "words" in fields
    if not worded and (None in fields or not {"end", "length"} & set(fields)):
        raise InputError(f"{name} is a table with no column of words. {_NAME_COLUMNS}")
    listed = [*islice(rows, limits.SEGMENTS.most + 1)]
    limits.SEGMENTS.check(len(listed), name)
    segments = []
    for line, cells in listed:
        place = f"{name}, row {line},"
        if cells[: len(columns)] == columns:
            continue
        if any(cells[len(columns) :]):
            if divider is None or fields[-1] != "text":
                raise InputError(f"{place} has more cells than the header. {_NAME_COLUMNS}")
            last = len(columns) - 1  # The words hold the divider, unquoted.
            joint = {",": ", ", ";": "; "}.get(divider, " ")
            cells = [*cells[:last], joint.join(filter(None, cells[last:]))]
        elif divider and len(cells) <= fields.index("text" if "text" in fields else fields[-1]):
            raise InputError(f"{place} has fewer cells than the header. Mend or remove it.")
        values = {
            column: _value(cell, field, divider)
            for column, field, cell in zip(columns, fields, cells, strict=False)
        }
        segment = read_record(values, place, needs_text=False)
        if segment.text or not worded:
            segments.append(segment)
    refuse_milliseconds(segments, name)
    return Transcript(segments=tuple(segments))


def _value(cell: str, field: str | None, divider: str | None) -> str:
    if field in _TIMES and divider == ";" and re.fullmatch(r"\d+,\d+", cell):
        return cell.replace(",", ".")  # Semicolons are used because the comma is the decimal mark.
    return unescaped(cell)
