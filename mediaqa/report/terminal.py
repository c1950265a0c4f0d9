"""Results as text for a terminal or a log."""

from collections.abc import Sequence

from rich.console import Console
from rich.text import Text

from mediaqa.formats.times import clock
from mediaqa.report import wording
from mediaqa.report.overview import overview, recording_name
from mediaqa.results import CheckResult, Claim, Finding, LostDetail, MustKeep, Result, Transcript
from mediaqa.segments import Segment

_STYLES = {
    "contradicted": "red",
    "unsupported": "red",
    "misplaced": "red",
    "unclear": "yellow",
    "assumed": "cyan",
    "supported": "green",
    "skipped": "dim",
    "kept": "green",
    "lost": "red",
    "wrong-value": "red",
    "not-in-call": "dim",
}
UNDER_OUTCOME = " " * len("PASSED  ")
_INDENT = " " * 5
_MAX_WIDTH = 110
_MIN_TEXT_WIDTH = 10
_MAX_SPEAKER_WIDTH = 16

_Piece = str | tuple[str, str]
"""Text, or text and its style."""


def print_check(result: CheckResult, console: Console) -> None:
    """Print the outcome, then the claims from the worst to the best, then what was left out."""
    page = Page(console)
    view = overview(result)
    page.outcome(result.passed, view.headline + ".")
    counts = [f"{count} {wording.VERDICTS[verdict]}" for verdict, count in view.counts.items()]
    if result.lost:
        counts.append(wording.counted(len(result.lost), "lost detail"))
    page.line(", ".join(counts), lead=[UNDER_OUTCOME])
    page.line((about(result), "dim"), lead=[UNDER_OUTCOME])

    for title, claims in (("Problems", view.problems), ("Unclear: listen to these", view.unclear)):
        page.heading(title, claims)
        for number, claim in enumerate(claims, 1):
            _print_doubted(page, number, claim)
    for title, claims in (
        ("Assumptions to confirm", view.assumed),
        ("Supported", view.supported),
        ("Not checked", view.skipped),
    ):
        page.heading(title, claims)
        for claim in claims:
            _print_briefly(page, claim)
    page.heading("Must-keep items", result.must_keep)
    for item in result.must_keep:
        _print_must_keep(page, item)
    page.heading("Lost details", result.lost)
    for number, detail in enumerate(result.lost, 1):
        _print_lost(page, number, detail)
    print_findings(page, result.findings)


def print_transcript(result: Transcript, console: Console) -> None:
    """Print one turn to a paragraph, with its time and speaker where they are known."""
    page = Page(console)
    if result.recording:
        page.line((about(result), "dim"))
        console.print()
    if not result.segments:
        unread = any(finding.code in ("unparsed", "truncated") for finding in result.findings)
        page.line("No segments could be read." if unread else "No speech was found.")
    times = [wording.clock_range(segment.start, None) for segment in result.segments]
    speakers = [segment.speaker or "" for segment in result.segments]
    time_width = max(map(len, times), default=0)
    speaker_width = min(max(map(len, speakers), default=0), _MAX_SPEAKER_WIDTH)
    for segment, time, speaker in zip(result.segments, times, speakers, strict=True):
        lead: list[_Piece] = []
        if time_width:
            lead.append((f"{time:>{time_width}}  ", "dim"))
        if speaker_width:
            lead.append((f"{speaker:<{speaker_width}}  ", "bold"))
        page.line(f"[{segment.tag}] " if segment.tag else "", segment.text, lead=lead)
    print_remarks(page, result)


def print_remarks(page: "Page", result: Transcript) -> None:
    """Print what a reply left open, and the findings."""
    for title, texts in (
        ("Open questions", result.questions),
        ("Could not be determined", result.undetermined),
    ):
        page.heading(title, texts)
        for text in texts:
            page.line(text, lead=["  - "])
    print_findings(page, result.findings)


