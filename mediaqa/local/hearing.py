"""From stretches of speech to timed words: one quick pass, then a second where it fell short."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from statistics import fmean
from typing import TypeVar

import numpy as np
from rapidfuzz import fuzz

from mediaqa.local import artefacts
from mediaqa.local.device import side_by_side
from mediaqa.local.packing import Pack, fill_packs, read_packs
from mediaqa.local.speech import FRAME_SECONDS, Speech, Stretch
from mediaqa.local.whisper import Encoded, HeardWord, Whisper
from mediaqa.media.recording import Recording

_LONGEST_STRETCH_SECONDS = 14
_BATCH = 8
_LANGUAGE_CLIPS = 4
# Sure speech without a word: this much of it inside a stretch, or this much as a whole stretch.
_HOLE_SECONDS, _BLANK_SECONDS = 1.0, 0.45

T = TypeVar("T")
Words = dict[Stretch, list[HeardWord]]


@dataclass(frozen=True)
class Hearing:
    """The words of a recording, before anything is known about who said them."""

    language: str | None
    words: Words
    """For every stretch, in time order."""
    unheard: list[Stretch]
    """Speech that got no words, even on its own."""


def hear(
    recording: Recording,
    speech: Speech,
    whisper: Whisper,
    *,
    language: str | None,
    vocabulary: Sequence[str],
) -> Hearing:
    """Transcribe all speech. Without a `language`, that of the first minutes is taken."""
    words: Words = {}
    prompt = ", ".join(vocabulary) + "." if vocabulary else ""
    for groups in _batches(fill_packs(speech.stretches(_LONGEST_STRETCH_SECONDS))):
        packs = read_packs(recording, groups)
        clips = [whisper.encode(pack.samples) for pack in packs]
        language = language or whisper.detect_language(*clips[:_LANGUAGE_CLIPS])
        first_pass = partial(_first_pass, whisper, language, prompt)
        for heard in side_by_side(first_pass, packs, clips):
            words |= heard
    if language is None:
        return Hearing(None, {}, [])

    echoes = {s for s, heard in words.items() if artefacts.may_be_echo(heard, vocabulary)}
    doubtful = [s for s, heard in words.items() if not heard or _holes(speech, s, heard)]
    for stretch, again in _hear_alone(recording, whisper, {*doubtful, *echoes}, language):
        if stretch in echoes:
            words[stretch] = words[stretch] if _sound_alike(words[stretch], again) else again
        elif _letters(again) > _letters(words[stretch]):
            words[stretch] = again
    unheard = [hole for stretch in words for hole in _holes(speech, stretch, words[stretch])]
    return Hearing(language, words, unheard)


def decode_words(
    whisper: Whisper, clip: Encoded, language: str, prompt: str = "", *, numerals: bool = True
) -> list[HeardWord]:
    """A clip's words, without loops and without what was made up over noise."""
    decoded = whisper.decode(clip, language, prompt=prompt, numerals=numerals)
    words = whisper.words(clip, decoded.tokens, language)
    words = artefacts.drop_soundless_end(artefacts.drop_loops(words))
    return words if words and _is_speech(words, decoded.no_speech) else []


def _is_speech(words: Sequence[HeardWord], no_speech: float) -> bool:
    """The more Whisper doubts that there is speech, the surer it must be of the words."""
    return fmean(word.confidence for word in words) > min(0.2 + no_speech, 0.8)


def _first_pass(whisper: Whisper, language: str, prompt: str, pack: Pack, clip: Encoded) -> Words:
    """Decode a clip, and again in words if it holds numerals that cannot be trusted."""
    heard = decode_words(whisper, clip, language, prompt)
    words = pack.place(heard)
    # Digits said with pauses run into one numeral, even across speakers.
    spans = [pack.spanned(word) for word in heard if any(map(str.isdigit, word.text))]
    if run_together := {stretch for spanned in spans if len(spanned) > 1 for stretch in spanned}:
        spelled = pack.place(decode_words(whisper, clip, language, prompt, numerals=False))
        words |= {stretch: spelled[stretch] for stretch in run_together}
    return words


def _hear_alone(
    recording: Recording, whisper: Whisper, stretches: set[Stretch], language: str
) -> Iterator[tuple[Stretch, list[HeardWord]]]:
    """Hear each stretch with no neighbours to skip to, and no prompt to echo."""

    def alone(pack: Pack) -> Words:
        return pack.place(decode_words(whisper, whisper.encode(pack.samples), language))

    for batch in _batches(sorted(stretches, key=lambda s: (s.start, s.channel or 0))):
        for heard in side_by_side(alone, read_packs(recording, [[stretch] for stretch in batch])):
            yield from heard.items()


def _holes(speech: Speech, stretch: Stretch, words: Sequence[HeardWord]) -> list[Stretch]:
    """The parts of a stretch that are speech, and that no word accounts for."""
    times = speech.voiced(stretch)
    for word in words:
        # A word is stretched over skipped speech, so it counts only for its likely length.
        longest = 0.6 + sum(0.7 if c.isdigit() or not c.isascii() else 0.1 for c in word.text)
        times = times[
            (times < max(word.start, word.end - longest) - 0.1) | (times > word.end + 0.1)
        ]
    least = _HOLE_SECONDS if words else _BLANK_SECONDS
    return [
        Stretch(float(run[0]), float(run[-1]), stretch.channel)
        for run in np.split(times, np.flatnonzero(np.diff(times) > 0.5) + 1)
        if len(run) * FRAME_SECONDS >= least
    ]


def _letters(words: Sequence[HeardWord]) -> int:
    return sum(len(artefacts.plain(word.text)) for word in words)


def _sound_alike(first: Sequence[HeardWord], second: Sequence[HeardWord]) -> bool:
    texts = (artefacts.plain("".join(word.text for word in words)) for words in (first, second))
    return fuzz.ratio(*texts) >= 55


def _batches(items: list[T]) -> Iterator[list[T]]:
    return (items[index : index + _BATCH] for index in range(0, len(items), _BATCH))
