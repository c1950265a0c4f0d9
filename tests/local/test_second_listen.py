import json
from pathlib import Path

import pytest

from mediaqa.errors import InputError
from mediaqa.local.second_listen import SecondListen
from mediaqa.media.recording import open_recording

FIXTURES = Path(__file__).parents[2] / "fixtures"
CUSTOMER, AGENT = 0, 1


def turn(words):
    turns = json.loads((FIXTURES / "refund.json").read_bytes())
    return next((turn["start"], turn["end"]) for turn in turns if words in turn["text"])


@pytest.fixture(scope="module")
def ear():
    return SecondListen(open_recording(FIXTURES / "refund.wav"), asr="base", language="en")


def test_the_true_amount_wins_whatever_it_is_compared_with(ear):
    clip = turn("seventy-three")
    wordings = [f"Of course. The refund will be ${amount}" for amount in (173, 137, 17)]
    true, *wrong = ear.score(*clip, wordings, channel=AGENT)
    assert max(wrong) + 3 < true < 0
    assert ear.score(*clip, wordings[:1], channel=AGENT) == pytest.approx([true], abs=0.5)


def test_hearing_keeps_to_its_channel(ear):
    clip = turn("Daniel")
    assert "Daniel Foster" in ear.hear(*clip, channel=CUSTOMER)
    assert ear.hear(*clip, channel=AGENT) == ""


def test_clips_outside_the_recording_or_too_long(ear):
    assert ear.hear(500, 502) == ""
    assert ear.score(500, 502, ["The refund is $173."])[0] < -10
    with pytest.raises(InputError, match="30 s"):
        ear.score(0, 60, ["Hello."])
