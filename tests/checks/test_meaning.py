"""How the readings of a few turns and of many are put together."""

from types import SimpleNamespace

import pytest

from mediaqa.checks.call import Call
from mediaqa.checks.meaning import SURE, Reader
from mediaqa.checks.passages import Index
from mediaqa.local.judge import Odds

SMALL_TALK = "C: It has been raining here for most of the week, and the garden is under water.\n"
CALL = "A: The engineer will visit your flat.\n" + SMALL_TALK * 12


@pytest.fixture
def holds(transcript_of):
    """Whether a statement follows, with a function that stands in for the judge."""

    def holds(statement, weigh, **options):
        index = Index(Call(transcript_of(CALL).segments))
        reader = Reader(index, SimpleNamespace(weigh=weigh), **options)
        return reader.read(statement, {}).follows >= SURE

    return holds


def by_length(near, wide):
    return lambda passage, statement: wide if len(passage.split()) > 100 else near


@pytest.mark.parametrize(
    ("near", "wide", "follows"),
    [
        (Odds(-4, -3), Odds(4.5, 0), True),
        (Odds(-4, 4), Odds(4.5, 0), False),
        (Odds(-4, 0.5), Odds(4.5, 1.5), False),
        (Odds(-4, 4), Odds(6, 0), True),
    ],
)
def test_a_denial_gives_way_only_to_a_reading_beyond_doubt(holds, near, wide, follows):
    assert holds("The engineer will visit.", by_length(near, wide)) == follows


@pytest.mark.parametrize("hasty", [True, False])
def test_only_careful_reads_on_after_a_flat_denial(holds, hasty):
    weigh = by_length(Odds(-8, 8), Odds(6, 0))
    assert holds("The engineer will visit.", weigh, hasty=hasty) != hasty


@pytest.mark.parametrize(
    ("whole", "clause", "follows"),
    [
        (Odds(-4, -3), Odds(4.5, 0), True),
        (Odds(-4, 5), Odds(4.5, 0), False),
        (Odds(-4, 5), Odds(6, 0), True),
    ],
)
def test_clauses_outweigh_a_denial_of_their_sum_only_beyond_doubt(holds, whole, clause, follows):
    statement = "The engineer will visit, and the garden is flooded."
    assert holds(statement, lambda _, text: whole if text == statement else clause) == follows
