"""`mediaqa needle`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

import mediaqa
from mediaqa.cli import options, output
from mediaqa.cli.calling import Calling
from mediaqa.cli.dispatch import OUTPUT
from mediaqa.cli.options import Listening, option, sharing

if TYPE_CHECKING:
    from mediaqa.needle_results import NeedleResult
    from mediaqa.tasks.session import Model

_PLANTING = "Planting"


@sharing("calling", Calling, without=["estimate_by"])
@sharing("listening", Listening, without=["diarizer", "vocabulary"])
def needle(
    listening: Listening,
    calling: Calling,
    haystack: Annotated[
        Path | None,
        Argument(metavar="HAYSTACK", help="Audio, video or text. Left out, a call is generated."),
    ] = None,
    model: Annotated[
        list[str] | None,
        Option(
            "--model",
            metavar="MODEL",
            help=f"{options.MODEL_NAMES}. Repeatable, to compare.  [default: local]",
        ),
    ] = None,
    strategy: Annotated[
        list[str] | None,
        Option(
            metavar="NAMES",
            help="whole, repeat, quote, retrieve or summaries. Several to compare.  "
            "[default: whole]",
        ),
    ] = None,
    send: options.Send = None,
    lengths: Annotated[
        list[str] | None,
        option(_PLANTING, "LIST", "Like 5m,30m,2h, or 8k,100k tokens. Left out, the whole."),
    ] = None,
    positions: Annotated[
        list[str] | None,
        option(
            _PLANTING,
            "LIST",
            "Names, fractions or times. early+late places each clue.  [default: early,middle,late]",
        ),
    ] = None,
    trials: Annotated[int, option(_PLANTING, "N", "For each length and position.")] = 3,
    kind: Annotated[
        list[str] | None,
        option(
            _PLANTING,
            "NAMES",
            "single, multiple, chain, decoys, corrected, paraphrase, absent or "
            "summary.  [default: single]",
        ),
    ] = None,
    clues: Annotated[int, option(_PLANTING, "N", "In a chain, from 2 to 4.")] = 2,
    facts: Annotated[
        Path | None,
        option(_PLANTING, "FILE", "Your own: a table of fact, question, answer and perhaps clip."),
    ] = None,
    on_screen: Annotated[
        bool,
        option(
            _PLANTING,
            None,
            "Show the lines on the video, in place of speaking them.",
            "--on-screen",
        ),
    ] = False,
    seed: Annotated[int, option(_PLANTING, "N", "Another gives other facts.")] = 0,
    min_recall: Annotated[
        float | None,
        option(None, "RATE", "Fail unless every cell surely reaches this.", parser=options.rate),
    ] = None,
    mask: options.Mask = None,
    out: Annotated[
        Path | None,
        option(OUTPUT, "FOLDER", "Write every trial, plots and a page here, and resume."),
    ] = None,
    keep_media: Annotated[
        bool,
        option(OUTPUT, None, "Keep the planted files, in --out or else needles/.", "--keep-media"),
    ] = False,
    as_json: options.AsJson = False,
    saved: Annotated[Path | None, options.saved_as(".json, .csv or .txt")] = None,
) -> None:
    """Does this model hear a fact spoken early, in the middle and late?

    \b
    mediaqa needle
    mediaqa needle call.mp3 --model gemini:NAME --lengths 5m,30m,2h --trials 20 --out needles/
    mediaqa needle notes.txt --lengths 8k,32k --strategy whole,retrieve
    """
    from mediaqa.report.answers import described
    from mediaqa.report.needle_terminal import print_needle

    output.format_of(saved, (".json", ".csv", ".txt"))
    output.check_outputs([saved], [haystack, facts])
    form: Any = send  # The library checks it.
    result = mediaqa.needle(
        haystack,
        model=_models(calling, model or ["local"]),
        lengths=lengths or None,
        positions=positions or "early,middle,late",
        trials=trials,
        kind=kind or "single",
        strategy=strategy or "whole",
        clues=clues,
        facts=facts,
        on_screen=on_screen,
        seed=seed,
        send=form,
        out=out,
        keep_media=keep_media,
        min_recall=min_recall,
        estimate=calling.estimate,
        progress=output.note,
        channels=listening.channels,
        speakers=listening.speakers,
        language=listening.language,
        asr=listening.asr,
        mask=mask or (),
    )
    output.show(result, print_needle, as_json=as_json)
    if calling.estimate:
        return
    if saved:
        _save(result, saved)
    if result.usage and result.usage.calls and {t.model for t in result.trials} != {"local"}:
        output.note(f"Used: {described(result.usage)}.")
    if out or keep_media:
        output.note(f"Report: {(out or Path('needles')) / 'report.html'}")
    elif not (as_json or saved):
        output.note("For every trial, the plots and a page to listen on, add --out FOLDER.")
    raise Exit(3 if _never_answered(result) else 1 if result.passed is False else 0)


def _models(calling: Calling, given: list[str]) -> list["Model"]:
    """Among several, a server is for those that have one, and each gets a share of the limit."""
    names = list(dict.fromkeys(options.split_at_commas(given)))
    models = [calling.model(name) for name in names]
    served = [one for one in models if not one.name.startswith(("local", "py:"))] or models
    paying = max(sum(name != "local" for name in names), 1)
    return [
        replace(
            one,
            base_url=one.base_url if one in served else None,
            vertex=one.vertex and (len(models) == 1 or one.name.startswith("gemini:")),
            max_cost=one.max_cost and one.max_cost / paying,
        )
        for one in models
    ]


def _never_answered(result: "NeedleResult") -> bool:
    failed = {trial.model for trial in result.trials if trial.outcome == "failed"}
    return bool(failed - {cell.model for cell in result.cells if cell.recall.total})


def _save(result: "NeedleResult", path: Path) -> None:
    from mediaqa.report.needle_files import trials_csv
    from mediaqa.report.needle_terminal import print_needle
    from mediaqa.storage.files import write_atomically

    writers = {".json": output.as_json_text, ".csv": trials_csv}
    writer = writers.get(path.suffix.casefold())
    write_atomically(path, writer(result) if writer else output.as_plain_text(result, print_needle))
    output.note(f"Saved: {path}")
