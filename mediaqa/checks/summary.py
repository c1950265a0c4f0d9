"""Check a whole summary: its claims, what it lost, and whether it passes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from mediaqa.checks.claims import ClaimChecker
from mediaqa.checks.ear import Ear
from mediaqa.checks.key_details import KeyDetail, key_details
from mediaqa.checks.lost import Kept, as_lost, left_out, said_in_thirds
from mediaqa.checks.must_keep import Audit
from mediaqa.checks.segment_summary import segment_findings
from mediaqa.formats.summary import Statement
from mediaqa.local.device import single_threaded_numpy
from mediaqa.local.judge import JUDGE, load_judge
from mediaqa.local.retrieval import RETRIEVER
from mediaqa.pictures import Picture
from mediaqa.results import FLAGS, CheckResult, Claim, Finding, LostDetail, Transcript
from mediaqa.text.language import guess_language, with_digits
from mediaqa.text.shorthand import written_out

_MOST_LOST = 12


@dataclass(frozen=True)
class CheckOptions:
    """What a summary is held to. All text is already masked."""

    context: str | None = None
    must_keep: tuple[str, ...] = ()
    tolerance: float = 2.0
    ignore_fields: tuple[str, ...] = ()
    strict: bool = False
    effort: str = "normal"
    picture: Picture | None = None
    segmented: bool = True
    """Whether its time ranges may be meant to divide the recording."""


@single_threaded_numpy()
def check_summary(
    statements: Sequence[Statement], transcript: Transcript, ear: Ear | None, options: CheckOptions
) -> CheckResult:
    """Hold statements against a transcript, going back to the sound through `ear`."""
    spoken = transcript.language or guess_language(" ".join(s.text for s in transcript.segments))
    written = guess_language(" ".join(f"{s.field or ''} {s.text}" for s in statements))
    english = written == "en" and (spoken == "en" or not transcript.segments)
    checker = ClaimChecker(
        _in_digits(transcript, spoken),
        judge=load_judge() if english else None,
        ear=ear,
        context=options.context,
        tolerance=options.tolerance,
        ignore_fields=options.ignore_fields,
        hasty=options.effort != "careful",
    )
    own_language = spoken if written == "und" else written
    statements = [replace(s, text=with_digits(s.text, own_language)) for s in statements]
    video = None
    if options.picture:
        from mediaqa.checks.picture.screen import Screen
        from mediaqa.checks.picture.sources import VideoChecker

        screen = Screen(
            options.picture, load_judge() if written == "en" else None, options.tolerance
        )
        video = VideoChecker(checker, screen, options.tolerance)
    claims = tuple(map((video or checker).check, statements))
    if ear and not video:
        claims = tuple(map(_without_picture, statements, claims))
    details = key_details(checker.call, english=english)
    audit, lost = _losses(statements, checker, transcript, options.must_keep, details)
    findings = [
        *transcript.findings,
        *(finding for each in checker.examined for finding in each.settled.findings),
        *audit.findings,
    ]
    if not english:
        message = "The judge reads only English, so values were compared and the rest is unclear."
        findings.append(Finding(code="language-not-judged", message=message))
    missed = any(item.status in ("lost", "wrong-value") for item in audit.items)
    result = CheckResult(
        recording=transcript.recording,
        models=transcript.models
        | {"retriever": str(RETRIEVER.repo)}
        | ({"judge": str(JUDGE.repo)} if english else {}),
        settings=transcript.settings
        | {
            "tolerance": options.tolerance,
            "ignore_fields": [*options.ignore_fields],
            "strict": options.strict,
            "effort": options.effort,
        },
        language=transcript.language,
        segments=transcript.segments,
        findings=tuple(dict.fromkeys(findings)),
        masked=transcript.masked,
        claims=claims,
        lost=tuple(lost),
        details=said_in_thirds(details, checker.call, audit.duration),
        must_keep=tuple(audit.items),
        passed=claims_pass(claims, options.strict) and not missed and not (options.strict and lost),
        picture=options.picture,
    )
    if not options.segmented:
        return result
    timing = segment_findings(statements, result, video.shown if video else {})
    return result.model_copy(update={"findings": (*result.findings, *timing)})


def claims_pass(claims: Sequence[Claim], strict: bool) -> bool:
    """Whether some claim is supported and none fails."""
    verdicts = {claim.verdict for claim in claims}
    return "supported" in verdicts and verdicts.isdisjoint((*FLAGS, *["unclear"] * strict))


def _in_digits(transcript: Transcript, language: str) -> Transcript:
    segments = [
        segment
        if (text := with_digits(segment.text, language)) == segment.text
        else segment.model_copy(update={"text": text, "words": ()})
        for segment in transcript.segments
    ]
    return transcript.model_copy(update={"segments": tuple(segments)})


def _without_picture(statement: Statement, claim: Claim) -> Claim:
    """A claim about a recording that is known to be sound alone."""
    about_it = statement.source in ("seen", "both") and statement.tag != "CONTEXT"
    if not about_it or claim.verdict != "unclear":
        return claim
    reason = "it is marked as seen, but the recording has no picture"
    return claim.model_copy(update={"verdict": "unsupported", "kind": "invented", "reason": reason})


def _losses(
    statements: Sequence[Statement],
    checker: ClaimChecker,
    transcript: Transcript,
    must_keep: Sequence[str],
    details: Sequence[KeyDetail],
) -> tuple[Audit, list[LostDetail]]:
    call, examined = checker.call, checker.examined
    texts = [
        written_out(f"{s.field}: {s.text}" if s.field else s.text, call.words) for s in statements
    ]
    misstated = [place for each in examined for place in each.outcome.instead]
    kept = Kept(
        texts,
        answered={*misstated, *(place for each in examined for place in each.settled.answered)},
        cited={turn for each in examined for turn in each.outcome.turns[:2]},
    )
    duration = transcript.recording.duration if transcript.recording else None
    audit = Audit(call, kept, checker.examiner.reader if checker.examiner else None, duration)
    for item in must_keep:
        audit.check(item, details, misstated)
    missing = list(dict.fromkeys([*audit.required, *left_out(details, kept, call)]))
    others = [
        detail
        for detail in as_lost(missing, audit.required, call, duration)
        if detail.required or all(detail.quote != item.quote for item in audit.lost)
    ]
    required = sum(detail.required for detail in others)
    return audit, [*audit.lost, *others[: max(required, _MOST_LOST)]]
