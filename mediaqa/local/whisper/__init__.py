"""Whisper: encode a clip once, then decode, align or score text against it."""

import functools
import math
import re
import threading
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from mediaqa.errors import InputError, ModelError
from mediaqa.local.download import one_line
from mediaqa.local.speech import RATE
from mediaqa.local.whisper.cpu_engine import CpuEngine
from mediaqa.local.whisper.engine import STEP_SECONDS, CTranslate2Engine, Decoded, Engine
from mediaqa.local.whisper.models import cpu_graphs, whisper_folder
from mediaqa.media.recording import Samples

FULL_WINDOW_SECONDS = 30
UNSPACED_LANGUAGES = frozenset({"zh", "ja", "th", "lo", "my", "yue"})

_BEAMS = 3
_HOP = 160
_SHORTEST_WINDOW_SECONDS = 10
_TRAILING_SILENCE_SECONDS = 2
_MOST_TOKENS = 224
_MOST_PROMPT_TOKENS = 150
_MOST_SCORED_TOKENS = 440
_loading = threading.Lock()


@dataclass(frozen=True)
class HeardWord:
    """A word with its punctuation, and when it was said."""

    text: str
    start: float
    end: float
    confidence: float


@dataclass(frozen=True)
class Encoded:
    """A clip as the encoder sees it."""

    sound: Any
    seconds: float
    """The clip's length, without the silence that fills its window."""


