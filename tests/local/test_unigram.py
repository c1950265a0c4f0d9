import pytest
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Tokenizer

from mediaqa.local.judge import JUDGE
from mediaqa.local.store import ensure
from mediaqa.local.unigram import Unigram

PIECES = [
    "refund",
    "Okafor's",
    "$1,204.50",
    "[SEP]",
    " ",
    "\n",
    "▁",
    "\u200b",
    "退款",
    "½",
    "e\u0301",
]


@pytest.fixture(scope="module")
def both():
    path = ensure(JUDGE) / "tokenizer.json"
    library = Tokenizer.from_file(str(path))
    library.no_truncation()
    library.encode_special_tokens = True
    return Unigram(path), library


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=8).map("".join))
def test_it_cuts_text_as_the_library_does(both, text):
    ours, library = both
    assert ours.encode(text) == library.encode(text, add_special_tokens=False).ids
