"""Worsen a recording as telephone lines do. GSM needs `pip install soundfile`."""

import wave

import av
import numpy as np

from mediaqa.media.recording import open_recording

RATE = 8000
KINDS = ("gsm", "opus", "noise", "music", "hold")
HOLD_SECONDS = 30


def roughened(path, kind, folder):
    """A mono copy in `folder`, and a function from the original's times to the copy's."""
    recording = open_recording(path)
    sound = recording.read(0, recording.duration, rate=RATE)
    power = (sound[: len(sound) // 160 * 160].reshape(-1, 160) ** 2).mean(1)
    level = np.sqrt(np.median(power[power > power.max() / 300]))
    target, cut = folder / path.name, np.inf
    if kind == "opus":
        return _opus(sound, target.with_suffix(".ogg")), lambda time: time
    if kind == "gsm":
        import soundfile

        soundfile.write(target, sound.clip(-1, 1), RATE, "GSM610")
        return target, lambda time: time
    if kind == "hold":
        # The quietest second of the middle third.
        seconds = np.convolve(power, np.ones(50), "same")
        third = len(seconds) // 3
        at = 160 * (third + int(seconds[third : 2 * third].argmin()))
        sound, cut = np.insert(sound, at, level * _music(HOLD_SECONDS * RATE)), at / RATE
    else:
        sound = sound + level / 10**0.5 * {"noise": _hiss, "music": _music}[kind](len(sound))
    with wave.open(str(target), "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes((sound.clip(-1, 1) * 32767).astype("<i2").tobytes())
    return target, lambda time: time + HOLD_SECONDS * (time > cut)


def _hiss(count):
    white = np.random.default_rng(0).standard_normal(count)
    noise = np.convolve(white, 0.7 ** np.arange(16), "same")
    return noise / noise.std()


def _music(count):
    """A plucked tune with vibrato, over held chords and a beat."""
    random, beat = np.random.default_rng(0), int(0.4 * RATE)
    time, bars = np.arange(beat) / RATE, []

    def note(pitch, decay, vibrato=0.0):
        phase = 2 * np.pi * 220 * 2 ** (pitch / 12) * time + vibrato * np.sin(2 * np.pi * 5 * time)
        partials = sum(np.sin(n * phase) / n for n in range(1, 5))
        return partials * np.exp(-decay * time) * np.minimum(time * 100, 1)

    for number in range(count // beat + 1):
        root = (0, 5, -3, 7)[number // 4 % 4]
        chord = sum(note(root + step - 5, 1) for step in (0, 4, 7))
        tune = note(root + random.choice((0, 2, 4, 7, 9, 12)), 3, vibrato=1.5)
        bars.append(tune + 0.4 * chord + 0.5 * random.standard_normal(beat) * np.exp(-60 * time))
    music = np.concatenate(bars)[:count]
    return music / music.std()


def _opus(sound, target):
    with av.open(str(target), "w", options={"fflags": "bitexact"}) as file:
        stream = file.add_stream("libopus", RATE, layout="mono", options={"application": "voip"})
        stream.bit_rate = 6000
        frame = av.AudioFrame.from_ndarray(sound[None], format="flt", layout="mono")
        frame.sample_rate = RATE
        file.mux([*stream.encode(frame), *stream.encode(None)])
    return target
