"""`mediaqa summarize` and `mediaqa ask`."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

import mediaqa
from mediaqa.cli import options, output
from mediaqa.cli.calling import Calling
from mediaqa.cli.dispatch import CHECKING, OUTPUT
from mediaqa.cli.options import Listening, option, sharing
from mediaqa.errors import InputError

if TYPE_CHECKING:
    from mediaqa.results import Answer

Source = Annotated[
    Path, Argument(metavar="SOURCE", help="Audio, video, a transcript or a plain document.")
]


@dataclass(frozen=True)
class Asking:
    """The options that the two commands share."""

    model: options.ModelName = "local"
    context: Annotated[
        Path | None, Option(metavar="FILE", help="Text that helps, such as a ticket.")
    ] = None
    prompt: options.PromptFile = None
    transcript: Annotated[
        Path | None, Option(metavar="FILE", help="Send this in place of the recording.")
    ] = None
    send: options.Send = None
    mask: options.Mask = None
    check: Annotated[
        bool, option(CHECKING, None, "Check the result against the source.", "--check")
    ] = False
    must_keep: options.MustKeep = None
    strict: options.Strict = False
    html: Annotated[Path | None, option(OUTPUT, "FILE", "Write the check as a report.")] = None
    no_audio: options.NoAudio = False
    no_frames: options.NoFrames = False
    as_json: options.AsJson = False
    saved: options.SavedSegments = None


@sharing("calling", Calling)
@sharing("listening", Listening)
@sharing("asking", Asking)
def summarize(
    source: Source,
    asking: Asking,
    listening: Listening,
    calling: Calling,
    segments: Annotated[
        int | None,
        Option(metavar="N", help="At most N timed sentences, in place of a call summary."),
    ] = None,
) -> None:
    """What was the reason, the outcome and what was promised?

    \b
    mediaqa summarize call.wav --must-keep reference,amount
    mediaqa summarize meeting.mp4 --segments 6 --context ticket.txt --check
    """
    _run(partial(mediaqa.summarize, source, segments=segments), source, asking, listening, calling)


@sharing("calling", Calling)
@sharing("listening", Listening)
@sharing("asking", Asking)
def ask(
    source: Source,
    question: Annotated[str, Argument(metavar="QUESTION", help="What you want to know.")],
    asking: Asking,
    listening: Listening,
    calling: Calling,
    strategy: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="whole, repeat, quote, retrieve or summaries: see mediaqa needle. "
            "Left out, a long source is asked about in parts.",
        ),
    ] = None,
) -> None:
    """Answer a question, saying where each statement comes from.

    \b
    mediaqa ask call.wav "Was a refund promised?"
    """
    way: Any = strategy
    _run(partial(mediaqa.ask, source, question, strategy=way), source, asking, listening, calling)


def _run(
    task: Callable[..., "Answer"],
    source: Path,
    asking: Asking,
    listening: Listening,
    calling: Calling,
) -> None:
    from mediaqa.formats.textfiles import read_text
    from mediaqa.report.answers import print_answer
    from mediaqa.report.terminal import print_check
    from mediaqa.tasks.sources import Text, open_source

    if not asking.check and (asking.html or asking.strict):
        raise InputError("--html and --strict are about the check. Add --check.")
    output.format_of(asking.saved, output.SEGMENT_FORMATS)
    lists = options.list_files(asking.must_keep, listening.vocabulary)
    inputs = [source, asking.context, asking.prompt, asking.transcript, *lists]
    output.check_outputs([asking.html, asking.saved], inputs)
    shared: dict[str, Any] = {
        "context": read_text(asking.context, "context") if asking.context else None,
        "must_keep": options.must_keep_items(asking.must_keep),
        "transcript": asking.transcript,
        "mask": asking.mask or (),
        **listening.keywords(),
    }
    model = calling.model(asking.model)
    output.progress(f"Asking {model.name} about {source}...")
    answer = task(
        model=model, prompt=asking.prompt, send=asking.send, estimate=calling.method, **shared
    )
    checking = asking.check and bool(answer.segments)
    if checking and asking.as_json:  # The check is then the one result that is printed.
        if asking.saved:
            output.save(answer, asking.saved)
        output.note_usage(answer)
    else:
        output.deliver(answer, print_answer, asking.saved, as_json=asking.as_json)
    if not checking:
        if asking.check and not answer.estimate:
            output.note("The reply states nothing, so there is nothing to check.")
        return
    recording: Path | None = source
    if isinstance(opened := open_source(source, ()), Text):
        recording, shared["transcript"] = None, opened.transcript
    result = mediaqa.check(recording, answer, strict=asking.strict, **shared)
    result = result.model_copy(update={"usage": answer.usage})
    if not (asking.as_json or asking.saved):
        print()
    output.show(result, print_check, as_json=asking.as_json)
    output.save_reports(
        result,
        print_check,
        None,
        asking.html,
        audio=not asking.no_audio,
        frames=not asking.no_frames,
        mask=shared["mask"],
    )
    raise Exit(0 if result.passed else 1)
