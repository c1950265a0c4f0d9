"""Ctrl-C, sent as a terminal sends it: to every process of the command."""

import json
import os
import signal
import time
from pathlib import Path

import psutil
import pytest

WAITING = ("--set", "wait=true", "--chunk", 10)


def interrupt(bench, process):
    os.killpg(process.pid, signal.SIGINT)
    code, output, errors = bench.finish(process)
    assert (code, output) == (130, ""), errors
    assert bench.leftovers() == []
    return errors


@pytest.mark.parametrize("library", ["typer", "numpy"])
def test_while_loading(bench, library):
    process = bench.start(
        "transcribe", "call.wav", module="mediaqa", env={"PYTHONPROFILEIMPORTTIME": "1"}
    )
    assert any(f" {library}." in line for line in process.stderr)
    interrupt(bench, process)


def test_while_downloading(bench, hub):
    process = bench.start("models", "fetch", env=hub)
    bench.wait_for(process)
    interrupt(bench, process)
    assert {path.suffix for path in Path("models").iterdir()} <= {".lock"}


def test_while_converting(bench):
    Path("source").mkdir()
    process = bench.start("convert", env={"MEDIAQA_MODELS_DIR": "models"})
    converter = int(bench.wait_for(process).name.partition("-")[2])
    process.send_signal(signal.SIGINT)  # To it alone, so the converter has to be ended.
    assert bench.finish(process)[0] == 130
    assert not psutil.pid_exists(converter)
    assert {path.suffix for path in Path("models").iterdir()} <= {".lock"}


@pytest.mark.parametrize(("model", "given"), [("whisper", ""), ("judge", "--transcript=")])
def test_while_a_model_works(bench, model, given):
    source = f"{given}call.json" if given else "call.wav"
    arguments = ("check", source, "--summary", "summary.txt", "--html", "report.html")
    assert bench.run(*arguments, env={"INTERRUPT_AT": model}) == (130, "", "")
    assert not Path("report.html").exists()
    assert [*bench.leftovers(), *bench.cache.glob("transcripts/*")] == []


@pytest.mark.parametrize("command", ["write", "compute", "swallow", "disguise"])
def test_while_writing_or_where_python_cannot_unwind(bench, command):
    Path("out.txt").write_text("old")
    process = bench.start(command)
    bench.wait_for(process)
    assert interrupt(bench, process) == ""
    assert Path("out.txt").read_text() == "old"


def test_calls_in_flight_are_waited_for_until_a_second_one(bench):
    process = bench.start("summarize", "call.wav", "--model", bench.model, *WAITING)
    bench.wait_for(process)
    assert [*bench.temp.rglob("recording.wav")]
    process.send_signal(signal.SIGINT)
    assert "Ctrl-C again" in process.stderr.readline()
    time.sleep(0.6)
    interrupt(bench, process)


def test_a_run_s_worker_deletes_its_copy_of_the_call(bench):
    Path("suite.toml").write_text(
        f'[[case]]\nid = "a"\nkind = "summarize"\nrecording = "call.wav"\nmodels = "{bench.model}"'
    )
    process = bench.start("run", "suite.toml", *WAITING)
    bench.wait_for(process)
    assert [*bench.temp.rglob("recording.wav")]
    assert "Finished work is kept" in interrupt(bench, process)


def test_what_a_killed_process_left_is_purged_with_its_call(bench):
    process = bench.start("cut")
    bench.wait_for(process)
    bench.call("cache", "purge", "--all")
    (copy,) = bench.temp.rglob("recording.wav")  # It is still in use.
    assert copy.parent.stat().st_mode & 0o077 == 0
    os.killpg(process.pid, signal.SIGKILL)
    process.wait()
    (held,) = json.loads(bench.call("cache", "--json"))["calls"]
    assert (Path(held["path"]).name, held["entries"]) == ("call.wav", {"temporary": 1})
    bench.call("cache", "purge", "call.wav")
    assert bench.leftovers() == []


def test_two_first_runs_convert_once_even_if_one_is_killed(bench):
    Path("source").mkdir()
    options = {"env": {"MEDIAQA_MODELS_DIR": "models"}}
    first = bench.start("convert", **options)
    bench.wait_for(first)
    others = [bench.start("convert", **options) for _ in range(2)]
    assert all("Waiting for another process" in other.stderr.readline() for other in others)
    os.killpg(first.pid, signal.SIGKILL)
    Path("go-on").touch()
    folder = bench.folder / "models" / "slow-v1"
    assert [bench.finish(other)[:2] for other in others] == [(0, f"{folder}\n")] * 2
    assert len([*bench.folder.glob("reached-*")]) == 2
    assert bench.leftovers() == []
