"""The user's own facts and questions, from a table, with their recorded clips if they have any."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from random import Random

from mediaqa import limits
from mediaqa.errors import InputError
from mediaqa.formats import rows
from mediaqa.formats.segment_json import json_body, json_values
from mediaqa.formats.textfiles import encodable, read_text
from mediaqa.media.recording import Recording, open_recording
from mediaqa.needle_results import Role
from mediaqa.needles.facts import InventedFacts, Line, Puzzle, placed
from mediaqa.needles.plan import MOST_CLUES, Recipe
from mediaqa.needles.scoring import holds
from mediaqa.text.masking import Patterns, mask_text

GivenFacts = str | os.PathLike[str] | Iterable[Mapping[str, object]]

_COLUMNS = {
    "fact": ("fact", "facts", "needle", "text", "line", "statement"),
    "question": ("question", "questions", "query"),
    "answer": ("answer", "answers", "expected", "expected answer", "value"),
    "clip": ("clip", "clips", "audio", "file", "recording"),
}
_FORM = "Name the columns fact, question and answer, and clip for a recording."
_LONGEST_TEXT, _LONGEST_CLIP_SECONDS = 250, 25
_PACES = (1.0, 1.15, 1.3)
_UNRELATED = 3

_Row = tuple[str, dict[str, str]]
"""Where it is, for an error, and its cells by column."""


@dataclass(frozen=True)
class _Fact:
    lines: tuple[Line, ...]
    """The last holds the answer."""
    question: str


class OwnFacts:
    """Trial N of every cell gets fact N. Facts past the number of trials are replacements."""

    def __init__(
        self, given: GivenFacts, invented: InventedFacts, trials: int, patterns: Patterns
    ) -> None:
        self._invented = invented
        self._facts: list[_Fact] = []
        self._unrelated: list[Line] = []
        if isinstance(given, str | os.PathLike):
            name, folder = f"The facts file {given}", Path(given).parent
            found = _read(Path(given), name)
        else:
            name, folder = "The list of facts", Path()
            found = _records(given, name)
        listed = [*islice(found, limits.FACTS.most + 1)]
        limits.FACTS.check(len(listed), name)
        limits.PROSE.check(sum(len(cell) for _, row in listed for cell in row.values()), name)
        for place, row in listed:
            self._add(place, row, folder, patterns)
        self._facts = list(dict.fromkeys(self._facts))
        if not self._facts:
            raise InputError(f"{name} has no row with a question and an answer. {_FORM}")
        # The same fact again is the same trial again, and would only feign certainty.
        self.trials = min(trials, len(self._facts))

    def __len__(self) -> int:
        return len(self._facts)

    @property
    def identity(self) -> object:
        said = [[f.text, f.value, f.clip and f.clip.info.sha256] for f in self.lines]
        return [self._invented.identity, said, [fact.question for fact in self._facts]]

    @property
    def lines(self) -> list[Line]:
        return [*(line for fact in self._facts for line in fact.lines), *self._unrelated]

    @property
    def voice_stands_out(self) -> bool:
        """Whether a recorded fact has nothing else in its voice to hide among."""
        return any(fact.lines[-1].clip and not self._in_its_voice([fact]) for fact in self._facts)

    def puzzle(self, recipe: Recipe, attempt: int) -> Puzzle | None:
        count = max(len(recipe.positions), 1)
        if count > len(self):
            raise InputError(f"--kind multiple needs a fact for each of the {count} positions.")
        spares = len(range(recipe.number, len(self), self.trials))
        turn, spare = divmod(attempt, spares)
        first = recipe.number + spare * self.trials
        chosen = [self._facts[(first + index) % len(self)] for index in range(count)]
        if turn >= (1 if chosen[0].lines[-1].clip else len(_PACES)):
            return None
        random = Random(f"{self._invented.seed} {recipe.key}")
        others = self._others(chosen, recipe, random)
        if recipe.kind == "absent":
            return Puzzle(others, chosen[0].question, chosen[0].lines[-1])
        if recipe.kind in ("chain", "decoys", "corrected") and len(chosen[0].lines) < 2:
            raise InputError(
                f"--kind {recipe.kind} needs facts of several lines. "
                "Divide them with |, and put the one that holds the answer last."
            )
        role: Role = "decoy" if recipe.kind == "decoys" else "clue"
        lines = [
            replace(line, pace=_PACES[turn], role=line.role if line.value else role)
            for index, fact in enumerate(chosen)
            for line in placed([*fact.lines], recipe, random, index)
        ]
        asked = " ".join(fact.question for fact in random.sample(chosen, count))
        return Puzzle((*lines, *others), None if recipe.kind == "summary" else asked)

    def _others(self, chosen: list[_Fact], recipe: Recipe, random: Random) -> tuple[Line, ...]:
        if not chosen[0].lines[-1].clip and not self._unrelated:
            answers = [fact.lines[-1].value or "" for fact in chosen]
            lines = self._invented.unrelated(recipe.length)
            return tuple(f for f in lines if not any(holds(f.text, answer) for answer in answers))
        pool = self._in_its_voice(chosen)
        drawn = random.sample(pool, min(len(pool), _UNRELATED))
        return tuple(replace(line, role="unrelated", at=random.random()) for line in drawn)

    def _in_its_voice(self, chosen: list[_Fact]) -> list[Line]:
        """The rows without a question; failing those, facts that answer other questions."""
        recorded = bool(chosen[0].lines[-1].clip)
        taken = {text for fact in chosen for text in (fact.question, fact.lines[-1].value)}
        return [line for line in self._unrelated if bool(line.clip) == recorded] or [
            fact.lines[-1]
            for fact in self._facts
            if bool(fact.lines[-1].clip) == recorded
            and taken.isdisjoint((fact.question, fact.lines[-1].value))
        ]

    def _add(self, place: str, row: dict[str, str], folder: Path, patterns: Patterns) -> None:
        texts = _parts(mask_text(row.get("fact", ""), patterns))
        clips = [_clip(folder, part, place) for part in _parts(row.get("clip", ""))]
        question, answer = (
            mask_text(" ".join(row.get(column, "").split()), patterns)
            for column in ("question", "answer")
        )
        count = max(len(texts), len(clips))
        if not count or bool(question) != bool(answer):
            lacking = "fact or clip" if not count else "answer" if question else "question"
            raise InputError(f"{place} has no {lacking}. Fill it in, or remove the row.")
        if count > MOST_CLUES or (texts and clips and len(texts) != len(clips)):
            raise InputError(f"{place} takes up to {MOST_CLUES} lines, and as many clips or none.")
        if any(len(text) > _LONGEST_TEXT for text in texts):
            raise InputError(f"{place} has a fact of over {_LONGEST_TEXT} characters. Shorten it.")
        lines = [
            Line(texts[n] if texts else "", "unrelated", clip=clips[n] if clips else None)
            for n in range(count)
        ]
        if not question:
            self._unrelated += lines
            return
        if not any(map(str.isalnum, answer)) or (texts and not holds(texts[-1], answer)):
            raise InputError(
                f"{place} has a fact that does not hold the answer {answer!r}. Use its own words."
            )
        if holds(question, answer):
            raise InputError(f"{place} has a question that gives its answer away. Reword it.")
        last = replace(lines[-1], role="answer", value=answer)
        self._facts.append(_Fact((*lines[:-1], last), question))


def _parts(cell: str) -> list[str]:
    return [" ".join(part.split()) for part in cell.split("|") if part.strip()]


def _clip(folder: Path, name: str, place: str) -> Recording:
    path = folder / name
    try:
        clip = open_recording(path if os.path.exists(path) else folder / name.replace("\\", "/"))  # noqa: PTH110
    except InputError as error:
        raise InputError(f"{place} has a clip that cannot be used: {error}") from None
    if not clip.has_sound or clip.duration > _LONGEST_CLIP_SECONDS:
        raise InputError(f"{place} needs {name} to hold sound, {_LONGEST_CLIP_SECONDS} s at most.")
    return clip


def _column(heading: object) -> str | None:
    plain = " ".join(re.findall(r"[^\W_]+", str(heading).casefold()))
    return next((column for column, names in _COLUMNS.items() if plain in names), None)


def _records(records: Iterable[object], name: str) -> Iterator[_Row]:
    for number, record in enumerate(records, 1):
        if not isinstance(record, Mapping):
            raise InputError(f"{name}, item {number}, is not an object. {_FORM}")
        cells = {
            column: encodable(" | ".join(map(str, value if isinstance(value, list) else [value])))
            for key, value in record.items()
            if (column := _column(key)) and value is not None
        }
        yield f"{name}, item {number},", cells


def _read(path: Path, name: str) -> Iterator[_Row]:
    if rows.is_workbook(path):
        tables = [*rows.sheet_rows(path, name).values()]
    else:
        text = read_text(path, "facts file")
        if (body := json_body(text)) or text.lstrip().startswith(("[", "{")):
            values = json_values(body or text, name)
            yield from _records(values if isinstance(values, list) else [values], name)
            return
        fitting = (d for d in rows.DIVIDERS if _header(rows.first_rows(text, d)))
        divider = next(fitting, None)
        tables = [[*rows.csv_rows(text, divider, name)]] if divider else []
    for table in tables:
        if header := _header(table):
            first, headings = header
            columns = [*map(_column, headings)]
            for line, cells in table:
                place = f"{name}, row {line},"
                if line > first and any(cells[len(columns) :]):
                    raise InputError(f"{place} has more cells than the header. Quote its commas.")
                pairs = [*zip(columns, map(rows.unescaped, cells), strict=False)]
                if line > first and cells != headings and any(map(str.isalnum, "".join(cells))):
                    yield place, {column: cell for column, cell in reversed(pairs) if column}
            return
    raise InputError(f"{name} has no header row that can be read. {_FORM}")


def _header(table: list[rows.Row]) -> rows.Row | None:
    return next(
        (row for row in table[:40] if {"question", "answer"} <= {*map(_column, row[1])}), None
    )
