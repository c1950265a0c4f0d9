"""Try input past each limit, and just under it, with memory and time capped. Needs POSIX.

    python benchmarks/limits.py past [NAME ...]
    python benchmarks/limits.py under [NAME ...] [--share 0.1]

Input past a limit must end in one line and exit code 2. No model can be loaded meanwhile.
Input under a limit must be read. --share makes it that much of its full size.
"""

import argparse
import json
import multiprocessing
import os
import random
import resource
import struct
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from openpyxl import Workbook

from mediaqa import limits

CAPS = {"past": (2 << 30, 30), "under": (4 << 30, 900)}
"""Bytes of address space, and seconds of CPU time."""
TURN = "[00:12] Agent: The refund of $42.10 for order {} goes back to you within five days.\n"
HEADER = "recording,summary\n"

Maker = Callable[[Path], object]
Case = tuple[str, Maker, str]
"""Its name, what writes the file `x`, and mediaqa's arguments or a line of Python."""


def text(unit: str, count: float, before: str = "", after: str = "") -> Maker:
    """`{}` in the unit is its number."""

    def write(path: Path) -> None:
        with path.open("w", encoding="utf-8") as file:
            file.write(before)
            for first in range(0, int(count), 10_000):
                numbers = range(first, min(first + 10_000, int(count)))
                numbered = (unit.replace("{}", str(number)) for number in numbers)
                file.write("".join(numbered) if "{}" in unit else unit * len(numbers))
            file.write(after)

    return write


def wav(seconds: float, rate: int = 8000, channels: int = 1, *, stated: bool = True) -> Maker:
    """A sparse file, which takes no room."""

    def write(path: Path) -> None:
        size = int(seconds * rate) * channels
        form = struct.pack("<IHHIIHH", 16, 1, channels, rate, rate * channels, channels, 8)
        length = struct.pack("<I", size if stated and size < 2**32 else 0)
        with path.open("wb") as file:
            file.write(b"RIFF\0\0\0\0WAVEfmt " + form + b"data" + length)
            file.truncate(44 + size)

    return write


def video(side: int, second_frame: int) -> Maker:
    def write(path: Path) -> None:
        import av

        with av.open(path, "w", format="matroska") as container:
            stream = container.add_stream("ffv1", rate=1, width=side, height=side, pix_fmt="gray")
            for time in (0, 1, second_frame):
                frame = av.VideoFrame(side, side, "gray")
                frame.pts = time
                container.mux(stream.encode(frame))
            container.mux(stream.encode(None))

    return write


def workbook(rows: Callable[[], Iterable[str]]) -> Maker:
    def write(path: Path) -> None:
        Workbook().save(empty := path.with_name("empty.xlsx"))
        sheet = "xl/worksheets/sheet1.xml"
        space = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
        with zipfile.ZipFile(empty) as source, zipfile.ZipFile(path, "w", 8, True, 1) as target:
            for name in set(source.namelist()) - {sheet}:
                target.writestr(name, source.read(name))
            with target.open(sheet, "w") as part:
                part.write(f'<worksheet xmlns="{space}"><dimension ref="A1"/><sheetData>'.encode())
                part.writelines(row.encode() for row in rows())
                part.write(b"</sheetData></worksheet>")

    return write


def row(*cells: str) -> str:
    return "<row>" + "".join(f'<c t="str"><v>{cell}</v></c>' for cell in cells) + "</row>"


def past() -> Iterator[Case]:
    hear, parse, run = "transcribe x", "parse x", "run x --out out"
    yield "hours", wav(49 * 3600), hear
    yield "hours-unstated", wav(49 * 3600, stated=False), hear
    yield "hours-by-a-jump", video(16, 10**6), hear
    yield "gigabytes", wav(3 * 10**7), hear
    yield "channels", wav(1, channels=65), hear
    yield "high-rate", wav(1, rate=10**6), hear
    yield "low-rate", wav(3600, rate=1), hear
    yield "picture", video(6400, 2), hear
    yield "endless-recording", text("", 0), "transcribe /dev/zero"
    yield "endless-text", text("", 0), "parse /dev/zero"
    yield "megabytes", text("a", 51e6), parse
    yield "lines", text("\n", 49e6), parse
    yield "one-word", text("a", 49e6), parse
    yield "turns", text("A: b\n", 1e6), parse
    yield "cues", text("00:01.000 --> 00:02.000\na\n\n", 1e6), parse
    yield "timed-words", text("a 1 0.5 0.2 b\n", 3e6), parse
    yield "time", text("", 0, '[{"start": 1e308, "text": "a"}]'), "score x x"
    yield "json-nesting", text("[", 1e5, '{"a": '), "score x x"
    yield "json-objects", text("[],", 16e6, '{"segments": [', "[]]}"), parse
    yield "json-values", text("1,", 24e6, '{"segments": [', "1]}"), parse
    yield "summary", text("a ", 24e6), "check call.wav --summary x"
    yield "context", text("a ", 24e6), "check call.wav --summary a.txt --context x"
    yield "must-keep", text("a{}\n", 4e6), "check call.wav --summary a.txt --must-keep x"
    yield "rows", text("a,b\n", 4e6, HEADER), run
    yield "columns", text(",c{}", 1e6, "recording,summary", "\na,b\n"), run
    yield "keys", text('{"recording": "a", "summary": "b", "c{}": 1}\n', 1e5), run
    yield "open-quotes", text('a","b\n', 4e5, HEADER), run
    yield "zip-bomb", workbook(lambda: [" " * 10**6] * 501), parse
    yield "sparse-sheet", workbook(lambda: ['<row r="2000000000"><c><v>1</v></c></row>']), parse
    yield "sheet-cells", workbook(lambda: [f"<row>{'<c/>' * 500}</row>"] * 21_000), parse
    yield "one-row", workbook(lambda: ["<row>", "<c/>" * 9_000_000, "</row>"]), parse
    yield "one-cell", workbook(lambda: [row("a" * 10**8)]), parse
    yield "toml-nesting", text("a.", 1e6, after="a = 1"), "run x.toml --out out"
    case = '[[case]]\nid = "{}"\nkind = "ask"\nrecording = "a"\nquestion = "b"\n'
    models = json.dumps([f"py:a:m{number}" for number in range(100)])
    yield "cases", text(case, 100, f"repeats = 100\nmodels = {models}\n"), "run x.toml --out out"
    yield "facts", text("a is 1,What?,1\n", 4e5, "fact,question,answer\n"), "needle --facts x"
    yield "scored-text", text("a ", 1.1e6), "score x x"
    yield "speakers", text("SPEAKER a 1 0.5 2 <NA> <NA> s{} <NA> <NA>\n", 2e4), "score x x"


