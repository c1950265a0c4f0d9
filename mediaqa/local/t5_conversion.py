"""Converting Flan-T5 from safetensors to CTranslate2's int8 form, without torch."""

import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np

from mediaqa.local.whisper.conversion import Weights


def convert_t5(source: Path, target: Path) -> None:
    """Fill `target` from a Transformers folder."""
    from ctranslate2.specs import Activation, TransformerSpec
    from safetensors.numpy import load_file
    from tokenizers import Tokenizer

    config = json.loads((source / "config.json").read_bytes())
    weights = load_file(source / "model.safetensors")
    spec = TransformerSpec.from_config(
        (config["num_layers"], config["num_decoder_layers"]),
        config["num_heads"],
        pre_norm=True,
        activation=Activation.GELUTanh,
        ffn_glu=True,
        relative_attention_bias=True,
        rms_norm=True,
    )
    distance = config["relative_attention_max_distance"]
    _fill_stack(spec.encoder, weights, "encoder", distance)
    _fill_stack(spec.decoder, weights, "decoder", distance)
    spec.encoder.embeddings[0].weight = spec.decoder.embeddings.weight = weights["shared.weight"]
    spec.decoder.projection.weight = weights["lm_head.weight"]
    ids = Tokenizer.from_file(str(source / "tokenizer.json")).get_vocab()
    tokens = sorted(ids, key=ids.__getitem__)
    tokens += [f"<extra_id_{spare}>" for spare in range(config["vocab_size"] - len(tokens))]
    spec.register_source_vocabulary(tokens)
    spec.register_target_vocabulary(tokens)
    spec.config.bos_token = spec.config.decoder_start_token = "<pad>"
    spec.validate()
    spec.optimize(quantization="int8")
    spec.save(str(target))
    shutil.copyfile(source / "tokenizer.json", target / "tokenizer.json")


def _fill_stack(stack: Any, weights: Weights, side: str, distance: int) -> None:
    """Every layer shares the first one's position bias."""
    stack.scale_embeddings = False
    stack.layer_norm.gamma = weights[f"{side}.final_layer_norm.weight"]
    bias = weights[f"{side}.block.0.layer.0.SelfAttention.relative_attention_bias.weight"]
    for index, layer in enumerate(stack.layer):
        block = f"{side}.block.{index}.layer"
        _fill_attention(layer.self_attention, weights, f"{block}.0", "SelfAttention", "qkv", "o")
        layer.self_attention.relative_attention_bias = bias
        layer.self_attention.relative_attention_max_distance = np.int32(distance)
        if side == "decoder":
            parts = ("q", "kv", "o")
            _fill_attention(layer.attention, weights, f"{block}.1", "EncDecAttention", *parts)
        name = f"{block}.{2 if side == 'decoder' else 1}"
        layer.ffn.layer_norm.gamma = weights[f"{name}.layer_norm.weight"]
        layer.ffn.linear_0.weight = weights[f"{name}.DenseReluDense.wi_0.weight"]
        layer.ffn.linear_0_noact.weight = weights[f"{name}.DenseReluDense.wi_1.weight"]
        layer.ffn.linear_1.weight = weights[f"{name}.DenseReluDense.wo.weight"]


def _fill_attention(attention: Any, weights: Weights, name: str, kind: str, *fused: str) -> None:
    """Each of `fused` holds the letters of the projections that make up one linear layer."""
    attention.queries_scale = 1.0
    attention.layer_norm.gamma = weights[f"{name}.layer_norm.weight"]
    for linear, parts in zip(attention.linear, fused, strict=True):
        linear.weight = np.concatenate([weights[f"{name}.{kind}.{part}.weight"] for part in parts])
