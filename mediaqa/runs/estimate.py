"""How long the unfinished cases may take, and what they may cost."""

import statistics
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from mediaqa.errors import InputError
from mediaqa.media.container import survey
from mediaqa.results import Usage
from mediaqa.runs.cases import Case
from mediaqa.runs.results import CaseResult, RunEstimate
from mediaqa.runs.work.performing import Performance
from mediaqa.tasks.session import Method

# Seconds of one core of the machine in docs/figures.md, which benchmarks/runs.py measures.
_TO_START = 5.0
_TO_HEAR_A_SECOND = 0.08
_TO_CHECK = 8.0
"""A summary of ten claims."""
_MOST_MEASURED = 40
_MOST_PRICED = 3
_ENOUGH_FINISHED = 5


def estimate_run(
    due: Sequence[Case], finished: Iterable[CaseResult], jobs: int, method: Method
) -> RunEstimate:
    """Cases of one sort are judged by a few of them, evenly spaced."""
    sorts = defaultdict(list)
    for case in due:
        given = "transcript" in case.files or "transcript" in case.texts
        sorts[case.kind, case.variant, given].append(case)
    times = defaultdict(list)
    for done in finished:
        if done.seconds:
            times[done.kind, done.variant].append(done.seconds)
    work = recorded = 0.0
    usage, measured = Usage(), bool(due)
    for (kind, variant, given), cases in sorts.items():
        length = _mean_length(cases)
        recorded += length * len(cases)
        if len(known := times[kind, variant]) >= _ENOUGH_FINISHED:
            # The longest is left out, since the first case also waits for the models to load.
            each = statistics.fmean(sorted(known)[:-1])
        else:
            listens = kind in ("spotcheck", "needle") or not given
            each = length * _TO_HEAR_A_SECOND * listens + 0.1
            each += _TO_CHECK * (kind in ("check", "summarize", "ask"))
            measured = False
        work += each * len(cases)
        usage += _usage([case for case in cases if _costs(case)], method)
    jobs = max(1, min(jobs, len(due)))
    notes = ["From the times of this run's finished cases."] * measured or [
        "From a reference machine's rates. For this machine's, first run the same command with "
        "--sample 10."
    ] * bool(due)
    if usage.calls and not measured:
        notes.append("Time spent waiting for providers is not in it.")
    if any(case.model and case.judge for case in due):
        notes.append("A judge's calls on replies that are yet to be written are not in it.")
    return RunEstimate(
        cases=len(due),
        recorded_hours=round(recorded / 3600, 4),
        hours=round((work / jobs + _TO_START * bool(due)) / 3600, 4),
        jobs=jobs,
        method="measured" if measured else "rates",
        usage=usage if usage.calls else None,
        notes=tuple(notes),
    )


def _spaced(cases: Sequence[Case], most: int) -> Sequence[Case]:
    count = min(most, len(cases))
    return [cases[index * len(cases) // count] for index in range(count)]


def _mean_length(cases: Sequence[Case]) -> float:
    lengths = []
    for case in _spaced(cases, _MOST_MEASURED):
        if not (path := case.files.get("recording")):
            lengths.append(0.0)
        elif Path(path).is_file():
            with suppress(InputError):
                lengths.append(survey(Path(path)).duration)
    return statistics.fmean(lengths) if lengths else 0.0


def _costs(case: Case) -> bool:
    return any(each["name"] != "local" and "replay" not in each for each in case.callings)


def _usage(cases: Sequence[Case], method: Method) -> Usage:
    """A bad row is left for the run to report, unless there is then nothing to go by."""
    guesses, errors = [], []
    for case in _spaced(cases, _MOST_PRICED):
        try:
            if guess := Performance(case, estimate=method).result().estimate:
                guesses.append(guess.usage)
        except InputError as error:
            errors.append(error)
    if errors and not guesses:
        raise errors[0]
    if not guesses:
        return Usage()
    factor = len(cases) / len(guesses)
    total = sum(guesses, Usage()).model_dump(exclude_none=True)
    return Usage(**{name: type(value)(value * factor) for name, value in total.items()})
