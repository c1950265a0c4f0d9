"""From a summary's statement to a claim with a verdict: its tag, its field and its cited time."""

from collections.abc import Collection
from dataclasses import replace
from functools import cached_property, partial

from mediaqa.checks import doubts, fields
from mediaqa.checks.call import Call, context_segments
from mediaqa.checks.ear import Ear
from mediaqa.checks.examiner import Examination, Examiner
from mediaqa.checks.outcome import Outcome
from mediaqa.checks.redaction import redacted_spot
from mediaqa.formats.summary import QUESTION, UNDETERMINED, Statement
from mediaqa.formats.times import clock
from mediaqa.local.judge import Judge
from mediaqa.results import Claim, Transcript
from mediaqa.segments import Segment
from mediaqa.text.words import words_of

_MOST_EVIDENCE = 3


class ClaimChecker:
    """Checks the statements of one summary against one transcript."""

    def __init__(
        self,
        transcript: Transcript,
        *,
        judge: Judge | None,
        ear: Ear | None,
        context: str | None,
        tolerance: float,
        ignore_fields: Collection[str],
        hasty: bool,
    ) -> None:
        self.call = Call(transcript.segments, findings=transcript.findings)
        self._examiner_of = partial(Examiner, judge=judge, hasty=hasty)
        self.examiner = self._examiner_of(self.call, ear=ear) if self.call.turns else None
        self.examined: list[Examination] = []
        """Every statement that was held against the call."""
        self._transcript = transcript
        self._ear = ear
        self._context = [s for s in context_segments(context or "") if s.text]
        self._tolerance = tolerance
        self._ignore_fields = ignore_fields

    def check(self, statement: Statement) -> Claim:
        """Decide one statement."""
        outcome, evidence = self._decide(statement)
        return Claim(
            line=statement.line,
            text=f"{statement.field}: {statement.text}" if statement.field else statement.text,
            tag=statement.tag,
            start=statement.start,
            end=statement.end,
            verdict=outcome.verdict,
            kind=outcome.kind,
            confidence=outcome.confidence,
            reason=outcome.reason,
            by_ear=outcome.by_ear,
            evidence=tuple(evidence[:_MOST_EVIDENCE]),
        )

    @cached_property
    def _in_context(self) -> Examiner:
        return self._examiner_of(Call(self._context, title="context"))

    @cached_property
    def _in_both(self) -> Examiner:
        return self._examiner_of(Call([*self._transcript.segments, *self._context]), ear=self._ear)

    def _decide(self, statement: Statement) -> tuple[Outcome, list[Segment]]:
        if fields.is_ignored(statement, self._ignore_fields):
            return Outcome("skipped", "you chose to ignore this field"), []
        if statement.field in (QUESTION, UNDETERMINED):
            return Outcome("skipped", "it says what is not known, and claims nothing"), []
        if statement.tag == "ASSUMPTION":
            return Outcome("assumed", "the summary marks this as an assumption; confirm it"), []
        if statement.tag == "CONTEXT":
            if not self._context:
                return Outcome("unclear", "it rests on a context, and none was given"), []
            return self._against(self._in_context, statement)
        if statement.source == "seen":
            return Outcome("unclear", "it is about the picture, and only sound is checked"), []
        if fields.is_opinion(statement):
            skipped = Outcome("skipped", "an assessment, not something that was said")
            return self._from_context(statement) or (skipped, [])
        outcome, evidence = self._against_call(statement)
        if outcome.verdict == "supported":
            return self._at_cited_time(statement, outcome, evidence)
        is_record = not statement.tag and fields.is_record(statement)
        if is_record and not self._misquotes(outcome):
            skipped = Outcome("skipped", "a record field, which the call does not mention")
            return self._from_context(statement, even_denied=True) or (skipped, [])
        if outcome.flagged and self.examiner:
            spot = redacted_spot(self.examined[-1], self.call, self._transcript.findings)
            if spot:
                reason = "the call is redacted, and this detail could be among what was taken out"
                outcome = Outcome("unclear", reason, kind=outcome.kind)
                evidence = [*dict.fromkeys([spot, *evidence])]
                backed = None if statement.tag == "MEDIA" else self._from_context(statement)
                return backed or (outcome, evidence)
        if outcome.verdict == "contradicted" and not self._context:
            return outcome, evidence
        if backed := self._from_context(statement, may_join=outcome.verdict != "contradicted"):
            if outcome.verdict == "contradicted":
                reason = f"{outcome.reason}; the context agrees with the summary"
                return replace(outcome, reason=reason), evidence
            if statement.tag != "MEDIA":
                return backed
            reason = "only the context says so, not the recording"
            return Outcome("unsupported", reason, kind="invented"), [*evidence[:1], *backed[1]]
        if outcome.verdict != "unsupported":
            return outcome, evidence
        if fields.is_impression(statement) and self.examiner:
            return Outcome("unclear", "an impression that nobody puts into words"), evidence
        if blank := doubts.blank_spot(outcome, self.call, self._transcript.findings):
            reason = f"{outcome.reason}, but it could lie where words are missing"
            shown = [*dict.fromkeys([blank, *evidence])]
            return Outcome("unclear", reason, kind=outcome.kind, by_ear=True), shown
        return outcome, evidence

    def _misquotes(self, outcome: Outcome) -> bool:
        """Whether a field holds a slip of a value that the call does give."""
        mismatches = self.examined[-1].details.mismatches if self.examiner else []
        near = any(rival.near for mismatch in mismatches for rival in mismatch.rivals)
        return near and outcome.verdict in ("contradicted", "unclear")

    def _against(self, examiner: Examiner, statement: Statement) -> tuple[Outcome, list[Segment]]:
        examination = examiner.examine(statement.text, statement.field)
        outcome = examination.outcome
        if examiner is self.examiner:
            self.examined.append(examination)
        outcome = doubts.with_party_doubt(
            outcome, examination.statement, examiner.call, self._transcript.findings
        )
        return outcome, [examiner.call.turns[turn] for turn in dict.fromkeys(outcome.turns)]

    def _against_call(self, statement: Statement) -> tuple[Outcome, list[Segment]]:
        if self.examiner:
            return self._against(self.examiner, statement)
        return Outcome("unsupported", "no words are heard in the recording", kind="invented"), []

    def _from_context(
        self, statement: Statement, *, may_join: bool = False, even_denied: bool = False
    ) -> tuple[Outcome, list[Segment]] | None:
        """The context's verdict if it backs the statement, alone or, with `may_join`, together
        with the call."""
        if not self._context:
            return None
        outcome, evidence = self._against(self._in_context, statement)
        if outcome.verdict == "supported":
            return replace(outcome, reason="the context says so; the call does not"), evidence
        has_field = set(words_of(statement.field or "?")) <= self._in_context.call.words
        if even_denied and has_field and outcome.verdict == "contradicted":
            return outcome, evidence
        if may_join and self.examiner:
            outcome, evidence = self._against(self._in_both, statement)
            if outcome.verdict == "supported" and any(quote.tag for quote in evidence):
                return replace(outcome, reason="the call and the context together say so"), evidence
        return None

    def _at_cited_time(
        self, statement: Statement, outcome: Outcome, evidence: list[Segment]
    ) -> tuple[Outcome, list[Segment]]:
        if statement.source == "both":
            return Outcome("unclear", "the sound says so, but the picture is not checked"), evidence
        if statement.start is None or not self.examiner:
            return outcome, evidence
        said = evidence[0].start
        if said is None:
            reason = "the call says so, but the transcript has no times to check the cited one by"
            return Outcome("unclear", reason, kind="timestamp"), evidence
        first = statement.start - self._tolerance
        last = (statement.end or statement.start) + self._tolerance
        there = [
            index
            for index, turn in enumerate(self.call.turns)
            if turn.start is not None and turn.start <= last and (turn.end or turn.start) >= first
        ]
        recording = self._transcript.recording
        past_end = recording and statement.start > recording.duration + self._tolerance
        if not past_end and outcome.turns[0] in there:
            return outcome, evidence
        examination = self.examined[-1]
        if not past_end and self.examiner.follows_within(examination, there):
            best = next((turn for turn in outcome.turns if turn in there), there[0])
            return outcome, [self.call.turns[best], *evidence]
        reason = f"it is said at {clock(said)}, not at {clock(statement.start)}"
        reason += ", which is past the end" if past_end else ""
        return replace(outcome, verdict="misplaced", kind="timestamp", reason=reason), evidence
