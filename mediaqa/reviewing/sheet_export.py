"""The queue as a workbook with a clip for each row, for reviewing without a browser."""

import io
import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from mediaqa.errors import InputError
from mediaqa.media.recording import Samples
from mediaqa.report.wording import clock_range, printable
from mediaqa.reviewing.calls import RATE, wav
from mediaqa.reviewing.items import QUESTIONS, Item, Moment
from mediaqa.reviewing.session import Review
from mediaqa.storage.files import write_atomically

WORKBOOK = "review.xlsx"
_WIDTHS = {
    "Clip": 9,
    "Call": 16,
    "Question": 28,
    "Time": 12,
    "Speaker": 12,
    "Text": 56,
    "Answer": 13,
    "Correct start": 10,
    "Correct end": 10,
    "Correct speaker": 12,
    "Correct words": 32,
    "Note": 28,
    "Reviewer": 14,
    "mediaqa says": 44,
    "Item": 19,
}
_TO_FILL = slice(6, 13)
_LEAD_SECONDS = 1.5
_TAIL_SECONDS = 0.7
_MOST_ROWS = 2000

log = logging.getLogger(__name__)


def write_sheet(review: Review, folder: Path) -> tuple[Path, int]:
    """Write the items that are still open. Return the workbook's path and how many they are."""
    from openpyxl import Workbook

    path = folder / WORKBOOK
    if path.exists():
        raise InputError(f"{path} exists, and may hold answers. Give --sheet another folder.")
    # A flagged item that is also in the sample is there alone, so that its verdict stays hidden.
    flagged = [item for item in review.flagged[: review.top] if not review.is_sampled(item)]
    parts = {
        title: [item for item in items if not review.decision(item)]
        for title, items in (("Random sample", review.sample), ("Flagged", flagged))
    }
    count = sum(map(len, parts.values()))
    if not count:
        raise InputError("Every item is answered. For more, give a larger --sample.")
    if count > _MOST_ROWS:
        raise InputError(
            f"A sheet takes {_MOST_ROWS:,} items, and there are {count:,}. "
            "Cut them down with --top and --sample."
        )
    book = Workbook()
    book.remove(book.active)
    for title, items in parts.items():
        if items:
            rows = [_row(review, item, folder, blind=title != "Flagged") for item in items]
            _fill(book.create_sheet(title), rows)
    with review.run.store.transaction():
        for item in (item for items in parts.values() for item in items):
            review.ledger.lend(item)
    content = io.BytesIO()
    book.save(content)
    write_atomically(path, content.getvalue(), private=True)
    return path, count


def _row(review: Review, item: Item, folder: Path, *, blind: bool) -> list[str]:
    opinion = None if blind else item.opinion
    moments = sorted(item.moments[:3], key=lambda moment: moment.start)
    moments += opinion.moments if opinion else ()
    text = f"{item.text} (“{item.quote}”)" if item.quote else item.text
    if item.kind == "lost":
        text += f" | The summary: {review.call(item.case).summary}"
    return [
        _clip(review, item, moments, folder),
        item.case,
        QUESTIONS[item.kind][0],
        ", ".join(clock_range(moment.start, moment.end) for moment in moments),
        item.subject.speaker or "",
        text,
        *[""] * (_TO_FILL.stop - _TO_FILL.start),
        f"{opinion.verdict}: {opinion.reason}" if opinion else "",
        item.key,
    ]


def _clip(review: Review, item: Item, moments: Sequence[Moment], folder: Path) -> str:
    """The item's moments in one file. Clips travel, so what we have not heard is heard first."""
    call = review.call(item.case)
    if not (call.result.recording and moments):
        return ""
    try:
        _ = call.recording
    except InputError as error:
        log.warning("An item of %s has no clip. %s", printable(item.case), error)
        return ""
    for moment in moments:
        call.listen(moment.start - _LEAD_SECONDS, moment.end + _TAIL_SECONDS)
    pieces: list[Samples] = []
    played = (0.0, 0.0)
    for moment in moments:
        start, end = moment.start - _LEAD_SECONDS, moment.end + _TAIL_SECONDS
        if played[0] <= start <= played[1]:
            start, end = played[1], max(end, played[1])
        elif pieces:
            pieces.append(np.zeros(RATE, np.float32))
        pieces.append(call.samples(start, end))
        played = (moment.start - _LEAD_SECONDS, end)
    if not len(sound := np.concatenate(pieces)):
        return ""  # It cites a time past the end.
    name = f"clips/{item.key}.wav"
    write_atomically(folder / name, wav(sound), private=True)
    return name


def _fill(sheet: Any, rows: Sequence[list[str]]) -> None:
    from openpyxl.styles import Alignment, Font, PatternFill
    from openpyxl.worksheet.datavalidation import DataValidation

    sheet.append([*_WIDTHS])
    for cell, width in zip(sheet[1], _WIDTHS.values(), strict=True):
        cell.font, cell.alignment = Font(bold=True), Alignment(wrap_text=True)
        sheet.column_dimensions[cell.column_letter].width = width
    for number, (clip, *texts) in enumerate(rows, 2):
        cells = [sheet.cell(number, column) for column in range(1, len(_WIDTHS) + 1)]
        for cell, text in zip(cells, ["Play" if clip else "", *texts], strict=True):
            if text:
                cell.value, cell.data_type = printable(text), "s"  # Never a formula.
            # As text, a typed 1:15 is not turned into a time of day.
            cell.number_format, cell.alignment = "@", Alignment(wrap_text=True, vertical="top")
        for cell in cells[_TO_FILL]:
            cell.fill = PatternFill("solid", fgColor="FFF8E1")
        if clip:
            cells[0].hyperlink, cells[0].font = clip, Font(underline="single", color="2450C8")
    choices = DataValidation(type="list", formula1='"right,wrong,cannot tell"', allow_blank=True)
    choices.add(f"G2:G{len(rows) + 1}")
    sheet.add_data_validation(choices)
    sheet.freeze_panes = "B2"
    sheet.column_dimensions["N"].hidden = not any(row[-2] for row in rows)
