"""The command line: arguments in, a library call, printing."""

import atexit
import gc
from typing import Annotated

import typer

from mediaqa.cli.dispatch import Commands

app = typer.Typer(
    name="mediaqa",
    cls=Commands,
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"mediaqa {version('mediaqa')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version.")
    ] = False,
) -> None:
    """Check what models say about a recording against the recording.

    \b
    mediaqa demo
    mediaqa check call.wav --summary summary.txt --html report.html

    Exit codes: 0 done or passed, 1 a check or gate failed, 2 bad input, 3 a model failed or the
    cost limit was reached, 130 stopped with Ctrl-C.
    """


def main() -> None:
    """Run a command. An expected error becomes one line and an exit code."""
    from mediaqa.cli.process import run_to_the_end

    gc.set_threshold(200_000)  # At the default, loading the libraries sets off many full searches.
    atexit.register(gc.freeze)  # So would leaving.
    run_to_the_end(lambda: app(prog_name="mediaqa"))
