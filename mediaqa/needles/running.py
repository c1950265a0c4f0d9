"""Running the trials: plant each recipe once, and put it to every contestant that needs it."""

import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from mediaqa.formats.times import Cited
from mediaqa.needle_results import Outcome, Trial
from mediaqa.needles.contestants import Attempt, Caller, Contestant
from mediaqa.needles.facts import Facts, Puzzle
from mediaqa.needles.haystack import Haystack, Planted
from mediaqa.needles.keeping import ATTEMPT_VERSION, Keeper
from mediaqa.needles.plan import Recipe
from mediaqa.needles.scoring import score, time_error
from mediaqa.results import Estimate, Usage
from mediaqa.storage.scratch import scratch_folder
from mediaqa.storage.store import fingerprint

TIME_TOLERANCE_SECONDS = 5.0
_MOST_PUZZLES = 8
_PROGRESS_SECONDS = 10
_LINE_SECONDS = 5


@dataclass
class _Job:
    """One recipe, with what each contestant has made of it so far."""

    recipe: Recipe
    id: str
    keys: list[str]
    attempts: list[Attempt | None]


@dataclass
class Run:
    """Call `plan`, and then `estimates` or `trials`."""

    haystack: Haystack
    facts: Facts
    contestants: Sequence[Contestant]
    keeper: Keeper
    folder: Path
    media: Path | None
    """Where to keep planted files, if anywhere."""
    tell: Callable[[str], None]
    found: int = 0
    """Attempts that were kept from before."""
    _jobs: list[_Job] = field(default_factory=list)
    _rehearsed: dict[tuple[int, float, bool], Estimate | str] = field(default_factory=dict)
    _stop: threading.Event = field(default_factory=threading.Event)
    _planting: threading.Lock = field(default_factory=threading.Lock)

    def plan(self, recipes: Sequence[Recipe]) -> None:
        """Bad options show here, before anything slow or costly."""
        identities = {n: self.haystack.identity(n) for n in {recipe.length for recipe in recipes}}
        facts = fingerprint(self.facts.identity)
        for recipe in recipes:
            puzzle = self._puzzle(recipe, 0)
            content = [[line.text for line in puzzle.lines], puzzle.question]
            masks = [pattern.pattern for pattern in self.contestants[0].caller.session.patterns]
            planting = [
                ATTEMPT_VERSION,
                identities[recipe.length],
                facts,
                recipe.key,
                content,
                masks,
            ]
            job = _Job(recipe, fingerprint(planting)[:12], [], [])
            for index, one in enumerate(self.contestants):
                if (case := _case(index, recipe)) not in self._rehearsed:
                    self._rehearsed[case] = self._rehearse(one, recipe.length, puzzle)
                model = one.caller.model
                how = [one.way.name, one.sent, one.prompts[case[2]], model.structured]
                settings = [model.name, one.caller.session.settings, model.chunk_seconds]
                settings += [model.draw] * bool(model.draw)
                job.keys.append(fingerprint([planting, how, settings]))
                job.attempts.append(self.keeper.find(job.keys[-1], one.caller))
            self._jobs.append(job)
        self.found = sum(attempt is not None for job in self._jobs for attempt in job.attempts)

    def _rehearse(self, one: Contestant, length: float, puzzle: Puzzle) -> Estimate | str:
        """The lines add to the cost, but only the bare haystack is surely too long."""
        added = 0 if self.haystack.is_text else _LINE_SECONDS * len(puzzle.lines)
        guess = one.rehearse(self.haystack, length + added, puzzle.question)
        return (
            one.rehearse(self.haystack, length, puzzle.question)
            if isinstance(guess, str)
            else guess
        )

    def estimates(self) -> list[Estimate]:
        """For each model, what the trials that are still to do may use."""
        due = Counter(
            _case(index, job.recipe)
            for job in self._jobs
            for index, attempt in enumerate(job.attempts)
            if attempt is None
        )
        totals: dict[Caller, tuple[Usage, list[str]]] = {}
        for case, guess in self._rehearsed.items():
            usage, notes = totals.get(caller := self.contestants[case[0]].caller, (Usage(), []))
            if isinstance(guess, str):
                notes.append("Trials past the model's limits are left out.")
            else:
                usage = sum([guess.usage] * due[case], usage)
                notes += guess.notes
            totals[caller] = usage, notes
        return [
            Estimate(
                model=c.session.name, method="rates", usage=used, notes=(*dict.fromkeys(said),)
            )
            for c, (used, said) in totals.items()
        ]

    def trials(self) -> list[Trial]:
        """Do what is left, several recipes at a time, and score everything."""
        due = [job for job in self._jobs if None in job.attempts or self._lacks_media(job)]
        turn, done, told = threading.Lock(), 0, time.monotonic()

        def work(job: _Job) -> None:
            nonlocal done, told
            with scratch_folder(inside=self.folder) as folder:
                self._do(job, folder)
            with turn:
                done += 1
                goes_on = done < len(due) and not self._stop.is_set()
                if goes_on and time.monotonic() - told > _PROGRESS_SECONDS:
                    told = time.monotonic()
                    self.tell(f"{done} of {len(due)} plantings done.")

        for job in self._jobs:
            for one, key, attempt in zip(self.contestants, job.keys, job.attempts, strict=True):
                if attempt:
                    self.keeper.record(key, one.caller, attempt)
        self._prepare(due)
        sessions = [one.caller.session for one in self.contestants]
        min(sessions, key=lambda session: session.model.concurrency).each(work, due, self._stop)
        return [
            trial
            for index in range(len(self.contestants))
            for job in self._jobs
            for trial in self._scored(job, index)
        ]

    def _prepare(self, due: Sequence[_Job]) -> None:
        asked = {
            index
            for job in due
            for index, attempt in enumerate(job.attempts)
            if attempt is None and not self._foregone(index, job.recipe)
        }
        for index in asked:
            self.contestants[index].caller.session.connect()
        if asked:
            sent = {self.contestants[index].sent for index in asked}
            self.haystack.prepare(self._puzzle(due[0].recipe, 0), sent)

    def _do(self, job: _Job, folder: Path) -> None:
        for index, attempt in enumerate(job.attempts):
            if attempt is None and (known := self._foregone(index, job.recipe)):
                self._settle(job, index, known)
        due = [index for index, attempt in enumerate(job.attempts) if attempt is None]
        if not due and not self._lacks_media(job):
            return
        with self._planting:  # Jobs queue here, so this is where Ctrl-C turns them back.
            if self._stop.is_set():
                return
            planted, replaced = self._plant(job.recipe, folder)
        for index in due:
            if self._stop.is_set():
                return
            attempt = Attempt(state="unheard", error="No needle could be heard at this place.")
            if planted:
                question = self._puzzle(job.recipe, replaced).question
                attempt = self.contestants[index].ask(planted, question)
            update = {"replaced": replaced, "lines": planted.lines if planted else ()}
            self._settle(job, index, attempt.model_copy(update=update))
        if planted and (target := self._media(job)) and not target.exists():
            target.parent.mkdir(mode=0o700, exist_ok=True)
            planted.keep(target)
        missed = (
            t.outcome != "correct" or t.on_time is False for n in due for t in self._scored(job, n)
        )
        if planted and self.keeper.store and any(missed):
            for index, line in enumerate(planted.lines):
                if line.role in ("answer", "clue"):
                    self.keeper.keep_clip(job.id, index, planted.clip(index))

    def _foregone(self, index: int, recipe: Recipe) -> Attempt | None:
        """An outcome that needs no planting. How long a transcript is, only listening tells."""
        one, guess = self.contestants[index], self._rehearsed[_case(index, recipe)]
        if isinstance(guess, str) and (one.sent in ("audio", "video") or self.haystack.is_text):
            return Attempt(state="too-long", error=guess)
        if error := one.caller.given_up:
            return Attempt(state="failed", error=f"Not asked, since every call had failed: {error}")
        return None

    def _plant(self, recipe: Recipe, folder: Path) -> tuple[Planted | None, int]:
        for tried in range(_MOST_PUZZLES):
            if (puzzle := self.facts.puzzle(recipe, tried)) is None:
                return None, tried
            if planted := self.haystack.plant(recipe.length, puzzle, folder):
                return planted, tried
        return None, _MOST_PUZZLES

    def _settle(self, job: _Job, index: int, attempt: Attempt) -> None:
        self.keeper.keep(job.keys[index], self.contestants[index].caller, attempt)
        job.attempts[index] = attempt

    def _puzzle(self, recipe: Recipe, tried: int) -> Puzzle:
        puzzle = self.facts.puzzle(recipe, tried)
        assert puzzle
        return puzzle

    def _media(self, job: _Job) -> Path | None:
        return self.media and self.media / f"{job.id}{self.haystack.suffix(job.recipe.length)}"

    def _lacks_media(self, job: _Job) -> bool:
        planted = any(attempt and attempt.lines for attempt in job.attempts)
        return planted and (target := self._media(job)) is not None and not target.exists()

    def _scored(self, job: _Job, index: int) -> Iterator[Trial]:
        recipe, one, attempt = job.recipe, self.contestants[index], job.attempts[index]
        assert attempt
        puzzle = self._puzzle(recipe, 0 if attempt.state == "unheard" else attempt.replaced)
        answers = [line for line in attempt.lines if line.role == "answer"]
        media = self._media(job)
        for number, asked in enumerate(puzzle.asked):
            line = answers[number] if answers else None
            outcome, cited, error = _outcome(attempt, puzzle, number)
            miss, timed = None, outcome == "correct" and line and line.start is not None
            if line and timed and cited is not None:
                miss = time_error(cited, line.start or 0, line.end or 0)
            yield Trial(
                id=job.id,
                model=one.caller.session.name,
                strategy=one.way.name,
                kind=recipe.kind,
                length=recipe.length,
                position=recipe.positions[number].label if recipe.positions else None,
                fraction=line.fraction if line else None,
                start=line.start if line else None,
                end=line.end if line else None,
                span=_span(attempt, self.haystack.is_text) if len(puzzle.asked) == 1 else None,
                question=puzzle.question,
                expected=None if puzzle.missing else asked.value,
                reply=attempt.reply,
                outcome=outcome,
                cited=cited.start if cited else None,
                time_error=miss,
                on_time=miss is not None and abs(miss) <= TIME_TOLERANCE_SECONDS if timed else None,
                error=error,
                replaced=attempt.replaced,
                sent=one.sent,
                version=attempt.version,
                usage=Usage() if number else attempt.usage,
                lines=attempt.lines,
                media=str(media.absolute()) if media and media.exists() else None,
            )


def _case(index: int, recipe: Recipe) -> tuple[int, float, bool]:
    return index, recipe.length, recipe.kind == "summary"


def _outcome(
    attempt: Attempt, puzzle: Puzzle, number: int
) -> tuple[Outcome, Cited | None, str | None]:
    if attempt.state != "answered" and attempt.state != "cut-off":
        return attempt.state, None, attempt.error
    outcome, cited = score(puzzle, puzzle.asked[number], attempt.statements, attempt.undetermined)
    if attempt.state == "cut-off" and outcome != "correct":
        return "failed", None, "The reply was cut off at the model's limit on output."
    return outcome, cited, None


def _span(attempt: Attempt, in_tokens: bool) -> float | None:
    own = [line for line in attempt.lines if line.role in ("answer", "clue")]
    starts = [(line.tokens_before if in_tokens else line.start) or 0 for line in own]
    ends = starts if in_tokens else [line.end or 0 for line in own]
    return round(max(ends) - min(starts), 3) if len(own) > 1 else None
