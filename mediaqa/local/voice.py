"""Speaking text with Piper, which is GPL and so comes only with the `voice` extra."""

import functools
import json
import threading
from importlib.util import find_spec
from typing import Any

import numpy as np

from mediaqa.errors import missing_extra
from mediaqa.local.onnx_models import open_model
from mediaqa.local.store import ModelSpec, ensure
from mediaqa.media.recording import Samples

RATE = 22050
VOICES = {
    name: ModelSpec(
        name=f"voice-{name}",
        repo="rhasspy/piper-voices",
        revision="787e2bde51f316fdd6727dbe37b765f37c766413",
        files=tuple(
            f"en/en_US/{name}/medium/en_US-{name}-medium.onnx{end}" for end in ("", ".json")
        ),
        download_mb=64,
    )
    for name in ("ljspeech", "john")
}
_SENTENCE_GAP_SECONDS = 0.2
_SILENT = 0.01
_ONE_AT_A_TIME = threading.Lock()  # Its phonemiser keeps global state.


def can_speak() -> bool:
    """Whether the extra is installed."""
    return find_spec("piper") is not None


def speak(text: str, voice: str, *, pace: float = 1.0) -> Samples:
    """English speech at `RATE`, with no silence at its ends. A `pace` above 1 is slower.

    Piper's own randomness takes no seed, so it is off: the same text gives the same sound.
    """
    with _ONE_AT_A_TIME:
        model = _load(voice)
        from piper import SynthesisConfig

        steady = SynthesisConfig(length_scale=pace, noise_scale=0.0, noise_w_scale=0.0)
        sentences = [trimmed(part.audio_float_array) for part in model.synthesize(text, steady)]
    gap = np.zeros(round(_SENTENCE_GAP_SECONDS * RATE), np.float32)
    return np.concatenate([gap[:0], *[p for sound in sentences for p in (sound, gap)][:-1]])


def trimmed(sound: Samples) -> Samples:
    """Without the silence at both ends, so that its length is that of the speech."""
    loud = np.flatnonzero(np.abs(sound) > _SILENT * np.abs(sound).max(initial=0))
    return sound[loud[0] : loud[-1] + 1] if len(loud) else sound[:0]


@functools.cache
def _load(voice: str) -> Any:
    if not can_speak():
        raise missing_extra("voice", "Speaking a needle")
    from piper import PiperConfig, PiperVoice

    model, config = (ensure(VOICES[voice]) / name for name in VOICES[voice].files)
    return PiperVoice(open_model(model), PiperConfig.from_dict(json.loads(config.read_bytes())))
