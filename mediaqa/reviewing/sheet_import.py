"""A sheet that people filled in, as the workbook or saved as CSV. All of it is taken, or none."""

import re
from collections.abc import Container, Iterator, Mapping, Sequence
from pathlib import Path

from pydantic import ValidationError

from mediaqa.errors import InputError
from mediaqa.formats import rows as tables
from mediaqa.formats.textfiles import read_text
from mediaqa.formats.times import parse_time
from mediaqa.reviewing.decisions import NOT_SAID, Reply
from mediaqa.reviewing.items import Answer
from mediaqa.reviewing.session import Review

_WORDS: dict[Answer, str] = {
    "right": "right r yes y correct true ok",
    "wrong": "wrong w no n incorrect false",
    "cannot-tell": "cannottell canttell c ? unclear unsure",
}
_ANSWERS = {word: answer for answer, words in _WORDS.items() for word in words.split()}
_TITLE_ROWS = 12


def import_sheet(review: Review, path: Path, who: str) -> tuple[int, int]:
    """Return how many answers were new, and how many of those are stale."""
    entries = review.ledger.entries()
    replies = read_replies(path, entries, who)
    new = stale = 0
    with review.run.store.transaction():
        for key, reply in replies.items():
            entry = entries[key]
            item, masked = review.latest(entry), review.masked(entry.item, reply)
            # A sheet that comes in twice must not undo what was decided in between.
            if any(
                all(getattr(d, name) == given for name, given in masked) for d in entry.decisions
            ):
                continue
            review.decide(item, reply, "sample")
            new, stale = new + 1, stale + review.is_stale(item)
    return new, stale


def read_replies(path: Path, items: Container[str], who: str) -> dict[str, Reply]:
    """The answers on a sheet, by the keys of their items."""
    replies: dict[str, tuple[str, Reply]] = {}
    for place, row in _rows(path):
        if not (reply := _reply(row, place, who)):
            continue
        key = row.get("item", "").casefold()
        if key not in items:
            raise InputError(
                f"{place} has the item {key[:40]!r}, which is not from this review. "
                "Leave the Item column as it is, and name what the sheet was made from."
            )
        other, earlier = replies.setdefault(key, (place, reply))
        if earlier != reply:
            raise InputError(f"{place} answers the same item as {other} but otherwise. Keep one.")
    if not replies:
        raise InputError(f"{path} has no answer. Fill in its Answer column, and save it.")
    return {key: reply for key, (_, reply) in replies.items()}


def _rows(path: Path) -> Iterator[tuple[str, dict[str, str]]]:
    """Each row below a header, with its place for an error."""
    sheets: Mapping[str, Sequence[tables.Row]]
    if tables.is_workbook(path):
        found = tables.sheet_rows(path, str(path))
        sheets = {f"{path}, sheet {title}": rows for title, rows in found.items()}
    else:
        text = read_text(path, "sheet")
        sheets = {
            str(path): [*tables.csv_rows(text, divider, str(path))]
            for divider in tables.DIVIDERS
            if _header(tables.first_rows(text, divider))
        }
    headers = {name: header for name, rows in sheets.items() if (header := _header(rows))}
    if not headers:
        raise InputError(f"{path} has no columns Answer and Item. Give a sheet from --sheet.")
    for name, (first, columns) in headers.items():
        for line, cells in sheets[name]:
            if line > first and [*map(_plain, cells)] != columns:
                values = map(tables.unescaped, cells)
                yield f"{name}, row {line},", dict(zip(columns, values, strict=False))


def _header(rows: Sequence[tables.Row]) -> tuple[int, list[str]] | None:
    named = ((line, [*map(_plain, cells)]) for line, cells in rows[:_TITLE_ROWS])
    return next((row for row in named if {"answer", "item"} <= set(row[1])), None)


def _plain(cell: str) -> str:
    return re.sub(r"[^\w?]|_", "", cell.casefold())


def _reply(row: Mapping[str, str], place: str, who: str) -> Reply | None:
    words = row.get("correctwords") or None
    correction = {
        "start": _time(row.get("correctstart"), place),
        "end": _time(row.get("correctend"), place),
        "speaker": row.get("correctspeaker") or None,
        "text": "" if words and words.casefold() == NOT_SAID else words,
    }
    corrected = any(value is not None for value in correction.values())
    if not (given := row.get("answer")):
        if row.get("note") and not corrected:
            raise InputError(f"{place} has a note and no answer. Give right, wrong or cannot tell.")
        if not corrected:
            return None
    if not (answer := _ANSWERS.get(_plain(given or "wrong"))):
        raise InputError(
            f"{place} has the answer {(given or '')[:40]!r}. Give right, wrong or cannot tell."
        )
    reply = {"answer": answer, "correction": correction, "note": row.get("note", "")}
    try:
        return Reply.model_validate({**reply, "who": row.get("reviewer") or who})
    except ValidationError as error:
        fault = error.errors()[0]
        cause = fault["msg"].removeprefix("Value error, ")
        raise InputError(f"{place} cannot be taken ({fault['loc'][-1]}: {cause}).") from None


def _time(cell: str | None, place: str) -> float | None:
    if not cell:
        return None
    if re.fullmatch(r"\d{1,6}(?:[.,]\d+)?", cell):
        return float(cell.replace(",", "."))
    if (time := parse_time(cell)) is None:
        raise InputError(f"{place} has the time {cell[:40]!r}. Write it like 1:15 or 1:15.5.")
    return time
