"""Real processes in a folder, a cache and a temporary folder of their own."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from typer.testing import CliRunner

from mediaqa.cli import app

ROOT = Path(__file__).parents[2]
PATIENCE = 300


class Bench:
    """The working folder of a test, which holds `call.wav`, its `call.json` and `summary.txt`."""

    model = "py:tests.steadiness.driver:Model"

    def __init__(self, folder):
        self.folder, self.cache, self.temp = folder, folder / "cache", folder / "temp"
        self.started = []
        self.temp.mkdir()
        for suffix in (".wav", ".json"):
            shutil.copy(ROOT / "fixtures" / f"noisy{suffix}", folder / f"call{suffix}")
        (folder / "summary.txt").write_text("The customer was charged twice.\n")

    def call(self, *arguments):
        """A command in this process, which costs no start."""
        result = CliRunner().invoke(app, [*map(str, arguments)], catch_exceptions=False)
        assert result.exit_code in (0, 1), result.output
        return result.stdout

    def start(self, *arguments, before=(), module="tests.steadiness.driver", env=(), **options):
        """In a process group of its own, as in a terminal."""
        process = subprocess.Popen(
            [*before, sys.executable, "-m", module, *map(str, arguments)],
            env=os.environ | {"PYTHONPATH": str(ROOT)} | dict(env),
            encoding="utf-8",
            start_new_session=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options,
        )
        self.started.append(process)
        return process

    def finish(self, process):
        """Its exit code, output and errors, of which none is a traceback."""
        output, errors = process.communicate(timeout=PATIENCE)
        assert "Traceback" not in (errors or "") and "Exception" not in (errors or ""), errors
        return process.returncode, output, errors

    def run(self, *arguments, **options):
        return self.finish(self.start(*arguments, **options))

    def wait_for(self, process, pattern="reached-*"):
        deadline = time.monotonic() + PATIENCE
        while not (found := [*self.folder.glob(pattern)]):
            assert process.poll() is None, process.communicate()
            assert time.monotonic() < deadline
            time.sleep(0.02)
        return found[0]

    def leftovers(self):
        hidden = (p for p in self.folder.rglob(".*") if p.suffix in (".tmp", ".partial"))
        return [*self.temp.iterdir(), *hidden]


@pytest.fixture
def bench(tmp_path, monkeypatch):
    if os.name == "nt":
        pytest.skip("These tests use POSIX signals, rights and file names.")
    bench = Bench(tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MEDIAQA_CACHE_DIR", str(bench.cache))
    monkeypatch.setenv("TMPDIR", str(bench.temp))
    monkeypatch.setattr(tempfile, "tempdir", str(bench.temp))
    yield bench
    for process in bench.started:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()


class _StallingHub(BaseHTTPRequestHandler):
    """Every file has 6 MB, of which only the first bytes ever come."""

    def do_HEAD(self):
        self.send_response(200)
        self.send_header("Content-Length", "6000000")
        self.send_header("ETag", "b" * 64)
        self.send_header("X-Repo-Commit", "a" * 40)
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        with suppress(OSError):
            self.wfile.write(bytes(100_000))
            self.server.sending.touch()
            self.rfile.read()

    def log_message(self, *arguments):
        pass


@pytest.fixture
def hub(bench):
    """The environment of a first run, with a hub of our own on the loopback address."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _StallingHub) as server:
        server.sending = bench.folder / "reached-hub"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield {
            "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}",
            "HF_HOME": str(bench.folder / "hub"),
            "HF_HUB_OFFLINE": "0",
            "HF_HUB_DISABLE_IMPLICIT_TOKEN": "1",
            "MEDIAQA_MODELS_DIR": "models",
        }
        server.shutdown()
