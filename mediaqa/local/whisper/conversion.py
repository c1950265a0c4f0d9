"""Converting Whisper from safetensors to CTranslate2's int8 form, without torch."""

import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Weights = dict[str, NDArray[np.float32]]


def convert_whisper(source: Path, target: Path) -> None:
    """Fill `target` from a Transformers folder, or from one already in CTranslate2 form."""
    if (source / "model.bin").is_file():
        shutil.copytree(source, target, dirs_exist_ok=True)
        return

    from ctranslate2.specs import WhisperSpec

    config = _read_json(source / "config.json")
    if config.get("model_type") != "whisper":
        raise ValueError("it is not a Whisper model")
    weights = _read_weights(source)
    spec = WhisperSpec(
        config["encoder_layers"],
        config["encoder_attention_heads"],
        config["decoder_layers"],
        config["decoder_attention_heads"],
    )
    _fill_encoder(spec.encoder, weights)
    _fill_decoder(spec.decoder, weights)
    vocabulary = _vocabulary(source / "tokenizer.json", config["vocab_size"])
    spec.register_vocabulary(vocabulary)
    _fill_config(spec.config, config, source, vocabulary)
    spec.validate()
    spec.optimize(quantization="int8")
    spec.save(str(target))
    shutil.copyfile(source / "tokenizer.json", target / "tokenizer.json")


def _read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def _read_weights(source: Path) -> Weights:
    from safetensors.numpy import load_file

    whole = list(source.glob("model.safetensors"))
    files = whole or sorted(source.glob("model-*.safetensors"))
    if not files:
        raise ValueError("it has neither model.safetensors nor CTranslate2's model.bin")
    return {
        name.removeprefix("model."): value.astype(np.float32, copy=False)
        for file in files
        for name, value in load_file(file).items()
    }


def _fill_encoder(encoder: Any, weights: Weights) -> None:
    _fill_linear(encoder.conv1, weights, "encoder.conv1")
    _fill_linear(encoder.conv2, weights, "encoder.conv2")
    _fill_stack(encoder, weights, "encoder")


def _fill_decoder(decoder: Any, weights: Weights) -> None:
    decoder.embeddings.weight = weights["decoder.embed_tokens.weight"]
    decoder.projection.weight = weights.get("proj_out.weight", decoder.embeddings.weight)
    _fill_stack(decoder, weights, "decoder")
    for index, layer in enumerate(decoder.layer):
        name = f"decoder.layers.{index}.encoder_attn"
        query, key_and_value, output = layer.attention.linear
        _fill_linear(query, weights, f"{name}.q_proj")
        _fill_linear(key_and_value, weights, f"{name}.k_proj", f"{name}.v_proj")
        _fill_linear(output, weights, f"{name}.out_proj")
        _fill_norm(layer.attention.layer_norm, weights, f"{name}_layer_norm")


def _fill_stack(stack: Any, weights: Weights, side: str) -> None:
    """What the encoder and the decoder have in common."""
    stack.position_encodings.encodings = weights[f"{side}.embed_positions.weight"]
    _fill_norm(stack.layer_norm, weights, f"{side}.layer_norm")
    for index, layer in enumerate(stack.layer):
        name = f"{side}.layers.{index}"
        inputs, output = layer.self_attention.linear
        _fill_linear(inputs, weights, *(f"{name}.self_attn.{part}_proj" for part in "qkv"))
        _fill_linear(output, weights, f"{name}.self_attn.out_proj")
        _fill_norm(layer.self_attention.layer_norm, weights, f"{name}.self_attn_layer_norm")
        _fill_linear(layer.ffn.linear_0, weights, f"{name}.fc1")
        _fill_linear(layer.ffn.linear_1, weights, f"{name}.fc2")
        _fill_norm(layer.ffn.layer_norm, weights, f"{name}.final_layer_norm")


def _fill_linear(layer: Any, weights: Weights, *names: str) -> None:
    """Several names are fused into one layer. Whisper's key projections have no bias."""
    matrices = [weights[f"{name}.weight"] for name in names]
    biases = [
        weights.get(f"{name}.bias", np.zeros(len(matrix), np.float32))
        for name, matrix in zip(names, matrices, strict=True)
    ]
    layer.weight, layer.bias = np.concatenate(matrices), np.concatenate(biases)


def _fill_norm(layer: Any, weights: Weights, name: str) -> None:
    layer.gamma, layer.beta = weights[f"{name}.weight"], weights[f"{name}.bias"]


def _vocabulary(tokenizer_file: Path, size: int) -> list[str]:
    """The tokens by id. Older tokenizers leave out the timestamps, which come last."""
    from tokenizers import Tokenizer

    ids = Tokenizer.from_file(str(tokenizer_file)).get_vocab()
    tokens: list[str] = sorted(ids, key=ids.__getitem__)
    return tokens + [f"<|{step * 0.02:.2f}|>" for step in range(size - len(tokens))]


def _fill_config(target: Any, config: Any, source: Path, vocabulary: list[str]) -> None:
    generation = source / "generation_config.json"
    settings = {**config, **(_read_json(generation) if generation.is_file() else {})}
    layers, heads = config["decoder_layers"], config["decoder_attention_heads"]
    upper_half = [(layer, head) for layer in range(layers // 2, layers) for head in range(heads)]
    target.alignment_heads = settings.get("alignment_heads") or upper_half
    target.suppress_ids = settings.get("suppress_tokens") or []
    target.suppress_ids_begin = settings.get("begin_suppress_tokens") or []
    first = vocabulary.index("<|startoftranscript|>") + 1
    target.lang_ids = list(range(first, vocabulary.index("<|translate|>")))
