"""Whisper base on the fixture calls, and on calls derived from them."""

import json
import re
import wave
from pathlib import Path

import jiwer
import numpy as np
import pytest

from mediaqa.errors import InputError
from mediaqa.local.listening import ListenOptions, _overlaps, listen
from mediaqa.local.speech import find_speech
from mediaqa.local.turns import Phrase
from mediaqa.local.whisper import Decoded, HeardWord, Whisper
from mediaqa.media.recording import open_recording
from mediaqa.tasks.transcribe import transcribe_locally

FIXTURES = Path(__file__).parents[2] / "fixtures"
RATE = 8000


def reference(name):
    return json.loads((FIXTURES / f"{name}.json").read_bytes())


def plain(text):
    return " ".join(re.findall(r"[\w']+", text.lower()))


def text_of(transcript):
    return plain(" ".join(segment.text for segment in transcript.segments))


def codes(transcript):
    return [finding.code for finding in transcript.findings]


def speaker_pairs(transcript, name):
    """Each label with the true speaker of a word that it was given."""
    return {
        (segment.speaker, turn["speaker"])
        for segment in transcript.segments
        for word in segment.words
        for turn in reference(name)
        if turn["start"] <= (word.start + word.end) / 2 <= turn["end"]
    }


@pytest.fixture
def record(tmp_path):
    def save(*channels):
        path = tmp_path / "call.wav"
        with wave.open(str(path), "wb") as file:
            file.setparams((len(channels), 2, RATE, 0, "NONE", ""))
            file.writeframes((np.stack(channels, 1).clip(-1, 1) * 32767).astype("<i2").tobytes())
        return open_recording(path)

    return save


@pytest.fixture(scope="module")
def opening():
    """The customer's and the agent's channel, for the first four turns of the refund call."""
    end = reference("refund")[3]["end"] + 0.3
    return open_recording(FIXTURES / "refund.wav").read_channels(0, end, rate=RATE)


@pytest.fixture(scope="module")
def refund():
    options = ListenOptions(channels=("Customer", "Agent"))
    return transcribe_locally(open_recording(FIXTURES / "refund.wav"), options)


def test_the_words_of_a_call(refund):
    said = plain(" ".join(turn["text"] for turn in reference("refund")))
    assert jiwer.wer(said, text_of(refund)) < 0.15  # Numbers are spelled out in the reference.
    words = [word.text.rstrip(".,") for segment in refund.segments for word in segment.words]
    assert words.index("$173") < words.index("$137")
    assert (refund.language, refund.findings) == ("en", ())


def test_channels_name_the_speakers(refund):
    assert speaker_pairs(refund, "refund") == {("Customer", "Customer"), ("Agent", "Agent")}
    assert {(s.speaker, s.channel) for s in refund.segments} == {("Customer", 0), ("Agent", 1)}


def test_segments_are_short_timed_and_in_order(refund):
    starts = [segment.start for segment in refund.segments]
    assert starts == sorted(starts)
    for segment in refund.segments:
        assert segment.text == " ".join(word.text for word in segment.words)
        assert 0 < segment.end - segment.start < 20
        assert all(segment.start <= w.start < w.end <= segment.end for w in segment.words)
        assert any(
            turn["start"] - 0.4 < segment.start and segment.end < turn["end"] + 0.4
            for turn in reference("refund")
        )


def test_voices_tell_the_speakers_of_a_mono_call():
    transcript = listen(open_recording(FIXTURES / "booking.wav"), ListenOptions())
    pairs = speaker_pairs(transcript, "booking")
    assert pairs == {("Speaker 1", "Agent"), ("Speaker 2", "Customer")}
    assert np.median([segment.speaker_confidence for segment in transcript.segments]) > 0.9
    assert {segment.channel for segment in transcript.segments} == {None}
    assert codes(transcript) == []


