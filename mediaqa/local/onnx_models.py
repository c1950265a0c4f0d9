"""Running ONNX models on the CPU, with the settings that all of ours share."""

import threading
from collections.abc import Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from mediaqa.errors import ModelError
from mediaqa.local.device import cpu_threads

# Packing weights for the processor takes as long as it saves in this many runs.
_RUNS_WORTH_PACKING = 16
_brief_use = threading.Event()


def expect_brief_use() -> None:
    """Have models start sooner and run slower, until they prove to be needed for long."""
    _brief_use.set()


class Model:
    """A graph of our own making. It loads in the background, and threads may share it."""

    def __init__(self, path: Path, *, threads: int | None = None) -> None:
        self._path, self._threads = path, threads
        self._runs_until_packed = _RUNS_WORTH_PACKING if _brief_use.is_set() else 0
        self._counting = threading.Lock()
        self._session = self._opened(packed=not self._runs_until_packed)

    def run(self, inputs: Mapping[str, NDArray[Any]]) -> list[Any]:
        """All outputs. They are the same whether the weights are packed or not."""
        with self._counting:
            self._runs_until_packed -= 1
            if self._runs_until_packed == 0:
                self._session = self._opened(packed=True)
        return list(self._session.result().run(None, inputs))

    def _opened(self, *, packed: bool) -> Future[Any]:
        loader = ThreadPoolExecutor(1)
        try:
            return loader.submit(
                open_model, self._path, threads=self._threads, bounded=True, packed=packed
            )
        finally:
            loader.shutdown(wait=False)


def open_model(
    path: Path, *, threads: int | None = None, bounded: bool = False, packed: bool = True
) -> Any:
    """An inference session.

    8-bit sums can overflow on x86 processors that lack VNNI. Unless the model's products are
    `bounded` against that, a slower one is used there.
    """
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads or cpu_threads()
    options.log_severity_level = 3
    if not bounded:
        options.add_session_config_entry("session.x64quantprecision", "1")
    if not packed:
        options.add_session_config_entry("session.disable_prepacking", "1")
    # Idle threads would otherwise spin, and take the cores from the next model.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    try:
        return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # Its errors share no narrower base.
        raise ModelError(
            f"{path}: the model cannot be loaded. Delete its folder and run `mediaqa models fetch`."
        ) from error
