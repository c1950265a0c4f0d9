"""`mediaqa transcribe`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument

import mediaqa
from mediaqa.cli import options, output
from mediaqa.cli.calling import Calling
from mediaqa.cli.options import Listening, option, sharing

_WRITING = "Writing"


@sharing("calling", Calling)
@sharing("listening", Listening)
def transcribe(
    recording: Annotated[Path, Argument(metavar="RECORDING", help="Audio or video.")],
    calling: Calling,
    listening: Listening,
    model: options.ModelName = "local",
    style: Annotated[
        str, option(_WRITING, "verbatim|cleaned", "With or without fillers and false starts.")
    ] = "verbatim",
    spelling: Annotated[
        str | None, option(_WRITING, "NAME", "Such as British or 'Latin script'.")
    ] = None,
    diarize: Annotated[
        str,
        option(
            _WRITING,
            "auto|local|none",
            "Who labels the speakers. With auto, the model if it is known to be able to.",
        ),
    ] = "auto",
    roles: Annotated[
        str | None, option(_WRITING, "A,B", "Labels in place of Speaker 1, 2.")
    ] = None,
    no_names: Annotated[
        bool, option(_WRITING, None, "Put no name beside a speaker.", "--no-names")
    ] = False,
    prompt: options.PromptFile = None,
    mask: options.Mask = None,
    as_json: options.AsJson = False,
    saved: options.SavedSegments = None,
) -> None:
    """What is said, by whom and when?

    \b
    mediaqa transcribe call.wav --channels Customer,Agent -o call.json
    mediaqa transcribe call.mp3 --model gemini:NAME -o call.vtt
    """
    from mediaqa.report.terminal import print_transcript

    output.format_of(saved, output.SEGMENT_FORMATS)
    lists = options.list_files(listening.vocabulary)
    output.check_outputs([saved], [recording, prompt, *lists])
    choices: dict[str, Any] = {"style": style, "diarize": diarize}  # The library checks them.
    output.progress(f"Listening to {recording}...")
    result = mediaqa.transcribe(
        recording,
        model=calling.model(model),
        mask=mask or (),
        spelling=spelling,
        roles=roles or (),
        names=not no_names,
        prompt=prompt,
        estimate=calling.method,
        **choices,
        **listening.keywords(),
    )
    output.deliver(result, print_transcript, saved, as_json=as_json)