class Whisper:
    """A loaded model. Get one from `load_whisper`."""

    def __init__(self, folder: Path) -> None:
        from faster_whisper.feature_extractor import FeatureExtractor
        from tokenizers import Tokenizer

        self.folder = folder
        self._vocabulary = Tokenizer.from_file(str(folder / "tokenizer.json"))
        # A user's "<|endoftext|>" is text like any other.
        self._vocabulary.encode_special_tokens = True
        graphs = cpu_graphs(folder)
        self._engine: Engine = (
            CpuEngine(folder, graphs, self._vocabulary) if graphs else CTranslate2Engine(folder)
        )
        self._log_mel = FeatureExtractor(feature_size=self._engine.bands)
        # Whisper bans the colon as a mark of captions, but a time of day needs it.
        allowed = {self._vocabulary.token_to_id(":")}
        text = self._tokenizer("en")
        controls = range(text.eot + 1, text.timestamp_begin)
        self._banned = sorted({*text.non_speech_tokens, *controls} - allowed)

    def check_language(self, language: str) -> str:
        """The code for `language`, which may be written like `EN` or `en-GB`."""
        code = language.strip().lower().replace("_", "-").split("-")[0]
        if not 2 <= len(code) <= 3 or self._vocabulary.token_to_id(f"<|{code}|>") is None:
            raise InputError(
                f"Whisper does not know the language {language!r}. "
                "Give --language an ISO 639 code such as en, es or de."
            )
        if code != "en" and not self._engine.is_multilingual:
            raise InputError(
                f"The model in {self.folder} knows only English, not {language!r}. "
                "Give --asr a multilingual model such as base."
            )
        return code

    def encode(self, clip: Samples) -> Encoded:
        """Encode 30 s at most, in the shortest window in which Whisper still knows when to stop."""
        window = max(len(clip) / RATE + _TRAILING_SILENCE_SECONDS, _SHORTEST_WINDOW_SECONDS)
        frames = 2 * math.ceil(min(window, FULL_WINDOW_SECONDS) / STEP_SECONDS)
        padded = np.pad(clip, (0, max(frames * _HOP - len(clip), 0)))
        spectrogram = np.ascontiguousarray(self._log_mel(padded)[:, :frames], np.float32)
        return Encoded(self._engine.encode(spectrogram), min(len(clip), frames * _HOP) / RATE)

    def detect_language(self, *clips: Encoded) -> str:
        """The likeliest language, with longer clips counting for more."""
        if not self._engine.is_multilingual:
            return "en"
        total: dict[str, float] = {}
        for clip in clips:
            for token, probability in self._engine.languages(clip.sound).items():
                total[token] = total.get(token, 0) + probability * clip.seconds
        return max(total, key=total.__getitem__).strip("<|>")

    def decode(
        self, clip: Encoded, language: str, *, prompt: str = "", numerals: bool = True
    ) -> Decoded:
        """Transcribe. `prompt` is text that Whisper takes to have come just before.

        Without `numerals`, numbers are written in words, each of which has its own time.
        """
        text = self._tokenizer(language)
        before = [text.sot_prev, *self.tokens(prompt)[:_MOST_PROMPT_TOKENS]] if prompt else []
        start = [*before, *text.sot_sequence, text.no_timestamps]
        # No speech needs more tokens than this, so a loop is cut short. Other scripts need more.
        per_second = 8 if language == "en" else 20
        most = min(16 + round(per_second * clip.seconds), _MOST_TOKENS)
        banned = self._banned if numerals else self._banned + self._numerals
        decoded = self._engine.generate(clip.sound, start, banned, most, _BEAMS)
        return replace(decoded, tokens=[token for token in decoded.tokens if token < text.eot])

    def words(self, clip: Encoded, tokens: list[int], language: str) -> list[HeardWord]:
        """Split a clip's tokens into words, timed from its start.

        A word is timed by its letters and digits: punctuation tends to span the pause.
        """
        if not tokens:
            return []
        text, steps = self._tokenizer(language), int(clip.seconds / STEP_SECONDS)
        probabilities, firsts = self._engine.align(clip.sound, text.sot_sequence, tokens, steps)
        groups: list[tuple[str, list[int]]] = []
        position = 0
        for piece, ids in zip(*text.split_tokens_on_unicode(tokens), strict=True):
            spoken = any(character.isalnum() for character in piece)
            indexes = list(range(position, position + len(ids))) if spoken else []
            position += len(ids)
            if not groups or _starts_word(groups[-1][0], piece, language):
                groups.append((piece, indexes))
            else:
                groups[-1] = (groups[-1][0] + piece, groups[-1][1] + indexes)
        return [
            HeardWord(
                "".join(word.split()),
                firsts[indexes[0]] * STEP_SECONDS,
                firsts[indexes[-1] + 1] * STEP_SECONDS,
                fmean(probabilities[index] for index in indexes),
            )
            for word, indexes in groups
            if indexes
        ]

    def log_probabilities(
        self, clip: Encoded, wordings: Sequence[str], language: str
    ) -> list[float]:
        """In nats, that the clip holds each wording."""
        texts = [self.tokens(wording) for wording in wordings]
        possible = [tokens for tokens in texts if len(tokens) <= _MOST_SCORED_TOKENS]
        opening = self._tokenizer(language).sot_sequence
        scored = iter(self._engine.score(clip.sound, opening, possible))
        return [
            sum(math.log(max(probability, 1e-30)) for probability in next(scored))
            if len(tokens) <= _MOST_SCORED_TOKENS
            else -math.inf
            for tokens in texts
        ]

    def tokens(self, text: str) -> list[int]:
        """`text` as Whisper would write it."""
        return list(self._vocabulary.encode(" " + text.strip(), add_special_tokens=False).ids)

    @functools.cached_property
    def _numerals(self) -> list[int]:
        entries = self._vocabulary.get_vocab(with_added_tokens=False).items()
        return [index for token, index in entries if re.search(r"[0-9$%]", token)]

    def _tokenizer(self, language: str) -> Any:
        from faster_whisper.tokenizer import Tokenizer

        return Tokenizer(self._vocabulary, self._engine.is_multilingual, "transcribe", language)


def _starts_word(word: str, piece: str, language: str) -> bool:
    if piece[:1].isspace():
        return True
    if language not in UNSPACED_LANGUAGES or not piece[:1].isalnum():
        return False
    return not (word[-1:].isascii() and piece[:1].isascii())  # Numbers and Latin names stay whole.


def load_whisper(name: str) -> Whisper:
    """The model that `--asr` names, fetched if need be and loaded once per process."""
    folder = whisper_folder(name)
    with _loading:
        return _load(folder)


@functools.cache
def _load(folder: Path) -> Whisper:
    try:
        return Whisper(folder)
    except Exception as error:  # The tokenizer raises plain `Exception`.
        raise ModelError(
            f"Cannot load the Whisper model in {folder}: {one_line(error)}. "
            "Replace the folder, or delete it if mediaqa fetched it."
        ) from error
