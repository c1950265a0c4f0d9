"""Where attempts are kept: a run's store, to resume from, and a folder of replays, to commit."""

import base64
import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from mediaqa.errors import InputError, ModelError
from mediaqa.needles.contestants import Attempt, Caller
from mediaqa.needles.haystack import Clip
from mediaqa.storage.files import write_atomically
from mediaqa.storage.scratch import scratch_folder
from mediaqa.storage.store import Store, fingerprint

ATTEMPT_VERSION = 1
"""Raise it when a stored attempt changes, or a recipe would be planted differently."""
WORK_FOLDER = ".planting"
_ATTEMPTS, _CLIPS = "needle", "needle-clip"


class Keeper:
    """Without a store, only replays are read and written."""

    def __init__(self, store: Store | None) -> None:
        self.store = store

    def find(self, key: str, caller: Caller) -> Attempt | None:
        """What need not be asked again. A failure is, and so is what was past a limit."""
        if caller.model.replay is not None:
            return _replayed(_file(caller.model.replay, key), caller.model.name)
        item = self.store and self.store.get(_ATTEMPTS, key, fingerprint(caller.version))
        try:
            attempt = Attempt.model_validate_json(item.result) if item else None
        except ValueError:
            return None
        return attempt if attempt and attempt.state not in ("failed", "too-long") else None

    def keep(self, key: str, caller: Caller, attempt: Attempt) -> None:
        if self.store:
            self.store.put(_ATTEMPTS, key, fingerprint(caller.version), attempt.model_dump_json())
        self.record(key, caller, attempt)

    def record(self, key: str, caller: Caller, attempt: Attempt) -> None:
        if caller.model.record is not None:
            content = attempt.model_dump(mode="json", exclude_defaults=True)
            entry = json.dumps({"version": ATTEMPT_VERSION, "attempt": content}, indent=1)
            write_atomically(_file(caller.model.record, key), entry + "\n", private=True)

    def keep_clip(self, planting: str, line: int, clip: Clip | None) -> None:
        if self.store and clip:
            content = json.dumps([clip[0], base64.b64encode(clip[1]).decode()])
            self.store.put(_CLIPS, f"{planting} {line}", "", content)

    def clip(self, planting: str, line: int) -> list[str] | None:
        """Its MIME type, and the media in base64."""
        item = self.store and self.store.get(_CLIPS, f"{planting} {line}")
        return list(json.loads(item.result)) if item else None


@contextmanager
def workplace(out: Path | None) -> Iterator[tuple[Keeper, Path]]:
    """The keeper, and a folder for planted files that is gone when the run is done.

    In a run's own folder, what a killed run left there is cleared by the next.
    """
    if out is None:
        with scratch_folder() as folder:
            yield Keeper(None), folder
        return
    with Store.for_run(out) as store:
        folder = out / WORK_FOLDER
        folder.mkdir(mode=0o700, exist_ok=True)
        for left in filter(Path.is_dir, folder.iterdir()):
            shutil.rmtree(left, ignore_errors=True)
        try:
            yield Keeper(store), folder
        except BaseException:
            if not any(folder.iterdir()):
                folder.rmdir()
            raise
        shutil.rmtree(folder, ignore_errors=True)


def _file(folder: str | os.PathLike[str], key: str) -> Path:
    return Path(folder) / f"needle-{key[:24]}.json"


def _replayed(path: Path, model: str) -> Attempt:
    try:
        entry = json.loads(path.read_bytes())
        if entry["version"] == ATTEMPT_VERSION:
            return Attempt.model_validate(entry["attempt"])
    except FileNotFoundError:
        raise ModelError(
            f"{path.parent} holds no reply of {model} to one of these trials: the haystack, seed, "
            "prompt or options differ. Run the test once with --record."
        ) from None
    except (OSError, ValueError, KeyError, TypeError):
        pass
    raise InputError(f"{path} is unreadable or from a newer mediaqa. Record the test again.")
