"""`mediaqa cache`."""

from pathlib import PurePath
from typing import TYPE_CHECKING, Annotated

import typer

from mediaqa.cli import options, output
from mediaqa.errors import InputError

if TYPE_CHECKING:
    from rich.console import Console

    from mediaqa.report.terminal import Page
    from mediaqa.storage.holdings import HeldCall, Holdings, Purge

_KINDS = {
    "transcripts": ("transcript", "transcripts"),
    "pictures": ("screen index", "screen indexes"),
    "replies": ("reply", "replies"),
    "temporary": ("temporary copy", "temporary copies"),
}
_ELSEWHERE = (
    "Run, needle and .review folders, --record folders and reports also hold what was said. "
    "They are not in the cache: delete them where you put them."
)

app = typer.Typer(rich_markup_mode=None)


@app.callback(invoke_without_command=True)
def cache(command: typer.Context, as_json: options.AsJson = False) -> None:
    """Which calls are stored here? Purge them by call or by age.

    \b
    mediaqa cache
    mediaqa cache purge --older-than 30d
    """
    command.obj = as_json
    if not command.invoked_subcommand:
        list_calls(command)


@app.command("list")
def list_calls(command: typer.Context, as_json: options.AsJson = False) -> None:
    """List the calls held: transcripts, screen text and replies.

    \b
    mediaqa cache list --json
    """
    from mediaqa.storage.holdings import holdings

    output.show(holdings(), _print_holdings, as_json=as_json or command.obj)


@app.command()
def purge(
    command: typer.Context,
    calls: Annotated[
        list[str] | None,
        typer.Argument(metavar="CALL", help="A recording or transcript, or an id as listed."),
    ] = None,
    older_than: Annotated[
        str | None,
        typer.Option(metavar="AGE", help="Only what is at least this old: 12h, 30d, 8w."),
    ] = None,
    everything: Annotated[bool, typer.Option("--all", help="Every call. Models stay.")] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show what would go, and delete nothing.")
    ] = False,
    as_json: options.AsJson = False,
) -> None:
    """Delete what is held about some calls. Your own files are never touched.

    \b
    mediaqa cache purge call.wav
    mediaqa cache purge --older-than 30d --dry-run
    """
    from mediaqa.storage import holdings

    narrowed = bool(calls) or older_than is not None
    if everything and narrowed:
        raise InputError("--all takes no call and no --older-than. Leave one of them out.")
    if not (everything or narrowed):
        raise InputError("Say what to purge: a recording, an id, --older-than 30d or --all.")
    age = None if older_than is None else holdings.read_age(older_than)
    purged = holdings.purge(calls or (), older_than=age, dry_run=dry_run)
    output.show(purged, _print_purge, as_json=as_json or command.obj)


def _print_holdings(held: "Holdings", console: "Console") -> None:
    from mediaqa.report.terminal import Page
    from mediaqa.storage.holdings import UNKNOWN

    page = Page(console)
    page.row(f"Stored in {held.folder}: {_total(held) if held.calls else 'no calls'}", "bold")
    _print_calls(page, held)
    if any(call.id == UNKNOWN for call in held.calls):
        page.line("The row 'unknown' names no call. Purge it by that id, or by age.")
    _print_rest(page, held)


def _print_purge(purged: "Purge", console: "Console") -> None:
    from mediaqa.report.terminal import Page

    page, verb = Page(console), "Would purge" if purged.dry_run else "Purged"
    done = f"{verb} {_total(purged)} from" if purged.calls else "Nothing to purge in"
    page.row(f"{done} {purged.folder}", "bold")
    _print_calls(page, purged)
    if purged.unknown_left:
        page.line(
            f"Entries that name no call, and so could be about any, stay ({purged.unknown_left:,})."
            " To delete them: mediaqa cache purge unknown"
        )
    _print_rest(page, purged)


def _print_calls(page: "Page", held: "Holdings") -> None:
    """The name comes last, so that a long one leaves the columns as they are."""
    page.console.print()
    if held.calls:
        table = [["Id", "Stored", "Size", "Holds", "File"], *map(_cells, held.calls)]
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        for index, cells in enumerate(table):
            page.row("  " + "  ".join(map(str.ljust, cells, widths)).rstrip(), "dim" * (not index))
        page.console.print()


def _print_rest(page: "Page", held: "Holdings") -> None:
    if strange := held.unrecognised:
        page.line(
            f"Files that are damaged, unreadable or not mediaqa's are left alone ({len(strange):,})"
            ", such as:"
        )
        page.row(f"  {strange[0]}")
    page.line((_ELSEWHERE, "dim"))


def _cells(call: "HeldCall") -> list[str]:
    from datetime import datetime

    kinds = (f"{n:,} {_KINDS.get(kind, (kind, kind))[n > 1]}" for kind, n in call.entries.items())
    stored = datetime.fromisoformat(call.last_stored).astimezone()
    name = PurePath(call.path).name if call.path else "-"
    return [call.id, f"{stored:%Y-%m-%d %H:%M}", _size(call.bytes), ", ".join(kinds), name]


def _total(held: "Holdings") -> str:
    from mediaqa.report.wording import counted
    from mediaqa.storage.holdings import UNKNOWN

    known = sum(call.id != UNKNOWN for call in held.calls)
    parts = [counted(known, "call")] * bool(known)
    parts += ["entries of unknown calls"] * (known < len(held.calls))
    return f"{' and '.join(parts)} ({_size(held.bytes)})"


def _size(size: int) -> str:
    from rich.filesize import decimal

    return decimal(size)
