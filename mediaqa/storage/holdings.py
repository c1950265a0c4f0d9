"""What is held about each call, and purging it by call or by age."""

import os
import re
import shutil
import time
import unicodedata
from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

from mediaqa.errors import InputError
from mediaqa.segments import Record
from mediaqa.storage.entries import Entry, find_entries
from mediaqa.storage.folders import cache_folder
from mediaqa.storage.origins import Origin, origin_of

UNKNOWN = "unknown"
"""The id of the entries that name no call."""

_ID_LENGTH = 12
_ID = re.compile(r"[0-9a-f]{8,64}")
_AGE = re.compile(r"(\d{1,9}(?:\.\d+)?) ?(min|minute|h|hour|d|day|w|week|y|year)s?")
_SECONDS = {"m": 60, "h": 3600, "d": 86_400, "w": 7 * 86_400, "y": 365 * 86_400}


class HeldCall(Record):
    """What is held about one call."""

    id: str
    """The start of the file's SHA-256, or `unknown`."""
    path: str | None
    """Where the file was when it was first used."""
    first_stored: str
    last_stored: str
    """In ISO 8601, as UTC."""
    entries: dict[str, int]
    """How many of each kind."""
    bytes: int


class Holdings(Record):
    """The calls in the cache, or those that a purge takes."""

    format_version: int = 1
    folder: str
    calls: tuple[HeldCall, ...]
    """The latest first."""
    bytes: int
    unrecognised: tuple[str, ...]
    """Files that are named like an entry but do not read like one. They are never deleted."""


class Purge(Holdings):
    """What a purge removed, or would remove."""

    dry_run: bool
    unknown_left: int
    """Entries that name no call, and stay."""


def holdings() -> Holdings:
    """Every call that something is held about."""
    entries, strange = find_entries()
    return _held(entries, entries, strange)


def purge(
    calls: Sequence[str] = (), *, older_than: float | None = None, dry_run: bool = False
) -> Purge:
    """Delete the entries of `calls` (paths or ids) that are older than so many seconds.

    With neither, that is every entry.
    """
    files = {call: origin_of(call) for call in calls}
    entries, strange = find_entries(filter(None, files.values()))
    wanted = {sha256 for call, file in files.items() for sha256 in _meant(call, file, entries)}
    now = time.time()
    chosen = [
        entry
        for entry in entries
        if (not calls or wanted & _hashes(entry))
        and (older_than is None or now - entry.stored >= older_than)
    ]
    if not dry_run:
        _delete(chosen)
    left = sum(not entry.calls for entry in entries) - sum(not entry.calls for entry in chosen)
    return Purge(**dict(_held(chosen, entries, strange)), dry_run=dry_run, unknown_left=left)


def read_age(text: str) -> float:
    """Seconds. A bare `m` is refused, since it could mean minutes or months."""
    if not (found := _AGE.fullmatch(text.strip().casefold())):
        raise InputError(
            f"--older-than is {text!r}. Give a number and min, h, d, w or y, such as 30d."
        )
    return float(found[1]) * _SECONDS[found[2][0]]


def _hashes(entry: Entry) -> set[str]:
    return {call.sha256 for call in entry.calls} or {UNKNOWN}


def _meant(given: str, file: Origin | None, entries: Sequence[Entry]) -> set[str]:
    """A path means the file that is there now, and any that was there before."""
    known = {call for entry in entries for call in entry.calls}
    place = _place(given)
    hashes = {c.sha256 for c in known if Path(c.path).is_absolute() and _place(c.path) == place}
    if file or hashes:
        return hashes | ({file.sha256} if file else set())
    if given == UNKNOWN:
        return {UNKNOWN}
    if _ID.fullmatch(start := given.casefold()):
        hashes = {call.sha256 for call in known if call.sha256.startswith(start)}
    if len(hashes) == 1:
        return hashes
    if os.path.isdir(given):  # noqa: PTH112
        raise InputError(f"{given} is a folder. Name the calls in it, as in {Path(given, '*')}.")
    raise InputError(
        f"{given} is neither a file that can be read nor the id of one call, so nothing was "
        "purged. `mediaqa cache` lists the ids."
    )


def _place(path: str) -> str:
    try:
        return unicodedata.normalize("NFC", os.path.normcase(os.path.realpath(path)))
    except (OSError, ValueError):
        return path


def _delete(entries: Sequence[Entry]) -> None:
    failures = []
    for entry in entries:
        try:
            if entry.path.is_dir():
                shutil.rmtree(entry.path)
            else:
                entry.path.unlink(missing_ok=True)
        except OSError as error:
            failures.append(f"{entry.path}: {error.strerror}")
    if failures:
        raise InputError(
            f"Cannot delete {failures[0]}. {len(failures):,} of {len(entries):,} entries are still "
            "there. Check that you may write to that folder."
        )


def _held(chosen: Sequence[Entry], everything: Sequence[Entry], strange: list[Path]) -> Holdings:
    """An entry about several files is shown under the first."""
    paths = {c.sha256: c.path for entry in reversed(everything) for c in entry.calls if c.path}
    groups: dict[str, list[Entry]] = {}
    for entry in reversed(chosen):
        groups.setdefault(entry.calls[0].sha256 if entry.calls else UNKNOWN, []).append(entry)
    calls = [
        HeldCall(
            id=sha256[:_ID_LENGTH],
            path=paths.get(sha256),
            first_stored=_moment(group[-1].stored),
            last_stored=_moment(group[0].stored),
            entries=Counter(sorted(entry.kind for entry in group)),
            bytes=sum(entry.size for entry in group),
        )
        for sha256, group in groups.items()
    ]
    return Holdings(
        folder=str(cache_folder()),
        calls=tuple(calls),
        bytes=sum(call.bytes for call in calls),
        unrecognised=tuple(map(str, sorted(strange))),
    )


def _moment(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds")