def test_hold_music_yields_no_words_and_the_menu_keeps_its_channel():
    transcript = listen(open_recording(FIXTURES / "hold.wav"), ListenOptions())
    menu, greeting = reference("hold")[:2]
    music = (menu["end"] + 0.7, greeting["start"] - 0.4)
    assert not [s for s in transcript.segments if s.end > music[0] and s.start < music[1]]
    assert speaker_pairs(transcript, "hold") == {("Speaker 1", "Agent"), ("Speaker 2", "Customer")}
    assert codes(transcript) == []


def delayed(sound, seconds):
    return np.roll(sound, round(seconds * RATE))


@pytest.mark.parametrize(
    ("layout", "channels"),
    [
        ("separate", lambda a, b: (a, b)),
        ("separate", lambda a, b: (a / 30, b)),
        ("separate", lambda a, b: (a + 0.15 * b, b + 0.15 * a)),
        ("shared", lambda a, b: (a + b, a + b)),
        ("shared", lambda a, b: (a + b, -a - b)),
        ("shared", lambda a, b: (a + b, 0.05 * delayed(a + b, 0.12))),
        ("single", lambda a, b: (0 * a, a + b)),
    ],
    ids=["clean", "faint", "crosstalk", "duplicated", "inverted", "echo only", "one silent"],
)
def test_whether_each_channel_holds_a_party(record, opening, layout, channels):
    assert find_speech(record(*channels(*opening))).layout == layout


def test_an_echo_is_not_heard_as_the_other_party(record, opening):
    customer, agent = opening
    recording = record(customer + 0.1 * delayed(agent, 0.12), agent + 0.1 * customer)
    transcript = listen(recording, ListenOptions(channels=("Customer", "Agent")))
    assert speaker_pairs(transcript, "refund") == {("Customer", "Customer"), ("Agent", "Agent")}


def test_channel_names_are_not_used_for_one_sound_on_both(record, opening):
    both = opening.sum(axis=0)
    transcript = listen(record(both, -both), ListenOptions(channels=("A", "B"), speakers=2))
    assert "channels-not-separate" in codes(transcript)
    pairs = speaker_pairs(transcript, "refund")
    assert pairs == {("Speaker 1", "Agent"), ("Speaker 2", "Customer")}


def test_one_voice_is_one_speaker(record, opening):
    recording = record(0 * opening[0], opening[0])
    transcript = listen(recording, ListenOptions(channels=("Agent", "Customer")))
    assert {segment.speaker for segment in transcript.segments} == {"Customer"}


def test_a_forced_split_of_one_voice_is_uncertain(record, opening):
    transcript = listen(record(opening[0]), ListenOptions(speakers=2))
    assert "voices-uncertain" in codes(transcript)
    assert max(segment.speaker_confidence for segment in transcript.segments) <= 0.75


def test_silence_tones_and_noise_yield_no_words_and_no_echo(record):
    time = np.arange(3 * RATE) / RATE
    ring = 0.2 * (np.sin(2 * np.pi * 440 * time) + np.sin(2 * np.pi * 480 * time))
    keys = 0.2 * (np.sin(2 * np.pi * 697 * time) + np.sin(2 * np.pi * 1209 * time))
    noise = np.random.default_rng(0).normal(0, 0.05, len(time))
    sound = np.concatenate([0 * time, ring, keys * (time % 0.4 < 0.15), noise])
    transcript = listen(record(sound), ListenOptions(vocabulary=("Maple Street", "Sarah")))
    assert (transcript.segments, transcript.language) == ((), None)
    assert codes(transcript) == ["no-speech"]


def test_vocabulary_sets_a_spelling_and_adds_nothing(record, opening):
    vocabulary = ("Danyel Fosster", "Zyloprim", "<|endoftext|>")
    heard = text_of(listen(record(*opening), ListenOptions(vocabulary=vocabulary)))
    assert "danyel fosster" in heard
    assert "zyloprim" not in heard
    assert "cracked water tank" in heard


