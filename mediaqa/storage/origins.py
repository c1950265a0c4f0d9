"""Which call a stored thing is about, so that it can be found and purged with that call."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import NamedTuple

from mediaqa.results import RecordingInfo


class Origin(NamedTuple):
    """A recording, or the text file that stands for a call."""

    sha256: str
    path: str = ""


About = Origin | RecordingInfo | None

_filing: ContextVar[tuple[Origin, ...]] = ContextVar("filing", default=())


def origin_of(path: str | os.PathLike[str]) -> Origin | None:
    """`None` for what cannot be read a second time, such as a pipe."""
    file = Path(path)
    try:
        if not file.is_file():
            return None
        with file.open("rb") as content:
            return Origin(hashlib.file_digest(content, "sha256").hexdigest(), str(file.absolute()))
    except (OSError, ValueError):
        return None


def origins(about: Iterable[About]) -> tuple[Origin, ...]:
    """The calls to file something under: those of `filed_under`, or else those given."""
    found: dict[str, Origin] = {}
    for one in _filing.get() or filter(None, about):
        path = one.path if isinstance(one, Origin) else str(Path(one.path).absolute())
        sha256 = one.sha256.partition(":")[0]  # A recording's beginning has its length added.
        found.setdefault(sha256, Origin(sha256, path))
    return tuple(found.values())


@contextmanager
def filed_under(*about: About) -> Iterator[None]:
    """For work on cuts and copies of a call, which have hashes of their own."""
    token = _filing.set(origins(about))
    try:
        yield
    finally:
        _filing.reset(token)
