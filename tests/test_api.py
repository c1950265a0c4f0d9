import base64
import io
import json
import re
import wave

import av
import numpy as np
import pydantic
import pytest

import mediaqa
from mediaqa.media.recording import open_recording
from mediaqa.media.splicing import write_sound


def test_every_public_name_loads():
    assert all(getattr(mediaqa, name) for name in mediaqa.__all__)
    assert not hasattr(mediaqa, "listen")


@pytest.mark.parametrize("call", ["refund", "booking"])
def test_a_faultless_summary_passes(fixtures, call):
    summary = (fixtures / f"{call}.faultless.txt").read_text(encoding="utf-8")
    result = mediaqa.check(fixtures / f"{call}.wav", summary, strict=True)
    assert result.passed
    assert all(0 < c.evidence[0].end - c.evidence[0].start <= 20 for c in result.claims)
    assert mediaqa.CheckResult.model_validate_json(result.model_dump_json()) == result
    with pytest.raises(pydantic.ValidationError):
        result.passed = False


def test_the_agent_is_found_on_either_channel(fixtures):
    for call, channel in (("refund", 1), ("hold", 0)):
        segments = mediaqa.transcribe(fixtures / f"{call}.wav").segments
        assert {s.channel for s in segments if s.speaker == "Agent"} == {channel}
    assert {s.name for s in segments if s.speaker == "Agent"} == {"Emma"}


def test_the_cache_follows_the_bytes_and_holds_no_card(fixtures, tmp_path, monkeypatch):
    cache, call = tmp_path / "cache", tmp_path / "call.wav"
    monkeypatch.setenv("MEDIAQA_CACHE_DIR", str(cache))
    booking = open_recording(fixtures / "booking.wav")
    write_sound(call, [booking.read(11, 31.5, rate=8000)[None]], 8000, 1)
    fresh = mediaqa.transcribe(call)
    [entry] = cache.rglob("*.json")
    stored = entry.stat().st_mtime_ns
    assert mediaqa.transcribe(call) == fresh
    assert entry.stat().st_mtime_ns == stored
    text = " ".join(s["text"] for s in json.loads(entry.read_text())["record"]["segments"])
    assert "[card ending 1111]" in text
    assert "[security code]" in text
    assert text.count("111") == 1
    write_sound(call, [booking.read(40, 43, rate=8000)[None]], 8000, 1)
    assert "breakfast" in " ".join(segment.text for segment in mediaqa.transcribe(call).segments)


def test_a_card_in_the_summary_is_a_finding_and_is_masked(fixtures):
    summary = "Laura Bennett paid with card 4111 1111 1111 1111."
    result = mediaqa.check(fixtures / "booking.wav", summary, must_keep=["4111111111111111"])
    assert result.findings[0].code == "card-in-summary"
    assert result.claims[0].verdict == "supported"
    assert not re.search(r"4111[ 1]", result.model_dump_json(exclude={"recording"}))


def test_a_report_is_silent_on_a_card_that_the_given_transcript_leaves_out(fixtures, tmp_path):
    turns = json.loads((fixtures / "booking.json").read_text(encoding="utf-8"))
    card = next(turn for turn in turns if "one one one" in turn["text"].replace(",", ""))
    (tmp_path / "t.json").write_text(json.dumps(turns[:2]))
    result = mediaqa.check(
        fixtures / "booking.wav", "Laura called.", transcript=tmp_path / "t.json"
    )
    mediaqa.write_report(result, tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    sound = base64.b64decode(max(re.findall(r"[A-Za-z0-9+/=]{1000,}", page), key=len))
    with av.open(io.BytesIO(sound)) as file:
        peaks = [(f.time, np.abs(f.to_ndarray()).max()) for f in file.decode(audio=0)]
    loudest = max(peak for _, peak in peaks)
    during = [peak for time, peak in peaks if card["start"] + 0.8 < time < card["end"] - 0.2]
    assert max(during) < loudest / 100


def test_nothing_is_supported_by_silence(tmp_path):
    with wave.open(str(tmp_path / "silence.wav"), "wb") as file:
        file.setparams((1, 2, 8000, 0, "NONE", ""))
        file.writeframes(bytes(48000))
    result = mediaqa.check(tmp_path / "silence.wav", "A refund was agreed.", must_keep=["amount"])
    assert result.claims[0].verdict == "unsupported"
    assert result.findings[0].code == "no-speech"
    assert not result.passed


def test_a_time_past_the_end_is_misplaced(fixtures):
    [claim] = mediaqa.check(fixtures / "refund.wav", "[09:00] The water tank is cracked.").claims
    assert (claim.verdict, claim.start) == ("misplaced", 540)
    assert "past the end" in claim.reason


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({}, "nothing to check against"),
        ({"tolerance": -1}, "tolerance"),
        ({"mask": ["("]}, "regular expression"),
        ({"context": "x" * 200_001}, "context is past the limit"),
    ],
)
def test_bad_arguments(options, cause):
    with pytest.raises(mediaqa.InputError, match=cause):
        mediaqa.check(None, "A refund was agreed.", **options)
