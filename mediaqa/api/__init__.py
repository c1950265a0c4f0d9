"""The public calls: paths in, results out. Each is imported on first use, without the others."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mediaqa.api.asking import ask, summarize, transcribe
    from mediaqa.api.checking import check
    from mediaqa.api.parsing import parse
    from mediaqa.api.reporting import write_report
    from mediaqa.api.scoring import score
    from mediaqa.api.spotchecking import spotcheck
    from mediaqa.tasks.session import Model

__all__ = [
    "Model",
    "ask",
    "check",
    "parse",
    "score",
    "spotcheck",
    "summarize",
    "transcribe",
    "write_report",
]

_HOMES = {
    "Model": "tasks.session",
    "ask": "api.asking",
    "check": "api.checking",
    "parse": "api.parsing",
    "score": "api.scoring",
    "spotcheck": "api.spotchecking",
    "summarize": "api.asking",
    "transcribe": "api.asking",
    "write_report": "api.reporting",
}


def __getattr__(name: str) -> object:
    if name in _HOMES:
        return getattr(importlib.import_module(f"mediaqa.{_HOMES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
