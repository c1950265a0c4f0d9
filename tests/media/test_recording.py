import hashlib
import struct
import tracemalloc
import wave
from fractions import Fraction

import av
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mediaqa.errors import InputError
from mediaqa.media.container import encoded
from mediaqa.media.recording import open_recording

FORMATS = [
    ("pcm.wav", "pcm_s16le", 44100),
    ("mulaw.wav", "pcm_mulaw", 8000),
    ("alaw.wav", "pcm_alaw", 8000),
    ("call.mp3", "libmp3lame", 8000),
    ("call.opus", "libopus", 48000),
    ("call.flac", "flac", 16000),
    ("call.m4a", "aac", 22050),
    ("call.webm", "libopus", 48000),
]


def beep(at, seconds, rate):
    time = np.arange(round(seconds * rate)) / rate
    return (0.5 * np.sin(2 * np.pi * 700 * time) * ((time >= at) & (time < at + 0.3))).astype("f")


def onset(samples):
    return np.argmax(np.abs(samples) > 0.15) / 16000


def add_sound(container, codec, rate, channels, *, bit_rate=None):
    layout = "mono" if len(channels) == 1 else "stereo"
    stream = container.add_stream(codec, rate=rate, layout=layout)
    if bit_rate:
        stream.codec_context.bit_rate = bit_rate

    def write(start=0.0):
        frame = av.AudioFrame.from_ndarray(np.stack(channels), format="fltp", layout=layout)
        frame.sample_rate, frame.time_base, frame.pts = rate, Fraction(1, rate), round(start * rate)
        container.mux(encoded(stream, frame) + encoded(stream, None))

    return write


def save(path, codec, rate, *channels, bit_rate=None, **options):
    with av.open(str(path), "w", options=options) as container:
        add_sound(container, codec, rate, channels, bit_rate=bit_rate)()
    return path


def save_video(path, seconds, sound=None, sound_from=0.0):
    with av.open(str(path), "w") as container:
        video = container.add_stream("mpeg2video" if path.suffix == ".ts" else "mpeg4", rate=25)
        video.width = video.height = 32
        write_sound = None
        if sound is not None:
            write_sound = add_sound(container, "aac", 16000, [sound], bit_rate=32000)
        picture = np.zeros((32, 32, 3), np.uint8)
        for _ in range(seconds * 25):
            container.mux(video.encode(av.VideoFrame.from_ndarray(picture, format="rgb24")))
        container.mux(video.encode(None))
        if write_sound:
            write_sound(sound_from)
    return path


def refusal(path):
    with pytest.raises(InputError) as raised:
        open_recording(path)
    message = str(raised.value)
    assert path.name in message
    assert "\n" not in message
    return message


@pytest.mark.parametrize(("name", "codec", "rate"), FORMATS)
def test_every_format_is_exact_in_time(tmp_path, name, codec, rate):
    path = save(tmp_path / name, codec, rate, beep(1, 8, rate), beep(6, 8, rate))
    recording = open_recording(path)
    assert recording.channels == 2
    assert recording.duration == pytest.approx(8, abs=0.15)
    assert recording.info.sha256 == hashlib.sha256(path.read_bytes()).hexdigest()
    clip = recording.read(5.5, 7, channel=1)
    assert (clip.dtype, clip.shape) == (np.float32, (24000,))
    assert onset(clip) == pytest.approx(0.5, abs=0.02)
    left, right = np.concatenate(list(recording.blocks()), axis=1)
    assert (onset(left), onset(right)) == pytest.approx((1, 6), abs=0.02)


def test_a_late_beep_in_a_low_rate_mp3(tmp_path):
    path = save(tmp_path / "long.mp3", "libmp3lame", 8000, beep(600, 605, 8000), bit_rate=8000)
    assert onset(open_recording(path).read(599.5, 601)) == pytest.approx(0.5, abs=0.02)


@pytest.mark.parametrize("name", ["late.mp4", "late.mkv", "late.ts"])
def test_sound_that_starts_after_the_picture_keeps_its_time(tmp_path, name):
    recording = open_recording(save_video(tmp_path / name, 8, beep(3, 5, 16000), sound_from=2))
    assert onset(recording.read(0, 8)) == pytest.approx(5, abs=0.08)
    assert onset(recording.read(4.5, 6)) == pytest.approx(0.5, abs=0.08)


def test_a_video_without_sound_reads_as_silence(tmp_path):
    recording = open_recording(save_video(tmp_path / "slides.mp4", 2))
    assert not recording.has_sound
    assert recording.duration == pytest.approx(2, abs=0.05)
    assert recording.read(0, 1).tolist() == [0] * 16000


def test_the_mix_survives_an_inverted_channel(tmp_path):
    sound = beep(1, 2, 8000)
    recording = open_recording(save(tmp_path / "a.wav", "pcm_s16le", 8000, sound, -sound))
    assert np.abs(recording.read(0, 2)).max() > 0.45


def test_reading_stops_at_the_ends_and_at_the_last_channel(tmp_path):
    recording = open_recording(save(tmp_path / "a.wav", "pcm_s16le", 8000, beep(1, 2, 8000)))
    assert len(recording.read(-5, 50)) == 32000
    assert len(recording.read(40, 50)) == 0
    with pytest.raises(InputError, match="no channel 1"):
        recording.read(0, 1, channel=1)


