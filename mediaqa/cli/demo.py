"""`mediaqa demo`."""

from pathlib import Path
from typing import Annotated

import mediaqa
from mediaqa.cli import output
from mediaqa.cli.dispatch import OUTPUT
from mediaqa.cli.options import option


def demo(
    html: Annotated[Path, option(OUTPUT, "FILE", "Where to write the report.")] = Path(
        "mediaqa-demo.html"
    ),
) -> None:
    """Check a bundled call against a summary with planted faults, and write the report.

    \b
    mediaqa demo
    """
    from mediaqa.cli.models import fetch_missing
    from mediaqa.report.terminal import print_check
    from mediaqa.storage.folders import bundled

    call, summary = bundled("fixtures/refund.wav"), bundled("fixtures/refund.summary.txt")
    output.check_outputs([html], [call, summary])
    fetch_missing(["base"])
    output.note("Checking a refund call against a summary with planted faults...")
    text = summary.read_text(encoding="utf-8")
    result = mediaqa.check(call, text, channels=["Customer", "Agent"])
    output.show(result, print_check, as_json=False)
    mediaqa.write_report(result, html)
    output.note(f"\nOpen the report to hear each moment: {html.resolve().as_uri()}")
    output.note("Then try your own: mediaqa check CALL --summary FILE --html report.html")
