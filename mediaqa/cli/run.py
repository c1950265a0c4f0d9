"""`mediaqa run`."""

from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit

import mediaqa
from mediaqa.cli import options, output
from mediaqa.cli.calling import Calling
from mediaqa.cli.dispatch import OUTPUT
from mediaqa.cli.options import Checking, Listening, option, sharing
from mediaqa.errors import InputError

_CASES, _GATES, _SCALE = "Cases", "Gates and baselines", "Scale"


@sharing("calling", Calling)
@sharing("listening", Listening)
@sharing("checking", Checking)
def run(
    calling: Calling,
    listening: Listening,
    checking: Checking,
    source: Annotated[
        Path,
        Argument(
            metavar="SOURCE",
            help="An export (CSV, TSV, xlsx, JSON Lines), a folder of recordings or a .toml "
            "suite. Given a run's folder, only its reports are made again.",
        ),
    ],
    out: Annotated[
        Path | None, option(OUTPUT, "FOLDER", "The run's folder.  [default: mediaqa-runs/NAME]")
    ] = None,
    audio: Annotated[
        int | None,
        option(OUTPUT, "N", "Put the sound in the pages of the N worst cases.  [default: 20]"),
    ] = None,
    no_audio: options.NoAudio = False,
    mask: options.Mask = None,
    as_json: options.AsJson = False,
    column: Annotated[
        list[str] | None,
        option(
            _CASES,
            "ROLE=HEADING",
            "The column for recording, summary, transcript, context, must_keep or id. Repeatable.",
        ),
    ] = None,
    files: Annotated[
        Path | None, option(_CASES, "FOLDER", "Where an export's paths start, if not beside it.")
    ] = None,
    group_by: Annotated[
        list[str] | None, option(_CASES, "COLUMN", "Give rates by this column. Repeatable.")
    ] = None,
    sample: Annotated[
        int | None, option(_CASES, "N", "Do a seeded sample, spread over the groups.")
    ] = None,
    seed: Annotated[int, option(_CASES, "N", "Which sample.")] = 0,
    model: Annotated[
        list[str] | None,
        option(_CASES, "MODEL", "In place of a suite's models. Repeatable.", "--model"),
    ] = None,
    repeats: Annotated[
        int | None, option(_CASES, "N", "Draw N separate replies for each of a suite's cases.")
    ] = None,
    gate: Annotated[
        list[str] | None,
        option(_GATES, "GATE=LIMIT", "Such as max_wer=0.1 or max_wrong_claims=5%. Repeatable."),
    ] = None,
    baseline: Annotated[
        Path | None,
        option(_GATES, "FILE|FOLDER", "Compare with this run, and fail on a regression."),
    ] = None,
    margin: Annotated[
        list[str] | None,
        option(_GATES, "MEASURE=X", "How much worse it may get, such as wer=0.02. Repeatable."),
    ] = None,
    save_baseline: Annotated[
        Path | None, option(_GATES, "FILE", "Save this run as a small baseline to commit.")
    ] = None,
    jobs: Annotated[
        int | None,
        option(_SCALE, "N", "Cases at once. Left out, what cores and memory allow.", "--jobs"),
    ] = None,
    rate_limit: Annotated[
        float | None, option(_SCALE, "N", "Requests to providers a minute, from all workers.")
    ] = None,
    cluster: Annotated[
        str | None, option(_SCALE, "ADDRESS", "A Dask scheduler, such as tcp://HOST:8786.")
    ] = None,
) -> None:
    """Check a day's calls, or run a CI suite, and gate on the result. The same command resumes.

    \b
    mediaqa run calls.csv --out run/ --group-by agent
    mediaqa run suite.toml --replay replies/ --baseline baseline.json
    """
    from mediaqa.report.answers import described
    from mediaqa.runs.reports.terminal import print_run

    shared = asdict(calling.model(""))
    try:
        result = mediaqa.run(
            source,
            out=out,
            columns=_pairs(column, "--column", 'summary="AI notes"'),
            files=files,
            group_by=group_by or (),
            sample=sample,
            seed=seed,
            gates=_pairs(gate, "--gate", "max_wer=0.1"),
            baseline=baseline,
            margins=_pairs(margin, "--margin", "wer=0.02"),
            save_baseline=save_baseline,
            models=options.split_at_commas(model),
            judge=checking.judge,
            model_options={
                k: v for k, v in shared.items() if k not in ("name", "draw", "max_cost")
            },
            repeats=repeats,
            jobs=jobs,
            cluster=cluster,
            rate_limit=rate_limit,
            max_cost=calling.max_cost,
            estimate=calling.method,
            audio=0 if no_audio else audio,
            progress=True,
            mask=mask or (),
            **listening.keywords(),
            **checking.keywords(),
        )
    except KeyboardInterrupt:
        output.note("Stopped. Finished work is kept: the same command goes on from here.")
        raise Exit(130) from None
    output.show(result, print_run, as_json=as_json)
    if result.estimate:
        return
    if result.usage:
        output.note(f"Used: {described(result.usage)}.")
    output.note(f"Report: {Path(result.folder, 'report.html')}")
    if save_baseline:
        output.note(f"Baseline: {save_baseline}")
    raise Exit(0 if result.passed else 3 if result.model_failed else 1)


def _pairs(arguments: Iterable[str] | None, option: str, example: str) -> dict[str, str]:
    pairs = [argument.partition("=") for argument in arguments or ()]
    if not all(equals for _, equals, _ in pairs):
        raise InputError(f"A {option} has no equals sign. Write it like {option} {example}.")
    return {key.strip(): value.strip() for key, _, value in pairs}
