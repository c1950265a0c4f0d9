"""`mediaqa models`."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from mediaqa.cli import output

app = typer.Typer(rich_markup_mode=None)


@app.callback(invoke_without_command=True)
def models(command: typer.Context) -> None:
    """What can each model take? Fetch the local ones for use offline.

    \b
    mediaqa models
    mediaqa models fetch
    """
    if command.invoked_subcommand:
        return
    from mediaqa.local.catalog import all_models
    from mediaqa.local.store import is_ready
    from mediaqa.providers.limits import limit_rows, user_limits_file
    from mediaqa.storage.folders import models_folder

    rows = limit_rows()
    print(f"Models in {models_folder()}")
    for job, spec in all_models():
        state = "ready" if is_ready(spec) else f"{spec.download_mb} MB to fetch"
        print(f"  {job:<10} {state:<16} {spec.repo}")
    print("\nWhat other models take. A later row refines the rows above it.")
    _print_limits(rows)
    print(f"\nTo correct a row or add a model, write {user_limits_file()}")


def _print_limits(rows: Sequence[dict[str, str]]) -> None:
    """Sources are long, so they go below the table as numbered notes."""
    from mediaqa.report.wording import printable

    sources = list(dict.fromkeys(row["source"] for row in rows))
    noted = [row | {"source": f"[{sources.index(row['source']) + 1}]"} for row in rows]
    table = [list(rows[0]), *([printable(cell) for cell in row.values()] for row in noted)]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for cells in table:
        print("  " + "  ".join(map(str.ljust, cells, widths)).rstrip())
    print()
    for number, source in enumerate(sources, 1):
        print(f"  [{number}] {printable(source)}")


@app.command()
def fetch(
    asr: Annotated[
        list[str] | None,
        typer.Option(metavar="MODEL", help="Whisper models to fetch in place of base. Repeatable."),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Fill this folder, not the usual one.")
    ] = None,
) -> None:
    """Fetch the local models, also for an offline machine.

    \b
    mediaqa models fetch --out models
    """
    from mediaqa.storage.folders import models_folder

    if out:
        os.environ["MEDIAQA_MODELS_DIR"] = str(out)
    fetch_missing(asr or ["base"], for_ask=True, thorough=True)
    print(f"The models are in {models_folder()}")
    output.note("To use a copy of that folder, set MEDIAQA_MODELS_DIR to it.")


def fetch_missing(
    listeners: Sequence[str], *, for_ask: bool = False, thorough: bool = False
) -> None:
    """Say how much there is to download in all, and fetch it."""
    from mediaqa.local.catalog import all_models, default_models
    from mediaqa.local.store import ensure, is_ready
    from mediaqa.local.whisper.models import cpu_graphs, whisper_folder

    wanted = (all_models if for_ask else default_models)(listeners)
    missing = [spec for _, spec in wanted if not is_ready(spec, thorough=thorough)]
    if len(missing) > 1:
        total = sum(spec.download_mb or 0 for spec in missing)
        output.note(f"Fetching {len(missing)} models, about {total:,} MB in all.")
    for spec in missing:
        ensure(spec, thorough=thorough)
    for name in listeners:
        cpu_graphs(whisper_folder(name), thorough=thorough)
