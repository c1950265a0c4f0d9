"""A SentencePiece unigram tokenizer that is ready sooner than the library's.

The `tokenizers` library first builds a trie of all pieces, which takes longer than judging a claim.
"""

import functools
import json
import math
from operator import itemgetter
from pathlib import Path

from pydantic_core import from_json

_SPACE = "▁"
_UNKNOWN_PENALTY = 10.0


class Unigram:
    """Reads a `tokenizer.json`. Special tokens in a text are cut up like any other text."""

    def __init__(self, path: Path) -> None:
        from tokenizers import Tokenizer

        described = from_json(path.read_bytes(), cache_strings=False)
        pieces, self._scores = (
            list(map(itemgetter(n), described["model"]["vocab"])) for n in (0, 1)
        )
        self.ids: dict[str, int] = dict(zip(pieces, range(len(pieces)), strict=True))
        """By piece. They are in order of use."""
        self._unknown: int = described["model"]["unk_id"]
        self._unknown_score: float = min(self._scores) - _UNKNOWN_PENALTY
        self._longest = max(map(len, pieces))
        bare = {
            "normalizer": described["normalizer"],
            "model": {"type": "Unigram", "vocab": [["", 0]]},
        }
        self._normalizer = Tokenizer.from_str(json.dumps(bare)).normalizer
        self._cut = functools.lru_cache(maxsize=8192)(self._likeliest_cut)

    def encode(self, text: str) -> list[int]:
        """The ids of a text's pieces."""
        plain = self._normalizer.normalize_str(text).replace(_SPACE, " ")
        words = plain.removeprefix(" ").split(" ") if plain else []
        return [piece for word in words for piece in self._cut(_SPACE + word)]

    def _likeliest_cut(self, word: str) -> tuple[int, ...]:
        """For each end, the best score of the text before it, and its last piece's start and id."""
        best = [(0.0, 0, 0)] + [(-math.inf, 0, 0)] * len(word)
        for start in range(len(word)):
            for end in range(start + 1, min(start + self._longest, len(word)) + 1):
                piece = self.ids.get(word[start:end])
                if piece is None and end > start + 1:
                    continue
                score = best[start][0] + (
                    self._unknown_score if piece is None else self._scores[piece]
                )
                if score > best[end][0]:
                    best[end] = score, start, self._unknown if piece is None else piece
        cut: list[int] = []
        end = len(word)
        while end:
            _, end, last = best[end]
            if last != self._unknown or cut[-1:] != [last]:
                cut.append(last)
        return tuple(reversed(cut))
