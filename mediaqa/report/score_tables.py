"""A score as the tables and sentences that the terminal and the page share."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mediaqa.report.overview import file_name
from mediaqa.report.wording import counted, percent
from mediaqa.score_results import (
    Comparison,
    DiarizationRate,
    Gate,
    Rate,
    RecordingScores,
    ScoreResult,
    Scores,
    TimeRate,
    TurnRate,
    WordRate,
)

TITLES = {
    "wer": "WER",
    "cer": "CER",
    "numbers": "Numbers wrong",
    "dates": "Dates wrong",
    "names": "Names wrong",
    "der": "DER",
    "cpwer": "cpWER",
    "wrong_speaker": "Wrong speaker",
    "turns": "Turns missed",
    "times": "Starts off",
}
_MAIN = ("wer", "der", "cpwer", "times")
_UNITS = {"word": "words", "character": "characters", "mixed": "words and characters"}
_NOTHING = "-"


class Row(NamedTuple):
    title: str
    value: str
    interval: str
    thirds: tuple[str, ...]
    detail: str


def short_names(result: ScoreResult) -> dict[str, str]:
    """Each path as its last part, or as many as tell the paths apart."""
    paths = {result.reference, *(each.hypothesis for each in (result, *result.others))}
    names = {path: file_name(path) or path for path in paths}
    parts = {path: path.replace("\\", "/").strip("/").split("/") for path in paths}
    depth = 1
    while len({*names.values()}) < len(paths) and depth < max(map(len, parts.values())):
        depth += 1
        names = {path: "/".join(parts[path][-depth:]) for path in paths}
    return names


def shortened(text: str, names: dict[str, str]) -> str:
    """A message without the folders, which a shared page should not give away."""
    for path in sorted(names, key=len, reverse=True):
        text = text.replace(path, names[path])
    return text


def rows(scores: ScoreResult | RecordingScores, tolerance: object) -> Iterator[Row]:
    """A row for each measure that there is something to say about."""
    thirds = list(scores.thirds.values())
    for measure, title in TITLES.items():
        if measure == "times" and scores.speakers:
            yield Row(
                "Speakers found",
                _found(scores),
                "",
                tuple(map(_found, thirds)),
                f"{scores.speakers.reference} in the reference, "
                f"{scores.speakers.hypothesis} in the transcript",
            )
        rate: Rate | None = getattr(scores, measure)
        if rate and (rate.total or rate.errors or measure == "wer" or getattr(rate, "extra", 0)):
            # Recordings that all agree, as with no errors, leave a bootstrap nothing to go by.
            spread = rate.interval if len({*(rate.interval or ())}) > 1 else None
            interval = " to ".join(map(percent, spread or ()))
            cells = tuple(_cell(third, measure) for third in thirds)
            yield Row(title, percent(rate.rate), interval, cells, _detail(rate, tolerance))
    if scores.times:
        for name, title, layout in (
            ("median", "Median error", "{:.2f} s"),
            ("p95", "95th percentile", "{:.2f} s"),
            ("offset", "Offset", "{:+z.2f} s"),
            ("drift", "Drift", "{:+z.2%}"),
        ):
            values = [getattr(part.times, name, None) for part in (scores, *thirds)]
            whole, *parts = (_NOTHING if v is None else layout.format(v) for v in values)
            yield Row(title, whole, "", tuple(parts), "")


def main_rates(scores: Scores) -> dict[str, str]:
    """The few rates that stand for a transcript, by title."""
    return {TITLES[name]: _cell(scores, name) for name in _MAIN if getattr(scores, name)}


def worst_first(result: ScoreResult) -> list[RecordingScores]:
    """By how much of the total error each holds, since a one-word clip is easily 100% wrong."""
    measure = "wer" if result.wer else "der"
    return sorted(result.recordings, key=lambda r: -getattr(getattr(r, measure), "errors", 0))


def conventions(result: ScoreResult) -> str:
    """What a reader must know to set these rates beside others."""
    settings, said = result.settings, []
    if result.wer:
        said.append(f"Words are compared with --normalize {settings['normalize']}.")
    if result.der:
        extent = "the stretches in the UEM file" if settings["uem"] else "the whole recording"
        said.append(
            f"DER scores {extent}, overlaps included, with a collar of {settings['collar']:g} s on "
            "each side of a reference boundary, as NIST counts it."
        )
    if len(result.recordings) > 1:
        said.append("Totals are pooled, and 95% intervals are bootstrapped by recording.")
    return " ".join(said)


def gate_line(gate: Gate) -> str:
    title, limit = TITLES[gate.measure], f"{100 * gate.limit:g}%"
    if gate.value is None:
        state = "has no errors" if gate.passed else "could not be measured"
        return f"{title} {state}; the limit is {limit}."
    # Enough digits to show on which side of the limit it lies.
    digits = next((n for n in (1, 2, 3) if round(gate.value - gate.limit, n + 2)), 1)
    side = "within" if gate.passed else "over"
    return f"{title} is {gate.value:.{digits}%}, {side} the limit of {limit}."


def comparison_line(comparison: Comparison, names: dict[str, str]) -> str:
    first, second = names[comparison.first], names[comparison.second]
    title, gap = TITLES[comparison.measure], comparison.difference
    if not gap:
        return f"{title}: {first} and {second} are level."
    better, worse = (second, first) if gap < 0 else (first, second)
    ends = sorted(100 * end * (1 if gap > 0 else -1) for end in comparison.interval or ())
    facts = [f"95% interval {ends[0]:z.1f} to {ends[1]:z.1f}"] if ends else []
    facts.append("p < 0.001" if comparison.p_value < 0.001 else f"p = {comparison.p_value:.3f}")
    verdict = "more than noise" if comparison.significant else "which could be noise"
    return (
        f"{title}: {better} is {abs(100 * gap):.1f} points better than {worse}, {verdict} "
        f"({', '.join(facts)}, over {counted(comparison.units, comparison.unit)})."
    )


def comparison_caveat(comparisons: Sequence[Comparison]) -> str:
    if all(comparison.unit == "recording" for comparison in comparisons):
        return ""
    return (
        "There are too few recordings to test, so their passages were compared. "
        "That says nothing about other recordings."
    )


def _cell(scores: Scores, measure: str) -> str:
    return percent(getattr(getattr(scores, measure), "rate", None))


def _found(scores: Scores) -> str:
    count = scores.speakers
    return f"{count.found} of {count.reference}" if count else _NOTHING


def _detail(rate: Rate, tolerance: object) -> str:
    share = f"{rate.errors:,} of {rate.total:,}"
    if isinstance(rate, WordRate):
        parts = {
            "substituted": rate.substitutions,
            "deleted": rate.deletions,
            "inserted": rate.insertions,
            "marked unclear": rate.unclear,
            "more not scored": rate.unscored,
        }
        listed = ", ".join(f"{number:,} {name}" for name, number in parts.items() if number)
        return f"{share} {_UNITS[rate.unit]}" + (f": {listed}" if listed else "")
    if isinstance(rate, DiarizationRate):
        return (
            f"Of {rate.total:,.1f} s: {rate.missed:,.1f} s missed, "
            f"{rate.false_alarm:,.1f} s false alarm, {rate.confusion:,.1f} s confused"
        )
    if isinstance(rate, TurnRate):
        return f"{rate.found:,} of {rate.total:,} changes of speaker found, {rate.extra:,} extra"
    if isinstance(rate, TimeRate):
        guessed = f"; {rate.estimated:,} interpolated" if rate.estimated else ""
        return f"{share}; {percent(rate.within)} are within {tolerance:g} s{guessed}"
    return share
