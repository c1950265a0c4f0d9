"""Each parser, with what must hold of all that it accepts. Only an `InputError` may come out."""

import io
import json
import logging
import math
import re
import zipfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from itertools import islice
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import av
import numpy as np
from openpyxl import Workbook

import mediaqa
from mediaqa.errors import InputError
from mediaqa.formats import times
from mediaqa.formats.saved import read_statements
from mediaqa.formats.transcripts import read_transcript
from mediaqa.formats.vendors import vendor_summary
from mediaqa.formats.writers import EXTENSIONS, write_segments
from mediaqa.media.frames import sampled
from mediaqa.media.recording import open_recording
from mediaqa.needles.facts import InventedFacts
from mediaqa.needles.own_facts import OwnFacts
from mediaqa.reviewing.sheet_import import read_replies
from mediaqa.runs.cases import Options
from mediaqa.runs.sources.export import read_export
from mediaqa.runs.sources.suite import read_suite
from mediaqa.segments import Segment
from mediaqa.text.extraction import find_values, in_figures
from mediaqa.text.masking import mask_text
from mediaqa.text.shorthand import written_out
from tests.fuzzing import inputs

_CARD = re.compile(rf'(?:"|[a-z]:? ){inputs.CARD}(?:"|, [a-z]|$)')


def sound(result: Any) -> None:
    """It can be saved, and its times are ones that a recording can have."""
    json.dumps(result.model_dump(), ensure_ascii=False, allow_nan=False).encode()
    for segment in result.segments:
        for item in (segment, *segment.words):
            assert all(time is None or time >= 0 for time in (item.start, item.end)), "negative"


def parsed(result: Any) -> None:
    sound(result)
    said = [[s.text, s.speaker, s.name, *(w.text for w in s.words)] for s in result.segments]
    assert not _CARD.search(json.dumps([said, result.questions])), "a card is shown"
    for extension in EXTENSIONS:
        with suppress(InputError):
            write_segments(result, extension).encode()


def reply(text: str, _: Path) -> None:
    result = mediaqa.parse(text, duration=60 if len(text) % 2 else None)
    parsed(result)
    if not (
        result.findings
        or result.settings.get("written_by")
        or any(s.recording for s in result.segments)
    ):
        kept = result.model_dump_json().casefold()
        lost = [w for w in ("help", "late", "thanks", "paid") if f" {w} " in text and w not in kept]
        assert not lost, "words are lost without a finding"


def converted(_: str, path: Path) -> None:
    parsed(mediaqa.parse(path, duration=60 if path.stat().st_size % 2 else None))


def transcript(_: str, path: Path) -> None:
    sound(read_transcript(path))


def summary(text: str, _: Path) -> None:
    for statement in read_statements(vendor_summary(text, "The summary") or text)[0]:
        assert statement.line >= 1
        assert all(0 <= (time or 0) < math.inf for time in (statement.start, statement.end))
        shown = f"{statement.section} {statement.field} {statement.text}"
        assert not _CARD.search(shown.encode().decode()), "a card is shown"


def values(text: str, _: Path) -> None:
    for spoken in (False, True):
        position = 0
        for value in find_values(text, spoken=spoken):
            assert position <= value.start < value.end <= len(text), "values overlap"
            position = value.end
    in_figures(written_out(text))
    cited = times.parse_range(text)
    assert cited is None or 0 <= cited.start < math.inf
    assert 0 <= (times.parse_time(text) or 0) < math.inf


def masking(text: str, _: Path) -> None:
    text = f"{text}\nMy card is {inputs.CARD}."
    masked = mask_text(text)
    assert not masked.endswith(f"{inputs.CARD}."), "a card is shown"
    assert mask_text(masked) == masked, "masking again changes it"


def score(text: str, path: Path) -> None:
    try:
        ours = read_transcript(path)
    except InputError:
        ours = mediaqa.Transcript(segments=(Segment(text=text),))
    normalize: Any = ("spoken", "spoken", "basic", "none")[len(text) % 4]
    result = mediaqa.score(ours, ours, normalize=normalize)
    sound(result)
    assert not (result.wer and result.wer.errors), "a transcript differs from itself"
    other = [Segment(start=1, end=4, speaker="Bo", text=text[::2] + " it is forty-two ten")]
    sound(mediaqa.score(ours, mediaqa.Transcript(segments=other), normalize=normalize))


def export(_: str, path: Path) -> None:
    for case in read_export(path, Options(), {}, None):
        case.model_dump_json()