def test_memory_does_not_grow_with_length(tmp_path):
    path = tmp_path / "long.wav"
    with wave.open(str(path), "wb") as file:
        file.setparams((2, 1, 8000, 0, "NONE", ""))
        file.writeframes(b"\x80" * 2 * 8000 * 900)
    tracemalloc.start()
    samples = sum(block.shape[1] for block in open_recording(path).blocks())
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert samples == 900 * 16000
    assert peak < samples * 2 * 4 / 5


@pytest.mark.parametrize("name", ["-i.wav", "call 10:15.wav", "concat:a.wav", "100%d é.wav"])
def test_odd_names_are_only_names(tmp_path, monkeypatch, name):
    source = save(tmp_path / "source.wav", "pcm_s16le", 8000, beep(1, 2, 8000))
    try:
        source.rename(tmp_path / name)
    except OSError:
        pytest.skip("the file system does not allow this name")
    monkeypatch.chdir(tmp_path)
    assert onset(open_recording(name).read(0, 2)) == pytest.approx(1, abs=0.01)


def test_what_is_no_recording_is_refused(tmp_path):
    (tmp_path / "empty.wav").touch()
    (tmp_path / "notes.mp3").write_text("Call the customer back.\n" * 200)
    with wave.open(str(tmp_path / "header.wav"), "wb") as file:
        file.setparams((1, 2, 8000, 0, "NONE", ""))
    assert "does not exist" in refusal(tmp_path / "missing.wav")
    assert "folder" in refusal(tmp_path)
    assert "empty" in refusal(tmp_path / "empty.wav")
    assert "not audio" in refusal(tmp_path / "notes.mp3")
    assert "no sound" in refusal(tmp_path / "header.wav")


@pytest.mark.parametrize("name", ["list.mp3", "list.m3u8"])
@pytest.mark.parametrize(
    "text",
    [
        "ffconcat version 1.0\nfile other.mp3\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\nother.mp3\n#EXT-X-ENDLIST\n",
    ],
)
def test_playlists_are_refused(tmp_path, monkeypatch, name, text):
    monkeypatch.chdir(tmp_path)
    save(tmp_path / "other.mp3", "libmp3lame", 8000, beep(1, 2, 8000))
    (tmp_path / name).write_text(text)
    assert "playlist" in refusal(tmp_path / name)


@pytest.mark.parametrize(("name", "codec", "rate"), [*FORMATS, ("fast.m4a", "aac", 22050)])
def test_a_cut_off_file_is_refused(tmp_path, name, codec, rate):
    noise = np.random.default_rng(0).normal(0, 0.1, 8 * rate).astype("f")
    options = {"movflags": "faststart"} if name == "fast.m4a" else {}
    path = save(tmp_path / name, codec, rate, noise, **options)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 6 // 10])
    assert "cut off" in refusal(path)


@pytest.mark.parametrize("placeholder", [0, 0x7FFFF000, 0x7FFFFFFF, 0xFFFFFFFF])
def test_a_streamed_wav_is_not_taken_for_cut_off(tmp_path, placeholder):
    path = save(tmp_path / "a.wav", "pcm_s16le", 8000, beep(4, 5, 8000))
    content = bytearray(path.read_bytes())
    for offset in (4, content.index(b"data") + 4):
        struct.pack_into("<I", content, offset, placeholder)
    path.write_bytes(content)
    recording = open_recording(path)
    assert recording.duration == 5
    assert onset(recording.read(3.5, 5)) == pytest.approx(0.5, abs=0.01)


@settings(derandomize=True, deadline=None, max_examples=150, database=None)
@given(
    kind=st.sampled_from([FORMATS[1], *FORMATS[3:]]),
    damage=st.dictionaries(st.integers(0, 900), st.integers(0, 255), max_size=6),
)
def test_a_damaged_file_is_read_or_refused(tmp_path_factory, kind, damage):
    name, codec, rate = kind
    path = save(tmp_path_factory.getbasetemp() / name, codec, rate, beep(0.2, 1, rate))
    content = bytearray(path.read_bytes())
    for offset, value in damage.items():
        content[offset % len(content)] = value
    path.write_bytes(content)
    try:
        samples = open_recording(path).read(0, 1)
    except InputError as error:
        assert name in str(error)
    else:
        assert len(samples) <= 16000
        assert np.isfinite(samples).all()


def test_a_tag_that_is_not_utf8_does_no_harm(fixtures, tmp_path):
    sound = (fixtures / "booking.wav").read_bytes()
    tags = b"LIST\x14\0\0\0INFOINAM\x08\0\0\0Caf\xe9 no\0"
    size = (len(sound) - 8 + len(tags)).to_bytes(4, "little")
    (tmp_path / "tagged.wav").write_bytes(b"RIFF" + size + b"WAVE" + tags + sound[12:])
    tagged, plain = map(open_recording, (tmp_path / "tagged.wav", fixtures / "booking.wav"))
    assert np.array_equal(tagged.read(1, 2), plain.read(1, 2))
