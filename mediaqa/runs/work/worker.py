"""The worker process: tasks on standard input, their outcomes on standard output.

It keeps its models loaded from one case to the next, and ends the moment its input closes, so it
never outlives a run that was killed.
"""

import hashlib
import logging
import os
import queue
import sys
import threading
import time
from typing import BinaryIO

from mediaqa.errors import MediaQAError, ModelError
from mediaqa.providers.failures import CostLimitError, QuotaError
from mediaqa.providers.watching import Watcher, watching
from mediaqa.runs.cases import VERSION, stamp
from mediaqa.runs.folder import Outcome
from mediaqa.runs.sources.callings import importable
from mediaqa.runs.tallies import tally_of
from mediaqa.runs.work.messages import GO, PACE, Done, Task
from mediaqa.runs.work.performing import Performance
from mediaqa.storage.scratch import abandon
from mediaqa.text.masking import compile_patterns, mask_text


def do(task: Task, watcher: Watcher) -> Done:
    """Whatever goes wrong is this case's error, and no other's."""
    case, began = task.case, time.monotonic()
    if task.version != VERSION:
        error = f"A worker has mediaqa {VERSION}, and this run {task.version}. Install the same."
        return Done(outcome=Outcome(error=error), fatal=True)
    # Taken first, so that a file which changes during the work is found changed by the next run.
    stamps = {path: found for path in case.files.values() if (found := stamp(path))}
    try:
        performance = Performance(case, watcher, task.allowance)
        with importable(task.modules), watching(watcher):
            result = performance.result()
        text = result.model_dump_json()
        outcome = Outcome(
            type=type(result).__name__,
            digest=hashlib.sha256(text.encode()).hexdigest(),
            tally=tally_of(result, case.kind, performance.expected),
            expected=performance.expected,
            stamps=stamps,
            seconds=round(time.monotonic() - began, 3),
        )
        return Done(outcome=outcome, result=text, inputs=case.masked(), usage=watcher.used)
    except Exception as error:
        message = str(error)
        if not isinstance(error, MediaQAError):
            cause = mask_text(
                f"{type(error).__name__}: {error}", compile_patterns(case.options.mask)
            )
            message = f"mediaqa failed on this case ({' '.join(cause.split())[:300]})."
        message = message.encode("utf-8", "replace").decode()
        outcome = Outcome(error=message, model_failed=isinstance(error, ModelError))
        return Done(
            outcome=outcome,
            usage=watcher.used,
            fatal=isinstance(error, QuotaError),
            over_budget=isinstance(error, CostLimitError),
        )


def serve(source: BinaryIO, sink: BinaryIO) -> None:
    tasks: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    permits, writing = threading.Semaphore(0), threading.Lock()

    def listen() -> None:
        for line in source:
            if line == GO:
                permits.release()
            else:
                tasks.put(line)
        abandon(0)

    def send(line: bytes) -> None:
        with writing:
            try:
                sink.write(line)
                sink.flush()
            except OSError:
                abandon(0)

    def wait_for_turn() -> None:
        send(PACE)
        permits.acquire()

    threading.Thread(target=listen, daemon=True).start()
    while True:
        done = do(Task.model_validate_json(tasks.get()), Watcher(wait_for_turn))
        send(done.model_dump_json().encode() + b"\n")


def main() -> None:
    logging.basicConfig(format="mediaqa: %(message)s")
    source, sink = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # A user's model may print or read. It must not get into the conversation.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    serve(source, sink)
