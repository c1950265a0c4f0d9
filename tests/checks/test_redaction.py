import numpy as np
import pytest

import mediaqa
from mediaqa.local.background import silenced
from mediaqa.results import Finding
from mediaqa.text.redacted import VENDOR_MARK

CALL = """
A: Fernhill Garden Supplies. What's your name?
C: It's {}.
A: Thanks. What are the last four digits of the card?
C: They are {}.
A: Your order number is 5521, and the refund is forty dollars.
C: Good.
A: We collect the mower on June twelfth.
C: Fine, goodbye.
"""


def test_a_redacted_detail_is_unclear_and_the_rest_is_still_checked(transcript_of):
    summary = (
        "The customer's name is Maria Lopez.\nThe card ends in 4417.\n"
        "The order number is 5512.\nThe refund is $90.\nThe refund is $40."
    )
    transcript = transcript_of(CALL.format("[PERSON_NAME]", "####"))
    claims = mediaqa.check(None, summary, transcript=transcript).claims
    assert [c.verdict for c in claims] == [*["unclear"] * 2, *["contradicted"] * 2, "supported"]
    assert [claim.evidence[0].start for claim in claims[:2]] == [5, 15]


def test_a_silenced_stretch_counts_as_redacted(transcript_of):
    finding = Finding(code="silenced", message="Cut out.", start=17, end=19)
    transcript = transcript_of(CALL.format("me", "these"), findings=[finding])
    (claim,) = mediaqa.check(None, "The card ends in 4417.", transcript=transcript).claims
    assert (claim.verdict, claim.evidence[0].start) == ("unclear", 17)


@pytest.mark.parametrize("mark", ["[PII]", "[EMAIL]", "[CREDIT_CARD_1]", "[US_SSN]", "###-####"])
def test_vendors_marks(mark):
    assert VENDOR_MARK.search(f"It is {mark}.")


@pytest.mark.parametrize("text", ["[MUSIC]", "[BLANK_AUDIO]", "order #12", "**** **** **** 1111"])
def test_sounds_and_our_own_masking_are_no_redaction(text):
    assert not VENDOR_MARK.search(text)


def test_only_a_sudden_hole_in_a_noisy_line_is_silenced():
    levels, speaking = np.full((1, 600), -60, np.float32), np.zeros((1, 600), bool)
    speaking[0, 100:200] = speaking[0, 300:400] = True
    levels[0, :20] = levels[0, 200:220] = levels[0, 410:430] = -90
    levels[0, 405:410] = -80  # A gate closes.
    assert silenced(levels, speaking, 0.1) == [(20, 22)]
    assert silenced(np.where(speaking, -20, -90), speaking, 0.1) == []
