import mediaqa
from mediaqa import Finding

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
