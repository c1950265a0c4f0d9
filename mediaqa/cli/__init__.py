"""The command line: arguments in, a library call, printing."""

import gc
from typing import Annotated

import typer

from mediaqa.cli import cache, models
from mediaqa.cli.ask import ask, summarize
from mediaqa.cli.calling import GroupedCommand
from mediaqa.cli.check import check
from mediaqa.cli.demo import demo
from mediaqa.cli.needle import needle
from mediaqa.cli.parse import parse
from mediaqa.cli.review import review
from mediaqa.cli.run import run
from mediaqa.cli.score import score
from mediaqa.cli.spotcheck import spotcheck
from mediaqa.cli.transcribe import transcribe

app = typer.Typer(
    name="mediaqa",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (check, spotcheck, transcribe, summarize, ask, needle):
    app.command(cls=GroupedCommand)(command)
app.command()(score)
app.command()(parse)
app.command(cls=GroupedCommand)(run)
app.command(cls=GroupedCommand)(review)
app.command()(demo)
app.add_typer(models.app, name="models")
app.add_typer(cache.app, name="cache")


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

    Exit codes: 0 done or passed, 1 the check failed, 2 bad input, 3 a model failed or the cost
    limit was reached.
    """


def main() -> None:
    """Run a command. An expected error becomes one line and an exit code."""
    from mediaqa.cli.process import run_to_the_end

    gc.set_threshold(20_000)  # At the default, loading the libraries sets off many full searches.
    run_to_the_end(lambda: app(prog_name="mediaqa"))
