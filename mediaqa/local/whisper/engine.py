"""What runs a Whisper model. An engine knows tokens, and nothing of words."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from mediaqa.local.device import runtime_options

STEP_SECONDS = 0.02
"""The encoder has one state for each such step."""


@dataclass(frozen=True)
class Decoded:
    """The text for one clip."""

    tokens: list[int]
    no_speech: float
    """Whisper's probability that the clip holds no speech."""


class Engine(Protocol):
    """`sound` is what `encode` gave. An `opening` is the start mark, language and task."""

    bands: int
    is_multilingual: bool

    def encode(self, spectrogram: NDArray[np.float32]) -> Any:
        """One clip, ready to be decoded."""

    def languages(self, sound: Any) -> dict[str, float]:
        """The probability of each language's token."""

    def generate(
        self, sound: Any, prompt: list[int], banned: Sequence[int], most: int, beams: int
    ) -> Decoded:
        """The likeliest text of up to `most` tokens."""

    def score(self, sound: Any, opening: list[int], texts: list[list[int]]) -> list[list[float]]:
        """The probability of each token of each text, given the ones before it."""

    def align(
        self, sound: Any, opening: list[int], text: list[int], steps: int
    ) -> tuple[list[float], list[int]]:
        """Those for one text, and the step at which each token, and then the end, comes."""


class CTranslate2Engine:
    """For a GPU, and for weights that do not have 8 bits."""

    def __init__(self, folder: Path) -> None:
        import ctranslate2

        self._view = ctranslate2.StorageView.from_array
        self._model = ctranslate2.models.Whisper(str(folder), **runtime_options())
        self.bands: int = self._model.n_mels
        self.is_multilingual: bool = self._model.is_multilingual

    def encode(self, spectrogram: NDArray[np.float32]) -> Any:
        return self._model.encode(self._view(spectrogram[None]))

    def languages(self, sound: Any) -> dict[str, float]:
        return dict(self._model.detect_language(sound)[0])

    def generate(
        self, sound: Any, prompt: list[int], banned: Sequence[int], most: int, beams: int
    ) -> Decoded:
        result = self._model.generate(
            sound,
            [prompt],
            beam_size=beams,
            max_length=max(2 * most, len(prompt) + most),  # It writes half of this at most.
            suppress_tokens=list(banned),
            return_no_speech_prob=True,
        )[0]
        return Decoded(result.sequences_ids[0], result.no_speech_prob)

    def score(self, sound: Any, opening: list[int], texts: list[list[int]]) -> list[list[float]]:
        return [self.align(sound, opening, text, 0)[0] for text in texts]

    def align(
        self, sound: Any, opening: list[int], text: list[int], steps: int
    ) -> tuple[list[float], list[int]]:
        # It crashes with too few frames to filter.
        result = self._model.align(sound, opening, [text], [max(2 * steps, 20)])[0]
        token_at, step_at = np.array(result.alignments).T
        firsts = np.searchsorted(token_at, np.arange(len(text) + 1)).clip(max=len(step_at) - 1)
        return list(result.text_token_probs[: len(text)]), step_at[firsts].tolist()
