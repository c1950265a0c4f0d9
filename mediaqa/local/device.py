"""Where the models run, and on how many cores."""

import ctypes
import functools
import logging
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, TypedDict, TypeVar

# More threads than this make models of our size slower, not faster.
_MOST_THREADS = 8
_LANES = 2

T = TypeVar("T")
log = logging.getLogger(__name__)


class RuntimeOptions(TypedDict):
    """Keyword arguments for any CTranslate2 model."""

    device: str
    compute_type: str
    intra_threads: int


def runtime_options() -> RuntimeOptions:
    """CUDA where it can really be used, otherwise int8 on the CPU.

    An empty `CUDA_VISIBLE_DEVICES` keeps the work on the CPU.
    """
    if cuda_is_usable():
        return {"device": "cuda", "compute_type": "auto", "intra_threads": cpu_threads()}
    return {"device": "cpu", "compute_type": "int8", "intra_threads": cpu_threads()}


def side_by_side(work: Callable[..., T], *arguments: Sequence[Any]) -> list[T]:
    """Like `map`, in two threads. Our models are too small for one job to keep all cores busy."""
    if min(len(arguments[0]), cpu_threads()) < _LANES:
        return list(map(work, *arguments))
    pool = ThreadPoolExecutor(_LANES)
    try:
        return list(pool.map(work, *arguments))
    finally:
        pool.shutdown(cancel_futures=True)


def threads_per_lane() -> int:
    """The cores that each of the jobs of `side_by_side` may use."""
    return max(cpu_threads() // _LANES, 1)


@contextmanager
def single_threaded_numpy() -> Iterator[None]:
    """NumPy's threads spin on after each small product, and take the cores from the model."""
    with _thread_pools().limit(limits=1, user_api="blas"):
        yield


@functools.cache
def _thread_pools() -> Any:
    from threadpoolctl import ThreadpoolController  # type: ignore[import-untyped, unused-ignore]

    return ThreadpoolController()


def cpu_threads() -> int:
    """`OMP_NUM_THREADS` if it is set, otherwise the cores that this process may use."""
    chosen = os.environ.get("OMP_NUM_THREADS", "")
    if chosen.isdecimal() and int(chosen) > 0:
        return int(chosen)
    affinity = getattr(os, "sched_getaffinity", None)
    return min(len(affinity(0)) if affinity else os.cpu_count() or 1, _MOST_THREADS)


@functools.cache
def cuda_is_usable() -> bool:
    """CTranslate2 counts a GPU from the driver alone, and fails later if cuBLAS is missing."""
    import ctranslate2

    if not ctranslate2.get_cuda_device_count():
        return False
    library = "cublas64_12.dll" if sys.platform == "win32" else "libcublas.so.12"
    try:
        ctypes.CDLL(library, winmode=0)
        ctranslate2.get_supported_compute_types("cuda")
    except (OSError, RuntimeError, ValueError) as error:
        log.warning("The GPU cannot be used (%s), so the CPU is. Install CUDA 12 to use it.", error)
        return False
    return True
