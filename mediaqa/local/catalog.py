"""The local models, by job."""

from collections.abc import Sequence

from mediaqa.local.answerer import ANSWERER
from mediaqa.local.judge import JUDGE
from mediaqa.local.reranker import RERANKER
from mediaqa.local.retrieval import RETRIEVER
from mediaqa.local.store import ModelSpec
from mediaqa.local.voice import VOICES, can_speak
from mediaqa.local.whisper.models import whisper_spec


def default_models(listeners: Sequence[str] = ("base",)) -> list[tuple[str, ModelSpec]]:
    """Each model that a check needs, with its job."""
    listening = [("listener", whisper_spec(name)) for name in listeners]
    return [*listening, ("retriever", RETRIEVER), ("judge", JUDGE)]


def all_models(listeners: Sequence[str] = ("base",)) -> list[tuple[str, ModelSpec]]:
    """Those, and the ones that only `ask` and `needle` need."""
    voices = [("voice", spec) for spec in VOICES.values() if can_speak()]
    return [*default_models(listeners), ("answerer", ANSWERER), ("reranker", RERANKER), *voices]
