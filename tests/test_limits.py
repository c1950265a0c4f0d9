import json
import re
import struct
import zipfile
from pathlib import Path

import av
import pytest
from openpyxl import Workbook

import mediaqa
from mediaqa import Segment, Transcript, limits
from mediaqa.api.arguments import listen_options, masked_context, masked_items
from mediaqa.errors import InputError
from mediaqa.formats.rows import sheet_rows
from mediaqa.formats.saved import read_statements
from mediaqa.formats.textfiles import read_list, read_text
from mediaqa.formats.transcripts import read_transcript
from mediaqa.media.recording import open_recording
from mediaqa.needles.facts import InventedFacts
from mediaqa.needles.own_facts import OwnFacts
from mediaqa.runs.cases import Options
from mediaqa.runs.sources.export import read_export
from mediaqa.runs.sources.suite import read_suite

TURN = {"start": 1, "end": 2, "text": "Hi."}
WORD = {"word": "Hi.", "start": 1, "end": 2}
CASE = '[[case]]\nkind = "ask"\nrecording = "a"\nquestion = "b"\n'


def export(path):
    return read_export(path, Options(), {}, None)


def suite(path):
    return read_suite(path, Options())


def facts(path):
    return OwnFacts(path, InventedFacts(0, 2), 1, ())


def score(path):
    return mediaqa.score(path, path)


def numbered(line):
    return lambda n: "".join(line.replace("#", str(number)) for number in range(n))


def nested(n):
    return '{"text": "Hi.", "a": ' + '{"a": ' * (n - 1) + "1" + "}" * n


def deepgram(n):
    return json.dumps({"results": {"channels": [{"alternatives": [{"words": [WORD] * n}]}]}})


def wav(path, frames, rate=8000, channels=1, stated=None):
    size = frames * channels
    form = struct.pack("<IHHIIHH", 16, 1, channels, rate, rate * channels, channels, 8)
    length = struct.pack("<I", size if stated is None else stated)
    path.write_bytes(b"RIFF\0\0\0\0WAVEfmt " + form + b"data" + length + b"\x80" * size)
    return path


def workbook(path, rows):
    Workbook().save(empty := path.with_name("empty.xlsx"))
    sheet = "xl/worksheets/sheet1.xml"
    with zipfile.ZipFile(empty) as source, zipfile.ZipFile(path, "w") as target:
        for name in source.namelist():
            text = source.read(name).decode()
            filled = re.sub(
                "<sheetData ?/>|<sheetData></sheetData>", f"<sheetData>{rows}</sheetData>", text
            )
            target.writestr(name, filled if name == sheet else text)
    return path


def refused(limit, path, read):
    with pytest.raises(InputError) as raised:
        read(path)
    assert path.name in str(raised.value)
    assert str(raised.value).endswith(f" is past the limit of {limit}. {limit.fix}")


def test_the_docs_state_every_limit_and_no_other():
    page = (Path(__file__).parents[1] / "docs" / "limits.md").read_text(encoding="utf-8")
    stated = re.findall(r"\| (\d[^|]*) \|$", page, re.MULTILINE)
    assert stated and sorted(stated) == sorted(
        str(limit) for limit in vars(limits).values() if isinstance(limit, limits.Limit)
    )
    assert f"from {limits.LOWEST_SAMPLE_RATE:,} to" in page


