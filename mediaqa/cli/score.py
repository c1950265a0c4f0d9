"""`mediaqa score`."""

import gc
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

import mediaqa
from mediaqa.cli import options, output
from mediaqa.cli.dispatch import OUTPUT
from mediaqa.cli.options import option
from mediaqa.errors import InputError

_OBJECTS_BETWEEN_COLLECTIONS = 200_000
"""Tokens form no cycles, and searching them for some took a fifth of the time."""


def _limit(what: str) -> Any:
    return option("Gates", "RATE", f"Fail above this {what}.", parser=options.rate)


def score(
    reference: Annotated[
        Path,
        Argument(
            metavar="REFERENCE",
            help='A transcript in any format, a folder, or a pattern: "calls/*.rttm".',
        ),
    ],
    hypothesis: Annotated[
        list[Path],
        Argument(metavar="HYPOTHESIS", help="The same. Several are compared with each other too."),
    ],
    normalize: Annotated[
        str,
        Option(
            metavar="none|basic|spoken",
            help="basic ignores case and punctuation. spoken also ignores fillers and markers, "
            "and takes spoken and written values as equal.",
        ),
    ] = "spoken",
    collar: Annotated[
        float, Option(metavar="SECONDS", help="Left out of DER on each side of a boundary.")
    ] = 0.0,
    uem: Annotated[
        Path | None, Option(metavar="FILE", help="The stretches that DER scores.")
    ] = None,
    tolerance: options.Tolerance = 2.0,
    max_wer: Annotated[float | None, _limit("word error rate, such as 0.1 or 10%")] = None,
    max_cer: Annotated[float | None, _limit("character error rate")] = None,
    max_numbers: Annotated[float | None, _limit("share of numbers wrong")] = None,
    max_dates: Annotated[float | None, _limit("share of dates wrong")] = None,
    max_names: Annotated[float | None, _limit("share of names wrong")] = None,
    max_der: Annotated[float | None, _limit("diarization error rate")] = None,
    max_cpwer: Annotated[float | None, _limit("word error rate by speaker")] = None,
    max_wrong_speaker: Annotated[float | None, _limit("share of words misattributed")] = None,
    max_turns: Annotated[float | None, _limit("share of turn changes missed")] = None,
    max_times: Annotated[float | None, _limit("share of starts beyond the tolerance")] = None,
    language: Annotated[
        str | None,
        Option(metavar="CODE", help="For fillers and number words. Left out, it is guessed."),
    ] = None,
    mask: options.Mask = None,
    html: options.Html = None,
    audio: Annotated[
        Path | None, option(OUTPUT, "FILE|FOLDER", "The recordings, for the report to play.")
    ] = None,
    as_json: options.AsJson = False,
    saved: options.SavedReport = None,
) -> None:
    """How far is this transcript from my reference?

    \b
    mediaqa score reference.txt whisper.json
    mediaqa score references/ old/ new/ --max-wer 0.1 --html report.html
    """
    from mediaqa.api.scoring.files import files_in
    from mediaqa.report.score_terminal import print_score

    extension = output.format_of(saved, output.REPORT_FORMATS)
    if audio and not html and extension != ".html":
        raise InputError("--audio is played in the report. Add --html FILE.")
    inputs = [file for source in (reference, *hypothesis) for file in files_in(source)]
    recordings = files_in(audio, media=True) if audio else ()
    output.check_outputs([html, saved], [*inputs, *recordings, uem])
    limits = {
        "wer": max_wer,
        "cer": max_cer,
        "numbers": max_numbers,
        "dates": max_dates,
        "names": max_names,
        "der": max_der,
        "cpwer": max_cpwer,
        "wrong_speaker": max_wrong_speaker,
        "turns": max_turns,
        "times": max_times,
    }
    style: Any = normalize  # The library checks it.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    result = mediaqa.score(
        reference,
        *hypothesis,
        normalize=style,
        collar=collar,
        uem=uem,
        tolerance=tolerance,
        limits={measure: limit for measure, limit in limits.items() if limit is not None},
        audio=audio,
        language=language,
        mask=mask or (),
    )
    output.show(result, print_score, as_json=as_json)
    if audio:
        output.progress("Listening for card numbers to silence in the report...")
    output.save_reports(result, print_score, saved, html, audio=True, mask=mask or ())
    raise Exit(0 if result.passed else 1)