class Page:
    """The only way onto the console, so that no text is read as markup or as a control code."""

    def __init__(self, console: Console) -> None:
        self.console = console

    def outcome(self, passed: bool, sentence: str) -> None:
        word = ("PASSED", "bold green") if passed else ("FAILED", "bold red")
        self.line((sentence, "bold"), lead=[word, "  "])

    def heading(self, title: str, items: Sequence[object]) -> None:
        if items:
            self.console.print()
            self.line((title, "bold underline"), (f" ({len(items)})", "dim"))

    def line(self, *pieces: _Piece, lead: Sequence[_Piece] = ()) -> None:
        """Print a paragraph whose later lines hang under the end of `lead`."""
        margin, body = self._text(lead), self._text(pieces)
        if not (margin.plain + body.plain).strip():
            return
        width = max(min(self.console.width, _MAX_WIDTH) - margin.cell_len, _MIN_TEXT_WIDTH)
        for row in body.wrap(self.console, width, overflow="fold"):
            row.rstrip()
            self.console.print(margin + row, soft_wrap=True)
            margin = Text(" " * margin.cell_len)

    def row(self, text: str, style: str = "") -> None:
        """Print a table's row, which is never wrapped."""
        self.console.print(self._text([(text, style)]), soft_wrap=True)

    def _text(self, pieces: Sequence[_Piece]) -> Text:
        encoding = self.console.encoding
        text = Text()
        for piece in pieces:
            words, style = (piece, "") if isinstance(piece, str) else piece
            encoded = wording.printable(words).encode(encoding, "backslashreplace")
            text.append(encoded.decode(encoding), style)
        return text


def about(result: Result) -> str:
    """The recording's name, length and language."""
    length = clock(result.recording.duration) if result.recording else None
    return ", ".join(filter(None, [recording_name(result), length, result.language]))


def _print_doubted(page: Page, number: int, claim: Claim) -> None:
    if number > 1:
        page.console.print()
    page.line(
        (claim.verdict.upper(), f"bold {_STYLES[claim.verdict]}"),
        ("  " + ", ".join(wording.claim_notes(claim)), "dim"),
        lead=[f"{number:>3}. "],
    )
    page.line((claim.text, "bold"), lead=[_INDENT])
    page.line(claim.reason, lead=[_INDENT])
    if claim.evidence:
        _print_quote(page, claim.evidence[0], nearest=claim.verdict == "unsupported")


def _print_briefly(page: Page, claim: Claim) -> None:
    notes = (f"  ({', '.join(wording.claim_notes(claim))})", "dim")
    page.line(claim.text, notes, lead=[("   - ", _STYLES[claim.verdict])])
    if claim.evidence:
        _print_quote(page, claim.evidence[0], style="dim")
    else:
        page.line((claim.reason, "dim"), lead=[_INDENT])


def _print_quote(page: Page, quote: Segment, *, nearest: bool = False, style: str = "") -> None:
    time = wording.clock_range(quote.start, quote.end)
    source = " ".join(filter(None, ["Nearest:" if nearest else "", time, wording.source_of(quote)]))
    page.line(
        (f"{source.rstrip(':')}{': ' * bool(quote.text)}" if source else "", style or "cyan"),
        (f'"{quote.text}"' if quote.text else "", style),
        lead=[_INDENT, ("> ", "dim")],
    )


def _print_must_keep(page: Page, item: MustKeep) -> None:
    status = wording.MUST_KEEP_STATUSES[item.status].upper()
    time = wording.clock_range(item.start, item.end)
    page.line(
        (item.item, "bold"),
        f": {item.reason}",
        (f"  ({time})" if time else "", "dim"),
        lead=[(f"   {status:<13}", _STYLES[item.status])],
    )


def _print_lost(page: Page, number: int, detail: LostDetail) -> None:
    notes = (f"  ({', '.join(wording.detail_notes(detail))})", "dim")
    page.line((detail.text, "bold"), notes, lead=[f"{number:>3}. "])
    if detail.quote or detail.start is not None:
        said = Segment(
            text=detail.quote, speaker=detail.speaker, start=detail.start, end=detail.end
        )
        _print_quote(page, said)


def print_findings(page: Page, findings: Sequence[Finding]) -> None:
    page.heading("Findings", findings)
    for finding in findings:
        notes = ", ".join(
            filter(None, [finding.code, wording.clock_range(finding.start, finding.end)])
        )
        page.line(finding.message, (f"  ({notes})", "dim"), lead=[("   ! ", "yellow")])
