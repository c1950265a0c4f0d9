"""The manual's examples work. `examples.py` has the rules."""

import gc
import shutil
import sys
import threading
import webbrowser

import pytest

from mediaqa.providers.watching import Watcher
from mediaqa.reviewing.web.server import Server
from mediaqa.runs.work import worker
from mediaqa.runs.work.messages import Task
from mediaqa.runs.work.process import WorkerProcess
from tests.docs.examples import Reader, is_run, parse
from tests.docs.furnishing import answer, furnish
from tests.docs.pages import PAGES, blocks

BLOCKS = {page.name: [*blocks(page)] for page in PAGES}
MOST_MARKED = 8


@pytest.fixture(scope="module")
def furnished(tmp_path_factory):
    furnish(folder := tmp_path_factory.mktemp("furnished"))
    return folder


@pytest.fixture
def reader(furnished, tmp_path, server, monkeypatch):
    """A run's cases are done in this process, whose models are loaded, and a review ends as soon
    as it is served."""
    one_at_a_time, serve = threading.Lock(), Server.run

    def do(_, task, wait_for_turn):
        with one_at_a_time:
            done = worker.do(Task.model_validate_json(task), Watcher(wait_for_turn))
        return done.model_dump_json()

    monkeypatch.setattr(WorkerProcess, "do", do)
    monkeypatch.setattr(Server, "run", lambda review: review.stop() or serve(review))
    monkeypatch.setattr(webbrowser, "open", lambda _: True)
    monkeypatch.setattr(sys, "path", [*sys.path])
    monkeypatch.chdir(shutil.copytree(furnished, tmp_path / "clone"))
    server.answer, thresholds = answer, gc.get_threshold()
    yield Reader()
    gc.set_threshold(*thresholds)
    sys.modules.pop("pipeline", None)


def each_block(page, do):
    for block in BLOCKS[page]:
        try:
            do(block)
        except Exception as error:
            error.add_note(f"In the example at {block.place}")
            raise


@pytest.mark.parametrize("page", [page for page in BLOCKS if any(map(is_run, BLOCKS[page]))])
def test_examples_run(page, reader):
    each_block(page, reader.follow)


@pytest.mark.parametrize("page", [page for page in BLOCKS if BLOCKS[page]])
def test_examples_parse(page):
    each_block(page, parse)


def test_few_are_marked_and_each_says_why():
    marks = [b.mark for found in BLOCKS.values() for b in found if b.mark.startswith("not run")]
    assert len(marks) <= MOST_MARKED
    assert all(mark.partition(":")[2].strip() for mark in marks)


@pytest.mark.parametrize(
    "example",
    [
        "```sh\nmediaqa parse call.vtt --lenght 5\n```",
        "    mediaqa parse absent.vtt",
        "```sh\nmediaqa parse call.vtt  # exits with 1\n```",
        "```sh\nmediaqa parse call.vtt\n```\n<!-- printed -->\n```text\nGoodbye.\n```",
        "```python\nmediaqa.parse('Hello.').turns\n```",
        "<!-- not run: a test -->\n```sh\nmediaqa check --sumary a.txt\n```",
        "```sh\npython benchmarks/claims.py SET --quickly\n```",
    ],
)
def test_a_broken_example_is_noticed(example, reader, tmp_path):
    (page := tmp_path / "page.md").write_text(example, encoding="utf-8")
    with pytest.raises(Exception, match=r"lenght|absent|exits|Goodbye|turns|sumary|quickly"):
        for block in blocks(page):
            parse(block)
            reader.follow(block)
