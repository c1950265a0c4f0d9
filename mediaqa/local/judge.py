"""The judge: a model that says whether a statement follows from a passage."""

import functools
import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from mediaqa.local.onnx_models import Model
from mediaqa.local.store import ModelSpec, ensure
from mediaqa.local.unigram import Unigram

_MOST_TOKENS = 512
_MOST_STATEMENT_TOKENS = 192


def _convert(source: Path, target: Path) -> None:
    from mediaqa.local.deberta_conversion import convert

    convert(source, target)


JUDGE = ModelSpec(
    name="judge-deberta-large",
    repo="MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli",
    revision="b3546ea6b0346eb6f8d5d68b13c7dc6d0376b3d7",
    files=("config.json", "tokenizer.json", "model.safetensors"),
    download_mb=879,
    converter=_convert,
)


@dataclass(frozen=True)
class Odds:
    """Log odds: 0 is even, and 3 is twenty to one."""

    follows: float
    contradicts: float
    """That the passage says otherwise, against its saying nothing."""


class Judge:
    """A DeBERTa entailment model, as `deberta_conversion` writes it."""

    def __init__(self, folder: Path) -> None:
        self._model = Model(folder / "model.onnx")
        self._config = json.loads((folder / "config.json").read_text(encoding="utf-8"))
        self._tokenizer = Unigram(folder / "tokenizer.json")
        self._words = np.load(folder / "words.npy", mmap_mode="r")

    def weigh(self, passage: str, statement: str) -> Odds:
        """How well the statement follows from the passage."""
        opening, divider = self._tokenizer.ids["[CLS]"], self._tokenizer.ids["[SEP]"]
        claimed = self._ids(statement)[:_MOST_STATEMENT_TOKENS]
        given = self._ids(passage)[: _MOST_TOKENS - 3 - len(claimed)]
        ids = [opening, *given, divider, *claimed, divider]
        inputs = {"words": self._words[ids].astype(np.float32), **self._distances(len(ids))}
        follows, silent, contradicts = self._model.run(inputs)[0][0]
        return Odds(float(follows - np.logaddexp(silent, contradicts)), float(contradicts - silent))

    def is_name(self, word: str) -> bool:
        """Whether a word is mostly written with a capital. The vocabulary is in order of use."""
        lower, title = (self._tokenizer.ids.get(f"▁{w}") for w in (word.lower(), word.title()))
        return title is not None and (lower is None or title < lower)

    def is_common(self, word: str) -> bool:
        """Whether a word is an everyday one, mostly written without a capital."""
        known = self._tokenizer.ids.get(f"▁{word.lower()}") is not None
        return known and not self.is_name(word)

    def _ids(self, text: str) -> list[int]:
        return self._tokenizer.encode(text)

    def _distances(self, count: int) -> dict[str, NDArray[np.integer]]:
        """Near distances have a bucket each; far ones share buckets on a log scale."""
        buckets = self._config["position_buckets"]
        near = buckets // 2
        distance = np.subtract.outer(np.arange(count), np.arange(count))
        size = np.abs(distance)
        far = np.log(np.maximum(size, near) / near) / np.log((_MOST_TOKENS - 1) / near)
        size = np.where(size <= near, size, np.ceil(far * (near - 1)) + near)
        bucket = np.clip(np.sign(distance) * size + buckets, 0, 2 * buckets - 1).astype(np.int32)
        index = bucket - bucket.min()
        heads = (self._config["num_attention_heads"], 1, 1)
        return {
            "buckets": np.arange(bucket.min(), bucket.max() + 1, dtype=np.int64),
            "bucket_of": np.tile(index, heads),
            "bucket_of_t": np.tile(index.T, heads),
        }


@functools.cache
def load_judge() -> Judge:
    """The model, fetched if need be and loaded once per process."""
    return Judge(ensure(JUDGE))
