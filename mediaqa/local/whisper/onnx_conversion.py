"""Writing Whisper's encoder and decoder as ONNX graphs, from its 8-bit CTranslate2 weights."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from mediaqa.local.onnx_graph import RUNTIME, Graph
from mediaqa.local.whisper.weights import Weights, read_weights, rows


def convert(source: Path, target: Path) -> None:
    """Write `encoder.onnx` and `decoder.onnx` into `target`."""
    weights = read_weights(source / "model.bin")
    for name, build in (("encoder", _encoder), ("decoder", _decoder)):
        graph = _Stack(weights, name)
        graph.save(build(graph), target / f"{name}.onnx", f"{name}.bin")


class _Stack(Graph):
    """What the encoder and the decoder have in common."""

    def __init__(self, weights: Weights, side: str) -> None:
        super().__init__()
        self.weights = weights
        self.heads = int(weights[f"{side}/num_heads"])
        self.width = len(weights[f"{side}/layer_norm/gamma"])

    def layers(self, side: str) -> list[str]:
        """The names of a side's layers, in order."""
        count = sum(n.startswith(side) and n.endswith("ffn/linear_0/bias") for n in self.weights)
        return [f"{side}/layer_{number}" for number in range(count)]

    def array(self, name: str) -> NDArray[np.float32]:
        return self.weights[name].astype(np.float32, copy=False)

    def norm(self, state: str, name: str) -> str:
        gain, bias = (self.array(f"{name}/layer_norm/{part}") for part in ("gamma", "beta"))
        return self.op("LayerNormalization", state, gain, bias)

    def linear(self, state: str, name: str, factor: float = 1.0) -> str:
        """An 8-bit product, in which each row of `state` has a scale of its own.

        Rows are centred on 128, so the 16-bit sums of x86 processors without VNNI rarely overflow.
        """
        matrix = self.weights[f"{name}/weight"]
        scale = factor / self.array(f"{name}/weight_scale")
        step, middle = np.array(1 / 127, np.float32), np.array(128, np.uint8)
        peak = self.op("ReduceMax", self.op("Abs", state), np.array([-1]))
        whole = self.op("QuantizeLinear", self.op("Div", state, peak), step, middle)
        product = self.op(
            "MatMulIntegerToFloat", whole, matrix.T, step, scale, middle, domain=RUNTIME
        )
        product, bias = self.op("Mul", product, peak), f"{name}/bias"
        return (
            self.op("Add", product, factor * self.array(bias)) if bias in self.weights else product
        )

    def self_attention(self, state: str, layer: str, *past: str) -> list[str]:
        """The new state. With a mask and the past keys and values, also the present ones."""
        name = f"{layer}/self_attention"
        joined = self.linear(self.norm(state, name), f"{name}/linear_0")
        parts = self.ops(3, "Split", joined, axis=2, num_outputs=3)
        mixed, *present = self.ops(
            3 if past else 1,
            "MultiHeadAttention",
            *parts,
            *(("", "", *past) if past else ()),
            domain=RUNTIME,
            num_heads=self.heads,
        )
        return [self.op("Add", state, self.linear(mixed, f"{name}/linear_1")), *present]

    def feed_forward(self, state: str, layer: str) -> str:
        name = f"{layer}/ffn"
        wide = self.op("Gelu", self.linear(self.norm(state, name), f"{name}/linear_0"))
        return self.op("Add", state, self.linear(wide, f"{name}/linear_1"))

    def by_head(self, state: str, order: Sequence[int], shape: str | None = None) -> str:
        """Give rows the axes one, row, head and feature, or `shape`, and put those in `order`."""
        plain = np.array([1, -1, self.heads, self.width // self.heads])
        return self.op("Transpose", self.op("Reshape", state, shape or plain), perm=order)


def _encoder(graph: _Stack) -> list[str]:
    """From a spectrogram to the keys and values that each layer of the decoder attends to."""
    state = graph.input("spectrogram", np.float32, [1, "bands", "frames"])
    for stride in (1, 2):
        name = f"encoder/conv{stride}"
        kernel, bias = rows(graph.weights, name), graph.array(f"{name}/bias")
        state = graph.op("Conv", state, kernel, bias, pads=[1, 1], strides=[stride])
        state = graph.op("Gelu", state)
    positions = graph.input("positions", np.float32, ["steps", graph.width])
    state = graph.op("Add", graph.op("Transpose", state, perm=[0, 2, 1]), positions)
    for layer in graph.layers("encoder"):
        state = graph.feed_forward(graph.self_attention(state, layer)[0], layer)
    state, outputs = graph.norm(state, "encoder"), []
    for layer in graph.layers("decoder"):
        joined = graph.linear(state, f"{layer}/attention/linear_1")
        keys, values = graph.ops(2, "Split", joined, axis=2, num_outputs=2)
        # Turning a plain matrix is many times quicker than turning one with heads.
        keys = graph.op("Transpose", graph.op("Squeeze", keys, np.array([0])))
        by_head = np.array([graph.heads, 1, graph.width // graph.heads, -1])
        outputs += [graph.op("Reshape", keys, by_head), graph.by_head(values, [2, 0, 1, 3])]
    return outputs


def _decoder(graph: _Stack) -> list[str]:
    """From new tokens to logits, the present keys and values, and each layer's attention.

    Tokens may belong to several wordings: the mask says which earlier ones each of them sees.
    """
    heads, size = graph.heads, graph.width // graph.heads
    state = graph.input("tokens", np.float32, [1, "new", graph.width])
    mask = graph.input("mask", np.float32, [1, 1, "new", "all"])
    wanted = graph.input("wanted", np.int64, ["wanted"])
    grouping = graph.input("grouping", np.int64, [4])
    present, attention = [], []
    for number, layer in enumerate(graph.layers("decoder")):
        first, second = 2 * number, 2 * number + 1
        past = [
            graph.input(f"past{n}", np.float32, [1, heads, "old", size]) for n in (first, second)
        ]
        keys = graph.input(f"sound{first}", np.float32, [heads, 1, size, "steps"])
        values = graph.input(f"sound{second}", np.float32, [heads, 1, "steps", size])
        state, *kept = graph.self_attention(state, layer, mask, *past)
        name = f"{layer}/attention"
        query = graph.linear(graph.norm(state, name), f"{name}/linear_0", size**-0.5)
        query = graph.by_head(query, [2, 0, 1, 3], grouping)
        scores = graph.op("MatMul", query, keys)
        mixed = graph.op("MatMul", graph.op("Softmax", scores), values)
        mixed = graph.op("Transpose", mixed, perm=[1, 2, 0, 3])
        mixed = graph.op("Reshape", mixed, np.array([1, -1, graph.width]))
        state = graph.op("Add", state, graph.linear(mixed, f"{name}/linear_2"))
        state = graph.feed_forward(state, layer)
        present += kept
        attention.append(scores)
    state = graph.norm(graph.op("Gather", state, wanted, axis=1), "decoder")
    return [graph.linear(state, "decoder/projection"), *present, *attention]
