"""What a needle test leaves in its folder: every trial, two plots and a page."""

import base64
import csv
import io
import json
from collections.abc import Callable, Sequence
from pathlib import Path

from mediaqa.formats.writers import safe_cell
from mediaqa.needle_results import NeedleResult, Trial
from mediaqa.report import needle_wording as words
from mediaqa.report.html import render_page
from mediaqa.storage.files import write_atomically

NAMES = ("results.json", "trials.csv", "heatmap.png", "positions.png", "report.html")
Clips = Callable[[str, int], Sequence[str] | None]
"""Gives the MIME type and the base64 of a line's moment, by the trial's id and the line's place."""

_MOST_MISSES = 200
_COLUMNS = """
    id model strategy kind length position fraction start end span question expected reply outcome
    cited time_error on_time error replaced sent media
""".split()


def write_all(result: NeedleResult, folder: Path, clips: Clips) -> None:
    """Replies quote callers, so only the owner may read the files that hold them."""
    from mediaqa.report.needle_plots import heat_map, position_curve

    data, table, heat, curve, page = (folder / name for name in NAMES)
    text = json.dumps(result.model_dump(), indent=2, ensure_ascii=False)
    write_atomically(data, text + "\n", private=True)
    write_atomically(table, trials_csv(result), private=True)
    plots = heat_map(result), position_curve(result)
    write_atomically(heat, plots[0], private=True)
    write_atomically(curve, plots[1], private=True)
    write_atomically(page, render_needle(result, plots, clips), private=True)


def trials_csv(result: NeedleResult) -> str:
    """A row for each trial, safe to open in a spreadsheet."""
    table = io.StringIO()
    writer = csv.writer(table, lineterminator="\n")
    writer.writerow(_COLUMNS)
    for trial in result.trials:
        values = (getattr(trial, column) for column in _COLUMNS)
        writer.writerow(safe_cell(str(v).lower() if isinstance(v, bool) else v) for v in values)
    text = table.getvalue()
    return text if text.isascii() else f"\ufeff{text}"


def render_needle(result: NeedleResult, plots: Sequence[bytes], clips: Clips) -> str:
    """One page that needs no other file. Wrong answers come first, then the other misses."""
    order = ("wrong", "abstained", "correct", "failed")
    misses = [t for t in result.trials if t.outcome in order and not _is_faultless(t)]
    shown = sorted(misses, key=lambda trial: order.index(trial.outcome))[:_MOST_MISSES]
    media = {
        f"{trial.id}-{index}": clip
        for trial in shown
        for index in range(len(trial.lines))
        if (clip := clips(trial.id, index))
    }
    return render_page(
        "needle.html",
        ("page.css", "score.css", "needle.css"),
        ("needle.js",),
        result=result,
        words=words,
        plots=[base64.b64encode(plot).decode() for plot in plots],
        misses=shown,
        missed=len(misses),
        media=media,
        file_name=lambda path: Path(path).name,
    )


def _is_faultless(trial: Trial) -> bool:
    return trial.outcome == "correct" and trial.on_time is not False
