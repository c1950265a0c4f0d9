"""A review's result in words, for the page and the terminal alike."""

from rich.console import Console

from mediaqa.report.terminal import Page
from mediaqa.report.wording import counted, percent
from mediaqa.reviewing.outcome import Agreement, ReviewResult, Share
from mediaqa.segments import Record


class Told(Record):
    """One figure, and what must be known about it."""

    title: str
    share: Share
    figure: str
    interval: str
    notes: tuple[str, ...]
    parts: dict[str, str]


def told(result: ReviewResult) -> list[Told]:
    """The error rate first. Agreement is left out where the machine has no verdicts to compare."""
    parts = {name: _of(share) for name, share in (result.by_kind | result.by_third).items()}
    sections = [_told("Error rate", result.errors, _about_errors(result), parts)]
    for title, agreement, blind in (
        ("Agreement with mediaqa", result.agreement, True),
        ("Flags confirmed", result.flagged_agreement, False),
    ):
        if agreement.total or agreement.unclear:
            sections.append(_told(title, agreement, _about_agreement(agreement, blind), {}))
    return sections


def print_review(result: ReviewResult, console: Console) -> None:
    page = Page(console)
    sample, flagged = result.sample, result.flagged
    page.line(
        (f"Review of {result.source}: ", "bold"),
        f"{sample.answered:,} of {sample.total:,} in the random sample",
        f", {flagged.answered:,} of {flagged.total:,} flagged" * bool(flagged.total),
    )
    for section in told(result):
        console.print()
        interval = f" ({section.interval})" * bool(section.interval)
        page.line((f"{section.title}: {section.figure}", "bold"), interval)
        for note in section.notes:
            page.line(note, lead=["  "])
        page.line("; ".join(f"{name} {of}" for name, of in section.parts.items()), lead=["  "])
    if result.stale:
        console.print()
        page.line(f"{counted(result.stale, 'stale decision')}: kept, and not counted.")


def _told(title: str, share: Share, notes: list[str], parts: dict[str, str]) -> Told:
    low, high = share.interval or (0, 0)
    return Told(
        title=title,
        share=share,
        figure="none yet" if share.rate is None else percent(share.rate),
        interval=f"95% interval {percent(low)} to {percent(high)}" * bool(share.interval),
        notes=tuple(notes),
        parts=parts,
    )


def _about_errors(result: ReviewResult) -> list[str]:
    errors, left = result.errors, result.population - result.sample.answered
    if not errors.total:
        return ["It comes from the random sample alone, once that has been begun."]
    notes = [f"{_of(errors)} wrong in a random sample from {counted(result.population, 'item')}."]
    if result.cannot_tell:
        notes.append(f"Left out: {result.cannot_tell:,} on which the reviewer could not tell.")
    if result.waiting:
        notes.append(f"{result.waiting:,} answered elsewhere will count as the sample gets there.")
    margin = f"a margin of ±{result.margin * 100:g} points"
    more = f"About {counted(result.needed, 'more item')} would reach {margin}"
    if not result.needed:
        return [*notes, f"That is within {margin}."]
    if not left:
        return [
            *notes,
            f"Every item is answered, so the interval speaks of others like them. {more}.",
        ]
    return [*notes, f"{more}, and only {left:,} are left." if left < result.needed else f"{more}."]


def _about_agreement(agreement: Agreement, blind: bool) -> list[str]:
    alarms = counted(agreement.false_alarms, "false alarm")
    if blind:
        misses = counted(agreement.misses, "missed error")
        notes = [f"{_of(agreement)} in the random sample: {alarms}, {misses}."]
    else:
        notes = [f"{_of(agreement)} flags were real: {alarms}."]
    if agreement.unclear:
        notes.append(f"Left out: {agreement.unclear:,} on which mediaqa could not tell.")
    if blind and agreement.not_blind:
        notes.append(f"{agreement.not_blind:,} of them had the verdict in view when answered.")
    return notes


def _of(share: Share) -> str:
    return f"{share.count:,} of {share.total:,}"
