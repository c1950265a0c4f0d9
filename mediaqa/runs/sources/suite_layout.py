"""The keys that a suite may have, and an error that names the nearest one for any other."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal, TypeVar

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    JsonValue,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    StrictBool,
    ValidationError,
)

from mediaqa.errors import InputError
from mediaqa.runs.cases import Kind
from mediaqa.runs.measures import nearest

SUITE_VERSION = 1
T = TypeVar("T", bound=BaseModel)

_LISTENING = "channels speakers language asr diarizer vocabulary mask tolerance"
_CHECKING = "transcript context context_text ignore_fields strict effort judge judge_claims"
_SCORING = "reference normalize collar"
_KEYS: dict[Kind, str] = {
    "check": f"recording summary summary_text must_keep planted {_CHECKING} {_LISTENING}",
    "spotcheck": f"recording transcript sample planted {_LISTENING}",
    "score": f"hypothesis {_SCORING} mask tolerance",
    "transcribe": f"recording models prompts style diarize {_SCORING} {_LISTENING}",
    "summarize": f"recording models prompts send segments must_keep {_CHECKING} {_LISTENING}",
    "ask": f"recording models prompts send question answer {_CHECKING} {_LISTENING}",
    "needle": "haystack models needle lengths positions trials seed strategy facts on_screen send "
    "channels speakers language asr mask",
}
KEYS = {kind: frozenset(f"id kind groups {keys}".split()) for kind, keys in _KEYS.items()}
NEEDED: dict[Kind, tuple[str, ...]] = {
    "check": ("recording|transcript", "summary|summary_text|transcript"),
    "spotcheck": ("recording", "transcript"),
    "score": ("reference", "hypothesis"),
    "transcribe": ("recording", "reference"),
    "summarize": ("recording|transcript",),
    "ask": ("recording|transcript", "question"),
    "needle": (),
}
"""Of keys joined by a bar, any one will do."""


class Table(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True)


class ModelTable(Table):
    """`[model.NAME]`: a model with its settings."""

    name: str
    settings: dict[str, JsonValue] = Field(default_factory=dict)
    structured: StrictBool = False
    base_url: str | None = None
    vertex: StrictBool = False
    timeout: PositiveFloat | None = None
    retries: NonNegativeInt | None = None
    chunk_seconds: PositiveFloat | None = None
    concurrency: PositiveInt | None = None
    prices: dict[str, NonNegativeFloat] = Field(default_factory=dict)


class CaseTable(Table):
    """`[[case]]` or `[defaults]`, without its limits. `KEYS` says which kind takes which."""

    id: str = ""
    kind: Kind = "check"
    groups: dict[str, str] = Field(default_factory=dict)
    models: list[str] = Field(default=[], min_length=1)
    prompts: list[str] = Field(default=[], min_length=1)
    judge: str = ""

    recording: str = ""
    summary: str = ""
    summary_text: str = ""
    transcript: str = ""
    reference: str = ""
    hypothesis: str = ""
    context: str = ""
    context_text: str = ""
    question: str = ""
    answer: list[str] | Literal[False] = False
    planted: list[PositiveInt | str] = []

    channels: list[str] = []
    speakers: PositiveInt = 1
    language: str = ""
    asr: str = ""
    diarizer: str = ""
    vocabulary: list[str] = []
    mask: list[str] = []
    must_keep: list[str] = []
    ignore_fields: list[str] = []
    tolerance: NonNegativeFloat = 0
    strict: StrictBool = False
    effort: Literal["normal", "careful"] = "normal"
    judge_claims: Literal["all", "unclear"] = "all"

    sample: PositiveInt = 1
    normalize: Literal["none", "basic", "spoken"] = "spoken"
    collar: NonNegativeFloat = 0
    style: Literal["verbatim", "cleaned"] = "verbatim"
    diarize: Literal["auto", "local", "none"] = "auto"
    segments: PositiveInt = 1
    send: str = ""

    haystack: str = ""
    needle: list[str] = []
    facts: str = ""
    on_screen: StrictBool = False
    lengths: list[str] = []
    positions: list[str] = []
    trials: PositiveInt = 1
    seed: int = 0
    strategy: list[str] = []


class PromptsTable(Table):
    """`[prompts]`: the prompts that each kind of case is run with."""

    transcribe: list[str] = Field(default=["default"], min_length=1)
    summarize: list[str] = Field(default=["default"], min_length=1)
    ask: list[str] = Field(default=["default"], min_length=1)


class SuiteTable(Table):
    """The whole file."""

    version: PositiveInt = SUITE_VERSION
    models: list[str] = Field(default=["local"], min_length=1)
    repeats: PositiveInt = 1
    model: dict[str, dict[str, Any]] = Field(default_factory=dict)
    prompts: dict[str, Any] = Field(default_factory=dict)
    defaults: dict[str, Any] = Field(default_factory=dict)
    gates: dict[str, Any] = Field(default_factory=dict)
    margins: dict[str, Any] = Field(default_factory=dict)
    case: list[dict[str, Any]] = []


def validated(
    layout: type[T], table: Mapping[str, Any], place: str, known: Iterable[str] | None = None
) -> T:
    """One item will do for a list. `known` is what to suggest from, if not the layout's keys."""
    names = [*(layout.model_fields if known is None else known)]
    for key in table:
        if key not in names:
            raise InputError(f"{place} has the unknown key {key!r}. {nearest(key, names)}")
    lists = {n for n, f in layout.model_fields.items() if "list[" in str(f.annotation)}
    given = {
        key: [value] if key in lists and type(value) in (str, int, float) else value
        for key, value in table.items()
    }
    try:
        return layout.model_validate(given)
    except ValidationError as error:
        fault = error.errors()[0]
        key, cause = str(fault["loc"][0]), fault["msg"].replace("Input ", "it ")
        if fault["type"] == "missing":
            raise InputError(f"{place} lacks {key!r}. Add it.") from None
        hint = " Begin each case with [[case]]." if key == "case" else ""
        raise InputError(
            f"{place} has a bad {key!r}: {cause[0].lower()}{cause[1:]}.{hint}"
        ) from None
