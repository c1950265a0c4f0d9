"""The same work on Dask. Each thread of a Dask worker drives a worker process of ours.

So the models load once for each thread, a case that crashes takes no Dask worker with it, and
their memory does not count towards Dask's limit.
"""

import logging
import os
import secrets
import threading
import time
from concurrent.futures import Future
from contextlib import suppress
from typing import Any

from mediaqa.errors import InputError, ModelError, missing_extra
from mediaqa.runs.work.pools import Pace
from mediaqa.runs.work.process import WorkerProcess

_CONNECT_SECONDS = 15
_PATIENCE_SECONDS = 600
"""How long a cluster may have no worker. One that scales on demand starts with none."""
_COUNT_EVERY_SECONDS = 2

log = logging.getLogger(__name__)

_process = threading.local()
"""On a Dask worker: this thread's process, and the run that it serves."""
_started: dict[WorkerProcess, str] = {}
_paces: dict[str, Pace] = {}
"""On the scheduler: each run's pace."""


class ClusterPool:
    """A Dask scheduler's workers. Dask gives a dead worker's task to another."""

    def __init__(self, address: str, jobs: int | None, per_minute: float | None) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise missing_extra("cluster", "--cluster") from None
        try:
            self._client: Any = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, TypeError) as error:
            raise InputError(
                f"Cannot reach a Dask scheduler at {address} ({type(error).__name__}). "
                "Give the address that `dask scheduler` prints, such as tcp://HOST:8786."
            ) from None
        self._executor = self._client.get_executor(pure=False)
        self._address, self._jobs, self._per_minute = address, jobs, per_minute
        self._run = secrets.token_hex(8)
        self._slots, self._counted, self._staffed = -1, -1e9, time.monotonic()

    def slots(self) -> int:
        now = time.monotonic()
        if now - self._counted > _COUNT_EVERY_SECONDS:
            try:
                slots = sum(self._client.nthreads().values())
            except Exception:  # A lost connection fails with errors of many kinds.
                raise self._lost() from None
            if not slots and self._slots:
                log.warning(
                    "The cluster has no worker. Waiting for `dask worker %s`.", self._address
                )
            self._slots, self._counted = slots, now
        if self._slots:
            self._staffed = now
        elif now - self._staffed > _PATIENCE_SECONDS:
            raise ModelError(f"{self._address} has no workers. Start some, and run this again.")
        return min(self._slots, self._jobs or self._slots)

    def submit(self, task: str) -> Future[str]:
        try:
            future: Future[str] = self._executor.submit(_do, task, self._run, self._per_minute)
        except Exception:
            raise self._lost() from None
        return future

    def close(self) -> None:
        with suppress(Exception):
            self._client.run(_end, self._run, on_error="ignore")
        with suppress(Exception):
            self._client.close(timeout=5)

    def _lost(self) -> ModelError:
        return ModelError(
            f"The scheduler at {self._address} was lost. Finished work is kept: run this again."
        )


def _do(task: str, run: str, per_minute: float | None) -> str:
    """On a Dask worker. Another run gets a new process, since a user's model may have changed."""
    from distributed import get_client

    if getattr(_process, "run", None) != run:
        if earlier := getattr(_process, "worker", None):
            earlier.close()
            _started.pop(earlier, None)
        chosen = os.environ.get("OMP_NUM_THREADS", "")
        _process.worker = WorkerProcess(int(chosen) if chosen.isdecimal() else 1)
        _process.run = _started[_process.worker] = run

    def wait_for_turn() -> None:
        if per_minute:
            time.sleep(get_client().run_on_scheduler(_reserve, run, per_minute))

    done: str = _process.worker.do(task, wait_for_turn)
    return done


def _reserve(run: str, per_minute: float) -> float:
    return _paces.setdefault(run, Pace(per_minute)).reserve()


def _end(run: str) -> None:
    for worker in [worker for worker, its in _started.copy().items() if its == run]:
        worker.close()
        _started.pop(worker, None)
