"""Cases from an export: CSV, TSV, xlsx or JSON Lines, with a call in each row."""

import os
import re
import unicodedata
from collections.abc import Mapping
from pathlib import Path, PureWindowsPath
from typing import Any

from mediaqa.errors import InputError
from mediaqa.formats.markup import strip_bullet, tidy
from mediaqa.formats.rows import is_workbook
from mediaqa.runs.cases import Case, Options
from mediaqa.runs.sources.columns import check_roles, columns_of, names_files, recognised
from mediaqa.runs.sources.paths import Finder
from mediaqa.runs.sources.rows import Row, read_rows
from mediaqa.text.masking import Patterns, compile_patterns, mask_text

_TEXT_FILE = re.compile(
    r"[^\n]{1,500}\.(?:txt|md|jsonl?|srt|vtt|csv|tsv|xlsx|docx?|pdf|stm|ctm|rttm)", re.IGNORECASE
)
_ADDRESS = re.compile(r"(?!file:)[a-z][a-z\d+]+://\S+", re.IGNORECASE)
_NOTHING = {"", "-", "n/a", "null", "none", "nan", "#n/a"}
_LONGEST_GROUP = 200


def read_export(
    path: Path, options: Options, mapped: Mapping[str, str], root: Path | None
) -> list[Case]:
    """A case for each row. One that cannot be used holds its error."""
    name, mapped = f"The export {path}", check_roles(mapped)
    headings, rows = read_rows(path, lambda cells: len(recognised(cells, mapped)))
    columns = columns_of(headings, mapped, name)
    carried = [heading for heading in headings if heading and heading not in columns.values()]
    reader = _Reader(columns, carried, Finder(root or path.parent), options)
    unit = "row" if is_workbook(path) else "line"
    cases = [reader.case(row, f"{path.name}, {unit} {row.line},") for row in rows]
    if not cases:
        raise InputError(f"{name} has no rows below its header. Export the calls again.")
    return cases


def pairing(roles: set[str]) -> dict[str, Any]:
    """The kind of case that a call's inputs make, or what it lacks."""
    if "summary" in roles and roles & {"recording", "transcript"}:
        return {"kind": "check"}
    if {"recording", "transcript"} <= roles:
        return {"kind": "spotcheck"}
    lacks = "no summary and no transcript" if "recording" in roles else "no recording"
    return {"kind": "check", "error": f"has {lacks}."}


class _Reader:
    def __init__(
        self, columns: Mapping[str, str], carried: list[str], finder: Finder, options: Options
    ) -> None:
        self.columns, self.carried, self.finder, self.options = columns, carried, finder, options
        self.patterns: Patterns = compile_patterns(options.mask)
        self.spellings: dict[tuple[str, str], str] = {}

    def case(self, row: Row, place: str) -> Case:
        cells = {role: row.cells.get(heading, "") for role, heading in self.columns.items()}
        cells = {role: cell for role, cell in cells.items() if cell.casefold() not in _NOTHING}
        given = tidy(cells.pop("id", ""))[:_LONGEST_GROUP]
        named = [role for role, cell in cells.items() if self._is_file(role, cell)]
        files = {role: self.finder.find(cells[role]) for role in named}
        texts = {role: cell for role, cell in cells.items() if role not in files}
        error = row.error
        if remote := [role for role in named if _ADDRESS.fullmatch(cells[role])]:
            error, files = (
                f"gives the {remote[0]} as an address. Download it, and give its path.",
                {},
            )
        stem = next((_stem(cells[r]) for r in ("recording", "transcript") if r in named), "")
        name = given or stem or f"row {row.line}"
        values = {heading: tidy(row.cells.get(heading, "")) for heading in self.carried}
        known = {self.columns["id"]: given, **values} if given else values
        if lines := [f"{heading}: {value}" for heading, value in known.items() if value]:
            texts["columns"] = "\n".join(sorted(lines))
        options = self.options
        if items := _items(texts.pop("must_keep", "")):
            options = options.model_copy(update={"must_keep": (*options.must_keep, *items)})
        paired = pairing(set(cells))
        error = error or paired.get("error")
        return Case(
            id=name,
            name=name,
            kind=paired["kind"],
            groups={heading: self._group(heading, value) for heading, value in values.items()},
            files=files,
            texts=texts,
            options=options,
            error=error and f"{place} {error}",
        )

    def _is_file(self, role: str, cell: str) -> bool:
        """A mistyped `call 7.txt` must be an error, and not a summary to check."""
        if role == "recording" or names_files(self.columns[role]):
            return True
        if role != "context" and _ADDRESS.fullmatch(cell):
            return True
        if not _TEXT_FILE.fullmatch(cell):
            return False
        short = len(PureWindowsPath(cell).name.split()) <= 3
        return short or os.path.isfile(self.finder.find(cell))  # noqa: PTH113

    def _group(self, heading: str, value: str) -> str:
        """`billing` and `Billing` are one group, spelled as it first was."""
        key = heading, unicodedata.normalize("NFKC", value).casefold().rstrip(".")
        if key not in self.spellings:
            self.spellings[key] = mask_text(value, self.patterns)[:_LONGEST_GROUP]
        return self.spellings[key]


def _stem(cell: str) -> str:
    """An address may carry a key after its question mark."""
    return tidy(PureWindowsPath(cell.partition("?")[0].strip('"')).stem)[:_LONGEST_GROUP]


def _items(cell: str) -> list[str]:
    """Divided by lines, semicolons or bars, or failing those by commas outside numbers."""
    divider = r"[\n;|]" if re.search(r"[\n;|]", cell) else r"(?<!\d),|,(?!\d{3}(?!\d))"
    return [item for part in re.split(divider, cell) if (item := strip_bullet(tidy(part)))]
