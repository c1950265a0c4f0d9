"""One case, done through the public calls."""

from dataclasses import replace
from typing import Any

from mediaqa import api
from mediaqa.errors import InputError, ModelError
from mediaqa.formats.saved import read_statements
from mediaqa.formats.textfiles import read_list, read_text
from mediaqa.formats.transcripts import transcript_in
from mediaqa.formats.vendors import vendor_summary
from mediaqa.needles import needle
from mediaqa.providers.watching import Watcher
from mediaqa.results import Answer, Result, Transcript
from mediaqa.runs.cases import Calling, Case
from mediaqa.runs.tallies import Expected
from mediaqa.tasks.session import Method, Model
from mediaqa.text.masking import compile_patterns, mask_text

_LISTENING = {"channels", "speakers", "language", "asr", "diarizer", "vocabulary", "mask"}
_CHECKING = {"ignore_fields", "tolerance", "strict", "effort", "judge_claims"}


class Performance:
    """The calls that make up a case. With `estimate`, the one that costs money is not made."""

    def __init__(
        self,
        case: Case,
        watcher: Watcher | None = None,
        allowance: float | None = None,
        estimate: Method | None = None,
    ) -> None:
        self.case, self.watcher, self.allowance, self.estimate = case, watcher, allowance, estimate
        self.files, self.recording = case.files, case.files.get("recording")
        self.listening = case.options.model_dump(include=_LISTENING)

    @property
    def expected(self) -> Expected:
        answer, patterns = self.case.extras.get("answer"), compile_patterns(self.case.options.mask)
        return Expected(
            planted=self.case.extras.get("planted"),
            answer=None if answer is None else tuple(mask_text(a, patterns) for a in answer),
        )

    def result(self) -> Result:
        made: Result = getattr(self, f"_{self.case.kind}")()
        return made

    def _check(self) -> Result:
        summary = self._text("summary")
        if path := self.files.get("summary"):
            summary = vendor_summary(summary or "", f"The file {path}") or summary or ""
            try:
                read_statements(summary)
            except InputError as error:
                raise InputError(f"{path}: {error}") from None
        return self._checked(summary, self._must_keep(), self.estimate)

    def _spotcheck(self) -> Result:
        transcript = self._transcript()
        assert self.recording and transcript
        tolerance = self.case.options.tolerance
        return api.spotcheck(
            self.recording,
            transcript,
            tolerance=tolerance,
            **self.listening,
            **self._extras("sample"),
        )

    def _score(self, heard: Transcript | None = None) -> Result:
        scored: Result = api.score(
            self.files["reference"],
            heard or self.files["transcript"],
            tolerance=self.case.options.tolerance,
            audio=self.recording,
            mask=self.case.options.mask,
            **self._extras("normalize", "collar"),
        )
        return scored

    def _transcribe(self) -> Result:
        assert self.recording
        heard = api.transcribe(self.recording, **self._asking(), **self._extras("style", "diarize"))
        if heard.estimate:
            return heard
        scored = self._score(heard)
        kept = ("recording", "models", "prompts", "replies", "usage", "masked", "segments")
        update = {name: getattr(heard, name) for name in kept}
        update["findings"] = heard.findings + scored.findings
        update["settings"] = heard.settings | scored.settings
        return scored.model_copy(update=update)

    def _summarize(self) -> Result:
        items = self._must_keep()
        extras = self._extras("segments")
        return self._replied(api.summarize(**self._inquiry(), must_keep=items, **extras), items)

    def _ask(self) -> Result:
        """The model is not shown what its answer must hold."""
        answer = api.ask(**self._inquiry(), question=self.case.texts["question"])
        return self._replied(answer, self.case.extras.get("answer") or [])

    def _needle(self) -> Result:
        assert self.case.model
        extras = self._extras(
            "lengths", "positions", "trials", "strategy", "on_screen", "seed", "send"
        )
        result = needle(
            self.recording,
            model=self._model(self.case.model),
            kind=self.case.extras.get("needle", "single"),
            facts=self.files.get("facts"),
            estimate=bool(self.estimate),
            **extras,
            **self.case.options.model_dump(include=_LISTENING - {"diarizer", "vocabulary"}),
        )
        if failed := next((trial for trial in result.trials if trial.outcome == "failed"), None):
            raise ModelError(failed.error)
        guess = result.estimates[0] if self.estimate else None
        return result.model_copy(update={"estimate": guess})

    def _replied(self, answer: Answer, items: list[str]) -> Result:
        if answer.estimate or not answer.segments:
            return answer
        # A guess that is marked as one, beside an abstention, states nothing.
        if answer.undetermined and all(each.tag == "ASSUMPTION" for each in answer.segments):
            return answer
        return self._checked(answer, items, None)

    def _checked(
        self, summary: str | Answer | None, items: list[str], estimate: Method | None
    ) -> Result:
        return api.check(
            self.recording,
            summary,
            transcript=self._transcript(),
            context=self._context(),
            must_keep=items,
            judge=self._model(self.case.judge) if self.case.judge else None,
            estimate=estimate,
            **self.case.options.model_dump(include=_CHECKING),
            **self.listening,
        )

    def _inquiry(self) -> dict[str, Any]:
        transcript = self._transcript()
        return {
            "source": self.recording or transcript,
            "transcript": transcript if self.recording else None,
            "context": self._context(),
            **self._asking(),
            **self._extras("send"),
        }

    def _asking(self) -> dict[str, Any]:
        assert self.case.model
        return {
            "model": self._model(self.case.model),
            "prompt": self.files.get("prompt"),
            "estimate": self.estimate,
            **self.listening,
        }

    def _model(self, calling: Calling) -> Model:
        """Of two models in a case, the second may spend what the first left."""
        left = self.allowance
        if left is not None and self.watcher:
            left = max(left - (self.watcher.used.cost or 0), 0)
        return replace(Model(**calling), draw=self.case.repeat, max_cost=left)

    def _extras(self, *names: str) -> dict[str, Any]:
        return {name: self.case.extras[name] for name in names if name in self.case.extras}

    def _text(self, role: str) -> str | None:
        path = self.files.get(role)
        return read_text(path, role) if path else self.case.texts.get(role)

    def _context(self) -> str | None:
        parts = (self._text("context"), self.case.texts.get("columns"))
        return "\n".join(filter(None, parts)) or None

    def _must_keep(self) -> list[str]:
        path = self.files.get("must_keep")
        return [*self.case.options.must_keep, *(read_list(path, "must-keep list") if path else ())]

    def _transcript(self) -> str | Transcript | None:
        if (text := self.case.texts.get("transcript")) is None:
            return self.files.get("transcript")
        return transcript_in(text, f"The transcript of {self.case.id}")
