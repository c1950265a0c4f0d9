"""Vectors for words and sentences, to find the turns that a claim is about."""

import functools
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mediaqa.local.device import side_by_side
from mediaqa.local.onnx_models import open_model
from mediaqa.local.store import ModelSpec, ensure

Vectors = NDArray[np.float32]

RETRIEVER = ModelSpec(
    name="retriever-minilm",
    repo="Xenova/all-MiniLM-L6-v2",
    revision="751bff37182d3f1213fa05d7196b954e230abad9",
    files=("tokenizer.json", "onnx/model_quantized.onnx"),
    download_mb=24,
)
_WIDTH = 384
_FEW = 4
"""So many texts go before any threads start: the first loads the model, and few need none."""


def embed(texts: Iterable[str]) -> Vectors:
    """One unit vector for each text."""
    texts = list(texts)
    vectors = [_vector(text) for text in texts[:_FEW]] + side_by_side(_vector, texts[_FEW:])
    return np.array(vectors, np.float32).reshape(-1, _WIDTH)


@functools.lru_cache(maxsize=8192)
def _vector(text: str) -> Vectors:
    """Texts go one at a time: in an 8-bit model, a batch's members change each other's result."""
    tokenizer, model = _load()
    ids = np.array([tokenizer.encode(text).ids], np.int64)
    inputs = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
    mean: Vectors = model.run(None, inputs)[0][0].mean(0)
    return mean / np.linalg.norm(mean)


@functools.cache
def _load() -> tuple[Any, Any]:
    from tokenizers import Tokenizer

    folder = ensure(RETRIEVER)
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.enable_truncation(128)
    return tokenizer, open_model(folder / "onnx" / "model_quantized.onnx", threads=1)
