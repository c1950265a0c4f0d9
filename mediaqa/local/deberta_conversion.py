"""Turn a publisher's DeBERTa-v3 classifier into an 8-bit ONNX graph, without torch.

The graph judges one pair of texts at a time, so it needs no mask, and a score never depends on
its neighbours in a batch. Word vectors stay outside it, in a file that is mapped and not loaded.
"""

import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

from mediaqa.local.onnx_graph import RUNTIME, Graph


def convert(source: Path, target: Path) -> None:
    """Write `model.onnx`, `words.npy`, the tokenizer and the configuration into `target`."""
    config = json.loads((source / "config.json").read_text(encoding="utf-8"))
    with safe_open(source / "model.safetensors", framework="numpy") as weights:
        words = weights.get_tensor("deberta.embeddings.word_embeddings.weight")
        np.save(target / "words.npy", words.astype(np.float16))
        graph = _Deberta(weights, config)
        graph.save([graph.build()], target / "model.onnx", "weights.bin")
    for name in ("tokenizer.json", "config.json"):
        shutil.copyfile(source / name, target / name)


class _Deberta(Graph):
    def __init__(self, weights: Any, config: dict[str, Any]) -> None:
        super().__init__()
        self.weights = weights
        self.layers: int = config["num_hidden_layers"]
        self.heads: int = config["num_attention_heads"]
        self.width: int = config["hidden_size"]
        self.epsilon: float = config["layer_norm_eps"]
        table = self.weight("deberta.encoder.rel_embeddings.weight")
        table = (table - table.mean(1, keepdims=True)) / np.sqrt(
            table.var(1, keepdims=True) + self.epsilon
        )
        self.distances = table * self.weight("deberta.encoder.LayerNorm.weight") + self.weight(
            "deberta.encoder.LayerNorm.bias"
        )

    def build(self) -> str:
        self.input("words", np.float32, ["tokens", self.width])
        self.input("buckets", np.int64, ["used"])
        for name in ("bucket_of", "bucket_of_t"):
            self.input(name, np.int32, [self.heads, "tokens", "tokens"])
        state = self.norm("words", "deberta.embeddings.LayerNorm")
        for layer in range(self.layers):
            state = self.layer(state, f"deberta.encoder.layer.{layer}", layer == self.layers - 1)
        for name in ("pooler.dense", "classifier"):
            matrix, bias = self.weight(f"{name}.weight"), self.weight(f"{name}.bias")
            state = self.op("Gemm", state, matrix, bias, transB=1)
            state = state if name == "classifier" else self.op("Gelu", state)
        return state

    def layer(self, whole: str, name: str, last: bool) -> str:
        """The classifier reads only the first token, so the last layer works out no other."""
        state, rows, columns = (
            self.op("Gather", tensor, np.array([0]), axis=axis) if last else tensor
            for axis, tensor in enumerate((whole, "bucket_of", "bucket_of_t"))
        )
        attended = self.attention(state, whole, (rows, columns), f"{name}.attention.self")
        attended = self.linear(attended, f"{name}.attention.output.dense")
        state = self.norm(self.op("Add", attended, state), f"{name}.attention.output.LayerNorm")
        wide = self.op("Gelu", self.linear(state, f"{name}.intermediate.dense"))
        narrow = self.linear(wide, f"{name}.output.dense")
        return self.norm(self.op("Add", narrow, state), f"{name}.output.LayerNorm")

    def attention(self, asking: str, whole: str, buckets: tuple[str, str], name: str) -> str:
        """Scores add three terms: word to word, word to distance, and distance to word."""
        size = self.width // self.heads
        by_head = np.array([-1, self.heads, size])
        query, key, value = (
            self.op(
                "Transpose",
                self.op("Reshape", self.linear(state, f"{name}.{part}_proj"), by_head),
                perm=[1, 0, 2],
            )
            for part, state in (("query", asking), ("key", whole), ("value", whole))
        )

        def dot(left: str, right: str) -> str:
            scale = (3 * size) ** -0.5
            return self.op("FusedMatMul", left, right, domain=RUNTIME, transB=1, alpha=scale)

        def against_distances(words: str, part: str, index: str) -> str:
            table = self.distances @ self.weight(f"{name}.{part}_proj.weight").T
            table += self.weight(f"{name}.{part}_proj.bias")
            table = table.reshape(by_head).transpose(1, 0, 2)
            used = self.op("Gather", table, "buckets", axis=1)
            return self.op("GatherElements", dot(words, used), index, axis=2)

        to_distance = against_distances(query, "key", buckets[0])
        from_distance = against_distances(key, "query", buckets[1])
        from_distance = self.op("Transpose", from_distance, perm=[0, 2, 1])
        scores = self.op("Add", self.op("Add", dot(query, key), to_distance), from_distance)
        mixed = self.op("MatMul", self.op("Softmax", scores), value)
        mixed = self.op("Transpose", mixed, perm=[1, 0, 2])
        return self.op("Reshape", mixed, np.array([-1, self.width]))

    def linear(self, state: str, name: str) -> str:
        """An 8-bit product. Each token gets its own scale, since a few have huge activations."""
        matrix, bias = self.weight(f"{name}.weight"), self.weight(f"{name}.bias")
        # Without VNNI, x86 adds the products of two neighbours in 16 bits, so their sum is bounded.
        pairs = np.abs(matrix[:, 1:] + matrix[:, :-1])
        scale = np.maximum(np.abs(matrix).max(1), pairs.max(1)) / 127
        whole = np.round(matrix.T / scale).astype(np.int8)
        zero = np.zeros(len(scale), np.int8)
        peak = self.op("ReduceMax", self.op("Abs", state), np.array([1]))
        levelled = self.op("Div", state, peak)
        product = self.op("DynamicQuantizeMatMul", levelled, whole, scale, zero, domain=RUNTIME)
        return self.op("Add", self.op("Mul", product, peak), bias)

    def norm(self, state: str, name: str) -> str:
        gain, bias = self.weight(f"{name}.weight"), self.weight(f"{name}.bias")
        return self.op("LayerNormalization", state, gain, bias, epsilon=self.epsilon)

    def weight(self, name: str) -> NDArray[np.float32]:
        return np.asarray(self.weights.get_tensor(name), dtype=np.float32)
