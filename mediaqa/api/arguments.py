"""Arguments that several public calls take."""

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING

from mediaqa import limits
from mediaqa.formats.textfiles import given_text
from mediaqa.text.masking import Patterns, mask_text

if TYPE_CHECKING:
    from mediaqa.local.listening import ListenOptions

StrPath = str | os.PathLike[str]


def many(items: Iterable[str]) -> tuple[str, ...]:
    """A lone string is one item, not its letters."""
    return (items,) if isinstance(items, str) else tuple(items)


def listen_options(
    channels: Iterable[str] | None,
    speakers: int | None,
    language: str | None,
    asr: str,
    vocabulary: Iterable[str],
    diarizer: str = "builtin",
) -> "ListenOptions":
    from mediaqa.local.listening import ListenOptions  # Scoring and parsing need no listener.

    names = channels.split(",") if isinstance(channels, str) else channels
    if names is not None:
        names = (name.strip() for name in _texts(names, "The list of channels"))
    return ListenOptions(
        asr=asr,
        language=language,
        vocabulary=_texts(vocabulary, "The vocabulary"),
        speakers=speakers,
        channels=None if names is None else tuple(names),
        diarizer=diarizer,
    )


def masked_context(context: str | None, patterns: Patterns) -> str | None:
    return context and mask_text(given_text(context, "The context", limits.CONTEXT), patterns)


def masked_items(must_keep: Iterable[str], patterns: Patterns) -> tuple[str, ...]:
    name = "The must-keep list"
    items = [item.strip() for item in _texts(must_keep, name) if item.strip()]
    limits.MUST_KEEP.check(len(items), name)
    return tuple(dict.fromkeys(mask_text(item, patterns) for item in items))


def _texts(items: Iterable[str], name: str) -> tuple[str, ...]:
    texts = tuple(given_text(item, f"{name}, in one item,") for item in many(items))
    limits.LIST.check(sum(map(len, texts)), name)
    return texts
