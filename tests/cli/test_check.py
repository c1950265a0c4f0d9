import json
import os
import shutil

import pytest


def test_a_failed_check_prints_json_alone_and_writes_each_output(run, fixtures, tmp_path):
    (tmp_path / "keep.txt").write_bytes("- KR4827\r\n\r\n- coffee machine\r\n".encode("utf-16"))
    done = run(
        *("check", fixtures / "refund.wav", "--summary", fixtures / "refund.summary.txt"),
        *("--must-keep", "keep.txt", "--must-keep", "$1,200,name", "--mask", "foster"),
        *("--html", "report.html", "--no-audio", "--json", "-o", "result.txt"),
    )
    result = json.loads(done.stdout)
    assert done.returncode == 1
    assert [c["line"] for c in result["claims"] if c["verdict"] != "supported"] == [3, 4, 7]
    assert [(item["item"], item["status"]) for item in result["must_keep"]][:3] == [
        ("KR4827", "lost"),
        ("coffee machine", "kept"),
        ("$1,200", "lost"),
    ]
    page, text = ((tmp_path / name).read_text("utf-8") for name in ("report.html", "result.txt"))
    assert "$137" in page
    assert "$137" in text
    assert len(page) < 100_000
    assert "foster" not in (done.stdout + page + text).casefold()


def test_a_transcript_alone_is_enough_even_on_an_ascii_console(run, tmp_path):
    (tmp_path / "call.txt").write_text("Agent: The café opens at nine.\nCustomer: Thanks.", "utf-8")
    (tmp_path / "summary.txt").write_text("The café opens at 9:00.", "cp1252")
    env = {**os.environ, "PYTHONIOENCODING": "ascii"}
    done = run("check", "--transcript", "call.txt", "--summary", "summary.txt", env=env)
    assert (done.returncode, done.stderr) == (0, "")
    assert "PASSED" in done.stdout


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ("missing.wav --summary summary.txt", "missing.wav"),
        ("empty.wav --summary summary.txt", "empty.wav"),
        ("cut.wav --summary summary.txt", "cut.wav"),
        ("summary.txt --summary summary.txt", "summary.txt"),
        ("call.wav --summary blank.txt", "blank.txt"),
        ("call.wav --summary summary.txt --must-keep kep.txt", "kep.txt"),
        ("call.wav --summary summary.txt --html call.wav", "call.wav"),
        ("call.wav --summary summary.txt -o ./summary.txt", "summary.txt"),
        ("call.wav --summary summary.txt -o result.docx", "result.docx"),
        ("call.wav --summary summary.txt --channels A,B,C", "call.wav"),
    ],
)
def test_bad_input_is_one_line_and_loses_nothing(run, fixtures, tmp_path, arguments, named):
    shutil.copy(fixtures / "hold.wav", tmp_path / "call.wav")
    (tmp_path / "cut.wav").write_bytes((fixtures / "hold.wav").read_bytes()[:50_000])
    for name, text in (("empty.wav", ""), ("blank.txt", " \n"), ("summary.txt", "It leaks.")):
        (tmp_path / name).write_text(text)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    done = run("check", *arguments.split())
    assert (done.returncode, done.stdout) == (2, "")
    [line] = done.stderr.splitlines()
    assert named in line
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
