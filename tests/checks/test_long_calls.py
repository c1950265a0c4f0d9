import itertools

import pytest

import mediaqa
from mediaqa import Finding
from mediaqa.text.parts import find_parts

OPENING = """
A: Larkspur Broadband, this is Imani. How can I help?
C: It's Colin Webb. My router keeps dropping out, and I was charged twice in May.
A: I'll refund the double charge first. The refund is forty-eight dollars.
C: Thank you.
A: For the router, I've booked an engineer for Tuesday.
C: Tuesday is fine.
"""
MIDDLE = """
C: While I have you, what would the sports channels cost?
A: The sports package is twenty-six dollars a month.
C: My sister visits on Sunday, so I'll ask her first.
"""
CLOSING = """
C: Actually, could the engineer come on Friday instead?
A: Yes, I've moved the engineer to Friday.
A: Your case number is seven seven one five.
C: Thanks, goodbye.
"""
NEXT_CALL = """
A: Larkspur Broadband, this is Pavel. How can I help?
C: My name is Greta Lund. I'd like to cancel my landline.
A: That's cancelled. The cancellation fee is fifteen dollars.
C: Fine, goodbye.
"""


def small_talk(rooms):
    """Some 500 words with no value in them."""
    lamps = ("power", "signal", "network", "cable", "status")
    return "".join(
        f"A: Please walk to the {room} and tell me how the {lamp} light looks from there.\n"
        f"C: I am in the {room} now, and the {lamp} light is blinking slowly.\n"
        for room, lamp in itertools.product(rooms, lamps)
    )


@pytest.fixture(scope="module")
def long_call(transcript_of):
    first, second = (
        small_talk(rooms) for rooms in (("kitchen", "hall", "attic"), ("garage", "study", "cellar"))
    )
    lines = f"{OPENING}{first}{MIDDLE}{second}{CLOSING}".splitlines()
    return transcript_of("\n".join(filter(None, lines)))


@pytest.mark.parametrize(
    ("summary", "verdict", "reason"),
    [
        ("The refund is $48.", "supported", ""),
        ("The sports package costs $26 a month.", "supported", ""),
        ("The engineer will come on Friday.", "supported", ""),
        ("Colin Webb was given case number 7715.", "supported", ""),
        ("The refund is $26.", "contradicted", "call says $48"),
        ("The sports package costs $48 a month.", "contradicted", "call says $26"),
        ("An engineer is booked for Tuesday.", "contradicted", "later changed to Friday"),
        ("An engineer is booked for Sunday.", "contradicted", ""),
    ],
)
def test_a_value_counts_only_where_it_belongs(long_call, summary, verdict, reason):
    [claim] = mediaqa.check(None, summary, transcript=long_call).claims
    assert (claim.verdict, reason in claim.reason) == (verdict, True), claim.reason


def test_a_gap_far_away_does_not_excuse_a_made_up_value(long_call):
    def verdict(start):
        gap = Finding(code="silenced", message="Cut out.", start=start, end=start + 4)
        transcript = long_call.model_copy(update={"findings": (gap,)})
        summary = "The router's serial number is 90563218."
        return mediaqa.check(None, summary, transcript=transcript).claims[0].verdict

    assert (verdict(9), verdict(200)) == ("unclear", "unsupported")


def test_each_call_of_a_recording_has_its_own_people(transcript_of):
    transcript = transcript_of(f"{OPENING.strip()}{CLOSING.rstrip()}{NEXT_CALL}")
    summary = (
        "Greta Lund cancelled her landline.\nColin Webb cancelled his landline.\n"
        "The cancellation fee is $48."
    )
    result = mediaqa.check(None, summary, transcript=transcript)
    assert [claim.verdict == "supported" for claim in result.claims] == [True, False, False]
    assert [segment.name for segment in result.segments[-2:]] == ["Pavel", "Greta Lund"]


def test_a_transfer_stays_one_call_and_a_repeated_offer_starts_nothing(transcript_of):
    again = "A: So how can I help with the rest?\nA: Please hold."
    turns = transcript_of(f"{OPENING}{again}{NEXT_CALL}{NEXT_CALL.lstrip() * 2}").segments
    parts = [(part.turns.start, part.call) for part in find_parts(turns)]
    assert parts[:2] == [(0, 0), (8, 0)]
    assert parts[-1][1] > 0
