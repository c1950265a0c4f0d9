"""A short round of fuzzing, and each kind of fault that longer ones and reading have found."""

import json
import os
from random import Random

import pytest

import mediaqa
from mediaqa import Segment, Transcript
from mediaqa.api.arguments import masked_context
from mediaqa.errors import InputError
from mediaqa.formats.saved import read_statements
from mediaqa.text.extraction import find_values
from mediaqa.text.masking import mask_text
from tests.fuzzing.inputs import CARD
from tests.fuzzing.targets import TARGETS

OWN = '{"format_version": 1, "segments": [{"text": "Paid"%s}]%s}'


def said(text, **more):
    return Transcript(segments=[Segment(text=text, **more)])


@pytest.mark.parametrize("name", TARGETS)
def test_damaged_input_is_read_or_refused(tmp_path, name):
    target, random = TARGETS[name], Random(0)
    for _ in range(25 if name in ("score", "media", "workbook") else 80):
        target.run(target.input(random), tmp_path)


@pytest.mark.parametrize(
    ("names", "text"),
    [
        ("reply converted", "0:0:04ſ<"),
        ("score", "<\r> a <\t> b"),
        ("converted transcript", '{"\\n": ""}'),
        ("reply converted transcript summary", OWN % (', "speaker": "\\ud83d"', "")),
        ("converted transcript", OWN % ("", ', "masked": [{"start": NaN, "end": 1}]')),
        ("converted transcript", OWN % (', "speaker_confidence": Infinity', "")),
        ("converted score", '[{"start": 1e308, "end": 1e308, "text": "a"}]'),
        ("converted", '{"wordsegments": [], "segments": [{"text": "a", "start": 1e308}]}'),
        ("transcript", "".join(f"{n}," * 1500 + "\n" for n in (1, 2, 3))),
        ("export", '{"recording": "~\\u0000", "summary": "\\udc00"}'),
        ("export", "recording,summary\nC:\\" + "..\\" * 1360 + "a,b"),
        ("suite", "repeats = " + "9" * 5000),
        ("facts", json.dumps([{"clip": "a" * 300, "question": "Who?", "answer": "Ana"}])),
        ("facts", json.dumps([{"clip": "\0", "question": "Who?", "answer": "Ana"}])),
        ("facts", json.dumps([{"fact": "Ana \ud83d", "question": "Who?", "answer": "Ana"}])),
    ],
    ids=lambda value: ascii(value[:30]),
)
def test_what_once_went_wrong(tmp_path, names, text):
    for name in names.split():
        TARGETS[name].run(text, tmp_path)


def test_json_just_too_deep_to_quote_is_a_finding():
    for depth in range(700, 1000, 10):
        reply = '{"text": "Hi.", "start": ' + "[" * depth + "1" + "]" * depth + "}"
        assert mediaqa.parse(reply).findings


@pytest.mark.parametrize(
    "text", ["triple 5", "five past six", "a fortnight", "Friday", "9 million"]
)
@pytest.mark.parametrize("turkish", ["ı", "İ"])
def test_a_turkish_i_is_an_i(text, turkish):
    ours, plain = find_values(text.replace("i", turkish)), find_values(text)
    assert [value.readings for value in ours] == [value.readings for value in plain] != []


def test_colour_codes_and_padding_in_json_are_no_words(tmp_path):
    (path := tmp_path / "call.json").write_text(json.dumps([{"text": "\x1b[32mHi.\x1b[0m\0\0"}]))
    assert mediaqa.score(said("Hi."), path, normalize="none").wer.errors == 0


def test_a_card_in_turkish_capitals_is_masked():
    assert mask_text("CARD FOUR TRİPLE ONE 1111 1111 1111") == "CARD [card ending 1111]"


def test_a_card_is_masked_however_far_into_a_turn():
    for words in range(995, 1005):
        masked = mask_text(f"12 {'so ' * words}{CARD} {'so ' * 1200}")
        assert masked.count("[card ending 1111]") == 1


def test_half_a_surrogate_pair_is_replaced_in_text_and_refused_in_an_object():
    assert read_statements('{"note": "Paid \\ud83d \\ud83d\\ude00"}')[0][0].text == "Paid \ufffd 😀"
    assert (
        read_statements("Paid \udce9.")[1] == masked_context("Paid \udce9.", ()) == "Paid \ufffd."
    )
    with pytest.raises(InputError, match="surrogate"):
        mediaqa.score(said("a \ud83d"), said("a"))


@pytest.mark.parametrize("time", [float("nan"), float("inf")])
def test_an_object_with_no_number_for_a_time_is_refused(time):
    with pytest.raises(InputError, match="as a time"):
        mediaqa.score(said("a"), said("a", start=0, end=time))
    with pytest.raises(InputError, match="as a time"):
        mediaqa.check(None, "She paid.", transcript=said("a", start=time))


@pytest.mark.parametrize(
    "text",
    ["1," * 3000 + "1", "1." + "1" * 3000, "a" + "!" * 3000 + "a", "A" * 3000, "我要" * 11_000],
    ids=len,
)
def test_one_enormous_word_or_number_is_scored(text):
    result = mediaqa.score(said(f"{text} yes"), said(f"{text} no"))
    assert (result.wer.errors, result.cer.errors) == (1, 3)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="there are no named pipes")
def test_a_pipe_in_a_folder_is_passed_over(tmp_path):
    os.mkfifo(tmp_path / "live.txt")
    (tmp_path / "call.txt").write_text("Agent: Hello.")
    assert [each.name for each in mediaqa.score(tmp_path, tmp_path).recordings] == ["call"]
