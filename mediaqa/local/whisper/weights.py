"""Reading the arrays of a model in CTranslate2 form."""

import mmap
import struct
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Weights = dict[str, NDArray[Any]]

_VERSION = 6
_TYPES = (np.float32, np.int8, np.int16, np.int32, np.float16)


def read_weights(path: Path) -> Weights:
    """Each array by name, mapped and not loaded. A layout not known here gives none."""
    with path.open("rb") as file:
        data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)

    def number(code: str) -> int:
        return int(struct.unpack(f"<{code}", data.read(struct.calcsize(code)))[0])

    def text() -> str:
        return data.read(number("H"))[:-1].decode()

    if number("I") != _VERSION or text() != "WhisperSpec":
        return {}
    number("I")  # The specification's revision.
    weights: Weights = {}
    for _ in range(number("I")):
        name, shape = text(), [number("I") for _ in range(number("B"))]
        kind, size, start = number("B"), number("I"), data.tell()
        if kind >= len(_TYPES):
            return {}
        weights[name] = np.frombuffer(data, np.uint8, size, start).view(_TYPES[kind]).reshape(shape)
        data.seek(start + size)
    for _ in range(number("I")):
        alias = text()
        original = text()
        weights[alias] = weights[original]
        if f"{original}_scale" in weights:
            weights[f"{alias}_scale"] = weights[f"{original}_scale"]
    return weights


def rows(weights: Weights, layer: str, which: Any = slice(None)) -> NDArray[np.float32]:
    """Some rows of a layer's weight, as floats."""
    chosen = weights[f"{layer}/weight"][which].astype(np.float32)
    scale = weights.get(f"{layer}/weight_scale")
    return np.asarray(chosen if scale is None else (chosen.T / scale[which]).T, np.float32)
