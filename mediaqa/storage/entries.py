"""Finding what is ours in the cache and the temporary folder, and which calls it is about.

A file counts by its content as well as by its name, since the folder may hold the user's own.
"""

import json
import re
import stat
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from mediaqa.errors import InputError
from mediaqa.storage import cache, scratch
from mediaqa.storage.files import DRAFT_NAME
from mediaqa.storage.folders import cache_folder
from mediaqa.storage.origins import Origin

TEMPORARY = "temporary"

_HEAD_BYTES = 1 << 15
_SIGNATURE = re.compile(r'\{"version": \d+, "sha256": "[0-9a-f]{64}", (?="of"|"record")')
_OWN_RECORDING = re.compile(r'"record": \{"format_version": \d+, "recording": ')
_REVIEWED_STRETCH = re.compile(r"mediaqa-\w{8}[/\\]stretch\.wav$")


@dataclass(frozen=True)
class Entry:
    """A file of the cache, or a temporary folder."""

    path: Path
    kind: str
    stored: float
    size: int
    calls: tuple[Origin, ...]
    """Empty if it does not say."""


def find_entries(also: Iterable[Origin] = ()) -> tuple[list[Entry], list[Path]]:
    """Our entries, oldest first; and files that are named like one but do not read like one.

    `also` are calls that the cache may hold without naming them.
    """
    entries, strange = [*_temporary_folders()], []
    for path in _candidates():
        try:
            if entry := _entry(path):
                entries.append(entry)
            else:
                strange.append(path)
        except FileNotFoundError:
            continue
        except OSError:
            strange.append(path)
    # The first release's screen indexes name no call, but their key follows from its hash.
    pictures = {
        cache.entry_path("pictures", {"sha256": call.sha256, "mask": [], "version": 1}): (call,)
        for call in {*also, *(call for entry in entries for call in entry.calls)}
    }
    named = (e if e.calls else replace(e, calls=pictures.get(e.path, ())) for e in entries)
    return sorted(named, key=lambda entry: entry.stored), strange


def _candidates() -> Iterator[Path]:
    try:
        kinds = [path for path in cache_folder().iterdir() if path.is_dir()]
    except FileNotFoundError:
        return
    except OSError as error:
        raise InputError(
            f"Cannot read the cache in {cache_folder()}: {error.strerror}. Check MEDIAQA_CACHE_DIR."
        ) from error
    for kind in kinds:
        with suppress(OSError):  # Such as another user's folder, or lost+found.
            for path in kind.iterdir():
                if cache.ENTRY_NAME.fullmatch(path.name) or DRAFT_NAME.fullmatch(path.name):
                    yield path


def _entry(path: Path) -> Entry | None:
    status = path.lstat()
    if not stat.S_ISREG(status.st_mode):
        return None
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES).decode("ascii", "replace")
    is_draft, signed = DRAFT_NAME.fullmatch(path.name), _SIGNATURE.match(head)
    if not (is_draft or signed):
        return None
    calls = _calls_in(head[signed.end() :]) if signed else ()
    kind = TEMPORARY if is_draft else path.parent.name
    return Entry(path, kind, status.st_mtime, status.st_size, calls)


def _calls_in(text: str) -> tuple[Origin, ...]:
    """An entry of the first release has no `of`, but a transcript names its recording."""
    read = json.JSONDecoder().raw_decode
    with suppress(ValueError, KeyError, TypeError, RecursionError):
        if text.startswith(opening := '"of": '):
            return _as_calls(read(text, len(opening))[0])
        if found := _OWN_RECORDING.match(text):
            info = read(text, found.end())[0]
            if not _REVIEWED_STRETCH.search(info["path"]):
                return _as_calls([[info["sha256"][:64], info["path"]]])
    return ()


def _as_calls(pairs: Iterable[Iterable[object]]) -> tuple[Origin, ...]:
    return tuple(Origin(*map(str, pair)) for pair in pairs)


def _temporary_folders() -> Iterator[Entry]:
    for folder in scratch.abandoned_folders():
        calls: tuple[Origin, ...] = ()
        with suppress(OSError, ValueError, KeyError, TypeError):
            calls = _as_calls(json.loads((folder / scratch.MARKER).read_bytes())["of"])
        with suppress(OSError):
            size = sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
            yield Entry(folder, TEMPORARY, folder.stat().st_mtime, size, calls)