def under(share: float) -> Iterator[Case]:
    def most(limit: limits.Limit, size: int = 1) -> float:
        return limit.most * share * 0.99 / size

    def jumbled(path: Path) -> None:
        chance = random.Random(0)
        for name in ("x", "y"):
            letters = chance.choices("abcdefghi  ", k=int(most(limits.SCORED_TEXT)))
            path.with_name(name).write_text("".join(letters), encoding="utf-8")

    parse = "mediaqa.parse(x)"
    export = "export.read_export(x, cases.Options(), {}, None)"
    yield "hours", wav(most(limits.RECORDING_SECONDS), channels=2), "recording.open_recording(x)"
    yield "turns", text(TURN, most(limits.PROSE, len(TURN) + 4)), parse
    yield "short-turns", text("A: b\nB: {}\n", most(limits.SEGMENTS, 2)), parse
    yield "one-line", text("a ", most(limits.PROSE, 2)), parse
    yield "one-word", text("a", most(limits.PROSE)), parse
    yield "one-number", text("1 ", most(limits.PROSE, 2)), parse
    yield "timed-words", text("a 1 0.5 0.2 b{}\n", most(limits.TIMED_WORDS)), parse
    word = '{"word": "a", "start": 1, "end": 2},'
    yield "json", text(word, most(limits.TIMED_WORDS), '{"words": [', '"a"]}'), parse
    yield (
        "summary",
        text("[1s] ", most(limits.SUMMARY, 5), after="a"),
        "saved.read_statements(x.read_text())",
    )
    yield "rows", text("{}.wav,Paid.,Ana\n", most(limits.ROWS), "recording,summary,agent\n"), export
    rows = [row("recording", "summary"), *[row("a.wav", "Paid.")] * int(most(limits.ROWS))]
    yield "workbook", workbook(lambda: rows), export
    yield "score", jumbled, "mediaqa.score('x', 'y')"


def attempt(side: str, case: Case) -> bool:
    name, make, call = case
    memory, seconds = CAPS[side]

    def cap() -> None:
        resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
        resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))

    imports = (
        "import mediaqa, pathlib; from mediaqa.formats import saved; x = pathlib.Path('x');"
        "from mediaqa.media import recording; from mediaqa.runs import cases;"
        "from mediaqa.runs.sources import export;"
    )
    arguments = ["-m", "mediaqa", *call.split()] if side == "past" else ["-c", imports + call]
    with tempfile.TemporaryDirectory() as folder:
        # In a process of its own, or what it allocates counts as the memory of the next one.
        maker = multiprocessing.get_context("fork").Process(target=make, args=[Path(folder, "x")])
        maker.start()
        maker.join()
        assert maker.exitcode == 0
        Path(folder, "x.toml").symlink_to("x")
        Path(folder, "a.txt").write_text("The customer paid.", encoding="utf-8")
        wav(1)(Path(folder, "call.wav"))
        alone = {"MEDIAQA_MODELS_DIR": folder, "MEDIAQA_CACHE_DIR": folder, "HF_HUB_OFFLINE": "1"}
        with subprocess.Popen(
            [sys.executable, *arguments],
            cwd=folder,
            env=os.environ | alone | {"HF_HOME": folder, "OMP_NUM_THREADS": "1"},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            preexec_fn=cap,
        ) as process:
            said = process.stderr.read().splitlines()
            _, status, used = os.wait4(process.pid, 0)
    code = os.waitstatus_to_exitcode(status)
    right = (code, len(said)) == (2, 1) if side == "past" else code == 0
    megabytes = used.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print(
        f"{'ok' if right else 'FAILED':6} {name:18} {used.ru_utime + used.ru_stime:5.1f} s "
        f"{megabytes:5.0f} MB  {''.join(said[-1:])[:130]}",
        flush=True,
    )
    return right


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("side", choices=CAPS)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--share", type=float, default=1)
    args = parser.parse_args()
    cases = past() if args.side == "past" else under(args.share)
    right = [attempt(args.side, case) for case in cases if case[0] in (args.names or case)]
    sys.exit(not all(right))


if __name__ == "__main__":
    main()
