"""Rows in a reply: Markdown tables, and values divided by tabs, commas or semicolons."""

import csv
import re
from collections.abc import Iterator

from mediaqa.formats import markup, reply_labels, reply_words
from mediaqa.formats.keys import role_of
from mediaqa.formats.reply_draft import Draft, Piece
from mediaqa.formats.reply_records import read_record
from mediaqa.formats.stamps import STAMP

_MOST_CELL_LINES = 20
"""How many lines a quoted cell may run over."""
_RULE = re.compile(r"(?=[^|+]*+[|+])(?=[^-]*+-)[-:|+= \t]++")
_OPENS_ROW = re.compile(rf"\"?{STAMP}\"?([,;]) ?\"?{STAMP}\"?\1", re.IGNORECASE)
_DECIMALS = re.compile(r"\d{1,6}(?:\.\d{1,6})?([,;])\d{1,6}(?:\.\d{1,6})?\1(?=\"|[^\W\d])")


def read_rows(lines: list[str], draft: Draft) -> Iterator[str | Piece]:
    """Turn the lines that are rows of a table into pieces, and pass the others on."""
    columns: list[str] = []
    divider = ""
    taken = 0
    for index, line in enumerate(lines):
        if index < taken or _RULE.fullmatch(line):
            continue
        if columns and f'{divider}"' in line and divider != "|" and line.count('"') % 2:
            ahead = lines[index + 1 : index + _MOST_CELL_LINES]
            closes = next((n for n, more in enumerate(ahead, 1) if more.count('"') % 2), 0)
            line, taken = " ".join([line, *ahead[:closes]]), index + closes + 1
        below = next(filter(str.strip, lines[index + 1 : index + 3]), "")
        header = _header(line)
        if header and header[0] in below:
            divider, columns = header
        elif columns and divider in line and not reply_words.split_section(line)[0]:
            cut = index + 1 == len(lines) and line.startswith("|") and not line.endswith("|")
            if cut and lines[index - 1].endswith("|"):
                draft.report("truncated", "The table stops inside its last row.")
            yield _named_row(columns, _cells(line, divider), divider, draft) or ""
        else:
            columns = columns if not line.strip() and divider in "|\t" else []
            ruled = index + 1 < len(lines) and _RULE.fullmatch(lines[index + 1])
            if ruled and "|" in line and not re.search(r"\d", line):
                draft.leave_out("A table's heading", line)
            else:
                yield _unnamed_row(line)


def read_cells(cells: list[str]) -> Piece | None:
    """A row with no heading, where each cell shows by its form what it is. It needs a time."""
    piece, texts = Piece(), list[str]()
    if len(cells) > 2 and cells[0].isdigit() and ":" in cells[1]:
        cells = cells[1:]
    for cell in filter(None, map(markup.tidy, cells)):
        found = reply_labels.read_marker(cell.strip("[]()")) if len(cell) < 80 else None
        if found and found.start and piece.start:
            ends = not (piece.end or found.end or texts) and found.labels() == {"start"}
            found = Piece(end=found.start) if ends else None
        if found and not found.labels() & piece.labels():
            piece.fill(found)
        else:
            texts.append(cell)
    if len(texts) > 1 and len(texts[0]) < 80:
        head = reply_labels.read_head(f"{texts[0].rstrip(':')}:").piece
        if head.speaker is not None and not head.text:
            piece.fill(head)
            texts.pop(0)
    piece.text = " | ".join(texts)
    return piece if piece.text and piece.start else None


def _cells(line: str, divider: str) -> list[str]:
    if divider == "|":
        inner = line.strip().removeprefix("|").removesuffix("|")
        cells = [cell.replace("\\|", "|") for cell in re.split(r"(?<!\\)\|", inner)]
        return [markup.strip_emphasis(re.sub(r"<br ?/?>", " ", cell)) for cell in cells]
    try:
        return next(csv.reader([line], delimiter=divider, skipinitialspace=True))
    except csv.Error:
        return line.split(divider)


def _header(line: str) -> tuple[str, list[str]] | None:
    for divider in "|\t,;" if len(line) < 300 and not re.search(r"\d\d|[.?!]$", line) else "":
        cells = _cells(line, divider) if divider in line else []
        roles = {role_of(cell) for cell in cells} - {None, "bookkeeping"}
        named = len(roles) > 1 or ("start" in roles and divider == "|")
        if named and roles & {"start", "speaker", "kind"} and all(len(c) < 40 for c in cells):
            return divider, cells
    return None


def _named_row(columns: list[str], cells: list[str], divider: str, draft: Draft) -> Piece | None:
    roles = [role_of(column) for column in columns]
    if (extra := len(cells) - len(columns)) > 0:  # The words hold the divider, unquoted.
        at = roles.index("text") if "text" in roles else len(columns) - 1
        joint = " | " if divider == "|" else f"{divider} "
        cells[at : at + extra + 1] = [joint.join(cells[at : at + extra + 1])]
    piece, rest = read_record(zip(columns, cells, strict=False), draft)
    if not piece.text:
        named = len(rest) > 1
        piece.text = "; ".join(f"{key}: {cell}" if named else cell for key, cell in rest.items())
    elif rest:
        draft.leave_out("A cell", "; ".join(f"{key}: {cell}" for key, cell in rest.items()))
    if not piece.text and any(cells):
        draft.leave_out("A row with no words", " | ".join(cells))
    return piece if piece.text else None


def _unnamed_row(line: str) -> str | Piece:
    stripped = line.strip()
    opening = _DECIMALS.match(stripped) or _OPENS_ROW.match(stripped)
    if opening and "-->" not in line:
        cells = _cells(stripped, opening[1])
        named = len(cells) > 3 and reply_words.is_role(cells[2])
        cells[2 + named :] = [f"{opening[1]} ".join(cells[2 + named :])]
        return read_cells(cells) or line
    if stripped.startswith("|"):
        cells = _cells(stripped, "|")
        return read_cells(cells) or ": ".join(filter(None, cells))
    if stripped.count("\t") > 1 or stripped.count(" | ") > 1:
        cells = _cells(stripped, "\t" if "\t" in stripped else "|")
        if any(re.match(rf"\[?{STAMP}(?![.)] )", cell, re.IGNORECASE) for cell in cells[:2]):
            return read_cells(cells) or line
    return line