def test_digits_said_with_pauses_stay_with_their_speakers(record):
    """One party reads a number, and the other's channel repeats it."""
    turn = next(turn for turn in reference("booking") if "confirmation" in turn["text"])
    said = open_recording(FIXTURES / "booking.wav").read(turn["start"], turn["end"], rate=RATE)
    pause = np.zeros(len(said) + RATE, np.float32)
    transcript = listen(record(np.r_[said, pause], np.r_[pause, said]), ListenOptions())
    for channel in (0, 1):
        text = plain(" ".join(s.text for s in transcript.segments if s.channel == channel))
        for word, digit in {"five": 5, "eight": 8, "two": 2, "six": 6, "four": 4}.items():
            text = text.replace(word, str(digit))
        assert re.sub(r"\D", "", text) == "58264"


def fail_decoding(monkeypatch, times):
    """Make Whisper come back empty-handed, as it now and then does on real calls."""
    decode, calls = Whisper.decode, []

    def failing(self, encoded, *arguments, **options):
        calls.append(encoded)
        if len(calls) <= times:
            return Decoded([], 0.0)
        return decode(self, encoded, *arguments, **options)

    monkeypatch.setattr(Whisper, "decode", failing)


def test_skipped_speech_is_heard_again(record, opening, monkeypatch):
    fail_decoding(monkeypatch, times=1)
    transcript = listen(record(opening[1]), ListenOptions(language="en-GB"))
    assert "order reference" in text_of(transcript)
    assert "unheard-speech" not in codes(transcript)


def test_speech_that_stays_blank_is_reported_with_its_time(record, opening, monkeypatch):
    fail_decoding(monkeypatch, times=99)
    findings = listen(record(opening[1]), ListenOptions()).findings
    blank = [finding for finding in findings if finding.code == "unheard-speech"]
    turn = reference("refund")[2]
    assert any(turn["start"] - 0.3 < f.start < f.end < turn["end"] + 0.3 for f in blank)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (ListenOptions(channels=("Customer", "Agent")), "1 channel"),
        (ListenOptions(channels=(" ",)), "empty name"),
        (ListenOptions(language="klingon"), "ISO 639"),
        (ListenOptions(speakers=0), "--speakers"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        listen(open_recording(FIXTURES / "booking.wav"), options)


def test_a_cut_in_with_unsure_words_is_an_overlap():
    def phrase(speaker, start, confidence):
        return Phrase((HeardWord("word", start, start + 1, confidence),), None, speaker, 0.99)

    clean_handover = [phrase("A", 0, 0.9), phrase("B", 1, 0.9)]
    after_a_pause = [phrase("A", 3, 0.3), phrase("B", 5, 0.3)]
    (overlap,) = _overlaps([*clean_handover, *after_a_pause, phrase("A", 6, 0.9)], duration=6.5)
    assert (overlap.code, overlap.start, overlap.end) == ("overlap", 5, 6.5)


def test_a_loud_background_is_found(record, opening):
    sound = opening[0] + opening[1]
    hiss = np.random.default_rng(0).normal(0, sound.std() / 3, len(sound))
    assert find_speech(record(sound)).noisy == ()
    assert len(find_speech(record(sound + hiss)).noisy) == 1


def test_whoever_greets_keeps_the_label_when_another_call_follows(record):
    turns, refund = reference("refund"), open_recording(FIXTURES / "refund.wav")
    spans = [(0, turns[2]["end"] + 0.3), (turns[-1]["start"] - 0.3, refund.duration)]
    first = np.concatenate([refund.read(*span, rate=RATE) for span in spans])
    # Played a fifth faster, the voices are other people's.
    second = first[np.arange(0, len(first) - 1, 1.2).astype(int)]
    segments = listen(record(np.concatenate([first, second])), ListenOptions()).segments
    greeters = [segment.speaker for segment in segments if "How can I help" in segment.text]
    callers = [segment.speaker for segment in segments if "Daniel" in segment.text]
    assert (greeters, callers) == (["Speaker 1"] * 2, ["Speaker 2"] * 2)
