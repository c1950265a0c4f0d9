"""`mediaqa spotcheck`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

import mediaqa
from mediaqa.cli import options, output
from mediaqa.cli.dispatch import OUTPUT
from mediaqa.cli.options import Listening, option, sharing


@sharing("listening", Listening)
def spotcheck(
    listening: Listening,
    recording: Annotated[Path, Argument(metavar="RECORDING", help="Audio or video.")],
    transcript: Annotated[
        Path,
        Argument(
            metavar="TRANSCRIPT",
            help="A transcript or captions in any format, or a summary that cites times.",
        ),
    ],
    sample: Annotated[
        int | None,
        Option(
            metavar="N", help="Listen only to N passages of about 15 s, and to what is left out."
        ),
    ] = None,
    seed: Annotated[int, Option(metavar="N", help="Which passages --sample takes.")] = 0,
    kind: Annotated[
        str, Option(metavar="auto|transcript|summary", help="What the second file is.")
    ] = "auto",
    tolerance: options.Tolerance = 2.0,
    fix: Annotated[
        Path | None,
        option(
            OUTPUT,
            "FILE",
            "Write the transcript with corrected times, unmasked, as .json, .srt, .vtt, .rttm, "
            ".csv or .txt.",
        ),
    ] = None,
    mask: options.Mask = None,
    html: options.Html = None,
    no_audio: options.NoAudio = False,
    as_json: options.AsJson = False,
    saved: options.SavedReport = None,
) -> None:
    """With no reference: are this transcript's times, speakers and words right?

    \b
    mediaqa spotcheck call.wav call.vtt --fix fixed.vtt --html report.html
    mediaqa spotcheck webinar.mp4 captions.srt --sample 12
    """
    from mediaqa.report.spotcheck import print_spotcheck

    read_as: Any = kind  # The library checks it.
    output.format_of(saved, output.REPORT_FORMATS)
    lists = options.list_files(listening.vocabulary)
    output.check_outputs([fix, html, saved], [recording, transcript, *lists])
    output.progress(f"Checking {transcript} against {recording}...")
    result = mediaqa.spotcheck(
        recording,
        transcript,
        sample=sample,
        seed=seed,
        tolerance=tolerance,
        fix=fix,
        kind=read_as,
        mask=mask or (),
        **listening.keywords(),
    )
    output.show(result, print_spotcheck, as_json=as_json)
    if fix:
        output.note(f"Corrected times: {fix}")
    output.save_reports(result, print_spotcheck, saved, html, audio=not no_audio, mask=mask or ())
    raise Exit(0 if result.passed else 1)
