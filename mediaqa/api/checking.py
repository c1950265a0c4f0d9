"""The public call that checks a summary.

What only some checks use is imported where it is needed, since a short check is mostly start-up.
"""

import math
import os
from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Literal

from mediaqa.api.arguments import StrPath, listen_options, many, masked_context, masked_items
from mediaqa.api.sharing import reopened
from mediaqa.checks.ear import Ear
from mediaqa.checks.summary import CheckOptions, check_summary
from mediaqa.errors import InputError
from mediaqa.formats.saved import own_result, read_statements, summary_in
from mediaqa.formats.summary import Statement
from mediaqa.formats.vendors import vendor_summary
from mediaqa.local.listening import ListenOptions
from mediaqa.local.second_listen import SecondListen
from mediaqa.media.recording import Recording, open_recording
from mediaqa.results import Answer, CheckResult, Finding, Result, Transcript
from mediaqa.tasks.transcribe import transcribe_locally, with_parties
from mediaqa.text.masking import Patterns, compile_patterns, holds_card, mask_segments

if TYPE_CHECKING:
    from mediaqa.tasks.session import Method, Model

_LISTENERS = {"normal": "base", "careful": "small"}


def check(
    recording: StrPath | Transcript | None,
    summary: str | Answer | None = None,
    *,
    transcript: StrPath | Transcript | None = None,
    channels: Iterable[str] | None = None,
    context: str | None = None,
    must_keep: Iterable[str] = (),
    ignore_fields: Iterable[str] = (),
    tolerance: float = 2.0,
    strict: bool = False,
    effort: Literal["normal", "careful"] = "normal",
    judge: "str | Model | None" = None,
    judge_claims: Literal["all", "unclear"] = "all",
    estimate: "Method | None" = None,
    speakers: int | None = None,
    language: str | None = None,
    asr: str = "base",
    diarizer: str = "builtin",
    vocabulary: Iterable[str] = (),
    mask: Iterable[str] = (),
) -> CheckResult:
    """Check each claim of a summary against a recording, and find the details that it lost.

    Args:
        recording: An audio or video file; a result of `transcribe`; or `None` with `transcript`.
        summary: The summary's text: prose, bullets, `Field: value` notes or JSON. A result of
            `summarize` or `ask`, or its JSON, is checked as its segments. Left out, it is the
            one that a vendor's `transcript` file holds.
        transcript: A file or a transcript that replaces our own listening.
        context: Text that claims may rest on besides the call, such as a ticket.
        must_keep: Values, phrases, or kinds (`amount`, `reference`, `promise`, `date`, `time`,
            `name`) that the summary must hold.
        ignore_fields: Fields of the summary to leave unchecked.
        tolerance: By how many seconds a cited time may be off.
        strict: Also fail on unclear claims and on any lost detail.
        effort: `careful` takes longer: it listens with Whisper small for base, and reads more.
        judge: A stronger model to hand claims to, after the local check.
        judge_claims: Which claims it gets.
        estimate: Do the local check, and only estimate what the judge would use.

    The other arguments are those of `transcribe`.
    """
    patterns = compile_patterns(many(mask))
    summary = summary_in(transcript) if summary is None else summary
    if isinstance(summary, str):
        summary = own_result(summary) or vendor_summary(summary, "The summary") or summary
    statements, written = read_statements(summary, patterns)
    if estimate and not judge:
        raise InputError("Only a judge costs money. Name one with --judge, or do not estimate.")
    second_judge = None
    if judge:
        from mediaqa.api.judging import SecondJudge

        second_judge = SecondJudge(judge, judge_claims, estimate, patterns)
    options = _check_options(context, must_keep, ignore_fields, tolerance, strict, patterns)
    if effort not in _LISTENERS:
        raise InputError(f"The effort is {effort!r}. Give normal or careful.")
    options, asr = replace(options, effort=effort), _LISTENERS[effort] if asr == "base" else asr
    listening = listen_options(channels, speakers, language, asr, vocabulary, diarizer)
    heard, ear, opened = _hear(recording, transcript, listening, patterns)
    if opened and opened.pictures:
        from mediaqa.tasks.seeing import see, with_picture

        if picture := see(opened, patterns):
            heard, options = with_picture(heard, opened, picture), replace(options, picture=picture)
    if isinstance(summary, Answer) and not summary.settings.get("segments"):
        options = replace(options, segmented=False)
    if isinstance(summary, Answer) and summary.task == "ask":
        result = _check_answer(statements, heard, ear, options)
    else:
        result = check_summary(statements, heard, ear, options)
    if isinstance(summary, Answer):
        result = _with_origin(result, summary)
    if second_judge:
        result = second_judge.reconsider(result, statements, options.context, opened, transcript)
    if not holds_card(written):
        return result
    message = "The summary holds a full card number. Keep only its last four digits."
    findings = (Finding(code="card-in-summary", message=message), *result.findings)
    return result.model_copy(update={"findings": findings})


