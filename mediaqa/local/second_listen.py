"""Listening again to a few seconds, to settle which of two wordings was said."""

from collections.abc import Sequence
from functools import lru_cache

from mediaqa.errors import InputError
from mediaqa.local.device import single_threaded_numpy
from mediaqa.local.hearing import decode_words
from mediaqa.local.packing import level
from mediaqa.local.speech import RATE, speech_probabilities
from mediaqa.local.turns import join_words
from mediaqa.local.whisper import FULL_WINDOW_SECONDS, Encoded, load_whisper
from mediaqa.media.recording import Recording, Samples

# Word times are inexact, and a clipped first or last sound changes the word.
_MARGIN_SECONDS = 0.15
_CLIPS_KEPT = 8


class SecondListen:
    """Whisper's opinion of short clips of one recording. The model loads on first use."""

    def __init__(self, recording: Recording, *, asr: str, language: str | None) -> None:
        """Without a `language`, it is detected on each clip, which is less reliable."""
        self._recording = recording
        self._asr = asr
        self._language = language
        self._encode = lru_cache(maxsize=_CLIPS_KEPT)(self._encode_clip)

    def score(
        self, start: float, end: float, wordings: Sequence[str], *, channel: int | None = None
    ) -> list[float]:
        """The log-probability, in nats, that each wording is what these seconds hold.

        Only differences mean something, and only between wordings that cover all the words of the
        clip and are written alike. A wording's score does not depend on the others.
        """
        whisper = load_whisper(self._asr)
        encoded, language = self._encode(start, end, channel)
        # Without a closing mark, a wording would always beat any that goes on from it.
        closed = [text + "." * text[-1:].isalnum() for text in map(str.strip, wordings)]
        return whisper.log_probabilities(encoded, closed, language)

    def hear(self, start: float, end: float, *, channel: int | None = None, hint: str = "") -> str:
        """What these seconds say with nothing around them. A `hint` holds words to expect."""
        sound = self._read(start, end, channel)
        if not len(sound) or speech_probabilities(sound).max() < 0.3:
            return ""
        encoded, language = self._encode(start, end, channel)
        words = decode_words(load_whisper(self._asr), encoded, language, hint)
        return join_words(words, language)

    def _read(self, start: float, end: float, channel: int | None) -> Samples:
        if not 0 <= end - start <= FULL_WINDOW_SECONDS:
            raise InputError(
                f"Cannot listen again from {start:g} s to {end:g} s. "
                f"Give a clip of 0 to {FULL_WINDOW_SECONDS} s."
            )
        start, end = start - _MARGIN_SECONDS, end + _MARGIN_SECONDS
        return level(self._recording.read(start, end, channel=channel, rate=RATE))

    @single_threaded_numpy()
    def _encode_clip(self, start: float, end: float, channel: int | None) -> tuple[Encoded, str]:
        whisper = load_whisper(self._asr)
        encoded = whisper.encode(self._read(start, end, channel))
        if self._language is None:
            return encoded, whisper.detect_language(encoded)
        return encoded, whisper.check_language(self._language)
