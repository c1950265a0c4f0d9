"""The list of commands, and what they all share: the layout of help, and errors of usage."""

import importlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import typer
from typer.core import TyperCommand, TyperGroup

from mediaqa.errors import InputError

COMMANDS = {
    "check": ("check", "Is this summary true to the recording, and what did it lose?"),
    "spotcheck": ("spotcheck", "Are this transcript's times, speakers and words right?"),
    "score": ("score", "How far is this transcript from my reference?"),
    "run": ("run", "Check a day's calls, or run a CI suite, and gate on the result."),
    "review": ("review", "Listen to a sample, decide, and get a true error rate."),
    "needle": ("needle", "Does this model hear a fact early, in the middle and late?"),
    "transcribe": ("transcribe", "What is said, by whom and when?"),
    "summarize": ("ask", "What was the reason, the outcome and what was promised?"),
    "ask": ("ask", "Answer a question, saying where each statement comes from."),
    "parse": ("parse", "Turn a saved reply or any transcript into segments."),
    "models": ("models", "What can each model take? Fetch the local ones."),
    "cache": ("cache", "Which calls are stored here? Purge them by call or by age."),
    "demo": ("demo", "Check a bundled call whose summary has planted faults."),
}
"""Each command's module and its line in the list. The module has a function of the command's
name, or for a command with subcommands, a Typer `app`."""

OUTPUT, CHECKING, LISTENING, CALLING, COST = SHARED_PANELS = (
    "Output",
    "Checking",
    "Listening",
    "Calling the model",
    "Cost",
)
"""The headings that several commands have. They follow a command's own, in this order."""

# Typer has its own copy of Click, or in older versions the real one, and exports only this kind.
_UsageError: Any = typer.BadParameter.__base__


class Commands(TyperGroup):
    """Imports and builds only the command that is called."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self._unloaded = {
            name: TyperCommand(name, short_help=line) for name, (_, line) in COMMANDS.items()
        }
        self.commands = {**self._unloaded, **self.commands}

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if self._unloaded.pop(cmd_name, None):
            self.commands[cmd_name] = _load(cmd_name)
        return self.commands.get(cmd_name)

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(n, c.get_short_help_str(200)) for n, c in self.commands.items()])

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        with _usage_in_one_line(ctx):
            return super().parse_args(ctx, args)

    def invoke(self, ctx: Any) -> Any:
        with _usage_in_one_line(ctx):
            return super().invoke(ctx)


class GroupedCommand(TyperCommand):
    """Plain help under each option's `rich_help_panel`. Rich's own help is slow to load."""

    def format_options(self, ctx: Any, formatter: Any) -> None:
        groups: dict[str, list[tuple[str, str]]] = {"Arguments": [], "Options": []}
        for parameter in self.get_params(ctx):
            if record := parameter.get_help_record(ctx):
                usual = "Options"
                if parameter.param_type_name == "argument":
                    usual, record = "Arguments", (parameter.metavar or record[0], record[1])
                title = getattr(parameter, "rich_help_panel", None) or usual
                groups.setdefault(title, []).append(record)
        for title in (*(title for title in groups if title not in SHARED_PANELS), *SHARED_PANELS):
            if groups.get(title):
                with formatter.section(title):
                    formatter.write_dl(groups[title])


def _load(name: str) -> Any:
    home, line = COMMANDS[name]
    module = importlib.import_module(f"{__package__}.{home}")
    command: Any
    if hasattr(module, "app"):
        for subcommand in module.app.registered_commands:
            subcommand.cls = GroupedCommand
            subcommand.short_help = (subcommand.callback.__doc__ or "").partition("\n")[0]
        command = typer.main.get_group(module.app)
    else:
        alone = typer.Typer(add_completion=False, rich_markup_mode=None)
        alone.command(cls=GroupedCommand)(getattr(module, name))
        command = typer.main.get_command(alone)
    command.name, command.short_help = name, line
    return command


@contextmanager
def _usage_in_one_line(root: Any) -> Iterator[None]:
    """A mistyped command or flag reads like any other bad input."""
    try:
        yield
    except _UsageError as error:
        if type(error).__name__ == "NoArgsIsHelpError":
            raise
        message = " ".join(error.format_message().split())
        stop = "" if message.endswith((".", "?")) else "."
        called = " ".join(filter(None, [root.command_path, root.invoked_subcommand]))
        command = error.ctx.command_path if error.ctx else called
        raise InputError(f"{message}{stop} See {command} --help.") from None
