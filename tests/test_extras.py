"""A missing extra gives one line, whose command installs it."""

import json
import os
import shlex
import subprocess
import sys
from importlib.util import find_spec

import pytest

from mediaqa import ModelError, errors
from mediaqa.local import voice
from mediaqa.local.diarizer import load_diarizer
from mediaqa.providers import Request
from mediaqa.providers.registry import open_provider
from mediaqa.runs.work.cluster import ClusterPool


def ask(provider):
    return open_provider(f"{provider}:any").send(Request(task="ask", prompt="Why?"))


USES = {
    "openai": ("openai", lambda: ask("openai")),
    "anthropic": ("anthropic", lambda: ask("anthropic")),
    "voice": ("piper", lambda: voice._load.__wrapped__(next(iter(voice.VOICES)))),
    "cluster": ("distributed", lambda: ClusterPool("unused", None, None)),
    "pyannote": ("torch", lambda: load_diarizer("pyannote")),
}


@pytest.mark.parametrize("extra", USES)
def test_each_names_its_install_command(extra, server, monkeypatch):
    package, use = USES[extra]
    monkeypatch.setitem(sys.modules, package, None)
    with pytest.raises(ModelError) as raised:
        use()
    [line] = str(raised.value).splitlines()
    assert sys.executable in line and line.endswith(f'"mediaqa[{extra}]"')


@pytest.mark.skipif(not find_spec("pip"), reason="needs pip")
def test_the_command_keeps_the_mediaqa_that_is_installed():
    """With no registry to ask, pip can only take the extra's needs from the installed package."""
    command = str(errors.missing_extra("openai", "This")).partition("Run: ")[2]
    words = [word.strip('"') for word in shlex.split(command, posix=os.name == "posix")]
    offline = ["--dry-run", "--no-index", "--quiet", "--report", "-"]
    done = subprocess.run([*words, *offline], capture_output=True, check=True)
    assert json.loads(done.stdout)["install"] == []


def test_without_pip_the_command_is_uvs(monkeypatch):
    monkeypatch.setattr(errors, "find_spec", lambda _: None)
    monkeypatch.setattr(sys, "executable", "/my tools/python")
    message = str(errors.missing_extra("voice", "This"))
    assert message.endswith('Run: uv pip install -p "/my tools/python" "mediaqa[voice]"')
