import pytest

import mediaqa
from mediaqa import Finding, Segment, Transcript, Word

CALL = """
A: Which account would you like to check?
A: Your balance is sixty dollars.
"""
SUMMARY = "The customer is Ingrid Moss.\nThe agent promised to post a brochure about pet insurance."


def test_noise_may_hide_a_faint_party_but_not_a_whole_new_topic(transcript_of):
    def verdicts(*findings):
        transcript = transcript_of(CALL, findings=findings)
        return [c.verdict for c in mediaqa.check(None, SUMMARY, transcript=transcript).claims]

    assert verdicts() == ["unsupported", "unsupported"]
    noise = Finding(code="noisy", message="The background is loud.", start=0, end=10)
    assert verdicts(noise) == ["unclear", "unsupported"]


@pytest.mark.parametrize(("confidence", "verdict"), [(0.9, "supported"), (0.45, "unclear")])
def test_a_quantity_is_not_worked_out_from_unsure_words(confidence, verdict):
    text = "I am sending you a lamp and a chair."
    words = [
        Word(text=word, start=n, end=n + 1, confidence=confidence if word == "lamp" else 0.9)
        for n, word in enumerate(text.split())
    ]
    call = Transcript(segments=[Segment(speaker="Agent", text=text, start=0, end=9, words=words)])
    [claim] = mediaqa.check(None, "The agent is sending 2 things.", transcript=call).claims
    assert claim.verdict == verdict
