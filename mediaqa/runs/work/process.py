"""A worker process, as the one who started it sees it."""

import os
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress

from mediaqa.runs.folder import Outcome
from mediaqa.runs.work.messages import GO, PACE, Done

_THREAD_VARIABLES = ("OMP", "OPENBLAS", "MKL", "RAYON")
_TRIES = 2
_TIDYING_SECONDS = 0.5
# A terminal sends Ctrl-C to the workers too, even as they load. The run decides what it means.
_START = (
    "import signal; signal.signal(signal.SIGINT, signal.SIG_IGN); "
    "from mediaqa.runs.work.worker import main; main()"
)


class WorkerProcess:
    """Started on first use, and again after it dies. One task at a time."""

    def __init__(self, threads: int) -> None:
        self._threads = threads
        self._process: subprocess.Popen[bytes] | None = None
        self._closed = False

    def do(self, task: str, wait_for_turn: Callable[[], None]) -> str:
        """A `Task` in and a `Done` out, as JSON. A case that kills two workers is an error."""
        for _ in range(_TRIES):
            process = self._process = self._process or self._start()
            if self._closed:
                break
            with suppress(OSError, ValueError):
                if reply := _converse(process, task, wait_for_turn):
                    return reply
            self._stop()
        self._stop()
        code = process.returncode or 0
        cause = f"signal {-code}" if code < 0 else f"exit code {code}"
        error = f"Its worker died twice ({cause}). If memory ran out, lower --jobs."
        return Done(outcome=Outcome(error=error), lost=True).model_dump_json()

    def close(self) -> None:
        """End it now, from any thread."""
        self._closed = True
        self._stop()

    def _stop(self) -> None:
        process, self._process = self._process, None
        if process:
            # When its input ends, a worker deletes its temporary files and exits.
            threading.Thread(target=_close_input, args=(process,), daemon=True).start()
            with suppress(subprocess.TimeoutExpired):
                process.wait(_TIDYING_SECONDS)
            process.kill()
            process.wait()

    def _start(self) -> subprocess.Popen[bytes]:
        settings = {f"{name}_NUM_THREADS": str(self._threads) for name in _THREAD_VARIABLES}
        return subprocess.Popen(
            [sys.executable, "-P", "-c", _START],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, **settings, "PYTHONPATH": os.pathsep.join(_import_path())},
        )


def _close_input(process: subprocess.Popen[bytes]) -> None:
    """This waits while a task is being written to a worker that does not read."""
    if process.stdin:
        with suppress(OSError):
            process.stdin.close()


def _import_path() -> list[str]:
    """The worker imports what this process would, such as a model beside a test."""
    return [os.path.abspath(folder) for folder in sys.path]  # noqa: PTH100


def _converse(
    process: subprocess.Popen[bytes], task: str, wait_for_turn: Callable[[], None]
) -> str | None:
    assert process.stdin and process.stdout
    line = task.encode() + b"\n"
    while True:
        process.stdin.write(line)
        process.stdin.flush()
        if (reply := process.stdout.readline()) != PACE:
            return reply.decode() if reply.endswith(b"\n") else None
        wait_for_turn()
        line = GO
