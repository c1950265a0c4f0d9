"""Fuzz the parsers for longer than the tests do.

    python -m tests.fuzzing [TARGET ...] [--seconds 10] [--seed 0] [--growth]

Each kind of failure is shown once, with the shortest input found for it. With --growth, a part of
each input is repeated, and a parser fails if four times the length takes over nine times as long.
"""

import argparse
import faulthandler
import sys
import tempfile
import time
import traceback
from pathlib import Path
from random import Random

from tests.fuzzing import inputs
from tests.fuzzing.targets import TARGETS, Target

HANG_SECONDS = 120
LENGTH = 3000
NOTICEABLE_SECONDS = 0.05


def failure(target: Target, given: str | bytes, folder: Path) -> str | None:
    faulthandler.dump_traceback_later(HANG_SECONDS, exit=True)
    try:
        target.run(given, folder)
    except Exception as error:
        ours = [
            f for f in traceback.extract_tb(error.__traceback__) if "-packages" not in f.filename
        ]
        said = str(error)[:40] if isinstance(error, AssertionError) else ""
        return f"{type(error).__name__} at {Path(ours[-1].filename).name}:{ours[-1].lineno} {said}"
    return None


def shortest(target: Target, given: str | bytes, kind: str, folder: Path) -> str | bytes:
    size, tries = len(given) // 2, 0
    while size and isinstance(given, str) and tries < 300:
        for start in reversed(range(0, len(given), size)):
            shorter, tries = given[:start] + given[start + size :], tries + 1
            given = shorter if failure(target, shorter, folder) == kind else given
        size //= 2
    return given


def growth(target: Target, random: Random, folder: Path) -> tuple[str | None, str]:
    before, unit, after = parts = inputs.pumped(random.choice(target.samples), random)
    seconds = []
    for length in (LENGTH, 4 * LENGTH):
        started = time.process_time()
        if kind := failure(target, before + unit * (length // len(unit)) + after, folder):
            return kind, repr(parts)
        seconds.append(time.process_time() - started)
        if seconds[0] < NOTICEABLE_SECONDS:
            return None, ""
    slow = seconds[1] > 9 * seconds[0]
    return f"growth on {unit[:20]!r}" if slow else None, f"{seconds[1]:.1f} s {parts!r}"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("targets", nargs="*", help=", ".join(TARGETS))
    parser.add_argument("--seconds", type=float, default=10, help="of CPU time for each target")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--growth", action="store_true")
    args = parser.parse_args()
    found = set()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for label in args.targets or TARGETS:
            target, random, count = TARGETS[label], Random(args.seed), 0
            deadline = time.process_time() + args.seconds
            while time.process_time() < deadline and (target.samples or not args.growth):
                count += 1
                if args.growth:
                    kind, given = growth(target, random, folder)
                else:
                    kind = failure(target, given := target.input(random), folder)
                if kind and kind not in found:
                    found.add(kind)
                    given = given if args.growth else shortest(target, given, kind, folder)
                    print(f"  {label} #{count}: {kind}\n    {ascii(given)[:300]}", flush=True)
            print(f"{label}: {count:,} inputs", flush=True)
    sys.exit(bool(found))


if __name__ == "__main__":
    main()
