"""One fault at a time in a true transcript: each gives one finding, of its own kind."""

import json
import os
import threading
from itertools import pairwise

import pytest

import mediaqa
from mediaqa.checks.spot import speakers
from mediaqa.formats.transcripts import read_transcript


def moved(turn, shift=0.0, scale=1.0):
    return {**turn, "start": turn["start"] * scale + shift, "end": turn["end"] * scale + shift}


def only(result, code):
    assert [finding.code for finding in result.findings] == [code]
    assert not result.passed
    return result.findings[0]


def reference(fixtures, call):
    return json.loads((fixtures / f"{call}.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("call", ["refund", "booking", "hold"])
def test_a_true_transcript_passes(fixtures, call):
    result = mediaqa.spotcheck(fixtures / f"{call}.wav", fixtures / f"{call}.json")
    assert (result.passed, result.findings, result.notes) == (True, (), ())
    assert mediaqa.SpotcheckResult.model_validate_json(result.model_dump_json()) == result


def test_another_style_is_no_fault(spot, turns):
    turns[6]["text"] = "Um, of course. The refund will be $173.00."
    turns[3]["text"] = "sure the order reference is KR-4827"
    turns[1]["text"] = turns[1]["text"].replace("Daniel Foster", "[inaudible]")
    labels = {"Agent": "spk_1", "Customer": "spk_0"}
    coarse = [
        {"start": int(turn["start"]), "speaker": labels[turn["speaker"]], "text": turn["text"]}
        for turn in turns
    ]
    assert spot(coarse).findings == ()


@pytest.mark.parametrize(
    ("change", "code", "words"),
    [
        ({"shift": 10}, "offset", "s late"),
        ({"shift": 600}, "offset", "s late"),
        ({"scale": 1.1}, "drift", "% fast"),
        ({"scale": 0.8, "shift": 5}, "drift", "% slow"),
    ],
)
def test_a_wrong_clock_is_one_finding_and_is_fixed(spot, turns, tmp_path, change, code, words):
    result = spot([moved(turn, **change) for turn in turns], fix=tmp_path / "fixed.vtt")
    assert words in only(result, code).message
    fixed = read_transcript(tmp_path / "fixed.vtt").segments
    assert [(s.speaker, s.text) for s in fixed] == [(t["speaker"], t["text"]) for t in turns]
    assert [s.start for s in fixed] == pytest.approx([t["start"] for t in turns], abs=0.5)


@pytest.mark.parametrize("cut", [4, 10])
def test_times_that_jump_after_a_cut_are_one_offset(spot, turns, tmp_path, cut):
    result = spot([*turns[:cut], *(moved(t, 8) for t in turns[cut:])], fix=tmp_path / "fixed.json")
    assert only(result, "offset").lines[0] == cut + 1
    fixed = read_transcript(tmp_path / "fixed.json").segments
    assert [s.start for s in fixed] == pytest.approx([t["start"] for t in turns], abs=0.6)


@pytest.mark.parametrize(
    ("times", "code"),
    [
        ({"start": 44, "end": 48}, "misplaced"),
        ({"start": 100, "end": 104}, "past-end"),
        ({"end": 140}, "past-end"),
    ],
)
def test_one_stray_line_is_found_where_it_is_said(spot, turns, tmp_path, times, code):
    true = dict(turns[2])
    turns[2] |= times
    finding = only(spot(turns, fix=tmp_path / "fixed.csv"), code)
    assert finding.start == pytest.approx(true["start"], abs=0.5)
    assert "order reference" in finding.heard
    fixed = read_transcript(tmp_path / "fixed.csv").segments[2]
    assert (fixed.start, fixed.end) == pytest.approx((true["start"], true["end"]), abs=0.8)


def test_times_that_follow_no_rule_are_one_finding(spot, turns):
    finding = only(spot([{**turn, "start": 0, "end": 0} for turn in turns]), "misplaced")
    assert len(finding.lines) == 14


def test_a_wrong_speaker(spot, turns):
    turns[9]["speaker"] = "Agent"
    finding = only(spot(turns), "wrong-speaker")
    assert finding.lines == (10,)
    assert "the voice is Customer's" in finding.message


def test_a_missed_change_of_turn(spot, turns):
    answer = turns.pop(9)
    turns[8] |= {"end": answer["end"], "text": f"{turns[8]['text']} {answer['text']}"}
    assert only(spot(turns), "wrong-speaker").heard.startswith("That's fine")


def test_two_labels_swapped_throughout_are_one_finding(spot, turns):
    other = {"Agent": "Customer", "Customer": "Agent"}
    finding = only(spot([{**t, "speaker": other[t["speaker"]]} for t in turns]), "wrong-speaker")
    assert len(finding.lines) >= 12


def test_voices_that_were_not_grouped_are_learnt_from_the_other_lines(spot, fixtures, monkeypatch):
    monkeypatch.setattr(speakers, "_doubt", lambda *_: "the voices are hard to tell apart")
    turns = reference(fixtures, "booking")
    assert spot(turns, "booking").notes == ()
    turns[1]["speaker"] = turns[0]["speaker"]
    assert only(spot(turns, "booking"), "wrong-speaker").lines == (2,)


def test_speaker_findings_are_withheld_where_we_tell_fewer_voices_apart(spot, fixtures):
    turns = reference(fixtures, "booking")
    result = spot([{**t, "speaker": "ABC"[n % 3]} for n, t in enumerate(turns)], "booking")
    assert result.passed
    assert "Speaker findings are withheld" in result.notes[0]


@pytest.mark.parametrize(
    ("line", "true", "wrong", "heard"),
    [
        (8, "thirty-seven", "seventy-three", "$137"),
        (3, "eight, two", "eight, six", "4827"),
        (12, "Friday", "Monday", "Friday"),
        (5, "don't want", "want", "don't"),
        (1, "coffee machine", "vacuum cleaner", "coffee machine"),
    ],
)
def test_wrong_words(spot, turns, line, true, wrong, heard):
    turns[line]["text"] = turns[line]["text"].replace(true, wrong)
    finding = only(spot(turns), "wrong-words")
    assert finding.lines == (line + 1,)
    assert heard in finding.message


def test_one_word_wrong_throughout_is_one_finding(spot, turns):
    turns = [{**turn, "text": turn["text"].replace("replacement", "voucher")} for turn in turns]
    assert only(spot(turns), "wrong-words").lines == (5, 6)


def test_our_own_mishearing_is_overruled_by_listening_again(spot, turns, fixtures, monkeypatch):
    text = mediaqa.transcribe(fixtures / "refund.wav").model_dump_json().replace("$137", "$187")
    misheard = mediaqa.Transcript.model_validate_json(text)
    monkeypatch.setattr("mediaqa.checks.spot.hearing.transcribe_locally", lambda *_: misheard)
    result = spot(turns)
    assert "$187" in result.model_dump_json()
    assert result.passed


@pytest.fixture
def garble(turns, fixtures, monkeypatch):
    """The words that our first hearing has in place of "Okay. How do I send it back?"."""
    heard, text = mediaqa.transcribe(fixtures / "refund.wav"), "Hokey-pokey sandbag?"
    start, end = turns[11]["start"], turns[11]["end"]
    garbled = mediaqa.Segment(start=start, end=end, speaker="Customer", text=text)
    kept = [each for each in heard.segments if not start - 0.3 < each.start < end]
    segments = tuple(sorted([*kept, garbled], key=lambda each: each.start))
    misheard = heard.model_copy(update={"segments": segments})
    monkeypatch.setattr("mediaqa.checks.spot.hearing.transcribe_locally", lambda *_: misheard)
    return text


def test_a_true_line_that_we_garble_twice_is_left_to_a_person(spot, turns, garble, monkeypatch):
    monkeypatch.setattr("mediaqa.local.second_listen.SecondListen.hear", lambda *_, **__: garble)
    result = spot(turns)
    assert result.passed
    assert any("listen at 0:56" in note for note in result.notes)


@pytest.mark.usefixtures("garble")
def test_an_invented_line_over_words_that_we_garble_is_not_heard(spot, turns):
    turns[11]["text"] = "We will waive the late fee for you."
    assert only(spot(turns), "not-heard").lines == (12,)


def test_dialogue_over_hold_music_is_not_heard(spot, fixtures):
    turns = reference(fixtures, "hold")
    pauses = [(b["start"] - a["end"], a["end"]) for a, b in pairwise(turns)]
    start = max(pauses)[1] + 2
    turns += [
        {"start": start + 3 * n, "end": start + 3 * n + 2.5, "speaker": "Agent", "text": text}
        for n, text in enumerate(["We will waive the late fee.", "My supervisor will ring back."])
    ]
    finding = only(spot(turns, "hold"), "not-heard")
    assert (len(finding.lines), finding.heard) == (2, None)


def test_a_stock_phrase_over_music_is_not_heard(spot, fixtures):
    turns = reference(fixtures, "hold")
    start = max((b["start"] - a["end"], a["end"]) for a, b in pairwise(turns))[1] + 5
    turns.append({"start": start, "end": start + 1, "text": "Thank you."})
    assert only(spot(turns, "hold"), "not-heard").written == "Thank you."


def test_a_transcript_of_another_call_is_one_finding(spot, fixtures):
    assert "another recording" in only(spot(reference(fixtures, "booking")), "not-heard").message


def test_a_transcript_that_stops_early_is_one_finding(spot, turns):
    finding = only(spot(turns[:8]), "missing-speech")
    assert (finding.start, finding.end) == pytest.approx((41.9, 71), abs=1)
    assert "$137" in finding.heard


def test_ends_filled_in_from_the_next_start_cover_nothing(spot, turns):
    turns[3]["end"] = turns[6]["start"]
    assert "replacement" in only(spot([*turns[:4], *turns[6:]]), "missing-speech").heard


def test_a_loop_is_one_finding_over_lines_or_inside_one(spot, turns):
    repeats = [moved(turns[7], 3 * n) for n in range(1, 13)]
    assert only(spot([*turns[:8], *repeats]), "loop").lines[0] == 9
    turns[7]["text"] += " I had a coupon." * 9
    assert only(spot(turns), "loop").lines == (8,)


def test_several_faults_are_told_apart(spot, turns):
    turns[9]["speaker"] = "Agent"
    turns[2] = moved(turns[2], 20)
    del turns[11]
    codes = [finding.code for finding in spot([moved(turn, 4) for turn in turns]).findings]
    assert codes == ["offset", "misplaced", "wrong-speaker", "missing-speech"]


def test_a_transcript_without_times_gets_them(spot, turns, tmp_path):
    text = "\n".join(f"{turn['speaker']}: {turn['text']}" for turn in turns)
    result = spot(text, fix=tmp_path / "timed.srt")
    assert result.passed
    assert "Times were not checked" in result.notes[0]
    fixed = read_transcript(tmp_path / "timed.srt").segments
    assert [s.start for s in fixed] == pytest.approx([t["start"] for t in turns], abs=0.6)


def test_a_miswritten_card_is_masked_in_the_result_and_kept_in_the_fix(spot, fixtures, tmp_path):
    turns = reference(fixtures, "booking")
    turn = next(turn for turn in turns if "one, one, one" in turn["text"].casefold())
    turn["text"] = turn["text"].replace("one, one, one", "one, nine, one", 1)
    result = spot([moved(each, 5) for each in turns], "booking", fix=tmp_path / "fixed.txt")
    assert not any(part in result.model_dump_json() for part in ("one, nine", "4111", "one, one"))
    assert turn["text"] in (tmp_path / "fixed.txt").read_text(encoding="utf-8")


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="there are no named pipes")
def test_a_transcript_may_come_through_a_pipe(fixtures, turns, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_text, args=[json.dumps(turns)], daemon=True).start()
    assert mediaqa.spotcheck(fixtures / "refund.wav", pipe).passed
