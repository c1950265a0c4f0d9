"""Writing an ONNX graph operation by operation."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper, save_model

RUNTIME = "com.microsoft"
"""The domain of ONNX Runtime's own operations."""


class Graph:
    """A graph in the making. A tensor is known by its name."""

    def __init__(self) -> None:
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []
        self.inputs: list[Any] = []

    def input(self, name: str, dtype: type[np.generic], shape: Sequence[int | str]) -> str:
        """Declare an input. A text in `shape` names a size that varies."""
        kind = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        self.inputs.append(helper.make_tensor_value_info(name, kind, shape))
        return name

    def op(self, kind: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        """Add one operation, with arrays among its inputs as constants, and name its output."""
        return self.ops(1, kind, *inputs, **attributes)[0]

    def ops(
        self, count: int, kind: str, *inputs: str | NDArray[Any], **attributes: Any
    ) -> list[str]:
        """Add an operation that has `count` outputs."""
        names = [value if isinstance(value, str) else self.constant(value) for value in inputs]
        outputs = [f"v{len(self.nodes)}.{number}" for number in range(count)]
        self.nodes.append(helper.make_node(kind, names, outputs, **attributes))
        return outputs

    def constant(self, value: NDArray[Any]) -> str:
        """Add an array."""
        self.constants.append(numpy_helper.from_array(value, f"c{len(self.constants)}"))
        return self.constants[-1].name

    def save(self, outputs: Sequence[str], path: Path, weights_name: str) -> None:
        """Write the graph, whose outputs hold floats, with its weights in a file beside it."""
        results = [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs]
        graph = helper.make_graph(self.nodes, "mediaqa", self.inputs, results, self.constants)
        opsets = [helper.make_opsetid("", 20), helper.make_opsetid(RUNTIME, 1)]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=9)
        save_model(model, path, save_as_external_data=True, location=weights_name)
