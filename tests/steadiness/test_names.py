"""File names that shells, ffmpeg, format strings and encoders could misread."""

import json
import os
import shutil
import tempfile
from pathlib import Path

import pytest

from mediaqa.errors import InputError
from mediaqa.media.recording import open_recording
from mediaqa.media.splicing import Caption, Splice
from mediaqa.media.uploads import upload_copy
from mediaqa.segments import Span

AWKWARD = "-a b:c \u00e9 e\u0301 100%d %41 [x]*'\""
NOT_UTF8 = os.fsdecode(b"caf\xe9") if os.name != "nt" else "caf\udce9"


@pytest.fixture(params=[AWKWARD, NOT_UTF8], ids=["awkward", "not-utf-8"])
def name(request, bench, monkeypatch):
    """The start of a path. The working, cache and temporary folders have that name too."""
    try:
        (home := bench.folder / request.param).mkdir()
    except OSError:
        pytest.skip("This file system refuses the name.")
    monkeypatch.chdir(home)
    monkeypatch.setenv("MEDIAQA_CACHE_DIR", f"{request.param} cache")
    monkeypatch.setattr(tempfile, "tempdir", str(home))
    for suffix in (".wav", ".json"):
        shutil.copy(bench.folder / f"call{suffix}", f"{request.param}{suffix}")
    return f"./{request.param}"


def test_inputs_and_outputs(bench, name):
    model = ("--model", bench.model, "--record", f"{name} replies")
    for suffix in (".srt", ".rttm", ".csv", ".json"):
        bench.call("parse", f"{name}.json", "-o", f"{name} out{suffix}")
    scored = bench.call("score", f"{name}.json", f"{name} out.srt", "--html", f"{name}.html")
    assert "0.0%" in scored and Path(f"{name}.html").exists()
    assert "charged twice" in bench.call("summarize", f"{name}.wav", *model, "--chunk", 10)
    assert json.loads(bench.call("ask", f"{name}.json", "Why?", *model, "--json"))["segments"]
    assert "replies" in bench.call("cache")
    bench.call("cache", "purge", f"{name}.wav", f"{name}.json")
    assert json.loads(bench.call("cache", "--json"))["calls"] == []


def test_videos_go_through_ffmpeg(name, video):
    recording = open_recording(shutil.copy(video, f"{name}.mkv"))
    with upload_copy(recording, 1, 5, "mp4") as copy:
        assert open_recording(copy).duration == pytest.approx(4, abs=0.3)
    target = Path(f"{name}.mp4").absolute()
    Splice(recording, Span(start=0, end=2), 8000, captions=[Caption(0, 1, "4417")]).write(target)
    assert open_recording(target).duration == pytest.approx(2, abs=0.3)


def test_a_review_keeps_the_name_or_asks_for_another(bench, name):
    arguments = ("review", f"{name}.wav", f"{name}.json", "--export", f"{name}.csv")
    if NOT_UTF8 in name:
        for refused in (arguments, ("run", ".")):
            with pytest.raises(InputError, match="Rename it"):
                bench.call(*refused)
    else:
        bench.call(*arguments)
        assert Path(f"{name}.csv").exists()
        assert "0 of 4" in bench.call("review", f"{name}.json.review", "--result")


def test_a_leading_dash_is_no_option(bench):
    shutil.copy("call.json", "-history.json")
    assert bench.run("parse", "-history.json", "-o", "-out.srt")[0] == 0
    assert "Metro Parking" in Path("-out.srt").read_text()
