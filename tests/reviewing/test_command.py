import json
import shutil
import signal
import subprocess
import sys
from urllib.request import ProxyHandler, Request, build_opener

import pytest

import mediaqa
from mediaqa.errors import InputError


@pytest.mark.skipif(sys.platform == "win32", reason="Ctrl-C cannot be sent to one process.")
def test_a_saved_check_is_served_until_ctrl_c_and_then_passes(office, run):
    (office.folder / "call.json").write_text(office.check().model_dump_json())
    command = [sys.executable, "-m", "mediaqa", "review", "call.json", "--no-browser"]
    with subprocess.Popen(
        command,
        cwd=office.folder,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as process:
        try:
            link, fetch = process.stderr.readline().split()[-1], build_opener(ProxyHandler({})).open
            key = json.load(fetch(f"{link}queue?part=flagged"))["items"][0]["key"]
            address = f"{link}items/{key}/decision?part=sample&revision=0"
            body = b'{"answer": "right", "who": "tester"}'
            fetch(Request(address, body, {"content-type": "application/json"}, method="PUT"))
            process.send_signal(signal.SIGINT)
            printed = process.communicate(timeout=120)[0]
        finally:
            process.kill()
    assert process.returncode == 0 and "Error rate: 0.0% (95% interval 0.0% to 79.3%)" in printed
    report = office.folder / "call.json.review" / "summary.md"
    assert "passed" in report.read_text(encoding="utf-8").splitlines()[0].lower()
    assert mediaqa.run(report.parent).passed

    done = run("review", "call.json", "--json", "--export", "decisions.csv")
    assert json.loads(done.stdout)["agreement"]["false_alarms"] == 1
    assert "tester" in (office.folder / "decisions.csv").read_text(encoding="utf-8")


def test_a_transcript_opens_without_listening(office, fixtures, monkeypatch):
    monkeypatch.setenv("MEDIAQA_MODELS_DIR", str(office.folder / "models"))
    transcript = shutil.copy(fixtures / "booking.json", office.folder / "booking.json")
    review = office.review(fixtures / "booking.wav", transcript, sample=3)
    assert [(item.kind, item.third, item.opinion) for item in review.sample] == [
        ("turn", third, None) for third in ("early", "middle", "late")
    ]
    call = review.call("booking.json")
    assert not call.samples(17, 19).any() and call.samples(1, 3).any()
    office.say(review, review.sample[0], "right", "sample")
    review.update_reports()
    assert not (office.folder / "models").exists()
    assert not (review.run.path / "report.html").exists()


def test_a_real_spot_check_gives_its_lines_and_its_fault(office, fixtures):
    turns = json.loads((fixtures / "refund.json").read_bytes())
    turns[3]["speaker"] = "Agent"
    (transcript := office.folder / "call.json").write_text(json.dumps(turns))
    result = mediaqa.spotcheck(fixtures / "refund.wav", transcript)
    (saved := office.folder / "spot.json").write_text(result.model_dump_json())
    review = office.review(saved)
    assert len(review.order) == len(turns)
    assert [(item.line, item.opinion.verdict) for item in review.flagged] == [(4, "wrong speaker")]
    assert sum(item.opinion.answer == "right" for item in review.order) == len(turns) - 1


def test_a_result_finds_its_recording_beside_it_or_is_told(office, fixtures):
    moved = office.heard["recording"].model_copy(update={"path": "old/refund.wav"})
    (saved := office.folder / "call.json").write_text(
        office.check(recording=moved).model_dump_json()
    )
    with pytest.raises(InputError, match="Name it first"):
        office.review(saved)
    with pytest.raises(InputError, match="is not about"):
        office.review(fixtures / "hold.wav", saved)
    assert office.review(fixtures / "refund.wav", saved).call("call.json").recording.has_sound
    shutil.copy(fixtures / "refund.wav", office.folder)
    assert office.review(saved).call("call.json").recording.path.parent == office.folder


@pytest.mark.parametrize(
    ("with_recording", "content", "cause"),
    [
        (False, "Agent: Hello.", "is not the result of a check"),
        (False, '{"format_version": 99, "claims": []}', "another version"),
        (False, '{"format_version": 1, "claims": [{}]}', "is damaged at claims.0.line"),
        (True, "Agent: Hello.\nCustomer: Hi.", "has no times"),
    ],
)
def test_what_cannot_be_reviewed_is_refused_and_leaves_no_store(
    office, fixtures, with_recording, content, cause
):
    (file := office.folder / "file.txt").write_text(content)
    with pytest.raises(InputError, match=cause):
        office.review(*[fixtures / "hold.wav"] * with_recording, file)
    assert [*office.folder.iterdir()] == [file]
