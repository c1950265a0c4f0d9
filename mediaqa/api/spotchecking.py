"""The public call that checks a transcript against its recording, with no reference."""

import json
import math
import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal

from mediaqa.api.arguments import StrPath, listen_options, many
from mediaqa.checks.spot.hearing import Hearing, SampledHearing
from mediaqa.checks.spot.summary import check_cited_times, is_retold, is_untimed_summary
from mediaqa.checks.spot.tokens import lines_of
from mediaqa.checks.spot.transcript import check_transcript
from mediaqa.errors import InputError
from mediaqa.formats.saved import own_result, read_statements
from mediaqa.formats.summary import Statement, read_summary
from mediaqa.formats.textfiles import read_text
from mediaqa.formats.transcripts import is_program_written, read_transcript
from mediaqa.formats.writers import EXTENSIONS, write_segments
from mediaqa.media.recording import Recording, open_recording
from mediaqa.results import Answer, Result, SpotcheckResult, Transcript
from mediaqa.segments import Segment
from mediaqa.storage.files import write_atomically
from mediaqa.text.masking import Patterns, compile_patterns, mask_segments

Kind = Literal["auto", "transcript", "summary"]


def spotcheck(
    recording: StrPath | Transcript,
    transcript: StrPath | Transcript,
    *,
    sample: int | None = None,
    seed: int = 0,
    tolerance: float = 2.0,
    fix: StrPath | None = None,
    kind: Kind = "auto",
    channels: Iterable[str] | None = None,
    speakers: int | None = None,
    language: str | None = None,
    asr: str = "base",
    diarizer: str = "builtin",
    vocabulary: Iterable[str] = (),
    mask: Iterable[str] = (),
) -> SpotcheckResult:
    """Listen to a recording, and name what is wrong with a transcript's times, speakers and words.

    Args:
        recording: An audio or video file, or a result that names one.
        transcript: A file or a transcript. Of a timed summary, the cited times are checked.
        sample: Listen only to this many passages, and to speech that no line can hold.
        seed: Which passages those are.
        tolerance: By how many seconds a line's time may be off.
        fix: Write the transcript here with corrected times and its own words, unmasked, in the
            format of the extension.
        kind: Whether `transcript` is a summary. By default its shape and its words tell.

    The other arguments are those of `transcribe`.
    """
    _check_arguments(sample, tolerance, kind)
    patterns = compile_patterns(many(mask))
    options = listen_options(channels, speakers, language, asr, vocabulary, diarizer)
    media = _open(recording)
    if fix is not None:
        _check_fix(Path(fix), [media.path, transcript])
    given, summary = read_written(transcript, kind, media, patterns)

    hearing: Hearing | None = None
    if given and sample and all(segment.start is not None for segment in given.segments):
        hearing = SampledHearing(media, options, patterns, count=sample, seed=seed)
    hearing = hearing or Hearing(media, options, patterns)
    if given and summary and is_retold(given.segments, hearing.heard.segments):
        given, hearing = None, Hearing(media, options, patterns)
    if given and kind == "auto" and is_untimed_summary(given.segments, hearing.heard.segments):
        raise InputError(
            f"{_name(transcript)} reads like a summary, and cites no time. "
            "Use mediaqa check for its claims, or give --kind transcript."
        )
    if sample and not isinstance(hearing, SampledHearing):
        hearing.notes.append("All was listened to: only a timed transcript can be sampled.")

    if given:
        segments, spans = mask_segments(given.segments, patterns)
        masked = Transcript(segments=segments, masked=(*given.masked, *spans))
        spotted = check_transcript(masked, hearing, tolerance)
    else:
        assert summary
        spotted = check_cited_times(read_statements(summary, patterns)[0], hearing, tolerance)
    if fix is not None:
        own = given.segments if given else _own_words(summary or "", patterns)
        _write(Path(fix), Transcript(recording=media.info, segments=(*spotted.corrected(own),)))
    return spotted.result


def _check_arguments(sample: int | None, tolerance: float, kind: str) -> None:
    if sample is not None and sample < 1:
        raise InputError(f"The sample is {sample}. Give 1 or more passages, or leave it out.")
    if not (math.isfinite(tolerance) and tolerance > 0):
        raise InputError(f"The tolerance is {tolerance}. Give a number of seconds above 0.")
    if kind not in ("auto", "transcript", "summary"):
        raise InputError(f"The kind is {kind!r}. Give auto, transcript or summary.")