@pytest.mark.parametrize(
    ("name", "content", "read"),
    [
        ("TEXT_BYTES", lambda n: "a" * n, read_transcript),
        ("LINES", lambda n: "a" + "\r" * n, read_transcript),
        ("PROSE", lambda n: "a" * n, read_transcript),
        ("PROSE", lambda n: "[MEDIA] " + "a" * (n - 8), mediaqa.parse),
        ("CONTEXT", lambda n: "a" * n, lambda path: read_text(path, "context")),
        ("PROMPT", lambda n: "a" * n, lambda path: read_text(path, "prompt")),
        ("LIST", lambda n: "a" * n, lambda path: read_list(path, "vocabulary")),
        ("SEGMENTS", lambda n: "A: Hi.\n\n" * n, read_transcript),
        ("SEGMENTS", lambda n: "Hello there. " * n, read_transcript),
        ("SEGMENTS", lambda n: "[MEDIA] Hi.\n" * n, mediaqa.parse),
        ("SEGMENTS", lambda n: "[MEDIA] Hi. " * n, mediaqa.parse),
        ("SEGMENTS", lambda n: "00:01.000 --> 00:02.000\nHi.\n\n" * n, read_transcript),
        ("SEGMENTS", lambda n: "start,text\n" + "1,Hi.\n" * n, read_transcript),
        ("SEGMENTS", lambda n: "a A Ana 0.5 2.0 hi there\n" * n, read_transcript),
        ("SEGMENTS", lambda n: json.dumps([TURN] * n), mediaqa.parse),
        ("SEGMENTS", lambda n: f"{json.dumps(TURN)}\n" * n, read_transcript),
        ("SEGMENTS", deepgram, read_transcript),
        ("TIMED_WORDS", deepgram, read_transcript),
        ("TIMED_WORDS", lambda n: "a 1 0.5 0.2 hi\n" * n, read_transcript),
        ("TIMED_WORDS", lambda n: json.dumps([{"words": ["hi"] * n}]), read_transcript),
        ("TIME", lambda n: json.dumps([{"start": n, "text": "Hi."}]), mediaqa.parse),
        ("DEPTH", nested, read_transcript),
        ("JSON_OBJECTS", lambda n: json.dumps([TURN | {"text": "[{" * 9}] * (n - 1)), score),
        ("JSON_VALUES", lambda n: json.dumps([{"text": "a, b, c"}] * (n + 1)), read_transcript),
        ("ROWS", lambda n: "Calls\nrecording,summary\n" + 'a,"b\nc"\n' * n, export),
        ("ROWS", lambda n: '{"recording": "a", "summary": "b"}\n' * n, export),
        ("COLUMNS", lambda n: "recording,summary" + ",c" * (n - 2) + "\na,b", export),
        ("COLUMNS", lambda n: numbered('{"audio": "a", "notes": "b", "#": 1}\n')(n - 2), export),
        ("CELLS", lambda n: "audio,notes,a,b\n" + "a\n" * (n - 9), export),
        ("SCORED_TEXT", lambda n: "a" * (n - 1), score),
        ("SCORED_SPEAKERS", numbered("SPEAKER a 1 0.5 2 <NA> <NA> s# <NA> <NA>\n"), score),
        ("SCORED_RECORDINGS", numbered("hi there (call-#)\n"), score),
        ("CASES", lambda n: f'models = "py:a:b"\nrepeats = {n}\n{CASE}', suite),
        ("REPEATS", lambda n: f"repeats = {n}\n{CASE}", suite),
        ("FACTS", lambda n: "fact,question,answer\n" + "It is 7.,What?,7\n" * n, facts),
    ],
)
def test_a_file_at_a_limit_is_read_and_one_past_it_refused(
    tmp_path, monkeypatch, name, content, read
):
    limit, path = getattr(limits, name), tmp_path / "given"
    monkeypatch.setattr(limit, "most", 12)
    path.write_bytes(content(12).encode())
    assert read(path)
    path.write_bytes(content(13).encode())
    refused(limit, path, read)


@pytest.mark.parametrize(
    ("call", "limit"),
    [
        (lambda: mediaqa.parse("a" * 10_000_001), limits.PROSE),
        (lambda: mediaqa.parse("a", duration=1e308), limits.TIME),
        (lambda: read_statements("a" * 100_001), limits.SUMMARY),
        (
            lambda: read_statements(Transcript(segments=[Segment(text="a" * 60_000)] * 2)),
            limits.SUMMARY,
        ),
        (lambda: masked_context("a" * 200_001, ()), limits.CONTEXT),
        (lambda: masked_items(["a"] * 501, ()), limits.MUST_KEEP),
        (lambda: masked_items("a" * 1_000_001, ()), limits.LIST),
        (lambda: listen_options(None, None, None, "base", ["a" * 1000] * 1001), limits.LIST),
        (lambda: score(Transcript(segments=[Segment(text="a", start=1e308)])), limits.TIME),
    ],
)
def test_arguments_have_the_limits_of_files(call, limit):
    with pytest.raises(InputError, match=f"past the limit of {limit}"):
        call()


@pytest.mark.parametrize(
    "text", ["a." * 5000 + "a = 1", "a = " + "[" * 5000, "a = " + "[" * 60 + "]" * 60]
)
def test_deep_toml_is_refused(tmp_path, text):
    (path := tmp_path / "suite.toml").write_text(text)
    refused(limits.DEPTH, path, suite)


@pytest.mark.parametrize("stated", [None, 0, 0xFFFFFFFF])
def test_a_long_recording_is_refused_whatever_its_header_says(tmp_path, monkeypatch, stated):
    monkeypatch.setattr(limits.RECORDING_SECONDS, "most", 4)
    assert open_recording(wav(tmp_path / "a.wav", 4 * 8000, stated=stated)).duration == 4
    refused(
        limits.RECORDING_SECONDS, wav(tmp_path / "b.wav", 9 * 8000, stated=stated), open_recording
    )