def _check_answer(
    statements: list[Statement], heard: Transcript, ear: Ear | None, options: CheckOptions
) -> CheckResult:
    """An answer need not retell the call, so it can lose only what it must keep."""
    result = check_summary(statements, heard, ear, replace(options, strict=False))
    doubted = options.strict and any(claim.verdict == "unclear" for claim in result.claims)
    update = {
        "lost": tuple(detail for detail in result.lost if detail.required),
        "settings": result.settings | {"strict": options.strict},
        "passed": result.passed and not doubted,
    }
    return result.model_copy(update=update)


def _with_origin(result: CheckResult, summary: Answer) -> CheckResult:
    """The check, with how its summary was made."""
    authors = {job: name for job, name in summary.models.items() if job != "listener"}
    update = {
        "models": result.models | authors,
        "settings": result.settings | {"summary": summary.settings},
        "findings": tuple(dict.fromkeys((*summary.findings, *result.findings))),
        "prompts": summary.prompts,
        "replies": summary.replies,
    }
    return result.model_copy(update=update)


def _check_options(
    context: str | None,
    must_keep: Iterable[str],
    ignore_fields: Iterable[str],
    tolerance: float,
    strict: bool,
    patterns: Patterns,
) -> CheckOptions:
    if not (math.isfinite(tolerance) and tolerance >= 0):
        raise InputError(f"The tolerance is {tolerance}. Give a number of seconds, 0 or more.")
    return CheckOptions(
        context=masked_context(context, patterns),
        must_keep=masked_items(must_keep, patterns),
        tolerance=tolerance,
        ignore_fields=many(ignore_fields),
        strict=strict,
    )


def _hear(
    source: StrPath | Transcript | None,
    given: StrPath | Transcript | None,
    options: ListenOptions,
    patterns: Patterns,
) -> tuple[Transcript, Ear | None, Recording | None]:
    """The transcript to check against, a way back to the sound if there is any, and the file."""
    if isinstance(source, Transcript):
        info, given = source.recording, given or source
        recording = reopened(info) if info and os.path.isfile(info.path) else None  # noqa: PTH113
    else:
        recording = None if source is None else open_recording(source)
    if given is not None:
        transcript = _adopt(given, recording, options, patterns)
    elif recording:
        transcript = transcribe_locally(recording, options, patterns)
    else:
        raise InputError("There is nothing to check against. Give a recording or a transcript.")
    if not recording or not recording.has_sound:
        return transcript, None, recording
    listener = SecondListen(recording, asr=options.asr, language=transcript.language)
    return transcript, Ear(listener, transcript_is_ours="listener" in transcript.models), recording


def _adopt(
    given: StrPath | Transcript,
    recording: Recording | None,
    options: ListenOptions,
    patterns: Patterns,
) -> Transcript:
    """A user's transcript, masked, and timed by the recording if it has no times of its own."""
    from mediaqa.checks.alignment import with_times
    from mediaqa.formats.transcripts import read_transcript, spoken_in_one_recording

    if isinstance(given, Result):
        transcript = spoken_in_one_recording(given, "The transcript")
    else:
        transcript = spoken_in_one_recording(read_transcript(given), f"The transcript {given}")
    if isinstance(transcript, Answer):
        raise InputError("A summary or an answer is no transcript. Give it as the summary.")
    segments = transcript.segments
    if recording and any(segment.start is None for segment in segments):
        segments = with_times(segments, transcribe_locally(recording, options, patterns).segments)
    segments, spans = mask_segments(segments, patterns)
    models = {}
    if recording and transcript.recording and transcript.recording.sha256 == recording.info.sha256:
        # Our own transcript of these very bytes, unless its words were edited since.
        intact = all(s.text == " ".join(word.text for word in s.words) for s in segments)
        models = {k: v for k, v in transcript.models.items() if k == "listener" and intact}
    adopted = Transcript(
        recording=recording.info if recording else None,
        models=models,
        settings={"transcript": "given", **({"asr": options.asr} if recording else {})},
        language=options.language or transcript.language,
        segments=segments,
        findings=tuple(f for f in transcript.findings if f.start is not None),
        masked=tuple(dict.fromkeys((*transcript.masked, *spans))),
    )
    return with_parties(adopted, rename=False)
