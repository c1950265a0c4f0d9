"""Handing a check's claims to a stronger model."""

from typing import Any, Literal

from mediaqa.api.arguments import StrPath
from mediaqa.checks.second_opinion import judge_requests, second_opinion
from mediaqa.errors import InputError
from mediaqa.formats.summary import Statement
from mediaqa.media.recording import Recording
from mediaqa.results import CheckResult, Transcript
from mediaqa.storage.origins import origin_of
from mediaqa.tasks.session import Method, Model, Session
from mediaqa.text.masking import Patterns


class SecondJudge:
    """Made before the local check, so that a model that cannot judge is refused at once."""

    def __init__(
        self,
        model: str | Model,
        scope: Literal["all", "unclear"],
        estimate: Method | None,
        patterns: Patterns,
    ) -> None:
        self._session = session = Session(model, patterns)
        if session.is_local or session.limits.prompts is False:
            raise InputError(f"{session.name} cannot give a second opinion. Name a chat model.")
        self._scope, self._estimate = scope, estimate

    def reconsider(
        self,
        result: CheckResult,
        statements: list[Statement],
        context: str | None,
        video: Recording | None,
        transcript: StrPath | Transcript | None,
    ) -> CheckResult:
        """The result with the judge's verdicts, or with only an estimate of their cost."""
        session = self._session
        if isinstance(transcript, Transcript):
            session.about = (result.recording, transcript.recording)
        else:
            session.about = (result.recording, origin_of(transcript) if transcript else None)
        material: dict[str, Any] = {
            "statements": statements,
            "context": context,
            "scope": self._scope,
            "video": video,
        }
        if self._estimate:
            guess = session.estimate(judge_requests(result, session, **material), self._estimate)
            result = result.model_copy(update={"estimate": guess})
        else:
            with session:
                result = second_opinion(result, session, **material)
        return session.signed(result, "second_judge")
