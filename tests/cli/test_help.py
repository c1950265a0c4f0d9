"""What all commands have in common: their help, their flags and their errors."""

import re
import shlex
import subprocess
import sys
from collections import defaultdict

import pytest

from tests.surface import commands, parse_only

COMMANDS = commands()
# One word with two senses. Each is released, so neither can be renamed.
HOMONYMS = {"--audio", "--kind", "--margin", "--sample", "--strategy"}


def loaded_by(code, cwd=None):
    """The modules that a fresh Python has imported when it has run `code`."""
    listing = "import atexit, sys; atexit.register(lambda: print('MODULES', *sys.modules))"
    done = subprocess.run(
        [sys.executable, "-c", f"{listing}\n{code}"], capture_output=True, text=True, cwd=cwd
    )
    assert done.returncode == 0, done.stderr
    return set(done.stdout.partition("MODULES")[2].split())


def command_line(*arguments):
    return f"sys.argv[1:] = {[*map(str, arguments)]}; from mediaqa.cli import main; main()"


@pytest.mark.parametrize("name", COMMANDS)
def test_each_help_has_examples_that_parse(name, capsys):
    parse_only([*name.split()[1:], "--help"])
    text = capsys.readouterr().out
    examples = re.findall(r"^ +(mediaqa(?: .*)?)$", text, re.MULTILINE)
    assert any(example.startswith(name) for example in examples)
    for example in examples:
        parse_only(shlex.split(example)[1:])
    assert not re.search(r"\w\.\.\.$", text.partition("Commands:")[2], re.MULTILINE)


def test_a_flag_takes_the_same_kind_of_value_everywhere():
    takes = defaultdict(set)
    for name, command in COMMANDS.items():
        for flag in (p for p in command.params if p.param_type_name == "option"):
            assert flag.help.endswith((".", "]")), (name, flag.opts)
            assert flag.is_flag or flag.metavar not in (None, "DIR", "PATH"), (name, flag.opts)
            takes[flag.opts[0]].add(flag.metavar)
    assert {flag for flag, kinds in takes.items() if len(kinds) > 1} <= HOMONYMS


def test_shared_headings_come_last_and_in_one_order(capsys):
    parse_only(["run", "--help"])
    headings = re.findall(r"^(\w[\w ]*):$", capsys.readouterr().out, re.MULTILINE)
    assert headings[:2] == ["Arguments", "Options"]
    assert headings[-5:] == ["Output", "Checking", "Listening", "Calling the model", "Cost"]


@pytest.mark.parametrize(
    ("arguments", "hint", "helps"),
    [
        ("chek", "'check'", "mediaqa"),
        ("check --sumary a.txt", "--summary", "mediaqa check"),
        ("check --summary", "requires an argument", "mediaqa check"),
        ("needle --min-recall most", "0.1 or 10%", "mediaqa needle"),
    ],
)
def test_a_mistyped_command_is_one_line(run, arguments, hint, helps):
    done = run(*arguments.split())
    [line] = done.stderr.splitlines()
    assert (done.returncode, done.stdout) == (2, "")
    assert line.startswith("mediaqa: ") and hint in line and line.endswith(f"See {helps} --help.")


def test_the_list_of_commands_loads_none_of_them():
    loaded = loaded_by(command_line("--help"))
    assert not loaded & {"mediaqa.cli.check", "mediaqa.results", "pydantic", "rich", "numpy"}


def test_a_check_loads_no_other_call():
    loaded = loaded_by("import mediaqa.api, mediaqa.cli.check; mediaqa.check")
    others = (
        "scoring",
        "mediaqa.metrics",
        "jinja2",
        "providers",
        ".spot",
        "report.html",
        "api.asking",
    )
    others += ("checks.picture", "formats.writers", "formats.transcripts")
    assert not [name for name in loaded if any(other in name for other in others)]
