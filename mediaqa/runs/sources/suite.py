"""Cases from a TOML suite: each case, for each of its models, prompts and repeats."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice, product
from pathlib import Path, PureWindowsPath
from typing import Any

from mediaqa.errors import InputError
from mediaqa.formats.textfiles import read_text
from mediaqa.formats.tomltext import read_toml
from mediaqa.limits import CASES, REPEATS
from mediaqa.runs.cases import Calling, Case, Kind, Options
from mediaqa.runs.measures import GATES, MEASURES, nearest, read_gates, read_margins
from mediaqa.runs.sources.paths import Finder
from mediaqa.runs.sources.suite_layout import (
    KEYS,
    NEEDED,
    SUITE_VERSION,
    CaseTable,
    ModelTable,
    PromptsTable,
    SuiteTable,
    validated,
)

_FILES = {
    **{role: role for role in ("recording", "summary", "transcript", "reference", "context")},
    "hypothesis": "transcript",
    "haystack": "recording",
    "facts": "facts",
}
_TEXTS = {"summary_text": "summary", "context_text": "context", "question": "question"}


@dataclass(frozen=True)
class Suite:
    """What a suite file asks for."""

    cases: list[Case]
    gates: dict[str, float]
    margins: dict[str, float]


def read_suite(
    path: Path,
    options: Options,
    models: Sequence[Calling] = (),
    judge: Calling | None = None,
    repeats: int | None = None,
) -> Suite:
    """`options` and `judge` fill in what a case leaves out. `models` and `repeats` replace the
    suite's own."""
    place = f"The suite {path}"
    content = read_toml(read_text(path, "suite"), place)
    if isinstance(version := content.get("version"), int) and version > SUITE_VERSION:
        raise InputError(f"{place} has version {version}, which is too new. Upgrade mediaqa.")
    if stray := next((key for key in content if key in GATES), None):
        raise InputError(f"{place} has {stray!r} at the top. Put it under [gates].")
    suite = validated(SuiteTable, content, place)
    if not suite.case:
        raise InputError(f"{place} has no cases, and an empty suite never passes. Add a [[case]].")
    repeats = repeats or suite.repeats
    REPEATS.check(repeats, place)
    reader = _Reader(path, suite, options, models, judge, repeats)
    tables = [reader.table(table, number) for number, table in enumerate(suite.case, 1)]
    if twice := [name for name, n in Counter(table.id for table, _ in tables).items() if n > 1]:
        raise InputError(f"{place} has two cases called {twice[0]!r}. Give each its own id.")
    runs = (run for table, _ in tables for run in reader.runs(table))
    CASES.check(sum(1 for _ in islice(runs, CASES.most + 1)), place)
    return Suite(
        cases=[case for table, limits in tables for case in reader.cases(table, limits)],
        gates=read_gates(suite.gates, place),
        margins=read_margins(suite.margins, place),
    )


