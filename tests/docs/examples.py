"""Runs a page's examples, in order, in one folder.

The folder has `fixtures/` and `prompts/` as in a clone, and the reader's own files that
`furnishing.py` lists, such as `call.wav` and `summary.txt`. Hosted models are the loopback
stand-in.

- A `sh` block is run line by line, as is any block that starts with `mediaqa`. A command must
  exit with 0, unless a comment on its line says `exits with 1`, and write the files it names.
- A `python` block is run, and so are its `test_` functions.
- A block that starts with a comment such as `# suite.toml`, or stands under
  `<!-- file: NAME -->`, is saved under that name.
- A block under `<!-- printed -->` holds lines that the command before it printed.
- A block under `<!-- not run: REASON -->` is only parsed. So is a workflow, and a block that
  installs, downloads, or starts make, pytest, Dask or a benchmark.
"""

import io
import os
import re
import shlex
import shutil
import sys
import tomllib
from contextlib import redirect_stdout
from itertools import pairwise
from pathlib import Path
from unittest.mock import patch

import yaml

import mediaqa
from mediaqa.cli import app
from tests.docs.pages import ROOT
from tests.surface import parse_only

_OTHER_PROGRAMS = ("pip", "make", "pytest", "dask", "python")
_OUTPUTS = ("--html", "-o", "--out", "--fix", "--export", "--sheet", "--save-baseline", "--record")
_FILE = re.compile(r"# ([\w-]+\.\w+)\n")


def is_shell(block):
    return block.language in ("sh", "bash") or block.text.startswith("mediaqa ")


def is_run(block):
    if block.mark.startswith("not run"):
        return False
    if is_shell(block):
        calls = [words for words, _ in _commands(block.text)]
        return not any(w[0] in _OTHER_PROGRAMS or w[1:3] == ["models", "fetch"] for w in calls)
    return block.language == "python"


def parse(block):
    """Hold any block to what can be known without running it."""
    if block.language == "python":
        compile(block.text, block.place, "exec")
    elif block.language == "yaml":
        jobs = yaml.safe_load(block.text)["jobs"].values()
        steps = [step.get("run", "") for job in jobs for step in job["steps"]]
        for step in (step for step in steps if step.startswith("mediaqa")):
            parse_only(shlex.split(step)[1:])
    elif is_shell(block):
        for words, _ in _commands(block.text):
            _parse_command(words)


class Reader:
    """Someone who follows a page from the top, in the current folder."""

    def __init__(self):
        self.names, self.printed = {"mediaqa": mediaqa}, ""

    def follow(self, block):
        if name := re.match(r"file: (.+)", block.mark) or _FILE.match(block.text):
            Path(name[1]).write_text(block.text, encoding="utf-8")
        elif block.mark == "printed":
            lines = [line.split() for line in self.printed.splitlines()]
            for line in filter(str.strip, block.text.splitlines()):
                assert line.split() in lines, f"{line!r} is not in:\n{self.printed}"
        elif is_run(block) and is_shell(block):
            for words, line in _commands(block.text):
                self._command(words, line)
        elif is_run(block):
            exec(compile(block.text, block.place, "exec"), self.names)
            for name in [name for name in self.names if name.startswith("test_")]:
                self.names.pop(name)(Path(name).absolute())

    def _command(self, words, line):
        assert words[0] == "mediaqa" and "://" not in line, f"Mark it as not run: {line}"
        words, given = _without_input(words)
        source = io.TextIOWrapper(io.BytesIO(Path(given).read_bytes() if given else b""))
        sink, environment = io.TextIOWrapper(io.BytesIO(), encoding="utf-8"), {}
        if words[1] == "cache":  # A purge must spare what the other tests have heard.
            environment["MEDIAQA_CACHE_DIR"] = _copy_of_cache()
        with patch.object(sys, "stdin", source), patch.dict(os.environ, environment):
            code = _exit_code(words[1:], sink)
        sink.seek(0)
        self.printed = sink.read()
        assert code == ("exits with 1" in line), f"{line}\n{self.printed}"
        for flag, name in pairwise(words):
            assert flag not in _OUTPUTS or "--estimate" in words or Path(name).exists(), line


def _exit_code(arguments, sink):
    try:
        with redirect_stdout(sink):
            app(arguments, prog_name="mediaqa")
    except SystemExit as done:
        return done.code or 0
    return 0


def _copy_of_cache():
    copy, shared = Path("cache").absolute(), Path(os.environ["MEDIAQA_CACHE_DIR"])
    if shared.exists() and not copy.exists():
        shutil.copytree(shared, copy, ignore=shutil.ignore_patterns(".*", "*.tmp", "*.lock"))
    return str(copy)


def _commands(text):
    """Each command's words, without the variables before it, and its line."""
    for line in text.replace("\\\n", " ").splitlines():
        for part in line.split(" && "):
            words = shlex.split(part, comments=True)
            while words and re.match(r"[A-Z_]+=", words[0]):
                del words[0]
            if words:
                yield words, line


def _without_input(words):
    return (words[:-2], words[-1]) if words[-2:-1] == ["<"] else (words, None)


def _parse_command(words):
    program, arguments = words[0], _without_input(words)[0][1:]
    if program == "mediaqa":
        parse_only(arguments)
    elif program == "make":
        assert f"\n{arguments[0]}:" in (ROOT / "Makefile").read_text(encoding="utf-8")
    elif program == "pip":
        project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
        for extras in re.findall(r"\[(.+?)\]", " ".join(arguments)):
            assert {*extras.split(",")} <= project["optional-dependencies"].keys()
    elif program in ("python", "pytest"):
        script = arguments[1].replace(".", "/") + ".py" if arguments[0] == "-m" else arguments[0]
        path = ROOT / script
        path = path if path.exists() else path.with_suffix("") / "__main__.py"
        source = path.read_text(encoding="utf-8")
        for flag in re.findall(r"--[a-z-]+", " ".join(arguments)):
            assert program == "pytest" or f'"{flag}"' in source, f"{script} has no {flag}"
