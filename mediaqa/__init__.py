"""Check what models say about a recording against the recording.

The names in `__all__` are the public interface. They load on first use, so importing is quick.
"""

import importlib
from typing import TYPE_CHECKING

from mediaqa.errors import InputError, MediaQAError, ModelError

if TYPE_CHECKING:
    from mediaqa.api import (
        Model,
        ask,
        check,
        parse,
        score,
        spotcheck,
        summarize,
        transcribe,
        write_report,
    )
    from mediaqa.needle_results import NeedleResult
    from mediaqa.needles import needle
    from mediaqa.results import (
        Answer,
        CheckResult,
        Claim,
        Finding,
        LostDetail,
        MustKeep,
        SpotcheckResult,
        Transcript,
    )
    from mediaqa.runs.results import RunResult
    from mediaqa.runs.running import run
    from mediaqa.score_results import ScoreResult
    from mediaqa.segments import Segment, Word

__all__ = [
    "Answer",
    "CheckResult",
    "Claim",
    "Finding",
    "InputError",
    "LostDetail",
    "MediaQAError",
    "Model",
    "ModelError",
    "MustKeep",
    "NeedleResult",
    "RunResult",
    "ScoreResult",
    "Segment",
    "SpotcheckResult",
    "Transcript",
    "Word",
    "ask",
    "check",
    "needle",
    "parse",
    "run",
    "score",
    "spotcheck",
    "summarize",
    "transcribe",
    "write_report",
]

_HOMES = {
    "Answer": "results",
    "CheckResult": "results",
    "Claim": "results",
    "Finding": "results",
    "LostDetail": "results",
    "MustKeep": "results",
    "NeedleResult": "needle_results",
    "RunResult": "runs.results",
    "ScoreResult": "score_results",
    "Segment": "segments",
    "SpotcheckResult": "results",
    "Transcript": "results",
    "Word": "segments",
    "needle": "needles",
    "run": "runs.running",
}
"""Where each name is defined, unless that is in `api`."""


def __getattr__(name: str) -> object:
    if name in __all__:
        return getattr(importlib.import_module(f"{__name__}.{_HOMES.get(name, 'api')}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
