"""Each case's own page."""

import logging
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from mediaqa import api
from mediaqa.errors import MediaQAError
from mediaqa.needle_results import NeedleResult
from mediaqa.report.html import render_page
from mediaqa.report.needle_files import render_needle
from mediaqa.results import CheckResult, Result, SpotcheckResult
from mediaqa.runs.folder import PAGES, RunFolder
from mediaqa.runs.reports.overview import STYLE_SHEETS
from mediaqa.runs.results import CaseResult, RunResult
from mediaqa.runs.summary import worst_first
from mediaqa.score_results import ScoreResult
from mediaqa.storage.files import keep_private, write_atomically
from mediaqa.storage.store import fingerprint

_OURS = re.compile(r".+-[0-9a-f]{12}\.html")
_NOTE_EVERY = 1000

log = logging.getLogger(__name__)


def write_pages(run: RunFolder, result: RunResult, note: Callable[[str], None]) -> None:
    """A page ends in a digest of what it shows, by which an unchanged one is left alone."""
    # Sound is slow to prepare after a vendor's transcript, so only a case with a problem gets it.
    doubted = [case.id for case in worst_first(result.cases) if case.page and _is_doubted(case)]
    with_sound = set(doubted[: run.plan.audio])
    wanted, written = set(), 0
    (run.path / PAGES).mkdir(mode=0o700, exist_ok=True)
    for case, outcome, ruled in run.records():
        if not (case.page and outcome):
            continue
        path, audio = run.path / case.page, case.id in with_sound
        wanted.add(path.name)
        shown = [outcome.digest, ruled and ruled.model_dump_json(), case.status, audio]
        seal = f"\n<!-- {fingerprint(shown)} -->\n".encode()
        if _ends_with(path, seal) or not (own := ruled or run.result(case.id)):
            continue
        if written % _NOTE_EVERY == 0 and len(result.cases) > 20:
            note(f"Writing the cases' pages ({len(wanted):,} of {len(result.cases):,})...")
        _write(run, case, own, path, audio=audio)
        keep_private(path)
        with path.open("ab") as page:
            page.write(seal)
        written += 1
    for path in (run.path / PAGES).glob("*.html"):
        if path.name not in wanted and _OURS.fullmatch(path.name):
            path.unlink(missing_ok=True)


def _is_doubted(case: CaseResult) -> bool:
    return case.status == "failed" or (bool(case.problems) and "wer" not in case.measures)


def _write(run: RunFolder, case: CaseResult, result: Result, path: Path, *, audio: bool) -> None:
    if isinstance(result, NeedleResult):
        from mediaqa.report.needle_plots import heat_map, position_curve

        plots = heat_map(result), position_curve(result)
        write_atomically(path, render_needle(result, plots, lambda *_: None))
        return
    if not isinstance(result, CheckResult | SpotcheckResult | ScoreResult):
        page = render_page("run-case.html", STYLE_SHEETS, [], case=case, result=result)
        write_atomically(path, page)
        return
    if audio and (inputs := run.inputs(case.id)):
        try:
            api.write_report(result, path, mask=inputs.options.mask)
            return
        except MediaQAError as error:
            if not isinstance(error.__cause__, OSError):
                log.warning("The page of %s has no sound. %s", case.id, error)
    api.write_report(result, path, audio=False, frames=False)


def _ends_with(path: Path, seal: bytes) -> bool:
    with suppress(OSError), path.open("rb") as page:
        page.seek(-len(seal), 2)
        return page.read() == seal
    return False
