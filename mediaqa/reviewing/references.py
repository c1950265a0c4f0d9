"""A transcript that people went through, saved as a reference with a suite case that uses it."""

import json
import os
import tomllib
from pathlib import Path, PurePath

import tomli_w

from mediaqa.errors import InputError
from mediaqa.formats.textfiles import read_text
from mediaqa.report.wording import counted
from mediaqa.reviewing.decisions import Correction, Decision
from mediaqa.reviewing.items import Item
from mediaqa.reviewing.session import Review
from mediaqa.runs.folder import page_of
from mediaqa.segments import Segment
from mediaqa.storage.files import write_atomically
from mediaqa.text.mask_digits import LABEL

SUITE = "suite.toml"
_NEW_SUITE = """\
# Transcripts that people reviewed. Run it with: mediaqa run suite.toml
# Set the gate from the first run's figures.

[gates]
max_wer = 0.2
"""
_LISTENING = {"channels", "speakers", "language", "asr", "diarizer", "vocabulary", "mask"}


def obstacle(review: Review, case: str) -> str | None:
    """Why a call's transcript is no reference yet."""
    items = review.transcript(case)
    given = review.decided(items)
    open_ends = {
        "not answered": len(items) - len(given),
        # Nobody can tell what is said in a masked line, and scoring masks it too.
        "marked cannot tell": sum(
            d.answer == "cannot-tell" and not LABEL.search(item.text) for item, d in given
        ),
        "marked wrong and not corrected": sum(
            d.answer == "wrong" and not _mends(d.correction, item) for item, d in given
        ),
    }
    told = [f"{counted(count, 'line')} {what}" for what, count in open_ends.items() if count]
    return ", ".join(told) or None if items else "no timed transcript"


def save_reference(review: Review, case: str, folder: Path) -> Path:
    """Write the reference, add its case to the folder's suite, and return the reference's path."""
    if reason := obstacle(review, case):
        raise InputError(f"{case} is not fully reviewed: {reason}.")
    call, name = review.call(case), PurePath(page_of(case)).stem
    path, suite = folder / f"{name}.json", folder / SUITE
    if os.path.realpath(path) in map(os.path.realpath, call.inputs.files.values()):
        raise InputError(f"{path} is an input of {case}. Save the reference in another folder.")
    table = {
        "id": name,
        "kind": "transcribe",
        "recording": _seen_from(folder, call.recording.path),
        "reference": path.name,
        **call.inputs.options.model_dump(include=_LISTENING, exclude_defaults=True),
    }
    text = read_text(suite, "suite") if suite.exists() else _NEW_SUITE
    longer = f"{text.rstrip()}\n\n[[case]]\n{tomli_w.dumps(table)}"
    try:
        *cases, _ = tomllib.loads(longer)["case"]
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"No case can be added to {suite} ({error}). Mend it first.") from None
    turns = filter(None, (_settled(*pair) for pair in review.decided(review.transcript(case))))
    rows = [
        turn.model_dump(include={"start", "end", "speaker", "text"})
        for turn in sorted(turns, key=lambda turn: turn.start or 0)
    ]
    write_atomically(path, json.dumps(rows, indent=2, ensure_ascii=False) + "\n", private=True)
    if all(other.get("id") != name for other in cases):
        write_atomically(suite, longer)
    return path


def save_references(review: Review, folder: Path) -> list[Path]:
    """Save every call that is fully reviewed."""
    begun = [e.item for e in review.entries.values() if e.decision and e.item.kind == "turn"]
    cases = sorted({item.case for item in begun if not review.is_stale(item)})
    obstacles = {case: obstacle(review, case) for case in cases}
    if all(obstacles.values()):
        why = f": {cases[0]} has {obstacles[cases[0]]}" if cases else ""
        raise InputError(
            f"No transcript is fully reviewed{why}. Go through one under Transcript in the page."
        )
    return [save_reference(review, case, folder) for case in cases if not obstacles[case]]


def _mends(correction: Correction, item: Item) -> bool:
    """Speech that was left out needs its words."""
    return bool(correction if item.kind == "turn" else correction.text)


def _settled(item: Item, decision: Decision) -> Segment | None:
    was = item.subject
    fix = decision.correction.model_dump(exclude_none=True)
    words = was.claim if item.kind == "turn" else ""
    turn = Segment(start=was.start, end=was.end, speaker=was.speaker, text=words)
    if "start" in fix and "end" not in fix and was.start is not None and was.end is not None:
        fix["end"] = round(was.end + fix["start"] - was.start, 3)
    turn = turn.model_copy(update=fix)
    return turn if turn.text else None


def _seen_from(folder: Path, recording: Path) -> str:
    try:
        return Path(os.path.relpath(recording.resolve(), folder.resolve())).as_posix()
    except ValueError:  # On another drive.
        return recording.as_posix()
