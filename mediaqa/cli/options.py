"""Options that several commands share, and the means to share them."""

import functools
import inspect
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from typer import BadParameter, Option

from mediaqa.cli.dispatch import CHECKING, LISTENING, OUTPUT
from mediaqa.errors import InputError

MODEL_NAMES = "local, gemini:NAME, openai:NAME, anthropic:NAME or py:MODULE:NAME"
_TOLERANCE = "How far a time may be off."


def option(panel: str | None, metavar: str | None, help: str, *names: str, **more: Any) -> Any:
    """An option under a heading of the help. A switch has a name and no `metavar`."""
    return Option(*names, metavar=metavar, help=help, rich_help_panel=panel, **more)


def saved_as(formats: str) -> Any:
    return option(OUTPUT, "FILE", f"Save the result as {formats}.", "--output", "-o")


def rate(text: str) -> float:
    """Reads the options whose `metavar` is RATE."""
    try:
        return float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        raise BadParameter(f"{text!r} is no rate. Write it as 0.1 or 10%.") from None


ModelName = Annotated[str, option(None, "MODEL", f"{MODEL_NAMES}.", "--model")]
PromptFile = Annotated[Path | None, option(None, "FILE", "A prompt file of your own.")]
Send = Annotated[
    str | None,
    option(None, "FORM", "audio, video or transcript. Left out, the most that the model takes."),
]
Tolerance = Annotated[float, option(None, "SECONDS", _TOLERANCE)]
Strict = Annotated[
    bool, option(CHECKING, None, "Also fail on unclear claims and on any lost detail.", "--strict")
]
MustKeep = Annotated[
    list[str] | None,
    option(
        CHECKING,
        "ITEMS|FILE",
        "Values, phrases or kinds (amount, reference, promise, date, time, name) that must be "
        "kept: a comma list, or a file of lines. Repeatable.",
    ),
]
Mask = Annotated[
    list[str] | None,
    option(None, "REGEX", "Mask this too, besides cards and security codes. Repeatable."),
]
AsJson = Annotated[
    bool, option(OUTPUT, None, "Print the result as JSON, and nothing else.", "--json")
]
Html = Annotated[Path | None, option(OUTPUT, "FILE", "Write a report that works offline.")]
NoAudio = Annotated[bool, option(OUTPUT, None, "Leave the sound out of the report.", "--no-audio")]
NoFrames = Annotated[
    bool, option(OUTPUT, None, "Leave a video's frames out of the report.", "--no-frames")
]
SavedReport = Annotated[Path | None, saved_as(".json, .html or .txt")]
SavedSegments = Annotated[
    Path | None, saved_as(".json, .srt, .vtt, .rttm, .csv or .txt, and do not print it")
]


@dataclass(frozen=True)
class Listening:
    """How the local listener is to hear a recording."""

    channels: Annotated[
        str | None, option(LISTENING, "A,B", "Who is on each channel, left first: Customer,Agent.")
    ] = None
    speakers: Annotated[
        int | None, option(LISTENING, "N", "How many voices share a channel, if you know.")
    ] = None
    language: Annotated[
        str | None, option(LISTENING, "CODE", "The language, such as en. Left out, it is detected.")
    ] = None
    asr: Annotated[
        str, option(LISTENING, "MODEL", "The local Whisper: a size, hub name or folder.")
    ] = "base"
    diarizer: Annotated[
        str,
        option(
            LISTENING,
            "NAME",
            "What tells apart voices on one channel: builtin or, for meetings, pyannote "
            "(an extra) or pyannote:FOLDER.",
        ),
    ] = "builtin"
    vocabulary: Annotated[
        list[str] | None,
        option(
            LISTENING,
            "NAMES|FILE",
            "Product and staff names: a comma list, or a file of lines. Repeatable.",
        ),
    ] = None

    def keywords(self) -> dict[str, Any]:
        """As the library takes them."""
        return {**vars(self), "vocabulary": listed(self.vocabulary, "vocabulary")}


@dataclass(frozen=True)
class Checking:
    """How `check` and `run` are to hold a summary against its call."""

    must_keep: MustKeep = None
    ignore_field: Annotated[
        list[str] | None, option(CHECKING, "NAME", "A field to leave unchecked. Repeatable.")
    ] = None
    tolerance: Annotated[float, option(CHECKING, "SECONDS", _TOLERANCE)] = 2.0
    strict: Strict = False
    effort: Annotated[
        str,
        option(CHECKING, "normal|careful", "careful takes twice as long, for fewer false alarms."),
    ] = "normal"
    judge: Annotated[
        str | None, option(CHECKING, "MODEL", "Hand the claims to a stronger model as well.")
    ] = None
    judge_claims: Annotated[
        str, option(CHECKING, "all|unclear", "Which claims the judge gets.")
    ] = "all"

    def keywords(self) -> dict[str, Any]:
        """As the library takes them, but for the judge, which each command calls its own way."""
        return {
            "must_keep": must_keep_items(self.must_keep),
            "ignore_fields": split_at_commas(self.ignore_field),
            "tolerance": self.tolerance,
            "strict": self.strict,
            "effort": self.effort,
            "judge_claims": self.judge_claims,
        }


def sharing(name: str, group: type, *, without: Iterable[str] = ()) -> Callable[[Any], Any]:
    """Give a command each field of the dataclass `group` as an option, and pass it the whole as
    its argument `name`."""
    shared = [p for p in inspect.signature(group).parameters.values() if p.name not in without]

    def decorate(command: Any) -> Any:
        @functools.wraps(command)
        def run(**given: Any) -> None:
            values = {parameter.name: given.pop(parameter.name) for parameter in shared}
            command(**given, **{name: group(**values)})

        own = [p for p in inspect.signature(command).parameters.values() if p.name != name]
        parameters = [p.replace(kind=p.KEYWORD_ONLY) for p in (*own, *shared)]
        run.__dict__["__signature__"] = inspect.Signature(parameters)
        run.__annotations__ = {p.name: p.annotation for p in parameters}
        return run

    return decorate


def split_at_commas(arguments: Iterable[str] | None) -> list[str]:
    return [name.strip() for argument in arguments or () for name in argument.split(",")]


def must_keep_items(arguments: list[str] | None) -> list[str]:
    """An empty list would let every summary pass, so it is refused."""
    items = listed(arguments, "must-keep list")
    if arguments and not items:
        raise InputError(f"The must-keep list {arguments[0]} is empty. Put one item on each line.")
    return items


def list_files(*lists: Iterable[str] | None) -> list[str]:
    """The files among the arguments of such options as --vocabulary. They are inputs too."""
    return [argument for given in lists for argument in given or () if _names_a_file(argument)]


def listed(arguments: Iterable[str] | None, what: str) -> list[str]:
    """The items that a repeatable option gives: each argument is a file or a comma list.

    A comma inside a number, as in $1,200, does not divide.
    """
    from mediaqa.formats.textfiles import read_list

    items: list[str] = []
    for argument in arguments or ():
        if _names_a_file(argument):
            items += read_list(argument, what)
        else:
            items += re.split(r"(?<!\d),|,(?!\d{3}(?!\d))", argument)
    return [item.strip() for item in items if item.strip()]


def _names_a_file(argument: str) -> bool:
    """A mistyped `keep.txt` must be an error, and not an item to look for."""
    try:
        return argument.casefold().endswith((".txt", ".md", ".csv")) or Path(argument).is_file()
    except (OSError, ValueError):
        return False
