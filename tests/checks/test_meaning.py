"""How the readings of a few turns and of many are put together."""

import pytest

from mediaqa.checks.call import Call
from mediaqa.checks.meaning import SURE, Reader
from mediaqa.checks.passages import Index
from mediaqa.local.judge import Odds

SMALL_TALK = "C: It has been raining here for most of the week, and the garden is under water.\n"
CALL = "A: The engineer will visit your flat.\n" + SMALL_TALK * 12


class ByLength:
    """Stands in for a judge who makes one thing of a short passage and another of a long one."""

    def __init__(self, near, wide):
        self.near, self.wide = near, wide

    def weigh(self, passage, statement):
        return self.wide if len(passage.split()) > 100 else self.near


@pytest.mark.parametrize(
    ("near", "wide", "follows"),
    [
        (Odds(-4, -3), Odds(4.5, 0), True),
        (Odds(-4, 4), Odds(4.5, 0), False),
        (Odds(-4, 0.5), Odds(4.5, 1.5), False),
        (Odds(-4, 4), Odds(6, 0), True),
    ],
)
def test_a_denial_gives_way_only_to_a_reading_beyond_doubt(transcript_of, near, wide, follows):
    reader = Reader(Index(Call(transcript_of(CALL).segments)), ByLength(near, wide))
    assert (reader.read("The engineer will visit.", {}).follows >= SURE) == follows
