"""From an `--asr` value to a folder that holds Whisper in CTranslate2 form."""

import hashlib
import logging
import re
from pathlib import Path

from mediaqa.errors import InputError, ModelError
from mediaqa.local.device import cuda_is_usable
from mediaqa.local.store import ModelSpec, ensure
from mediaqa.local.whisper.conversion import convert_whisper
from mediaqa.local.whisper.weights import read_weights

_FILES = ("config.json", "generation_config.json", "tokenizer.json", "model.safetensors")
_CTRANSLATE2_FILES = ("model.bin", "vocabulary.json", "vocabulary.txt")
# The megabytes to download, and the commit for the models that mediaqa is measured with.
_OPENAI_MODELS: dict[str, tuple[int, str | None]] = {
    "tiny": (154, "169d4a4341b33bc18d8881c4b69c2e104e1cc0af"),
    "base": (293, "e37978b90ca9030d5170a5c07aadb050351a65bb"),
    "small": (969, "973afd24965f72e36ca33b3055d56a652f456b4d"),
    "medium": (3060, None),
    "large-v2": (6180, None),
    "large-v3": (3090, None),
    "large-v3-turbo": (1620, None),
    "tiny.en": (154, None),
    "base.en": (293, None),
    "small.en": (969, None),
    "medium.en": (3060, None),
}
_ALIASES = {"large": "large-v3", "turbo": "large-v3-turbo"}

log = logging.getLogger(__name__)


def whisper_spec(name: str) -> ModelSpec:
    """How to get a Whisper model named by size, by hub repository or by folder."""
    size = _size(name)
    if size:
        megabytes, revision = _OPENAI_MODELS[size]
        repo = f"openai/whisper-{size}"
        return ModelSpec(f"whisper-{size}", repo, _FILES, megabytes, convert_whisper, revision)
    if Path(name).is_dir():
        return _folder_spec(Path(name).resolve())
    if re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name, re.ASCII):
        return ModelSpec(
            name.replace("/", "--"),
            name,
            files=("config.json", "tokenizer.json"),
            optional_files=("generation_config.json", "model.safetensors", *_CTRANSLATE2_FILES),
            converter=convert_whisper,
        )
    raise InputError(
        f"{name!r} is not a Whisper model. Give --asr one of {', '.join(_OPENAI_MODELS)}, "
        "a hub name such as openai/whisper-small, or a folder."
    )


def whisper_folder(name: str) -> Path:
    """The model, ready to load. A folder already in CTranslate2 form is used where it is."""
    spec = whisper_spec(name)
    if isinstance(spec.repo, Path) and (spec.repo / "model.bin").is_file():
        return spec.repo
    return ensure(spec)


def cpu_graphs(folder: Path, *, thorough: bool = False) -> Path | None:
    """The ONNX graphs of the model in a folder, made once. `None` if CTranslate2 is to run it."""
    weights = read_weights(folder / "model.bin")
    if "decoder/projection/weight_scale" not in weights or cuda_is_usable():
        return None
    # Any training changes the scales, and they are small enough to read on every start.
    scales = b"".join(array.tobytes() for name, array in weights.items() if "_scale" in name)
    name = f"whisper-onnx-{hashlib.sha256(scales).hexdigest()[:12]}"
    try:
        return ensure(ModelSpec(name, folder, (), 0, _convert_to_onnx), thorough=thorough)
    except ModelError as error:
        log.warning("%s Until then, listening is slower.", error)
        return None


def _convert_to_onnx(source: Path, target: Path) -> None:
    from mediaqa.local.whisper.onnx_conversion import convert

    convert(source, target)


def _size(name: str) -> str | None:
    size = _ALIASES.get(name, name.removeprefix("openai/whisper-"))
    return size if size in _OPENAI_MODELS else None


def _folder_spec(folder: Path) -> ModelSpec:
    """The name changes with the weights, so a model that was trained further is converted again."""
    weights = [*folder.glob("model.bin"), *sorted(folder.glob("model*.safetensors"))]
    if not weights or not all((folder / f).is_file() for f in ("config.json", "tokenizer.json")):
        raise InputError(
            f"{folder} holds no Whisper model. It needs config.json, tokenizer.json, and "
            "model.safetensors or CTranslate2's model.bin."
        )
    state = [(str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in weights]
    digest = hashlib.sha256(ascii(state).encode()).hexdigest()[:12]
    return ModelSpec(f"whisper-folder-{digest}", folder, (), 0, convert_whisper)
