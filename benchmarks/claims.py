"""Score `mediaqa.check` on a labelled set of summaries.

    python benchmarks/claims.py SET.jsonl [--data FOLDER] [--mono] [--rough KIND] [--effort E] [-v]

A row has an `id`, `claims` (each with `text`, `label` and `evidence` spans), and a `recording` or a
`transcript`, which is looked for beside the set and then in FOLDER. A line of a summary takes the
worst verdict of its claims.

accuracy      the mean of the scores on true and on bad claims; `unclear` earns half
false_alarms  true claims that were flagged
caught        bad claims that were flagged
missed        bad claims that were called supported
unclear       claims left to a person
evidence      rightly judged claims whose first evidence, 20 s at most, is at a labelled place
clean_failed  faultless summaries that did not pass
lost_found    labelled lost details named and placed among the first five reported
lost_false    lost details reported per summary that lost nothing
seconds       for each summary; a call is heard once for all of its summaries
"""

import argparse
import json
import os
import re
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from statistics import fmean

from rough import KINDS, roughened

import mediaqa
from mediaqa.results import FLAGS

WORST_FIRST = [*FLAGS, "unclear", "assumed", "supported", "skipped"]


def points_at(found, spans, slack):
    if found.start is None or found.end - found.start > 20:
        return False
    return any(found.start <= end + slack and found.end >= start - slack for start, end in spans)


def names(lost, detail, slack):
    text = re.sub(r"\W", "", lost.text.lower())
    return points_at(lost, detail["evidence"], slack) and any(key in text for key in detail["keys"])


def check(case, args, scratch):
    def locate(name):
        return name and next(f / name for f in (args.set.parent, args.data) if (f / name).exists())

    recording = case.get("recording")
    recording = locate(recording.replace(".stereo", ".mono") if args.mono else recording)
    if args.rough:
        recording, moved = roughened(recording, args.rough, scratch)
        for labelled in [*case["claims"], *case.get("lost", [])]:
            labelled["evidence"] = [[*map(moved, span)] for span in labelled.get("evidence") or []]
    return mediaqa.check(
        recording,
        "\n".join(claim["text"] for claim in case["claims"]),
        transcript=locate(case.get("transcript")),
        channels=None if args.mono else case.get("channels"),
        context=case.get("context"),
        effort=args.effort,
    )


def main(scratch):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", type=Path)
    parser.add_argument("--data", type=Path, default=Path())
    parser.add_argument("--mono", action="store_true", help="use NAME.mono.wav for NAME.stereo.wav")
    parser.add_argument("--rough", choices=KINDS, help="worsen mono recordings first")
    parser.add_argument("--effort", default="normal")
    parser.add_argument("-v", "--verbose", action="store_true", help="print each miss")
    args = parser.parse_args()
    figures, credit = defaultdict(list), {True: [], False: []}
    for case in map(json.loads, args.set.read_text(encoding="utf-8").splitlines()):
        started = time.perf_counter()
        result = check(case, args, scratch)
        figures["seconds"].append(time.perf_counter() - started)
        slack = 1.0 if "recording" in case else 0.25
        for line, truth in enumerate(case["claims"], 1):
            parts = [claim for claim in result.claims if claim.line == line]
            worst = min(parts, key=lambda claim: WORST_FIRST.index(claim.verdict))
            true, unclear = truth["label"] in ("supported", "assumed"), worst.verdict == "unclear"
            right = worst.verdict == truth["label"] if true else worst.verdict in FLAGS
            credit[true].append(0.5 if unclear else right)
            figures["false_alarms" if true else "missed"].append(not (unclear or right))
            figures["unclear"].append(unclear)
            if not true:
                figures["caught"].append(right)
            if right and truth.get("evidence"):
                first = worst.evidence[:1]
                figures["evidence"].append(
                    any(points_at(e, truth["evidence"], slack) for e in first)
                )
            if args.verbose and not right:
                print(
                    case["id"], truth["label"], worst.verdict, worst.text, worst.reason, sep=" | "
                )
        for detail in case.get("lost", []):
            figures["lost_found"].append(any(names(d, detail, slack) for d in result.lost[:5]))
        if case.get("lost") == [] and case["id"].endswith("-clean"):
            figures["clean_failed"].append(not result.passed)
            figures["lost_false"].append(len(result.lost))
    figures = {"accuracy": map(fmean, credit.values()), **dict(sorted(figures.items()))}
    print(" ".join(f"{name}={fmean(values):.3f}" for name, values in figures.items()))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ["MEDIAQA_CACHE_DIR"] = folder
        main(Path(folder))
