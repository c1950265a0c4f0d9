"""Writing a file so that a reader sees all of it or none of it, and only its owner if need be."""

import errno
import os
import re
import secrets
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import takewhile
from pathlib import Path

from mediaqa.errors import InputError
from mediaqa.storage.scratch import undone

DRAFT_NAME = re.compile(r"\.mediaqa-[0-9a-f]{16}\.tmp")


def write_atomically(
    path: str | os.PathLike[str], data: bytes | str | Iterable[str], *, private: bool = False
) -> None:
    """Write `data` (text as UTF-8, whole or in pieces) to `path`, creating its folder if need be.

    With `private`, only the owner may read the file, or enter a folder that is made for it.
    A failure leaves any earlier file as it was.
    """
    pieces: Iterable[bytes | str] = [data] if isinstance(data, bytes | str) else data
    content = (p.encode("utf-8", "replace") if isinstance(p, str) else p for p in pieces)
    given = Path(path)
    try:
        if given.exists() and not given.is_file():
            # Renaming would replace a pipe or a device, rather than write to it.
            given.write_bytes(b"".join(content))
        else:
            _replace(Path(os.path.realpath(given)), content, private)
    except OSError as error:
        cause = "it is a folder" if os.path.isdir(given) else error.strerror or error  # noqa: PTH112
        advice = "Free some space." if is_disk_full(error) else "Choose another path."
        raise InputError(f"Cannot write {given}: {cause}. {advice}") from error


def is_disk_full(error: BaseException) -> bool:
    """A used-up quota counts."""
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)


def keep_private(path: Path, is_ours: Callable[[Path], object] | None = None) -> None:
    """Shut others out of a file, or of a folder in which everything `is_ours`.

    A folder that the user also keeps other things in is theirs to set.
    """
    with suppress(OSError):
        mode = path.stat().st_mode
        if mode & 0o077 and (is_ours is None or all(map(is_ours, path.iterdir()))):
            path.chmod(mode & 0o700)


def _replace(target: Path, content: Iterable[bytes], private: bool) -> None:
    mode = 0o600 if private else 0o666
    for folder in reversed([*takewhile(lambda parent: not parent.exists(), target.parents)]):
        folder.mkdir(mode=0o700 if private else 0o777, exist_ok=True)
    draft = target.with_name(f".mediaqa-{secrets.token_hex(8)}.tmp")
    with undone(draft.unlink):
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.writelines(content)
            file.flush()
            os.fsync(file.fileno())
        with suppress(FileNotFoundError):
            draft.chmod(target.stat().st_mode & mode)
        draft.replace(target)