def _open(recording: StrPath | Transcript) -> Recording:
    if isinstance(recording, Result) or recording is None:
        if not (recording and recording.recording):
            raise InputError("A spot check listens, so it needs the recording. Give its path.")
        recording = recording.recording.path
    media = open_recording(recording)
    if not media.has_sound:
        raise InputError(f"{media.info.path} has no sound track. Give a recording with sound.")
    return media


def _check_fix(path: Path, inputs: Sequence[StrPath | Transcript]) -> None:
    known = dict.fromkeys((".json", *EXTENSIONS))
    if path.suffix.casefold() not in known:
        raise InputError(f"Cannot tell the format of {path}. End it in {', '.join(known)}.")
    for source in inputs:
        with suppress(OSError):
            if not isinstance(source, Result) and path.samefile(source):
                raise InputError(f"{path} is also an input. Choose another name.")


def _name(source: StrPath | Transcript) -> str:
    return "The transcript" if isinstance(source, Result) else os.fspath(source)


def read_written(
    source: StrPath | Transcript, kind: Kind, media: Recording, patterns: Patterns
) -> tuple[Transcript | None, str | Answer | None]:
    """The source as a transcript and as a timed summary. Where it can be either, both."""
    name = _name(source)
    piped = None
    if not isinstance(source, Result) and _is_pipe(source):
        piped = read_text(source, "transcript")  # A pipe can be read only once.
    summary: str | Answer | None = None
    if kind != "transcript":
        summary = _as_summary(source, piped, sure=kind == "summary", patterns=patterns)
    if kind == "summary" or isinstance(summary, Answer):
        if not summary or not _cited(read_statements(summary, patterns)[0]):
            raise InputError(f"{name} cites no time. Use mediaqa check for its claims.")
        return None, summary
    try:
        given = source if isinstance(source, Result) else read_transcript(source, text=piped)
    except InputError:
        if summary:
            return None, summary
        raise
    segments = _of_recording(given.segments, media, name)
    if not lines_of(segments):
        raise InputError(f"{name} holds no words to listen for. Give a transcript with its words.")
    return Transcript(segments=segments, masked=given.masked), summary


def _is_pipe(path: StrPath) -> bool:
    with suppress(OSError):
        return Path(path).is_fifo()
    return False


def _as_summary(
    source: StrPath | Transcript, piped: str | None, *, sure: bool, patterns: Patterns
) -> str | Answer | None:
    """Subtitles and turns of speakers are transcripts even if none of their words is heard."""
    if isinstance(source, Result):
        if isinstance(source, Answer) or not sure:
            return source if isinstance(source, Answer) else None
        return Answer(task="summarize", segments=source.segments)
    try:
        text = read_text(source, "transcript") if piped is None else piped
        if answer := own_result(text):
            return answer if sure or '"task":' in text else None
        if not sure and ("-->" in text or '"speaker"' in text or is_program_written(text)):
            return None
        statements = read_statements(text, patterns)[0]
    except InputError:
        if sure:
            raise
        return None
    if sure:
        return text
    cited = _cited(statements)
    labels = [statement.field for statement in cited if statement.field]
    turns = len(labels) > len(cited) / 2 and len(set(labels)) <= len(labels) / 2
    return text if cited and not turns else None


def _cited(statements: Sequence[Statement]) -> list[Statement]:
    return [statement for statement in statements if statement.start is not None]


def _of_recording(segments: Sequence[Segment], media: Recording, name: str) -> tuple[Segment, ...]:
    ids = {segment.recording for segment in segments}
    if len(ids) <= 1:
        return tuple(segments)
    wanted = (media.path.name, media.path.stem)
    if ids.isdisjoint(wanted):
        raise InputError(
            f"{name} holds {len(ids)} recordings, and none is called {media.path.stem!r}. "
            "Give one recording's transcript, or name the recording like its id."
        )
    return tuple(segment for segment in segments if segment.recording in wanted)


def _own_words(summary: str | Answer, patterns: Patterns) -> list[Segment]:
    """A summary's statements as segments, unmasked unless masking changes how many there are."""
    masked, written = read_statements(summary, patterns)
    plain = read_summary(written)
    return [
        Segment(
            start=each.start,
            end=each.end,
            tag=each.tag,
            source=each.source,
            text=f"{own.field}: {own.text}" if own.field else own.text,
        )
        for each, own in zip(masked, plain if len(plain) == len(masked) else masked, strict=True)
    ]


def _write(path: Path, fixed: Transcript) -> None:
    if path.suffix.casefold() == ".json":
        write_atomically(path, json.dumps(fixed.model_dump(), indent=2, ensure_ascii=False) + "\n")
    else:
        write_atomically(path, write_segments(fixed, path.suffix, name=path.stem))
