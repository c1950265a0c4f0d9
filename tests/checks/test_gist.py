import pytest

import mediaqa
from mediaqa.checks.call import Call
from mediaqa.checks.gist import left_out
from mediaqa.checks.passages import Index

CALL = """
A: Good morning, Tarn Cycles. It is a lovely day here. How can I help?
C: My gears slip. Can you fix them today?
A: Yes. I will replace the chain. Sorry, no, the chain is out of stock.
A: Do you want a new saddle?
C: Go on then. My brother has the same bicycle.
A: Which tyre is flat?
C: The front one. No, what am I saying. It is the other one, by the gears.
A: How many spokes do you need?
C: Four. Oh, plus a spare. Five.
"""


@pytest.mark.parametrize(
    ("statement", "kept"),
    [
        ("The agent will replace the chain.", "out of stock"),
        ("The customer wants a new saddle.", "Go on then"),
        ("The front tyre is flat.", "the other one"),
        ("The customer needs five.", "How many spokes"),
    ],
)
def test_small_talk_goes_and_an_answer_or_a_retraction_stays(transcript_of, statement, kept):
    call = Call(transcript_of(CALL).segments)
    turns = range(len(call.turns))
    cut = dict.fromkeys(left_out(Index(call).search(statement), turns), "")
    passage = call.passage(turns, cut)
    assert kept in passage
    assert "lovely day" not in passage


def test_careful_reads_in_full_and_agrees(check):
    summary = "The mower won't start.\nThe agent promised a free set of blades."
    normal, careful = (check(summary, effort=effort) for effort in ("normal", "careful"))
    assert [c.verdict for c in normal.claims] == [c.verdict for c in careful.claims]
    assert [c.verdict for c in careful.claims] == ["supported", "unsupported"]
    assert careful.settings["effort"] == "careful"
    with pytest.raises(mediaqa.InputError, match="normal or careful"):
        check(summary, effort="fast")
