"""How much mediaqa takes in. Each limit lies well above real use, and `docs/limits.md` lists it.

What a provider's model takes is another matter: see `providers.limits`.
"""

from dataclasses import dataclass

from mediaqa.errors import InputError


class LimitError(InputError):
    """An input is past a limit, so no other reader is to try it."""

    limit: "Limit"


@dataclass
class Limit:
    """The most that is taken of something, and what to tell a user who has more."""

    most: int
    unit: str
    fix: str
    scale: int = 1
    """How many of what is counted make one `unit`."""

    def __str__(self) -> str:
        return f"{self.most // self.scale:,} {self.unit}"

    def check(self, amount: float, name: str) -> None:
        """Refuse too much. `name` opens the error."""
        if amount > self.most:
            raise self.error(name)

    def error(self, name: str) -> LimitError:
        error = LimitError(f"{name} is past the limit of {self}. {self.fix}")
        error.limit = self
        return error


_MILLION = 10**6
_RIGHT_FILE = "Check that it is the right file, or split it."
_EXPORT_AGAIN = "Export the recording again with"

RECORDING_SECONDS = Limit(48 * 3600, "hours", "Cut it into parts, or export it again.", 3600)
RECORDING_BYTES = Limit(200 * 10**9, "GB", "Cut it into parts, or compress it.", 10**9)
CHANNELS = Limit(64, "channels", f"{_EXPORT_AGAIN} fewer.")
SAMPLE_RATE = Limit(768_000, "samples a second", f"{_EXPORT_AGAIN} 16,000.")
LOWEST_SAMPLE_RATE = 1000
PIXELS = Limit(40 * _MILLION, "megapixels", f"{_EXPORT_AGAIN} a smaller picture.", _MILLION)

TEXT_BYTES = Limit(50 * _MILLION, "MB", _RIGHT_FILE, _MILLION)
LINES = Limit(5 * _MILLION, "lines", _RIGHT_FILE)
PROSE = Limit(10 * _MILLION, "characters", _RIGHT_FILE)
SUMMARY = Limit(100_000, "characters", "Check one call's summary at a time.")
CONTEXT = Limit(200_000, "characters", "Give only what bears on this call.")
PROMPT = Limit(_MILLION, "characters", "Shorten it.")
LIST = Limit(_MILLION, "characters", "Give only what bears on this call.")
MUST_KEEP = Limit(500, "items", "Give only what bears on this call.")

SEGMENTS = Limit(200_000, "segments or lines of text", _RIGHT_FILE)
TIMED_WORDS = Limit(_MILLION, "timed words", _RIGHT_FILE)
TIME = Limit(10**13, "seconds", "Count from the start of the recording.")

DEPTH = Limit(50, "levels of nesting", "Check that it is the right file, or flatten it.")
JSON_OBJECTS = Limit(2 * _MILLION, "objects and lists", _RIGHT_FILE)
JSON_VALUES = Limit(5 * _MILLION, "values", _RIGHT_FILE)

ROWS = Limit(500_000, "rows", "Split it.")
COLUMNS = Limit(500, "columns", "Export fewer.")
CELLS = Limit(10 * _MILLION, "cells", "Remove unused rows and columns, or split it.")
WORKBOOK_BYTES = Limit(500 * _MILLION, "MB unpacked", "Split it.", _MILLION)
STYLES = Limit(500_000, "styles and names", "Save the sheet as CSV.")

SCORED_TEXT = Limit(2 * _MILLION, "characters in one recording", "Score it in parts.")
SCORED_SPEAKERS = Limit(1000, "speakers in one recording", "Check its column of speakers.")
SCORED_RECORDINGS = Limit(50_000, "recordings", "Score it in parts.")

CASES = Limit(500_000, "cases", "Split it, or give fewer models, prompts or repeats.")
REPEATS = Limit(100, "repeats", "Ask for fewer.")
FACTS = Limit(2000, "facts", "Give fewer.")