def test_a_header_that_promises_days_is_a_file_cut_off(tmp_path):
    with pytest.raises(InputError, match="cut off"):
        open_recording(wav(tmp_path / "a.wav", 8000, stated=1_500_000_000))


def test_odd_sound_and_a_large_file_are_refused(tmp_path, monkeypatch):
    path = tmp_path / "a.wav"
    assert open_recording(wav(path, 800, channels=64)).read(0, 1).shape == (1600,)
    refused(limits.CHANNELS, wav(path, 800, channels=65), open_recording)
    refused(limits.SAMPLE_RATE, wav(path, 800, rate=10**9), open_recording)
    with pytest.raises(InputError, match="under 1,000 samples"):
        open_recording(wav(path, 800, rate=1))
    monkeypatch.setattr(limits.RECORDING_BYTES, "most", 500)
    refused(limits.RECORDING_BYTES, wav(path, 800), open_recording)


def test_a_large_picture_and_a_jump_of_days_are_refused(tmp_path, monkeypatch):
    with av.open(path := tmp_path / "a.mkv", "w") as container:
        stream = container.add_stream("ffv1", rate=1, width=32, height=32, pix_fmt="gray")
        for time in (0, 1, 10**6):
            frame = av.VideoFrame(32, 32, "gray")
            frame.pts = time
            container.mux(stream.encode(frame))
    refused(limits.RECORDING_SECONDS, path, open_recording)
    monkeypatch.setattr(limits.PIXELS, "most", 1000)
    refused(limits.PIXELS, path, open_recording)


@pytest.mark.parametrize(
    ("name", "most", "rows"),
    [
        ("WORKBOOK_BYTES", 10**5, " " * 10**5),
        ("STYLES", 10, ""),
        ("CELLS", 100, "<row>" + "<c/>" * 101 + "</row>"),
        ("CELLS", 100, '<row r="2000000000"><c><v>1</v></c></row>'),
        ("ROWS", 5, "<row><c><v>1</v></c></row>" * 7),
        ("COLUMNS", 500, "<row>" + "<c/>" * 600_000 + "</row>"),
        ("PROSE", 10**5, f'<row><c t="str"><v>{"a" * 3_000_000}</v></c></row>'),
    ],
    ids=lambda value: str(value)[:14],
)
def test_a_workbook_that_would_fill_the_memory_is_refused(tmp_path, monkeypatch, name, most, rows):
    monkeypatch.setattr(limit := getattr(limits, name), "most", most)
    refused(limit, workbook(tmp_path / "a.xlsx", rows), read_transcript)


def test_a_wide_sheet_is_whole_and_colour_to_its_edge_is_nothing(tmp_path):
    rows = '<row r="1"><c r="SF1"><v>7</v></c></row><row r="2"><c><v>8</v></c><c r="XFD2"/></row>'
    (_, wide), (_, coloured) = sheet_rows(workbook(tmp_path / "a.xlsx", rows), "It")["Sheet"]
    assert (len(wide), wide[-1], coloured) == (500, "7", ["8"])


def test_a_workbook_that_defines_entities_is_refused(tmp_path):
    plain = workbook(tmp_path / "a.xlsx", '<row><c t="str"><v>&a;</v></c></row>')
    with zipfile.ZipFile(plain) as source, zipfile.ZipFile(tmp_path / "b.xlsx", "w") as target:
        for name in source.namelist():
            entity = b'<!DOCTYPE worksheet [<!ENTITY a "ha">]><worksheet'
            target.writestr(name, source.read(name).replace(b"<worksheet", entity))
    with pytest.raises(InputError, match="damaged workbook"):
        sheet_rows(tmp_path / "b.xlsx", "It")


def test_an_export_full_of_open_quotations_is_refused(tmp_path):
    (path := tmp_path / "calls.csv").write_text("recording,summary\n" + 'a","b\n' * 2000)
    with pytest.raises(InputError, match="not closed in many rows"):
        export(path)


def test_unix_timestamps_are_within_the_limit(tmp_path):
    turns = [{"start": 1.7e9 + n, "end": 1.7e9 + n + 1, "text": "Hi there."} for n in range(3)]
    (path := tmp_path / "chat.json").write_text(json.dumps(turns))
    mediaqa.write_report(result := score(path), tmp_path / "report.html")
    assert (result.wer.rate, result.times.rate) == (0, 0)
