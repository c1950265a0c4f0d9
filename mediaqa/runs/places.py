"""Where a run reads and writes, and that no output lands on an input."""

import os
from collections.abc import Sequence
from pathlib import Path

from mediaqa.api.arguments import StrPath
from mediaqa.errors import InputError
from mediaqa.runs.baselines import Baseline, baseline_of, read_baseline
from mediaqa.runs.folder import RunFolder
from mediaqa.runs.reports import FILES, OUTPUTS
from mediaqa.storage.store import FILE_NAME, Store

_USUAL_PARENT = "mediaqa-runs"


def is_run(path: Path) -> bool:
    return (path / FILE_NAME).is_file()


def has_plan(folder: Path) -> bool:
    """Other commands keep a store too, and a run may be killed before it has written its plan."""
    if not is_run(folder):
        return False
    with RunFolder(Store.existing(folder)) as run:
        return run.is_planned


def is_suite(path: Path) -> bool:
    return path.suffix.casefold() == ".toml" and not path.is_dir()


def shown_name(path: Path) -> str:
    """Without its folders, which often name a user."""
    return os.fsencode(path.resolve().name or path).decode(errors="replace")


def check_storable(*paths: StrPath) -> None:
    """A run keeps the paths of its inputs as text, to find them again."""
    for path in map(os.path.abspath, paths):
        try:
            os.fspath(path).encode()
        except UnicodeEncodeError:
            raise InputError(
                f"{path} has characters in its name that cannot be read. Rename it in UTF-8."
            ) from None


def run_folder(source: Path, out: StrPath | None) -> Path:
    """The folder of the run that `source` asks for."""
    same = out is not None and _real(out) == _real(source)
    if is_run(source):
        if out is not None and not same:
            raise InputError(f"{source} is a run's folder. Leave --out out, or name the source.")
        return source
    if same:
        raise InputError(f"{out} is also the source. Give --out a folder of its own.")
    return Path(_USUAL_PARENT, source.resolve().stem) if out is None else Path(out)


def check_folder(folder: Path, inputs: Sequence[Path]) -> None:
    if (theirs := [name for name in OUTPUTS if (folder / name).exists()]) and not has_plan(folder):
        raise InputError(
            f"{folder / theirs[0]} would be replaced, and is not from a run. Choose another --out."
        )
    ours = {_real(folder / name) for name in FILES}
    for path in inputs:
        if path.name in FILES and _real(path) in ours:
            raise InputError(f"{path} is an input, and would be replaced. Choose another --out.")


def check_baseline_file(path: StrPath | None, folder: Path, inputs: Sequence[Path]) -> None:
    """Only an earlier baseline may be replaced."""
    if path is None:
        return
    taken = (*(folder / name for name in (*OUTPUTS, FILE_NAME)), *inputs)
    if any(each.name == Path(path).name and _real(each) == _real(path) for each in taken):
        raise InputError(f"{path} is also an input or another output. Choose another name.")
    if Path(path).exists():
        try:
            read_baseline(Path(path))
        except InputError:
            raise InputError(
                f"{path} exists and is not a baseline. Remove it, or choose another name."
            ) from None


def load_baseline(path: Path, folder: Path) -> Baseline:
    if not path.is_dir():
        return read_baseline(path)
    if _real(path) == _real(folder):
        raise InputError(f"The baseline {path} is this run's own folder. Choose another --out.")
    with RunFolder.open(path) as earlier:
        cases = [*earlier.cases()]
    columns = [*dict.fromkeys(column for case in cases for column in case.groups)]
    return baseline_of(cases, columns, shown_name(path))


def _real(path: StrPath) -> str:
    return os.path.normcase(os.path.realpath(path))
