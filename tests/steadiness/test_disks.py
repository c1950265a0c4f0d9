"""Disks that are really full or read-only: a small tmpfs, in a mount namespace of its own."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

FULL = "(cat /dev/zero > disk/filler) 2> /dev/null"
READ_ONLY = "mount -o remount,bind,ro disk"


@pytest.fixture
def on_disk(bench):
    """Run a command with the folder `disk` in a `state`. What it then holds is put in `after`."""
    Path("disk").mkdir()
    mount = "mount -t tmpfs -o size=512k none"
    probe = ["unshare", "-rm", "sh", "-c", f"{mount} disk"]
    if not shutil.which("unshare") or subprocess.run(probe, capture_output=True).returncode:
        pytest.skip("This machine does not let us mount in a namespace of our own.")

    def run(state, *arguments, **options):
        script = (
            f'cp -a disk before && {mount} disk && cp -a before/. disk || exit 99; {state}; "$@"; '
            "code=$?; cp -a disk after; rm -f after/filler; exit $code"
        )
        return bench.run(*arguments, before=["unshare", "-rm", "sh", "-c", script, "sh"], **options)

    return run


def names(folder):
    return sorted(path.name for path in Path(folder).rglob("*") if path.is_file())


def last_line(errors):
    """The one line that is ours to explain, after any notes on progress."""
    assert errors.count("mediaqa: ") == 1
    return errors.splitlines()[-1]


def test_an_output_on_a_full_disk_is_printed_and_the_old_file_stays(bench, on_disk):
    Path("disk/old.srt").write_text("old")
    arguments = ("summarize", "call.json", "--model", bench.model, "-o", "disk/old.srt")
    code, output, errors = on_disk(FULL, *arguments)
    assert code == 2 and "charged twice" in output
    assert (
        errors == "mediaqa: Cannot write disk/old.srt: No space left on device. Free some space.\n"
    )
    assert (names("after"), Path("after/old.srt").read_text()) == (["old.srt"], "old")


@pytest.mark.parametrize(
    ("state", "cause"), [(FULL, "No space"), (READ_ONLY, "Read-only")], ids=["full", "read-only"]
)
def test_a_cache_that_cannot_be_written_is_one_warning(bench, on_disk, state, cause):
    arguments = ("summarize", "call.json", "--model", bench.model, "--chunk", 10, "--json")
    code, output, errors = on_disk(state, *arguments, env={"MEDIAQA_CACHE_DIR": "disk"})
    assert code == 0 and len(json.loads(output)["replies"]) > 1
    assert errors.count("mediaqa: ") == 1 and cause in errors and "MEDIAQA_CACHE_DIR" in errors
    assert names("after") == []


def test_a_purge_that_cannot_delete_says_so(bench, on_disk, monkeypatch):
    monkeypatch.setenv("MEDIAQA_CACHE_DIR", "disk")
    bench.call("summarize", "call.json", "--model", bench.model)
    code, output, errors = on_disk(READ_ONLY, "cache", "purge", "--all")
    assert (code, output) == (2, "")
    assert "Read-only file system. 1 of 1 entries are still there" in last_line(errors)


@pytest.mark.parametrize(("state", "cause"), [("true", "MB free"), (READ_ONLY, "Read-only")])
def test_a_models_folder_without_room(on_disk, hub, state, cause):
    code, _, errors = on_disk(state, "models", "fetch", env=hub | {"MEDIAQA_MODELS_DIR": "disk"})
    assert code == 3
    assert cause in last_line(errors) and "MEDIAQA_MODELS_DIR" in last_line(errors)
    assert all(name.endswith(".lock") for name in names("after"))


def test_a_temporary_folder_that_fills(bench, on_disk):
    state = "head -c 450000 /dev/zero > disk/filler"
    code, _, errors = on_disk(state, "cut", env={"TMPDIR": str(bench.folder / "disk")})
    assert code == 2 and "TMPDIR" in last_line(errors)
    assert names("after") == []


def test_a_run_that_fills_its_disk_goes_on_later(bench, on_disk):
    Path("suite.toml").write_text(
        '[[case]]\nid = "a"\nkind = "summarize"\ntranscript = "call.json"\n'
        f'models = "{bench.model}"'
    )
    state = "head -c 460000 /dev/zero > disk/filler"
    code, _, errors = on_disk(state, "run", "suite.toml", "--out", "disk/run")
    assert code == 2 and "ree some space" in last_line(errors)
    assert bench.leftovers() == []
    assert (
        json.loads(bench.call("run", "suite.toml", "--out", "after/run", "--json"))["worked"] == 0
    )


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="There is no /dev/full.")
def test_files_are_written_though_standard_output_is_full(bench):
    with Path("/dev/full").open("wb") as full:
        code, _, errors = bench.run("parse", "call.json", "--json", "-o", "out.srt", stdout=full)
    assert code == 2
    assert "Cannot write standard output: No space left" in last_line(errors)
    assert "Metro Parking" in Path("out.srt").read_text()


def test_a_closed_pipe_changes_neither_the_files_nor_the_exit_code(bench):
    source, sink = os.pipe()
    os.close(source)
    code, _, errors = bench.run("parse", "call.json", "--json", "-o", "out.srt", stdout=sink)
    os.close(sink)
    assert code == 0 and "mediaqa: " not in errors
    assert "Metro Parking" in Path("out.srt").read_text()
