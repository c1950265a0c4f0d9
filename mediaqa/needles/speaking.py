"""Lines as sound that fits its place, and what the local listener makes of that sound."""

import functools
import re

from rapidfuzz import fuzz

from mediaqa.local import voice
from mediaqa.local.device import single_threaded_numpy
from mediaqa.local.hearing import decode_words
from mediaqa.local.listening import ListenOptions
from mediaqa.local.packing import level
from mediaqa.local.speech import RATE
from mediaqa.local.turns import join_words
from mediaqa.local.whisper import FULL_WINDOW_SECONDS, load_whisper
from mediaqa.media.recording import Samples, mix
from mediaqa.needles.facts import Line
from mediaqa.needles.scoring import holds
from mediaqa.needles.sound import resampled
from mediaqa.segments import Segment, Word
from mediaqa.text.extraction import find_values
from mediaqa.text.masking import Patterns, mask_segments
from mediaqa.text.words import content_words, words_of

_VOICE = "ljspeech"
_CURRENCIES = {"$": "dollars", "£": "pounds", "€": "euros"}
_SHARE_HEARD = 0.75
_SAME_WORD = 80


def sound_of_line(line: Line) -> Samples:
    """At `voice.RATE`: the user's clip, or the line as Piper says it."""
    if line.clip:
        return voice.trimmed(line.clip.read(0, line.clip.duration, rate=voice.RATE))
    return _spoken(line.spoken or line.text, line.pace)


@functools.lru_cache(maxsize=32)
def _spoken(text: str, pace: float) -> Samples:
    """Piper would read `$342` as "dollar three hundred and forty-two"."""
    text = re.sub(r"([$£€])(\d(?:[\d,.]*\d)?)", lambda m: f"{m[2]} {_CURRENCIES[m[1]]}", text)
    return voice.speak(text, _VOICE, pace=pace)


@single_threaded_numpy()
def hear(
    line: Line, sound: Samples, rate: int, listening: ListenOptions, patterns: Patterns
) -> Segment:
    """The words of a fitted line, with nothing to hint at them, timed from its start."""
    whisper = load_whisper(listening.asr)
    clip = level(resampled(mix(sound), rate, RATE))[: (FULL_WINDOW_SECONDS - 2) * RATE]
    encoded = whisper.encode(clip)
    language = "en"
    if line.clip:
        given = listening.language
        language = whisper.check_language(given) if given else whisper.detect_language(encoded)
    heard = decode_words(whisper, encoded, language)
    words = tuple(
        Word(text=w.text.strip(), start=w.start, end=w.end, confidence=w.confidence) for w in heard
    )
    times = {"start": heard[0].start, "end": heard[-1].end} if heard else {}
    said = Segment(text=join_words(heard, language), words=words).model_copy(update=times)
    return mask_segments([said], patterns)[0][0]


def is_heard(line: Line, heard: str) -> bool:
    """Whether the value came through, and what it belongs to, and most of the other words."""
    words, text = words_of(heard), line.text
    for value in reversed(find_values(text)):
        text = f"{text[: value.start]} {text[value.end :]}"
    wanted = content_words(text)
    found = sum(any(fuzz.ratio(word, other) >= _SAME_WORD for other in words) for word in wanted)
    return (
        bool(heard)
        and (line.value is None or holds(heard, line.value))
        and all(word.casefold() in words for word in line.subject)
        and found >= _SHARE_HEARD * len(wanted)
    )
