"""The public surface, as a line for each thing that a user can depend on.

`python -m tests.surface` adds what is new to `released.txt`. It never takes a line out.
"""

import inspect
from contextlib import suppress
from pathlib import Path

import typer
from pydantic import BaseModel

import mediaqa
import mediaqa.providers
from mediaqa.cli import app

RELEASED = Path(__file__).with_name("released.txt")


def commands(command=None, name="mediaqa"):
    """Every command and subcommand, by the words that call it."""
    command = command or typer.main.get_command(app)
    found = {name: command}
    for word in command.list_commands(None) if hasattr(command, "list_commands") else ():
        found |= commands(command.get_command(None, word), f"{name} {word}")
    return found


def parse_only(arguments):
    """Put a command line through the real parser, and run nothing. A mistake raises."""
    command, context, words = typer.main.get_command(app), None, list(arguments)
    name = "mediaqa"
    with suppress(typer.Exit):
        while hasattr(command, "list_commands") and words and not words[0].startswith("-"):
            context = command.make_context(name, [], context, resilient_parsing=True)
            name, command = words[0], command.get_command(context, words.pop(0))
            assert command, f"There is no command {name!r}."
        command.make_context(name, words, context)


def surface():
    """For each command, name and route: its arguments. A positional one comes with its place."""
    return {**_command_line(), **_library(), **_routes()}


def released():
    lines = RELEASED.read_text(encoding="utf-8").splitlines()
    return {name: parts.split() for name, _, parts in (line.partition(":") for line in lines)}


def _command_line():
    found = {}
    for name, command in commands().items():
        places = [p for p in command.params if p.param_type_name == "argument"]
        flags = [flag for p in command.params if p not in places for flag in p.opts]
        found[name] = [f"{n}={p.name}" for n, p in enumerate(places, 1)] + flags
    return found


def _library():
    found = {}
    homes = (mediaqa, mediaqa.providers)  # The second has the types for a user's own model.
    public = {f"{h.__name__}.{name}": getattr(h, name) for h in homes for name in h.__all__}
    for name, thing in public.items():
        if isinstance(thing, type) and issubclass(thing, Exception):
            parts = [base.__name__ for base in thing.__mro__[1:-2]]
        elif isinstance(thing, type) and issubclass(thing, BaseModel):
            parts = list(thing.model_fields)
        elif getattr(thing, "_is_protocol", False):
            parts = [member for member in vars(thing) if not member.startswith("_")]
        else:
            parts = [
                p.name if p.kind in (p.KEYWORD_ONLY, p.VAR_KEYWORD) else f"{n}={p.name}"
                for n, p in enumerate(inspect.signature(thing).parameters.values(), 1)
            ]
        found[name] = parts
    return found


def _routes():
    from mediaqa.reviewing.web.app import review_app

    served = review_app(None, "token", "nobody", Path())._app
    return {
        f"{method} {route.path}": [p.alias for p in route.dependant.query_params]
        for route in served.routes
        for method in sorted(route.methods)
    }


if __name__ == "__main__":
    before, now = released() if RELEASED.exists() else {}, surface()
    merged = {n: dict.fromkeys([*before.get(n, ()), *now.get(n, ())]) for n in before | now}
    lines = (" ".join([f"{name}:", *parts]) + "\n" for name, parts in merged.items())
    RELEASED.write_text("".join(lines), encoding="utf-8")
