"""The public call that runs a folder, an export or a suite."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import fields
from pathlib import Path
from typing import Any

from mediaqa.api.arguments import StrPath, many
from mediaqa.errors import InputError, ModelError
from mediaqa.report.wording import counted
from mediaqa.runs import places
from mediaqa.runs.baselines import baseline_of
from mediaqa.runs.cases import Calling, Case, calling_of, read_options
from mediaqa.runs.estimate import estimate_run
from mediaqa.runs.folder import Plan, RunFolder
from mediaqa.runs.measures import nearest, read_gates, read_margins
from mediaqa.runs.reports import remove_reports, write_reports
from mediaqa.runs.results import RunResult as RunResult
from mediaqa.runs.sources.callings import importable, with_callings
from mediaqa.runs.sources.directory import read_directory
from mediaqa.runs.sources.export import read_export
from mediaqa.runs.sources.selection import group_columns, named_apart, sampled
from mediaqa.runs.sources.suite import Suite, read_suite
from mediaqa.runs.work.cluster import ClusterPool
from mediaqa.runs.work.coordinator import Coordinator, Progress
from mediaqa.runs.work.pools import LocalPool, Pool, cores, usual_jobs
from mediaqa.storage.files import write_atomically
from mediaqa.storage.store import Store
from mediaqa.tasks.session import Method, Model

_USUAL_AUDIO = 20


def run(
    source: StrPath,
    *,
    out: StrPath | None = None,
    columns: Mapping[str, str] | None = None,
    files: StrPath | None = None,
    group_by: Iterable[str] = (),
    sample: int | None = None,
    seed: int = 0,
    gates: Mapping[str, float | str] | None = None,
    baseline: StrPath | None = None,
    margins: Mapping[str, float | str] | None = None,
    save_baseline: StrPath | None = None,
    models: Iterable[str | Model] = (),
    judge: str | Model | None = None,
    model_options: Mapping[str, Any] | None = None,
    repeats: int | None = None,
    jobs: int | None = None,
    cluster: str | None = None,
    rate_limit: float | None = None,
    max_cost: float | None = None,
    estimate: Method | None = None,
    audio: int | None = None,
    progress: bool = False,
    **options: Any,
) -> RunResult:
    """Do every case of a source that is not done yet, and write the reports.

    Args:
        source: An export (CSV, TSV, xlsx, JSON Lines), a folder of recordings, or a `.toml`
            suite. Given a run's own folder, only its reports are made again.
        out: The run's folder; `mediaqa-runs/NAME` if left out.
        columns: An export's heading for `recording`, `summary`, `transcript`, `context`,
            `must_keep` or `id`, where it is not a usual one.
        files: The folder from which an export's paths start, if not its own.
        group_by: Columns to give rates by. Left out, those whose few values repeat.
        sample: Do only this many cases, chosen by `seed` and spread over the groups.
        gates: Limits on the pooled measures, such as `{"max_wer": 0.1}`, over a suite's own.
        baseline: An earlier run's folder, or a file from `save_baseline`.
        margins: How much worse than the baseline each measure may get, such as `{"wer": 0.02}`.
        models: In place of a suite's own list.
        model_options: Fields of `Model`, such as `replay`, for every model but `local`.
        repeats: How many separate replies a suite draws for each case.
        jobs: Cases at once. Left out, as many as the cores and the memory allow.
        cluster: The address of a Dask scheduler.
        rate_limit: Requests to providers in a minute, from all workers together.
        max_cost: The most that this call may spend.
        estimate: Do no case, and give only `estimate`.
        audio: How many of the worst cases get their sound in their page; 20 if left out.
        progress: Show progress on standard error.
        options: For each case, as in `check`: `channels`, `must_keep`, `strict`, `mask`...

    Raises:
        ModelError: The run stopped early, at the cost limit or since a provider or the cluster
            failed. What was finished is kept and reported.
    """
    _check_usable(sample=sample, repeats=repeats, jobs=jobs, rate_limit=rate_limit)
    if audio is not None and audio < 0:
        raise InputError(f"--audio is {audio}. Give 0 or more.")
    if max_cost is not None and not max_cost >= 0:
        raise InputError(f"--max-cost is {max_cost}. Give an amount of 0 or more.")
    path, wanted = Path(source), many(group_by)
    limits, slack = read_gates(gates or {}, "The run"), read_margins(margins or {}, "The run")
    folder = places.run_folder(path, out)
    earlier = None if baseline is None else places.load_baseline(Path(baseline), folder)

    def note(message: str) -> None:
        if progress:
            print(message, file=sys.stderr, flush=True)

    if places.is_run(path):
        if estimate or sample or repeats or models or judge:
            raise InputError(f"{path} is a run's folder. To do cases, name their source.")
        places.check_baseline_file(save_baseline, folder, [])
        with RunFolder.open(path) as opened:
            old = opened.plan
            update = {
                "group_by": group_columns([*opened.cases()], wanted) if wanted else old.group_by,
                "gates": old.gates | limits,
                "margins": old.margins | slack,
                "audio": old.audio if audio is None else audio,
            }
            opened.set_plan(old.model_copy(update=update), earlier or opened.baseline)
            return _saved(write_reports(opened, note), opened, save_baseline)

    places.check_storable(path, Path.cwd(), files or path)
    named = [models] if isinstance(models, str | Model) else [*models]
    second = calling_of(judge) if judge else None
    suite = _read(path, options, columns, files, [*map(calling_of, named)], second, repeats)
    modules = (str(path.absolute().parent), str(Path.cwd()))
    max_cost = _lowest(max_cost, [m.max_cost for m in (*named, judge) if isinstance(m, Model)])
    cases = with_callings(suite.cases, _shared(model_options or {}), modules, max_cost)
    grouped = group_columns(cases, wanted)
    plan = Plan(
        source=places.shown_name(path),
        is_suite=places.is_suite(path),
        group_by=grouped,
        gates=suite.gates | limits,
        margins=suite.margins | slack,
        audio=_USUAL_AUDIO if audio is None else audio,
    )
    if sample and len(chosen := sampled(cases, sample, seed, grouped)) < len(cases):
        cases, plan = chosen, plan.model_copy(update={"population": len(cases)})
    inputs = [path, *(Path(file) for case in cases for file in case.files.values())]
    places.check_folder(folder, inputs)
    places.check_baseline_file(save_baseline, folder, inputs)
    if estimate:
        with importable(modules):
            return _estimated(plan, folder, cases, jobs or usual_jobs(), estimate, cluster)

    with RunFolder(Store.for_run(folder)) as opened:
        remove_reports(opened)
        due = opened.begin(plan, earlier, cases)
        done = len(cases) - len(due)
        if finished := done - sum(bool(case.error) for case in cases):
            note(f"{finished:,} of {len(cases):,} cases were finished before.")
        pool = _pool(len(due), jobs, cluster, rate_limit)
        if due:
            where = cluster or counted(pool.slots(), "worker")
            note(f"Doing {counted(len(due), 'case')} on {where}...")
        coordinator = Coordinator(opened, pool, modules, max_cost)
        with closing(pool), Progress(done, len(cases), shown=progress) as shown:
            coordinator.work(due, shown)
        result = write_reports(opened, note)
        if coordinator.stopped:
            raise ModelError(coordinator.stopped)
        used = coordinator.usage if coordinator.usage.calls else None
        result = result.model_copy(update={"worked": coordinator.worked, "usage": used})
        return _saved(result, opened, save_baseline)


def _check_usable(**numbers: float | None) -> None:
    for name, number in numbers.items():
        if number is not None and not number > 0:
            raise InputError(f"--{name.replace('_', '-')} is {number}. Give a number above 0.")


def _lowest(given: float | None, others: Iterable[float | None]) -> float | None:
    return min((each for each in (given, *others) if each is not None), default=None)


def _read(
    path: Path,
    options: Mapping[str, Any],
    columns: Mapping[str, str] | None,
    files: StrPath | None,
    models: Sequence[Calling],
    judge: Calling | None,
    repeats: int | None,
) -> Suite:
    chosen = read_options(options)
    if not path.exists():
        raise InputError(f"{path} does not exist. Name an export, a folder or a suite.")
    if (columns or files) and (path.is_dir() or places.is_suite(path)):
        raise InputError(f"--column and --files are for an export, and {path} is none.")
    if files is not None and not Path(files).is_dir():
        raise InputError(f"{files} is not a folder. Give --files the folder of the recordings.")
    if places.is_suite(path):
        return read_suite(path, chosen, models, judge, repeats)
    if models or (repeats or 1) > 1:
        raise InputError("--model and --repeats are for a suite. For a second opinion use --judge.")
    if path.is_dir():
        cases = read_directory(path, chosen)
    else:
        cases = read_export(path, chosen, columns or {}, None if files is None else Path(files))
    if judge:
        cases = [c.model_copy(update={"judge": judge}) if c.kind == "check" else c for c in cases]
    return Suite(named_apart(cases), {}, {})


def _shared(given: Mapping[str, Any]) -> Calling:
    known = [each.name for each in fields(Model) if each.name not in ("name", "draw", "max_cost")]
    for key in given:
        if key not in known:
            raise InputError(f"model_options has the unknown key {key!r}. {nearest(key, known)}")
    return calling_of(Model("", **given))


def _pool(due: int, jobs: int | None, cluster: str | None, rate_limit: float | None) -> Pool:
    if cluster and due:
        return ClusterPool(cluster, jobs, rate_limit)
    return LocalPool(max(1, min(jobs or usual_jobs(), due)), rate_limit)


def _estimated(
    plan: Plan, folder: Path, cases: Sequence[Case], jobs: int, method: Method, cluster: str | None
) -> RunResult:
    """Nothing is written. Workers beyond this machine's cores only help on a cluster."""
    due, finished = [case for case in cases if not case.error], []
    if places.has_plan(folder):
        with RunFolder.open(folder) as opened:
            due = [case for case in due if not opened.is_finished(case)]
            finished = [*opened.cases()]
    guess = estimate_run(due, finished, jobs if cluster else min(jobs, cores()), method)
    reasons = ("Only an estimate was asked for",)
    return RunResult(
        source=plan.source, folder=str(folder), passed=False, reasons=reasons, estimate=guess
    )


def _saved(result: RunResult, opened: RunFolder, path: StrPath | None) -> RunResult:
    if path is not None:
        if unfinished := sum(not case.measures for case in result.cases):
            raise InputError(
                f"The baseline {path} was not saved, since {unfinished:,} case(s) errored or are "
                f"not done. See {opened.path / 'summary.md'}."
            )
        write_atomically(path, baseline_of(result.cases, opened.plan.group_by).as_text())
    return result
