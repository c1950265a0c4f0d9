"""Temporary files and helper processes, which go even when the process cannot unwind."""

import json
import os
import re
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NoReturn

from mediaqa.errors import InputError
from mediaqa.storage.origins import About, origins

MARKER = ".mediaqa-scratch"
"""Names the calls that a temporary folder is about, and the process that uses it."""
_NAME = re.compile(r"mediaqa-[a-z0-9_]{8}")
_UNMARKED = re.compile(r"recording\.(mp3|wav|mp4)|stretch\.wav|(call-.+|draft)\.flac|trial-\w{8}")
_SURELY_OVER_SECONDS = 86_400
_DYING_SECONDS = 2

_undoings: list[Callable[[], object]] = []


@contextmanager
def undone(undo: Callable[[], object]) -> Iterator[None]:
    """Call `undo` at the end of the block, or in `abandon` if that comes first."""
    _undoings.append(undo)
    try:
        yield
    finally:
        with suppress(OSError):
            undo()
        _undoings.remove(undo)


def abandon(code: int) -> NoReturn:
    """End the process now, from any thread, without what was half made."""
    for undo in _undoings[::-1]:
        with suppress(Exception):
            undo()
    os._exit(code)


def run_helper(command: Sequence[str], env: Mapping[str, str] | None = None) -> tuple[int, str]:
    """Run a program that must not outlive us. Return its status and its standard error."""
    quiet = subprocess.DEVNULL
    process = subprocess.Popen(command, env=env, stdin=quiet, stdout=quiet, stderr=subprocess.PIPE)
    with process, undone(lambda: end_helper(process)):
        complaints = process.communicate()[1]
    return process.returncode, complaints.decode("utf-8", "replace").strip()


def end_helper(process: subprocess.Popen[bytes]) -> None:
    """It is waited for, so that it writes nothing more into a folder that is about to go."""
    process.kill()
    with suppress(subprocess.TimeoutExpired):
        process.wait(_DYING_SECONDS)


@contextmanager
def scratch_folder(*about: About, inside: Path | None = None) -> Iterator[Path]:
    """A folder that only its owner can enter, in the system's temporary folder unless `inside`."""
    import psutil

    try:
        folder = Path(tempfile.mkdtemp(prefix="mediaqa-", dir=inside))
    except OSError as error:
        raise _no_room(error, inside) from error
    with undone(lambda: shutil.rmtree(folder, ignore_errors=True)):
        user = [os.getpid(), psutil.Process().create_time()]
        try:
            content = json.dumps({"version": 1, "of": origins(about), "process": user})
            (folder / MARKER).write_text(content, encoding="ascii")
        except OSError as error:
            raise _no_room(error, inside) from error
        yield folder


def abandoned_folders() -> Iterator[Path]:
    """The temporary folders of this user's mediaqa processes that were killed."""
    with suppress(OSError):
        for folder in Path(tempfile.gettempdir()).glob("mediaqa-*"):
            with suppress(OSError, ValueError, KeyError, TypeError):
                if _NAME.fullmatch(folder.name) and _is_own(folder) and _is_abandoned(folder):
                    yield folder


def _is_own(folder: Path) -> bool:
    owner = folder.stat().st_uid
    return not folder.is_symlink() and owner == getattr(os, "getuid", lambda: owner)()


def _is_abandoned(folder: Path) -> bool:
    import psutil

    if not (folder / MARKER).exists():  # As the first release made them.
        names = [path.name for path in folder.iterdir()]
        old = time.time() - folder.stat().st_mtime > _SURELY_OVER_SECONDS
        return old and bool(names) and all(map(_UNMARKED.fullmatch, names))
    number, born = json.loads((folder / MARKER).read_bytes())["process"]
    try:
        process = psutil.Process(number)
        return process.status() == psutil.STATUS_ZOMBIE or abs(process.create_time() - born) > 60
    except psutil.Error as error:
        return isinstance(error, psutil.NoSuchProcess)


def _no_room(error: OSError, inside: Path | None) -> InputError:
    advice = "Free some space" + ("." if inside else ", or set TMPDIR to another folder.")
    return InputError(
        f"Cannot write in {inside or 'the temporary folder'}: {error.strerror or error}. {advice}"
    )
