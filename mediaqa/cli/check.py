"""`mediaqa check`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

import mediaqa
from mediaqa.cli import options, output
from mediaqa.cli.calling import Calling
from mediaqa.cli.options import Checking, Listening, sharing
from mediaqa.errors import InputError


@sharing("calling", Calling, without=("structured", "chunk", "concurrency"))
@sharing("listening", Listening)
@sharing("checking", Checking)
def check(
    calling: Calling,
    listening: Listening,
    checking: Checking,
    summary: Annotated[
        Path | None,
        Option(
            metavar="FILE",
            help="Prose, bullets, 'Field: value' notes, JSON, or summarize's --json. "
            "Left out, the summary that a vendor's --transcript holds.",
        ),
    ] = None,
    recording: Annotated[
        Path | None,
        Argument(metavar="RECORDING", help="Audio or video. May be left out with --transcript."),
    ] = None,
    transcript: Annotated[
        Path | None, Option(metavar="FILE", help="Use this in place of our own listening.")
    ] = None,
    context: Annotated[
        Path | None, Option(metavar="FILE", help="Text that claims may rest on, such as a ticket.")
    ] = None,
    mask: options.Mask = None,
    html: options.Html = None,
    no_audio: options.NoAudio = False,
    no_frames: options.NoFrames = False,
    as_json: options.AsJson = False,
    saved: options.SavedReport = None,
) -> None:
    """Is this summary true to the recording, and what did it lose?

    \b
    mediaqa check call.wav --summary summary.txt --html report.html
    mediaqa check --transcript contact-lens.json
    """
    from mediaqa.formats.saved import read_statements, summary_in
    from mediaqa.formats.textfiles import read_text
    from mediaqa.formats.vendors import vendor_summary
    from mediaqa.local.onnx_models import expect_brief_use
    from mediaqa.report.answers import print_estimate
    from mediaqa.report.terminal import print_check

    judge = checking.judge
    if not judge and (calling != Calling() or checking.judge_claims != "all"):
        raise InputError("Options for a model or its cost need a judge. Add --judge MODEL.")
    output.format_of(saved, output.REPORT_FORMATS)
    lists = options.list_files(checking.must_keep, listening.vocabulary)
    output.check_outputs([html, saved], [recording, summary, transcript, context, *lists])
    if summary is None:
        text, summary = summary_in(transcript), transcript
    else:
        text = read_text(summary, "summary")
        if held := vendor_summary(text, f"The file {summary}"):
            text, transcript = held, transcript or (None if recording else summary)
    try:
        read_statements(text)
    except InputError as error:
        raise InputError(f"{summary}: {error}") from None
    keywords = checking.keywords() | listening.keywords()
    output.progress(f"Checking {summary} against {recording or transcript}...")
    expect_brief_use()
    result = mediaqa.check(
        recording,
        text,
        transcript=transcript,
        context=read_text(context, "context") if context else None,
        judge=calling.model(judge) if judge else None,
        estimate=calling.method,
        mask=mask or (),
        **keywords,
    )
    output.show(result, print_estimate if result.estimate else print_check, as_json=as_json)
    output.note_usage(result)
    if result.estimate:
        return
    output.save_reports(
        result, print_check, saved, html, audio=not no_audio, frames=not no_frames, mask=mask or ()
    )
    raise Exit(0 if result.passed else 1)
