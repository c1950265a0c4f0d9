"""The commands that call a model, through the real SDKs and the loopback stand-in."""

import json

import pytest

from tests.model_server import KEY, Answer

GEMINI = "gemini:gemini-3.8-flash"


@pytest.fixture(autouse=True)
def no_own_limits(monkeypatch, tmp_path):
    (tmp_path / "limits.toml").write_text("version = 1\n")
    monkeypatch.setenv("MEDIAQA_LIMITS", str(tmp_path / "limits.toml"))


def test_transcribe_to_subtitles_then_replay_with_no_key(
    run, server, fixtures, tmp_path, monkeypatch
):
    turns = json.loads((fixtures / "refund.json").read_text(encoding="utf-8"))
    server.answer = "\n".join(f"[{t['start']:.1f}s] {t['speaker']}: {t['text']}" for t in turns)
    command = ("transcribe", fixtures / "refund.wav", "--model", GEMINI, "--set", "temperature=0")
    done = run(*command, "-o", "call.vtt", "--record", "saved", "--price", "input=1,output=2")
    assert done.returncode == 0 and "Used: 1 call" in done.stderr and "cost 0.00" in done.stderr
    assert "<v Customer>" in (tmp_path / "call.vtt").read_text(encoding="utf-8")
    assert server.calls[0].body["generationConfig"]["temperature"] == 0

    monkeypatch.delenv("GEMINI_API_KEY")
    again = run(*command, "--replay", "saved", "--json")
    assert len(json.loads(again.stdout)["segments"]) == len(turns) and KEY not in again.stdout
    missed = run(*command, "--replay", "saved", "--style", "cleaned")
    assert missed.returncode == 3 and "--record" in missed.stderr and len(server.calls) == 1


def test_an_estimate_and_a_cost_limit_send_nothing(run, server, fixtures, tmp_path):
    command = ("summarize", fixtures / "refund.wav", "--model", GEMINI, "-o", "out.json")
    guess = run(*command, "--chunk", 45, "--estimate", "--price", "input=1,output=2")
    assert "Rough estimate" in guess.stdout and "3 calls" in guess.stdout
    stopped = run(*command, "--price", "input=1,output=2", "--max-cost", 0.001)
    assert stopped.returncode == 3 and "--max-cost" in stopped.stderr
    assert not server.routes and not (tmp_path / "out.json").exists()


def test_a_blocked_reply_is_a_failure_and_not_silence(run, server, fixtures):
    server.answer = Answer(finish="blocked")
    done = run("ask", fixtures / "refund.json", "Why?", "--model", "openai:chat")
    assert (done.returncode, done.stdout) == (3, "") and "blocked" in done.stderr


def test_summarize_goes_straight_to_check(run, server, fixtures, tmp_path):
    server.answer = "[00:42-00:48] (heard) The refund will be $731.\n[00:10-00:12] (seen) A logo."
    source = fixtures / "refund.json"
    done = run(
        "summarize", source, "--model", "openai:chat", "--segments", 1, "--check",
        "--html", "report.html", "-o", "summary.json", "--json",
    )  # fmt: skip
    result = json.loads(done.stdout)
    assert done.returncode == 1 and (tmp_path / "report.html").exists()
    assert [claim["verdict"] for claim in result["claims"]] == ["contradicted", "unclear"]
    assert "too-many-segments" in [finding["code"] for finding in result["findings"]]
    assert result["models"]["summarizer"] == "openai:chat"

    quote = "The refund will be one hundred and thirty-seven dollars"
    verdict = {"id": 1, "verdict": "contradicted", "quotes": [quote], "reason": "It is $137."}
    server.answer = json.dumps({"verdicts": [verdict]})
    judged = run(
        "check", "--transcript", source, "--summary", "summary.json", "--judge", "openai:judge",
        "--json",
    )  # fmt: skip
    result = json.loads(judged.stdout)
    assert [claim["line"] for claim in result["claims"]] == [1, 2]
    assert "It is $137." in result["claims"][0]["reason"] and result["usage"]["calls"] == 1
    assert [reply["model"] for reply in result["replies"]] == ["openai:chat", "openai:judge"]


def test_models_shows_limits_and_unknowns(run, tmp_path):
    (tmp_path / "limits.toml").write_text('["openai:mine"]\naudio = true\nmax_seconds = 90\n')
    row = next(line for line in run("models").stdout.splitlines() if "openai:mine" in line)
    assert row.split()[1:3] == ["yes", "unknown"] and "1:30" in row
