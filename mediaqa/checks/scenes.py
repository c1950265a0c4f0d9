"""The few minutes of a long call that a statement is about.

An hour's talk holds most words and many values somewhere. Turns picked from all over it can be
made to say nearly anything, so a statement is first held against one scene at a time.
"""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from mediaqa.checks.passages import Scores, Search

_SEEDS = 24
_BESIDE, _RELATED = 2, 0.3
_MOST_SCENES = 2
_NEARLY_AS_GOOD = 0.8
CLEARLY_MORE = 0.1
"""A difference in the share of a statement that turns hold."""


@dataclass(frozen=True)
class Scene:
    """Neighbouring turns, and the shares of a statement that they hold."""

    turns: frozenset[int]
    holds: float
    topic: float
    """Of its words alone, without its values."""
    rank: float
    on_topic: bool = False
    """Whether it holds about as many of the words as the best scene does."""


@lru_cache(maxsize=4)
def find_scenes(search: Search) -> tuple[Scene, ...]:
    """The scene of a statement's topic, then others that hold as much or more with its values."""
    seeds = search.best()[:_SEEDS]
    seeds += [
        int(turn) for row in search.matches[len(search.words) :] for turn in _best_of(row, search)
    ]
    found = [_around(seed, search) for seed in dict.fromkeys(seeds)]
    ranked = sorted(found, key=lambda scene: -scene.rank)
    chosen = [max(ranked, key=lambda scene: scene.topic + 0.2 * scene.rank)]
    for scene in ranked:
        is_new = all(len(scene.turns & other.turns) < len(scene.turns) / 2 for other in chosen)
        if is_new and scene.rank >= _NEARLY_AS_GOOD * ranked[0].rank:
            chosen.append(scene)
    least = chosen[0].topic - CLEARLY_MORE
    return tuple(replace(s, on_topic=s.topic > least) for s in chosen[: 1 + _MOST_SCENES])


def topic_share(search: Search, turns: Collection[int]) -> float:
    """The share of a statement's words, without its values, that these turns hold."""
    weights = search.weights[: len(search.words)]
    held = search.matches[: len(search.words), sorted(turns)].max(1, initial=0)
    return float(weights @ held / max(weights.sum(), 1e-9))


def has_stray_value(search: Search, topic: Scene) -> bool:
    """Whether a value is said only away from the topic, and amid none of the statement's words."""
    for row in search.matches[len(search.words) :]:
        said = np.flatnonzero(row).tolist()
        beside = [range(max(t - _BESIDE, 0), min(t + _BESIDE + 1, len(row))) for t in said]
        related = any(topic_share(search, turns) >= _RELATED for turns in beside)
        if said and topic.turns.isdisjoint(said) and not related:
            return True
    return False


def _best_of(holding: Scores, search: Search) -> list[int]:
    return search.best(set(np.flatnonzero(holding).tolist()))[:_SEEDS]


def _around(seed: int, search: Search) -> Scene:
    turns = search.call.around(seed)
    holds = float(search.weights @ search.matches[:, sorted(turns)].max(1))
    return Scene(turns, holds, topic_share(search, turns), holds + 0.3 * search.relevance[seed])
