"""The models folder: each model is fetched and converted once, then used without a network.

A model's folder appears by a rename, after its manifest is written, so it is whole or absent.
"""

import json
import os
import shutil
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from mediaqa.errors import ModelError
from mediaqa.local.download import check_space, download, one_line, say
from mediaqa.storage.folders import models_folder
from mediaqa.storage.scratch import run_helper, undone

_MANIFEST = "mediaqa-model.json"
_MANIFEST_VERSION = 1
_SAMPLE_BYTES = 1 << 16
_SMALL_BYTES = 10_000_000
_LEAST_FREE_BYTES = 1_000_000
_RUN_CONVERTER = """
import importlib, pathlib, sys
module, name, source, target = sys.argv[1:]
getattr(importlib.import_module(module), name)(pathlib.Path(source), pathlib.Path(target))
"""


@dataclass(frozen=True)
class ModelSpec:
    """Where a model comes from, and how it becomes a folder that can be loaded."""

    name: str
    """Names its folder."""
    repo: str | Path
    """A repository on the Hugging Face hub, or a folder to convert."""
    files: tuple[str, ...]
    """Paths in the repository. They keep their subfolders."""
    download_mb: int | None = None
    """The size of the download in megabytes, where it is known beforehand."""
    converter: Callable[[Path, Path], object] | None = None
    """A module-level function that reads the downloaded folder and fills an empty one.

    It runs in a process of its own, so that its memory is given back.
    """
    revision: str | None = None
    """The commit to fetch; the main branch if `None`."""
    optional_files: tuple[str, ...] = ()
    """Fetched if the repository has them."""
    version: int = 1
    """Raise it when the files or the converter change, so that old folders are not used."""

    @property
    def folder(self) -> Path:
        """Where the model is, or will be."""
        return models_folder() / f"{self.name}-v{self.version}"


def is_ready(spec: ModelSpec, *, thorough: bool = False) -> bool:
    """Whether the model is in the models folder and undamaged. This only reads.

    Unless `thorough`, only the size and the ends of a large file are compared.
    """
    try:
        manifest = json.loads((spec.folder / _MANIFEST).read_bytes())
        marks = {spec.folder / name: mark for name, mark in manifest["files"].items()}
        sums = {spec.folder / name: crc for name, crc in manifest.get("checksums", {}).items()}
        whole = (path for path in sums if thorough or path.stat().st_size <= _SMALL_BYTES)
        return (
            manifest["version"] == _MANIFEST_VERSION
            and all(_fingerprint(path) == mark for path, mark in marks.items())
            and all(_checksum(path) == sums[path] for path in whole)
        )
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        return False


def ensure(spec: ModelSpec, *, thorough: bool = False) -> Path:
    """The model's folder, fetched and converted first if it is missing or damaged."""
    if is_ready(spec, thorough=thorough):
        return spec.folder
    try:
        spec.folder.parent.mkdir(parents=True, exist_ok=True)
        with _locked(spec):
            if not is_ready(spec, thorough=thorough):
                _build(spec)
    except OSError as error:
        state = "damaged" if spec.folder.is_dir() else "missing"
        raise ModelError(
            f"The model {spec.name} is {state} and cannot be written to {models_folder()}: "
            f"{error.strerror or one_line(error)}. "
            "Set MEDIAQA_MODELS_DIR to a writable folder with enough space."
        ) from error
    return spec.folder


@contextmanager
def _locked(spec: ModelSpec) -> Iterator[None]:
    from filelock import FileLock, Timeout

    lock = FileLock(spec.folder.with_name(f".{spec.folder.name}.lock"))
    try:
        lock.acquire(timeout=0)
    except Timeout:
        say(f"Waiting for another process that is fetching {spec.name}.")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def _build(spec: ModelSpec) -> None:
    if spec.folder.exists():
        say(f"The model in {spec.folder} is damaged, and is made again.")
    # The name is fixed, so the next attempt clears what a killed process left behind.
    work = spec.folder.with_name(f".{spec.folder.name}.partial")
    shutil.rmtree(work, ignore_errors=True)
    with undone(lambda: shutil.rmtree(work, ignore_errors=True)):
        source, built = work / "download", work / "model"
        source.mkdir(parents=True)
        if isinstance(spec.repo, Path):
            source = spec.repo
        else:
            download(spec.repo, spec.revision, spec.files, spec.optional_files, source)
        if spec.converter:
            built.mkdir()
            _convert(spec, spec.converter, source, built)
        elif isinstance(spec.repo, Path):
            shutil.copytree(source, built)
        else:
            source.rename(built)
        _write_manifest(spec, built)
        if spec.folder.exists():
            spec.folder.rename(work / "damaged")
        built.rename(spec.folder)


def _convert(
    spec: ModelSpec, converter: Callable[[Path, Path], object], source: Path, target: Path
) -> None:
    """Run a fresh interpreter: multiprocessing would run the user's own script a second time."""
    say(f"Converting {spec.name}; this happens once.")
    arguments = [converter.__module__, converter.__name__, str(source), str(target)]
    status, complaints = run_helper(
        [sys.executable, "-P", "-c", _RUN_CONVERTER, *arguments],
        env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},
    )
    if status:
        check_space(target, _LEAST_FREE_BYTES)
        cause = complaints.splitlines()[-1:] or ["the converter was stopped"]
        raise ModelError(
            f"Cannot convert {spec.repo}: {one_line(cause[0])}. "
            "Check that it is the right kind of model, and that memory and disk space suffice."
        )


def _write_manifest(spec: ModelSpec, folder: Path) -> None:
    files = {
        path.relative_to(folder).as_posix(): _fingerprint(path)
        for path in sorted(folder.rglob("*"))
        if path.is_file()
    }
    sums = {name: _checksum(folder / name) for name in files}
    origin = {"repo": str(spec.repo), "revision": spec.revision}
    manifest = {"version": _MANIFEST_VERSION, **origin, "files": files, "checksums": sums}
    (folder / _MANIFEST).write_text(json.dumps(manifest, indent=1), encoding="utf-8")


def _checksum(path: Path) -> str:
    crc = 0
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            crc = zlib.crc32(block, crc)
    return f"{crc:08x}"


def _fingerprint(path: Path) -> str:
    """The size and a checksum of both ends: it shows a broken copy, and is quick on every start."""
    size = path.stat().st_size
    with path.open("rb") as file:
        head = file.read(_SAMPLE_BYTES)
        file.seek(max(size - _SAMPLE_BYTES, 0))
        return f"{size}:{zlib.crc32(head + file.read()):08x}"
