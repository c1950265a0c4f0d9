import pytest

import mediaqa
from mediaqa import Finding, Segment, Transcript, Word

CALL = """
A: Which account would you like to check?
A: Your balance is sixty dollars.
"""
NOISE = Finding(code="noisy", message="The background is loud.", start=0, end=10)
SUMMARY = "The customer is Ingrid Moss.\nThe agent promised to post a brochure about pet insurance."


def test_noise_may_hide_a_faint_party_but_not_a_whole_new_topic(transcript_of):
    def verdicts(*findings):
        transcript = transcript_of(CALL, findings=findings)
        return [c.verdict for c in mediaqa.check(None, SUMMARY, transcript=transcript).claims]

    assert verdicts() == ["unsupported", "unsupported"]
    assert verdicts(NOISE) == ["unclear", "unsupported"]


def heard(text, doubted, confidence, *findings):
    """One turn of an agent's, with one word that has a confidence of its own."""
    words = [
        Word(text=word, start=n, end=n + 1, confidence=confidence if word == doubted else 0.9)
        for n, word in enumerate(text.split())
    ]
    turn = Segment(speaker="Agent", text=text, start=0, end=len(words), words=words)
    return Transcript(segments=[turn], findings=findings)


@pytest.mark.parametrize(("confidence", "verdict"), [(0.9, "supported"), (0.45, "unclear")])
def test_a_quantity_is_not_worked_out_from_unsure_words(confidence, verdict):
    call = heard("I am sending you a lamp and a chair.", "lamp", confidence)
    [claim] = mediaqa.check(None, "The agent is sending 2 things.", transcript=call).claims
    assert claim.verdict == verdict


@pytest.mark.parametrize(
    ("confidence", "findings", "verdict"),
    [(0.9, [NOISE], "contradicted"), (0.45, [], "contradicted"), (0.45, [NOISE], "unclear")],
)
def test_a_name_guessed_in_noise_contradicts_nothing(confidence, findings, verdict):
    call = heard("Hello, my name is Kim and I work in billing.", "Kim", confidence, *findings)
    [claim] = mediaqa.check(None, "The agent is James.", transcript=call).claims
    assert claim.verdict == verdict