class _Reader:
    def __init__(
        self,
        path: Path,
        suite: SuiteTable,
        options: Options,
        models: Sequence[Calling],
        judge: Calling | None,
        repeats: int,
    ) -> None:
        self.place, self.finder = f"The suite {path}", Finder(path.parent)
        self.options, self.judge, self.repeats = options, judge, repeats
        self.named = {
            name: validated(ModelTable, table, f"{self.place}, [model.{name}],").model_dump(
                exclude_unset=True
            )
            for name, table in suite.model.items()
        }
        self.prompts = validated(PromptsTable, suite.prompts, f"{self.place}, [prompts],")
        self.models = {
            each["name"]: self._model(each["name"]) | {k: v for k, v in each.items() if k != "name"}
            for each in models
        } or {name: self._model(name) for name in suite.models}
        place = f"{self.place}, [defaults],"
        self.defaults, self.limits = self._parted(suite.defaults, place)
        known = [key for key in (*CaseTable.model_fields, *GATES) if key != "id"]
        validated(CaseTable, self.defaults, place, known)

    def table(self, given: Mapping[str, Any], number: int) -> tuple[CaseTable, dict[str, float]]:
        """A case with the defaults that its kind takes, and its limits."""
        named = f" ({given['id']})" if "id" in given else ""
        place = f"{self.place}, case {number}{named},"
        own, limits = self._parted(given, place)
        kind = own.get("kind", self.defaults.get("kind"))
        if not isinstance(kind, str) or kind not in KEYS:
            validated(CaseTable, own | {"kind": "check"}, place, [*CaseTable.model_fields, *GATES])
            fault = "has no kind" if kind is None else f"has the unknown kind {kind!r}"
            raise InputError(f"{place} {fault}. {nearest(str(kind or ''), KEYS)}")
        keys = KEYS[kind]
        gates = [
            g for g, name in GATES.items() if kind in MEASURES[name].kinds and name != "failed"
        ]
        for key in given:
            if key in (*CaseTable.model_fields, *GATES) and key not in (*keys, *gates):
                advice = nearest(key, sorted(gates if key in GATES else keys))
                raise InputError(
                    f"{place} has {key!r}, which a {kind} case does not take. {advice}"
                )
        merged = {key: value for key, value in self.defaults.items() if key in keys} | own
        table = validated(CaseTable, merged, place, [*sorted(keys), *gates])
        for needed in NEEDED[table.kind]:
            if not any(getattr(table, key) for key in needed.split("|")):
                raise InputError(f"{place} lacks {needed.partition('|')[0]!r}. Add it.")
        for role in ("summary", "context"):
            if getattr(table, role) and getattr(table, f"{role}_text"):
                raise InputError(f"{place} has both {role} and {role}_text. Keep one.")
        if table.answer is not False and not (table.answer and all(map(str.strip, table.answer))):
            raise InputError(f"{place} has an empty answer. Write answer = false if there is none.")
        first = table.recording or table.transcript or table.hypothesis or table.haystack
        table.id = table.id or f"{kind} {PureWindowsPath(first).stem}".strip()
        usual = {name: limit for name, limit in self.limits.items() if kind in MEASURES[name].kinds}
        return table, usual | limits

    def cases(self, table: CaseTable, limits: dict[str, float]) -> Iterator[Case]:
        given = table.model_dump(exclude_unset=True)
        files = {
            role: self.finder.find(given[key]) for key, role in _FILES.items() if given.get(key)
        }
        options = {key: value for key, value in given.items() if key in Options.model_fields}
        # What the user asked to mask is masked in every case.
        options["mask"] = (*self.options.mask, *table.mask)
        taken = {*_FILES, *_TEXTS, *options, "id", "kind", "groups", "models", "prompts", "judge"}
        extras = {key: value for key, value in given.items() if key not in taken}
        if extras.get("answer") is False:
            extras["answer"] = []
        merged = Options.model_validate(self.options.model_dump() | options)
        judge = self._judge(table)
        for variant, model, prompt, repeat in self.runs(table):
            yield Case(
                id=table.id + f" [{variant}]" * bool(variant) + f" #{repeat + 1}" * bool(repeat),
                name=table.id,
                kind=table.kind,
                variant=variant,
                repeat=repeat,
                groups=table.groups,
                limits=limits,
                files=files | ({"prompt": self.finder.find(prompt)} if prompt else {}),
                texts={role: given[key] for key, role in _TEXTS.items() if given.get(key)},
                options=merged,
                extras=extras,
                model=model,
                judge=judge,
            )

    def runs(self, table: CaseTable) -> Iterator[tuple[str, Calling | None, str | None, int]]:
        """Each variant, with its model and prompt, once for each repeat."""
        judge = self._judge(table)
        for variant, model, prompt in self._variants(table):
            # The local models give the same reply every time.
            varies = any(each and each["name"] != "local" for each in (model, judge))
            for repeat in range(self.repeats if varies else 1):
                yield variant, model, prompt, repeat

    def _judge(self, table: CaseTable) -> Calling | None:
        judge = self._model(table.judge) if table.judge else self.judge
        return judge if "judge" in KEYS[table.kind] else None

    def _variants(self, table: CaseTable) -> Iterator[tuple[str, Calling | None, str | None]]:
        kind: Kind = table.kind
        if "models" not in KEYS[kind]:
            yield "", None, None
            return
        models = {name: self._model(name) for name in table.models} or self.models
        prompts = [*dict.fromkeys(table.prompts or getattr(self.prompts, kind, ["default"]))]
        for (name, model), prompt in product(models.items(), prompts):
            if model["name"] == "local" or prompt == "default":  # It reads no prompt.
                if model["name"] != "local" or prompt == prompts[0]:
                    yield name, model, None
            else:
                yield f"{name}, {PureWindowsPath(prompt).as_posix()}", model, prompt

    def _model(self, name: str) -> Calling:
        if name not in self.named and name != "local" and ":" not in name:
            advice = nearest(name, ["local", *self.named])
            raise InputError(f"{self.place} has no model {name!r}. {advice}")
        return self.named.get(name, {"name": name})

    def _parted(
        self, table: Mapping[str, Any], place: str
    ) -> tuple[dict[str, Any], dict[str, float]]:
        if "max_failed" in table:
            raise InputError(f"{place} has 'max_failed'. Put it under [gates].")
        limits = read_gates({key: table[key] for key in table if key in GATES}, place)
        return {key: value for key, value in table.items() if key not in GATES}, limits
