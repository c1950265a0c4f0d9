"""Worker processes on this machine, as many as its cores and memory allow."""

import math
import os
import queue
import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Protocol

import psutil

from mediaqa.runs.work.process import WorkerProcess

_WORKER_BYTES = 2_000_000_000
_MOST_THREADS = 8
_CONTAINER = Path("/sys/fs/cgroup")


class Pool(Protocol):
    """Where tasks are done."""

    def slots(self) -> int:
        """How many tasks it can work on now. Raises `ModelError` once it never will."""

    def submit(self, task: str) -> Future[str]:
        """A `Task` in and a `Done` out, as JSON."""

    def close(self) -> None:
        """Drop the work in hand."""


class Pace:
    """Spaces requests evenly, so that no minute holds more than its share."""

    def __init__(self, per_minute: float | None) -> None:
        self._gap = 60 / per_minute if per_minute else 0.0
        self._next = 0.0
        self._turn = threading.Lock()

    def reserve(self) -> float:
        """Take the next free moment, and return the seconds until then."""
        with self._turn:
            now = time.monotonic()
            moment = max(self._next, now)
            self._next = moment + self._gap
            return moment - now


class LocalPool:
    """A thread here for each worker process, which waits for it."""

    def __init__(self, jobs: int, per_minute: float | None) -> None:
        threads = max(1, min(cores() // jobs, _MOST_THREADS))
        if (chosen := os.environ.get("OMP_NUM_THREADS", "")).isdecimal() and int(chosen):
            threads = min(threads, int(chosen))
        self._workers = [WorkerProcess(threads) for _ in range(jobs)]
        self._idle: queue.LifoQueue[WorkerProcess] = queue.LifoQueue()
        for worker in self._workers:
            self._idle.put(worker)
        self._threads = ThreadPoolExecutor(jobs)
        self._pace, self._closed = Pace(per_minute), threading.Event()

    def slots(self) -> int:
        return len(self._workers)

    def submit(self, task: str) -> Future[str]:
        return self._threads.submit(self._do, task)

    def close(self) -> None:
        self._closed.set()
        with ThreadPoolExecutor(len(self._workers)) as closers:
            closers.map(WorkerProcess.close, self._workers)
        self._threads.shutdown(cancel_futures=True)

    def _do(self, task: str) -> str:
        worker = self._idle.get()
        try:
            return worker.do(task, self._wait_for_turn)
        finally:
            self._idle.put(worker)

    def _wait_for_turn(self) -> None:
        self._closed.wait(self._pace.reserve())


def usual_jobs() -> int:
    """A worker for each core, if the free memory holds their models."""
    free = psutil.virtual_memory().available
    with suppress(OSError, ValueError):
        free = min(free, int((_CONTAINER / "memory.max").read_text()))
    return max(1, min(cores(), int(free // _WORKER_BYTES)))


def cores() -> int:
    """Those that this process may use, which in a container are fewer than it sees."""
    affinity = getattr(os, "sched_getaffinity", None)
    count = len(affinity(0)) if affinity else os.cpu_count() or 1
    with suppress(OSError, ValueError):
        quota, period = map(int, (_CONTAINER / "cpu.max").read_text().split())
        count = min(count, math.ceil(quota / period))
    return count
