"""Results kept between runs, keyed by content and settings. The cache never fails a run.

An entry is `KIND/DIGEST.json`. It begins with its version, a checksum and the calls that it is
about, so `holdings` can list it from its first bytes.
"""

import hashlib
import json
import logging
import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel

from mediaqa.errors import InputError
from mediaqa.storage.files import DRAFT_NAME, keep_private, write_atomically
from mediaqa.storage.folders import cache_folder
from mediaqa.storage.origins import About, Origin, origins

CACHE_VERSION = 1
ENTRY_NAME = re.compile(r"[0-9a-f]{64}\.json")

T = TypeVar("T", bound=BaseModel)
log = logging.getLogger(__name__)
_first_failures: dict[Path, object] = {}


def load(kind: str, key: Mapping[str, object], model_type: type[T], *about: About) -> T | None:
    """The record stored under `key`, or `None` if it is absent, damaged or of another version.

    An entry that does not yet name the calls that it is `about` is filed under them too.
    """
    path = entry_path(kind, key)
    try:
        entry = json.loads(path.read_bytes())
        if entry["version"] != CACHE_VERSION or entry["sha256"] != _digest(entry["record"]):
            return None
        record = model_type.model_validate(entry["record"])
        known = [Origin(*one) for one in entry.get("of", ())]
    except (OSError, ValueError, KeyError, TypeError, RecursionError):
        return None
    _shut(path.parent)
    if new := [one for one in origins(about) if all(one.sha256 != old.sha256 for old in known)]:
        with suppress(OSError, InputError):
            stored = path.stat().st_mtime
            _write(path, entry["record"], [*known, *new])
            os.utime(path, (stored, stored))
    return record


def store(kind: str, key: Mapping[str, object], record: BaseModel, *about: About) -> None:
    """Keep `record` where only its owner can read it. `key` holds JSON values; it is not stored.

    `about` names the call that it is purged with. Left out, that is the key's `sha256`.
    """
    path, sha256 = entry_path(kind, key), key.get("sha256")
    calls = origins(about) or ([Origin(sha256)] if isinstance(sha256, str) else [])
    try:
        for folder in (path.parent.parent, path.parent):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        _shut(path.parent)
        _write(path, record.model_dump(mode="json"), calls)
    except (OSError, InputError) as error:
        _warn_once(cache_folder(), error.__cause__ or error)


def entry_path(kind: str, key: Mapping[str, object]) -> Path:
    """Where the entry is, or would be."""
    return cache_folder() / kind / f"{_digest(dict(key))}.json"


def _write(path: Path, content: object, calls: Sequence[Origin]) -> None:
    entry = {"version": CACHE_VERSION, "sha256": _digest(content), "of": calls, "record": content}
    write_atomically(path, json.dumps(entry), private=True)


def _shut(kind: Path) -> None:
    """Folders that were there before may be open to others."""
    keep_private(kind, _is_named_like_ours)
    keep_private(kind.parent, lambda other: all(map(_is_named_like_ours, other.iterdir())))


def _is_named_like_ours(path: Path) -> bool:
    return bool(ENTRY_NAME.fullmatch(path.name) or DRAFT_NAME.fullmatch(path.name))


def _warn_once(folder: Path, error: BaseException) -> None:
    if _first_failures.setdefault(folder, mark := object()) is mark:
        log.warning(
            "Cannot write to the cache in %s (%s), so results are not kept for next time. "
            "Set MEDIAQA_CACHE_DIR to a writable folder with enough space.",
            folder,
            getattr(error, "strerror", error),
        )


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
