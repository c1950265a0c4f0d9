"""`mediaqa parse`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from mediaqa.cli import options, output
from mediaqa.errors import InputError


def parse(
    reply: Annotated[
        Path,
        Argument(metavar="FILE", help="Any transcript or saved reply, or - for standard input."),
    ],
    duration: Annotated[
        str | None,
        Option(metavar="TIME", help="The recording's length, such as 95 or 1:35, to test times."),
    ] = None,
    as_json: options.AsJson = False,
    saved: Annotated[
        Path | None,
        options.saved_as(".json, .srt, .vtt, .rttm, .csv or .txt, unmasked, and do not print it"),
    ] = None,
) -> None:
    """Turn a saved reply, or a transcript in any format, into segments.

    \b
    mediaqa parse reply.txt --duration 1:35 -o call.vtt
    mediaqa parse deepgram.json -o call.csv
    """
    from mediaqa.formats.replies import masked
    from mediaqa.formats.textfiles import read_standard_input
    from mediaqa.formats.transcripts import parse_file, parse_text
    from mediaqa.report.terminal import print_transcript

    output.format_of(saved, output.SEGMENT_FORMATS)
    output.check_outputs([saved], [reply])
    seconds = None if duration is None else _seconds(duration)
    if piped := str(reply) == "-":
        result = parse_text(read_standard_input("reply"), duration=seconds)
    else:
        result = parse_file(reply, duration=seconds)
    if saved:
        output.save(result, saved, name=None if piped else reply.stem)
    if as_json or not saved:
        output.show(masked(result), print_transcript, as_json=as_json)


def _seconds(duration: str) -> float:
    from mediaqa.formats.times import parse_time

    try:
        return parse_time(duration) or float(duration)
    except ValueError:
        raise InputError(
            f"The duration {duration!r} is not a length. Give seconds, such as 95, or 1:35."
        ) from None
