"""A local check opens no connection, as seen by strace, which also sees native code."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from mediaqa.local.catalog import default_models
from mediaqa.local.store import ensure
from mediaqa.media.recording import open_recording
from mediaqa.media.uploads import upload_copy

# A thread of a child process, to show that the trace follows both. It talks only to itself.
CONTROL = """
import socket, threading
def connect():
    with socket.socket() as own, socket.socket() as client:
        own.bind(("127.0.0.1", 0))
        own.listen()
        client.connect_ex(own.getsockname())
threading.Thread(target=connect).start()
"""


def works(*command):
    found = shutil.which(command[0])
    return found and not subprocess.run([*command, "true"], capture_output=True).returncode


@pytest.fixture
def traced(bench):
    """What to put before a command. Its namespace has no interface that is up, and no route."""
    strace = ["strace", "-f", "--seccomp-bpf", "-qq", "-e", "trace=%network", "-o", "trace"]
    if not works(*strace):
        give_up = (
            pytest.fail if os.environ.get("CI") and not shutil.which("strace") else pytest.skip
        )
        give_up("strace is missing, or this machine does not let it trace.")
    namespaces = (["unshare", "-n"], ["unshare", "-rn"])
    return [*next((each for each in namespaces if works(*each, *strace)), []), *strace]


def network_calls():
    return re.findall(r"^\d+ +(\w+\(.*)", Path("trace").read_text(), re.MULTILINE)


def test_the_trace_sees_a_connection(traced):
    subprocess.run([*traced, "sh", "-c", '"$@"; true', "sh", sys.executable, "-c", CONTROL])
    assert any(call.startswith("socket(AF_INET") for call in network_calls())
    assert any("127.0.0.1" in call for call in network_calls())


@pytest.mark.parametrize(
    ("source", "seconds", "claim"),
    [
        ("noisy.wav", (3.5, 7), "The customer was charged twice."),
        ("returns.mp4", (0, 4), 'The title "Quarterly support review" is shown.'),
    ],
    ids=["audio", "video"],
)
def test_a_check_makes_no_network_call(bench, traced, fixtures, source, seconds, claim):
    for _, spec in default_models(["base"]):
        ensure(spec)
    with upload_copy(open_recording(fixtures / source), *seconds, source[-3:]) as cut:
        name = shutil.copy(cut, cut.name)
    Path("summary.txt").write_text(claim)
    # Nothing in the tests' own environment may be what keeps a library quiet.
    quieting = [key for key in os.environ if re.search("OFFLINE|TELEMETRY|METRICS|^CI$", key)]
    before = [*traced, "env", *(f"-u{key}" for key in quieting)]
    arguments = ("check", name, "--summary", "summary.txt", "--html", "report.html")
    code, output, errors = bench.run(*arguments, before=before, module="mediaqa")
    assert code in (0, 1) and Path(name).name in output, errors
    assert Path("report.html").stat().st_size > 30_000
    assert [*bench.cache.glob("transcripts/*")], "The cache was empty, so it listened."
    assert network_calls() == []
