"""Local transcription: what was said, when, and by whom."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

import numpy as np

from mediaqa.errors import InputError
from mediaqa.local.device import single_threaded_numpy
from mediaqa.local.diarizer import BUILT_IN, load_diarizer, pipeline_source
from mediaqa.local.hearing import hear
from mediaqa.local.packing import read_stretches
from mediaqa.local.speaker_turns import Diarization, by_turns
from mediaqa.local.speech import Speech, Stretch, find_speech
from mediaqa.local.turns import Phrase, change_probability, join_segments, join_words, split_phrases
from mediaqa.local.voiceprints import voiceprints
from mediaqa.local.voices import tell_apart
from mediaqa.local.whisper import load_whisper
from mediaqa.media.recording import Recording
from mediaqa.results import Finding, Transcript
from mediaqa.segments import Segment
from mediaqa.text.parts import GREETING, find_parts

METHOD_VERSION = 6
"""Part of a cached transcript's key. Raise it when the same input would give another result."""

_LEAST_OVERLAP_SECONDS = 0.5


@dataclass(frozen=True)
class ListenOptions:
    """How to listen."""

    asr: str = "base"
    """A Whisper size, a hub name or a folder."""
    language: str | None = None
    """An ISO 639 code; detected if `None`."""
    vocabulary: tuple[str, ...] = ()
    """Names to expect, such as products and staff."""
    speakers: int | None = None
    """How many voices there are, where they share a channel."""
    channels: tuple[str, ...] | None = None
    """Who is on each channel, left first."""
    diarizer: str = BUILT_IN
    """What tells apart voices that share a channel."""

    def __post_init__(self) -> None:
        pipeline_source(self.diarizer)

    @property
    def chooses_speakers(self) -> bool:
        """Whether the user said where speaker labels are to come from."""
        return bool(self.channels) or self.diarizer != BUILT_IN


@single_threaded_numpy()
def listen(
    recording: Recording, options: ListenOptions, *, speech: Speech | None = None
) -> Transcript:
    """Transcribe a recording, or only `speech`. Nothing is masked, and no roles are worked out."""
    _check_options(recording, options)
    diarizer = load_diarizer(options.diarizer)
    whisper = load_whisper(options.asr)
    language = None if options.language is None else whisper.check_language(options.language)
    vocabulary = [" ".join(term.split()) for term in options.vocabulary if term.strip()]
    speech = speech or find_speech(recording)
    hearing = hear(recording, speech, whisper, language=language, vocabulary=vocabulary)
    phrases = [
        phrase
        for stretch, words in hearing.words.items()
        for phrase in split_phrases(words, stretch.channel)
    ]
    findings = [_unheard(stretch) for stretch in hearing.unheard]
    findings += [_silenced(*span) for span in speech.silenced]
    findings += [_noisy(start, min(end, recording.duration)) for start, end in speech.noisy]
    models = {"listener": options.asr}
    if not phrases:
        findings.append(_no_speech(recording))
    elif speech.layout == "separate":
        phrases = _label_by_channel(phrases, options.channels)
    else:
        if diarizer:
            models["diarizer"] = diarizer.name
            diarization = diarizer.diarize(recording, options.speakers)
            phrases, doubts = _label_by_turns(phrases, diarization, recording.duration)
        else:
            phrases, doubts = _label_each_call(
                recording, phrases, hearing.language or "", options.speakers
            )
        phrases, unnamed = _name_voices(phrases, speech, options.channels)
        findings += [*unnamed, *doubts]
    segments = join_segments(
        phrases, hearing.language or "", by_channel=speech.layout == "separate"
    )
    return Transcript(
        recording=recording.info,
        models=models,
        settings={
            "language": language,
            "vocabulary": [*vocabulary],
            "speakers": options.speakers,
            "channels": [*options.channels] if options.channels else None,
            "speakers_from": "channels" if speech.layout == "separate" else "voices",
        },
        language=hearing.language if phrases else language,
        segments=tuple(segments),
        findings=tuple(sorted(findings, key=lambda finding: finding.start or 0)),
    )


def _check_options(recording: Recording, options: ListenOptions) -> None:
    if options.speakers is not None and options.speakers < 1:
        raise InputError(f"--speakers is {options.speakers}. Give 1 or more, or leave it out.")
    if options.channels is None:
        return
    if len(options.channels) != recording.channels:
        raise InputError(
            f"{recording.info.path} has {recording.channels} channel(s), but --channels names "
            f"{len(options.channels)}. Give one name for each channel, or leave it out."
        )
    if not all(name.strip() for name in options.channels):
        raise InputError("--channels holds an empty name. Write it like Customer,Agent.")


def _label_by_channel(phrases: list[Phrase], names: Sequence[str] | None) -> list[Phrase]:
    order = list(dict.fromkeys(p.channel for p in sorted(phrases, key=lambda p: p.start)))
    return [
        replace(p, speaker=names[p.channel or 0] if names else _numbered(order.index(p.channel)))
        for p in phrases
    ]


