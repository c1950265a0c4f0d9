"""A spot check for the terminal, and as a page that plays each finding."""

from collections import Counter
from dataclasses import dataclass

from rich.console import Console

from mediaqa.report.html import render_call
from mediaqa.report.terminal import UNDER_OUTCOME, Page, about
from mediaqa.report.timeline import Mark
from mediaqa.report.wording import clock_range, counted, percent
from mediaqa.results import Fault, Sample, SpotcheckResult
from mediaqa.segments import Segment, Span

_INDENT = " " * 5


@dataclass(frozen=True)
class Card:
    """A finding, and how both reports present it."""

    fault: Fault
    place: str
    """Which lines it concerns."""
    written_at: float | None
    """The transcript's time, where it is worth hearing apart from the true one."""
    audible: bool


@dataclass(frozen=True)
class View:
    """What both reports say."""

    headline: str
    counts: dict[str, int]
    cards: list[Card]
    sample: str | None


def print_spotcheck(result: SpotcheckResult, console: Console) -> None:
    """Print the outcome, each finding with what was heard there, and what was not checked."""
    page, view = Page(console), _view(result)
    page.outcome(result.passed, view.headline + ".")
    page.line((about(result), "dim"), lead=[UNDER_OUTCOME])
    page.line(view.sample or "", lead=[UNDER_OUTCOME])
    page.heading("Findings", view.cards)
    for number, card in enumerate(view.cards, 1):
        fault = card.fault
        if number > 1:
            console.print()
        where = ", ".join(filter(None, [clock_range(fault.start, fault.end), card.place]))
        page.line((fault.code.upper(), "bold red"), (f"  {where}", "dim"), lead=[f"{number:>3}. "])
        page.line((fault.message, "bold"), lead=[_INDENT])
        for label, words in (("Written", fault.written), ("Heard", fault.heard)):
            if words:
                page.line(f'"{words}"', lead=[_INDENT, (f"{label:<9}", "cyan")])
    page.heading("Not checked", result.notes)
    for note in result.notes:
        page.line(note, lead=[("   ! ", "yellow")])


def render_spotcheck(result: SpotcheckResult, *, audio: bytes | None) -> str:
    """Return the page. `audio` is the MP3 from `playable_audio`, without what is `silenced`."""
    marks = [
        Mark("problem", number, fault.message, Segment(text="", start=fault.start, end=fault.end))
        for number, fault in enumerate(result.findings, 1)
        if fault.start is not None and result.recording and fault.start < result.recording.duration
    ]
    return render_call("spotcheck.html", result, marks, audio=audio, view=_view(result))


def silenced(result: SpotcheckResult) -> tuple[Span, ...]:
    """What must not be shared: masked words, and all that was not heard, which may hold a card."""
    if not (result.sample and result.recording):
        return result.masked
    spans, reached = [*result.masked], 0.0
    for heard in sorted((*result.sample.passages, *result.sample.gaps), key=lambda s: s.start):
        if heard.start > reached:
            spans.append(Span(start=reached, end=heard.start))
        reached = max(reached, heard.end)
    if reached < result.recording.duration - 0.01:
        spans.append(Span(start=reached, end=result.recording.duration))
    return tuple(spans)


def _view(result: SpotcheckResult) -> View:
    subject = "the cited times" if result.kind == "summary" else "the transcript"
    if result.findings:
        headline = f"{counted(len(result.findings), 'fault')} in {subject}"
    else:
        headline = f"No fault was found in {'the sample' if result.sample else subject}"
    return View(
        headline=headline,
        counts=Counter(fault.code for fault in result.findings),
        cards=[_card(fault, result) for fault in result.findings],
        sample=_sample(result.sample, result) if result.sample else None,
    )


def _card(fault: Fault, result: SpotcheckResult) -> Card:
    noun, lines = "line" if result.kind == "summary" else "segment", fault.lines
    if len(lines) < 2:
        place = "".join(f"{noun} {line}" for line in lines)
    elif lines[-1] - lines[0] == len(lines) - 1:
        place = f"{noun}s {lines[0]}-{lines[-1]}"
    else:
        place = f"{counted(len(lines), noun)} from {lines[0]} to {lines[-1]}"
    about_time = fault.code in ("offset", "drift", "misplaced")
    written_at = fault.written_at if about_time and _is_heard(fault.written_at, result) else None
    return Card(fault, place, written_at, bool(fault.heard) or _is_heard(fault.start, result))


def _is_heard(time: float | None, result: SpotcheckResult) -> bool:
    if time is None or not result.sample:
        return time is not None
    return any(s.start <= time < s.end for s in (*result.sample.passages, *result.sample.gaps))


def _sample(sample: Sample, result: SpotcheckResult) -> str:
    seconds = sum(passage.end - passage.start for passage in sample.passages)
    share = seconds / result.recording.duration if result.recording else 0
    text = (
        f"Error rate {percent(sample.rate)} "
        f"(95% interval {percent(sample.low)} to {percent(sample.high)}): "
        f"a fault in {sample.faulty} of {counted(len(sample.passages), 'passage')}, "
        f"which are {percent(share)} of the recording (seed {sample.seed})."
    )
    clock = any(fault.code in ("offset", "drift") for fault in result.findings)
    return text + " An offset or drift is not counted in the rate." * clock
