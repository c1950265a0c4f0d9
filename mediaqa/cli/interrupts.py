"""Ctrl-C: unwind where Python can, and stop outright where it cannot.

Python sees a signal only between its own steps, and a model may hold the main thread for many
seconds. Libraries also turn a `KeyboardInterrupt` into errors of their own, or swallow it.
"""

import os
import signal
import sys
import threading
import time
from contextlib import suppress
from typing import NoReturn

EXIT_CODE = 130
_PATIENCE_SECONDS = 0.5
"""How long the main thread gets to notice. A signal passed on twice within it is one."""


class Interrupts:
    """Takes over Ctrl-C for the rest of the process, unless it is ignored or handled already."""

    def __init__(self) -> None:
        self._first: float | None = None
        in_main = threading.current_thread() is threading.main_thread()
        if not in_main or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
            return
        signal.signal(signal.SIGINT, self._handle)
        self._usual_hook, sys.unraisablehook = sys.unraisablehook, self._unraisable
        source, sink = os.pipe()
        with suppress(AttributeError, OSError, ValueError):  # Windows, before Python 3.12.
            os.set_blocking(sink, False)
            signal.set_wakeup_fd(sink, warn_on_full_buffer=False)
            threading.Thread(target=self._watch, args=(source,), daemon=True).start()

    @property
    def came(self) -> bool:
        return self._first is not None

    def _handle(self, *_: object) -> None:
        if self._first is None:
            self._first = time.monotonic()
            raise KeyboardInterrupt
        if time.monotonic() - self._first > _PATIENCE_SECONDS:
            stop()

    def _watch(self, source: int) -> None:
        while number := os.read(source, 1):
            if number[0] == signal.SIGINT:
                time.sleep(_PATIENCE_SECONDS)
                # The review's server has a handler of its own while it runs.
                if not self.came and signal.getsignal(signal.SIGINT) == self._handle:
                    stop()

    def _unraisable(self, event: "sys.UnraisableHookArgs") -> None:
        """Raised in a callback, it is dropped, and a read that it cut short looks like the end."""
        if issubclass(event.exc_type, KeyboardInterrupt):
            stop()
        self._usual_hook(event)


def stop() -> NoReturn:
    """Exit without waiting for other threads. Only what was loaded can have made files."""
    abandon = getattr(sys.modules.get("mediaqa.storage.scratch"), "abandon", None)
    if abandon:
        abandon(EXIT_CODE)
    os._exit(EXIT_CODE)