def suite(_: str, path: Path) -> None:
    for case in read_suite(path, Options()).cases:
        case.model_dump_json()


def facts(_: str, path: Path) -> None:
    json.dumps(OwnFacts(path, InventedFacts(0, 2), 2, ()).identity, ensure_ascii=False).encode()


def sheet(_: str, path: Path) -> None:
    for answer in read_replies(path, {"ab12"}, "tester").values():
        answer.model_dump_json()


def media(_: str, path: Path) -> None:
    recording = open_recording(path)
    assert 0 < recording.duration < math.inf
    for start in (0, max(recording.duration - 1, 0)):
        samples = recording.read(start, start + 1)
        assert len(samples) <= 16001 and np.isfinite(samples).all()
    for shown in islice(sampled(recording, 2), 3) if recording.pictures else ():
        assert 0 <= shown.time < shown.until
        assert shown.grey((8, 8)).shape == shown.colour((8, 8)).shape[:2]


@cache
def _recordings() -> list[bytes]:
    made = []
    for form, codec, picture in [
        *(("wav", "pcm_s16le", ""), ("mp3", "libmp3lame", ""), ("flac", "flac", "")),
        *(("ogg", "libopus", ""), ("au", "pcm_mulaw", ""), ("mp4", "aac", "libx264")),
        *(("matroska", "flac", "mpeg4"), ("avi", "pcm_s16le", "mpeg4")),
        ("mpegts", "aac", "mpeg2video"),
    ]:
        with av.open(file := io.BytesIO(), "w", format=form) as container:
            track = container.add_stream(codec, rate=8000, layout="mono")
            if picture:
                video = container.add_stream(picture, rate=25, width=32, height=32)
                for shade in range(10):
                    pixels = np.full((32, 32), 20 * shade, np.uint8)
                    container.mux(video.encode(av.VideoFrame.from_ndarray(pixels, format="gray")))
                container.mux(video.encode(None))
            tone = np.sin(np.arange(4000, dtype="f"))[None] / 2
            frame = av.AudioFrame.from_ndarray(tone, format="fltp", layout="mono")
            frame.sample_rate, frame.pts = 8000, 0
            container.mux(track.encode(frame) + track.encode(None))
        made.append(file.getvalue())
    return made


@cache
def _workbook() -> dict[str, str]:
    book = Workbook()
    book.active.append(["start", "speaker", "text"])
    book.active.append([75.5, "Ana", "Hello."])
    book.active["A2"].number_format = "[h]:mm:ss"
    book.save(file := io.BytesIO())
    with zipfile.ZipFile(file) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def _damaged_workbook(random: Random) -> bytes:
    parts = dict(_workbook())
    name = random.choice([*parts, *["xl/worksheets/sheet1.xml"] * 20])
    if spots := [*re.finditer(r'(?<=")[\w:]+(?=")|(?<=>)[^<]+', parts[name])]:
        start, end = random.choice(spots).span()
        parts[name] = parts[name][:start] + inputs.soup(random, 1) + parts[name][end:]
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in parts.items():
            archive.writestr(name, text.encode(errors="replace"))
    return random.choice([file.getvalue(), inputs.damaged_bytes(file.getvalue(), random)])


class Target(NamedTuple):
    read: Callable[[str, Path], None]
    samples: list[str]
    content: Callable[[Random], bytes] | None = None
    """What makes a file that is no text."""

    def input(self, random: Random) -> str | bytes:
        if self.content:
            return self.content(random)
        if random.random() < 0.15:
            return inputs.soup(random, random.randint(1, 12))
        return inputs.damaged(random.choice(self.samples), random)

    def run(self, given: str | bytes, folder: Path) -> None:
        path = folder / "input"
        path.write_bytes(given if isinstance(given, bytes) else given.encode(errors="replace"))
        logging.disable()
        try:
            self.read(given if isinstance(given, str) else "", path)
        except InputError as error:
            assert "\n" not in str(error), "an error of several lines"
        finally:
            logging.disable(logging.NOTSET)


TARGETS = {
    **{
        read.__name__: Target(read, inputs.TEXTS)
        for read in (reply, converted, transcript, summary, values, masking, score)
    },
    "export": Target(export, inputs.EXPORTS),
    "suite": Target(suite, inputs.SUITES),
    "facts": Target(facts, inputs.FACTS),
    "sheet": Target(sheet, inputs.SHEETS),
    "workbook": Target(transcript, [], _damaged_workbook),
    "media": Target(media, [], lambda r: inputs.damaged_bytes(r.choice(_recordings()), r)),
}