def _label_each_call(
    recording: Recording, phrases: list[Phrase], language: str, count: int | None
) -> tuple[list[Phrase], list[Finding]]:
    """Each call of a recording has its own voices. Whoever greets has the same label in all."""
    said = [Segment(text=join_words(phrase.words, language)) for phrase in phrases]
    labelled: list[Phrase] = []
    findings = []
    for _, parts in groupby(find_parts(said), key=lambda part: part.call):
        numbers = [number for part in parts for number in part.turns]
        own, doubts = _label_by_voice(recording, [phrases[number] for number in numbers], count)
        greeters = [p for p, n in zip(own, numbers, strict=True) if GREETING.search(said[n].text)]
        order = list(dict.fromkeys(phrase.speaker for phrase in (*greeters[:1], *own)))
        labelled += [replace(phrase, speaker=str(order.index(phrase.speaker))) for phrase in own]
        findings += doubts
    return labelled, findings


def _label_by_voice(
    recording: Recording, phrases: list[Phrase], count: int | None
) -> tuple[list[Phrase], list[Finding]]:
    stretches = [Stretch(phrase.start, phrase.end, phrase.channel) for phrase in phrases]
    voices = tell_apart(
        voiceprints(read_stretches(recording, stretches)),
        seconds=np.array([stretch.seconds for stretch in stretches]),
        changes=np.array([change_probability(*pair) for pair in pairwise(phrases)]),
        count=count,
    )
    labelled = [
        replace(phrase, speaker=str(label), speaker_confidence=confidence)
        for phrase, label, confidence in zip(
            phrases, voices.labels, voices.confidences, strict=True
        )
    ]
    findings = [_voices_uncertain(phrases)] if voices.uncertain else []
    return labelled, [*findings, *_overlaps(labelled, recording.duration)]


def _label_by_turns(
    phrases: list[Phrase], diarization: Diarization, duration: float
) -> tuple[list[Phrase], list[Finding]]:
    if not diarization.turns:
        return [replace(p, speaker_confidence=0.0) for p in phrases], [_voices_uncertain(phrases)]
    return by_turns(phrases, diarization), [
        _overlap(start, min(end, duration))
        for start, end in diarization.overlaps
        if min(end, duration) - start >= _LEAST_OVERLAP_SECONDS
    ]


def _name_voices(
    phrases: list[Phrase], speech: Speech, channels: Sequence[str] | None
) -> tuple[list[Phrase], list[Finding]]:
    """Number the voices as they first speak. A lone voice takes the name of its channel."""
    order = dict.fromkeys(phrase.speaker for phrase in phrases)
    names = {label: _numbered(rank) for rank, label in enumerate(order)}
    findings = []
    if channels and speech.layout == "single" and len(names) == 1:
        names = dict.fromkeys(names, channels[phrases[0].channel or 0])
    elif channels:
        message = (
            "The channels do not hold one party each, so their names are not used "
            "and speakers are told from the voices."
        )
        findings.append(Finding(code="channels-not-separate", message=message))
    return [replace(phrase, speaker=names[phrase.speaker]) for phrase in phrases], findings


def _voices_uncertain(phrases: list[Phrase]) -> Finding:
    message = "The voices are hard to tell apart, so who said what is in doubt."
    return _finding("voices-uncertain", message, phrases[0].start, phrases[-1].end)


def _overlaps(phrases: list[Phrase], duration: float) -> Iterator[Finding]:
    """Where the voice changes with no pause and the words are unsure, one cut into the other.

    A voice that is wholly drowned out leaves no such trace.
    """
    for before, after in pairwise(phrases):
        sure = min(before.speaker_confidence or 0, after.speaker_confidence or 0) > 0.8
        garbled = min(word.confidence for word in before.words[-2:] + after.words[:2]) < 0.65
        if before.speaker != after.speaker and after.start - before.end < 0.1 and sure and garbled:
            yield _overlap(max(before.end - 1, 0), min(after.start + 1, duration))


def _overlap(start: float, end: float) -> Finding:
    message = "Two people seem to speak at once here, so words may be missing."
    return _finding("overlap", message, start, end)


def _numbered(rank: int) -> str:
    return f"Speaker {rank + 1}"


def _unheard(stretch: Stretch) -> Finding:
    message = "Someone seems to speak here, but no words could be made out."
    return _finding("unheard-speech", message, stretch.start, stretch.end)


def _silenced(start: float, end: float) -> Finding:
    message = "The sound is cut out here, as when a detail is redacted."
    return _finding("silenced", message, start, end)


def _noisy(start: float, end: float) -> Finding:
    message = "The background is loud here, so words may be misheard and a faint voice lost."
    return _finding("noisy", message, start, end)


def _no_speech(recording: Recording) -> Finding:
    message = "No words were heard." if recording.has_sound else "The recording has no sound track."
    return _finding("no-speech", message, 0, recording.duration)


def _finding(code: str, message: str, start: float, end: float) -> Finding:
    return Finding(code=code, message=message, start=round(start, 2), end=round(end, 2))
