"""A case: one piece of a run's work, complete enough to send to another machine."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import asdict
from importlib.metadata import version
from os import fspath
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from pydantic import ConfigDict, Field, NonNegativeFloat, PositiveInt, ValidationError

from mediaqa.api.arguments import many
from mediaqa.errors import InputError
from mediaqa.runs.measures import nearest
from mediaqa.segments import Record
from mediaqa.storage.store import fingerprint
from mediaqa.text.masking import compile_patterns, mask_text

if TYPE_CHECKING:
    from mediaqa.tasks.session import Model

Kind = Literal["check", "spotcheck", "score", "transcribe", "summarize", "ask", "needle"]
Calling = dict[str, Any]
"""The fields of a `Model`, as JSON."""

VERSION = version("mediaqa")
_ONLY_HOW = ("timeout", "retries", "concurrency", "prices", "max_cost")
"""Fields of a model that do not change its reply."""
_MANY_DIGITS = re.compile(r"(?:\d\W{0,3}){13}")


class Options(Record):
    """Keywords of the public calls that a case passes on."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    channels: tuple[str, ...] | None = None
    speakers: PositiveInt | None = None
    language: str | None = None
    asr: str = "base"
    diarizer: str = "builtin"
    vocabulary: tuple[str, ...] = ()
    mask: tuple[str, ...] = ()
    must_keep: tuple[str, ...] = ()
    ignore_fields: tuple[str, ...] = ()
    tolerance: NonNegativeFloat = 2.0
    strict: bool = False
    effort: Literal["normal", "careful"] = "normal"
    judge_claims: Literal["all", "unclear"] = "all"


def read_options(given: Mapping[str, Any]) -> Options:
    """Refuse now what would otherwise be an error of every case."""
    for name in given:
        if name not in Options.model_fields:
            raise InputError(f"There is no option {name!r}. {nearest(name, Options.model_fields)}")
    lists = ("vocabulary", "mask", "must_keep", "ignore_fields")
    values = {name: many(value) if name in lists else value for name, value in given.items()}
    if isinstance(channels := values.get("channels"), str):
        values["channels"] = [name.strip() for name in channels.split(",")]
    try:
        options = Options.model_validate(values)
    except ValidationError as error:
        fault = error.errors()[0]
        option = str(fault["loc"][0]).replace("_", "-")
        raise InputError(f"--{option} {fault['msg'].removeprefix('Input ')}.") from None
    compile_patterns(options.mask)
    return options


class Label(Record):
    """How a case is named, grouped and judged. Changing these redoes no work."""

    id: str
    """Unique in its run."""
    name: str
    """The id without the model, the prompt and the repeat."""
    kind: Kind
    variant: str = ""
    """The model and the prompt, if the case asks a model."""
    repeat: int = 0
    groups: dict[str, str] = Field(default_factory=dict)
    """The export's other columns."""
    limits: dict[str, float] = Field(default_factory=dict)
    """The case's own gates, by measure."""


class Case(Label):
    """What to do, and to what."""

    files: dict[str, str] = Field(default_factory=dict)
    """Absolute paths by role: `recording`, `summary`, `transcript`, `reference`, `context`,
    `must_keep`, `prompt` or `facts`."""
    texts: dict[str, str] = Field(default_factory=dict)
    """Inputs given in place: `summary`, `transcript`, `context`, `columns` or `question`."""
    options: Options = Options()
    extras: dict[str, Any] = Field(default_factory=dict)
    """What only this kind takes, such as a question's `answer`."""
    model: Calling | None = None
    judge: Calling | None = None
    sources: str = ""
    """A digest of the models' own code and saved replies."""
    error: str | None = None
    """Why its row cannot be used."""

    @property
    def label(self) -> Label:
        return Label(**{name: getattr(self, name) for name in Label.model_fields})

    @property
    def callings(self) -> list[Calling]:
        """The models that it asks."""
        return [calling for calling in (self.model, self.judge) if calling]

    @property
    def key(self) -> str:
        """A digest of all that decides the result, except what is inside the files."""
        inputs = self.model_dump(mode="json", exclude={*Label.model_fields} - {"kind", "repeat"})
        if self.options.effort == "normal":
            del inputs["options"]["effort"]  # Stored runs that name no effort keep their keys.
        for calling in filter(None, (inputs["model"], inputs["judge"])):
            for name in _ONLY_HOW:
                calling.pop(name, None)
        # A card has so few digits that they could be guessed from a digest of the text around them.
        inputs["texts"] = {
            role: [mask_text(text)] if _MANY_DIGITS.search(text) else text
            for role, text in self.texts.items()
        }
        return fingerprint([VERSION, inputs])

    def masked(self) -> "Case":
        """The case as it may be stored."""
        patterns = compile_patterns(self.options.mask)
        items = tuple(mask_text(item, patterns) for item in self.options.must_keep)
        update = {
            "texts": {role: mask_text(text, patterns) for role, text in self.texts.items()},
            "options": self.options.model_copy(update={"must_keep": items}),
            "extras": {},
            "model": self.model and {"name": self.model["name"]},
            "judge": self.judge and {"name": self.judge["name"]},
        }
        return self.model_copy(update=update)


class Stamp(Record):
    """A file as it was when a case began."""

    state: tuple[int, int, int]
    """Its size and times. While they stay the same, it need not be read again."""
    sha256: str


def stamp(path: str, known: Stamp | None = None) -> Stamp | None:
    """`None` for what is not a readable file."""
    try:
        file = Path(path)
        status = file.stat()
        state = (status.st_size, status.st_mtime_ns, status.st_ctime_ns)
        if known and known.state == state:
            return known
        if not file.is_file():
            return None
        with file.open("rb") as content:
            return Stamp(state=state, sha256=hashlib.file_digest(content, "sha256").hexdigest())
    except (OSError, ValueError):
        return None


def calling_of(model: "str | Model") -> Calling:
    """A model in the form that travels."""
    if isinstance(model, str):
        return {"name": model}
    fields = asdict(model)
    for folder in ("record", "replay"):
        if fields[folder] is not None:
            fields[folder] = fspath(Path(fields[folder]).absolute())
    usual = asdict(type(model)(""))
    return {name: value for name, value in fields.items() if value != usual[name]}
