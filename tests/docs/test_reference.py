"""docs/reference.md says what the code does."""

import ast
import importlib
import re
import tomllib
from typing import get_args

import mediaqa
from mediaqa.results import FLAGS, ErrorKind, Verdict
from mediaqa.storage.store import MIGRATIONS
from tests.docs.pages import PAGES, ROOT
from tests.docs.reference import PAGE, rewritten
from tests.surface import commands

SOURCES = [path.read_text(encoding="utf-8") for path in (ROOT / "mediaqa").rglob("*.py")]
VERSIONS = {
    "Result": "results.FORMAT_VERSION",
    "Run plan": "runs.folder.PLAN_VERSION",
    "Review decision": "reviewing.decisions._VERSION",
    "Review settings": "reviewing.sampling._VERSION",
    "Baseline": "runs.baselines.BASELINE_VERSION",
    "Saved reply": "providers.replies.REPLY_VERSION",
    "Saved needle trial": "needles.keeping.ATTEMPT_VERSION",
    "Cache entry": "storage.cache.CACHE_VERSION",
    "Model manifest": "local.store._MANIFEST_VERSION",
    "Suite": "runs.sources.suite_layout.SUITE_VERSION",
    "Prompt": "tasks.prompts.PROMPT_VERSION",
    "Model limits": "providers.limits.LIMITS_VERSION",
}


def rows(heading):
    """The cells of each table row, from a heading to the next one of its level or above."""
    after = PAGE.read_text(encoding="utf-8").partition(f"\n{heading}\n")[2]
    section = re.split(rf"^#{{1,{heading.count('#')}}} ", after, flags=re.MULTILINE)[0]
    body = re.sub(r"^\|.*\n\|---.*", "", section, flags=re.MULTILINE)
    lines = (line for line in body.splitlines() if line.startswith("|"))
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines]


def listed(heading):
    return [name for row in rows(heading) for name in re.findall(r"`(.+?)`", row[0])]


def test_the_generated_parts_are_fresh():
    assert PAGE.read_text(encoding="utf-8") == rewritten(), "Run: python -m tests.docs.reference"


def test_verdicts_and_kinds_of_error():
    assert listed("### Kinds of error") == [*get_args(ErrorKind)]
    verdicts = {row[0].strip("`"): row[2] for row in rows("## Verdicts") if len(row) == 3}
    assert verdicts.keys() == {*get_args(Verdict)}
    assert {verdict for verdict, fails in verdicts.items() if fails == "Yes"} == {*FLAGS}


def test_finding_codes():
    """A code is known by being passed as a `code`, whether by name or to a function of ours."""
    telling = (source for source in SOURCES if re.search(r"Finding|Fault|\.report\(", source))
    nodes = [node for source in telling for node in ast.walk(ast.parse(source))]
    functions = (node for node in nodes if isinstance(node, ast.FunctionDef))
    takers = {f.name for f in functions if "code" in (a.arg for a in f.args.args)} - {"value"}
    passed = []
    for call in (node for node in nodes if isinstance(node, ast.Call)):
        passed += [keyword.value for keyword in call.keywords if keyword.arg == "code"]
        if getattr(call.func, "attr", getattr(call.func, "id", None)) in takers:
            passed += call.args
    texts = {each.value for each in passed if isinstance(each, ast.Constant)}
    codes = {text for text in texts if re.fullmatch(r"[a-z]+(-[a-z]+)*", str(text))}
    documented = {*listed("## Findings")}
    assert len(codes) > 30 and codes <= documented
    assert documented <= {node.value for node in nodes if isinstance(node, ast.Constant)}


def test_exit_codes():
    errors = (mediaqa.InputError.exit_code, mediaqa.ModelError.exit_code)
    assert listed("## Exit codes") == [*map(str, (0, 1, *errors, 130))]


def test_environment_variables():
    ours = r"\b(?:MEDIAQA|OMP|GEMINI|GOOGLE|OPENAI|ANTHROPIC)_[A-Z_]*[A-Z]\b"
    documented = {*listed("## Environment")}
    read = {name for source in SOURCES for name in re.findall(ours, source)}
    assert read <= documented
    assert {name for name in documented if name.startswith("MEDIAQA")} <= read


def test_extras():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    assert {*listed("## Extras"), "dev"} == project["optional-dependencies"].keys()


def test_versions_of_stored_formats():
    versions = {"Store": len(MIGRATIONS)}
    for name, constant in VERSIONS.items():
        module, _, attribute = constant.rpartition(".")
        versions[name] = getattr(importlib.import_module(f"mediaqa.{module}"), attribute)
    assert {row[0]: int(row[-1]) for row in rows("## Stored formats")} == versions


def test_no_page_names_a_flag_that_does_not_exist():
    flags = {flag for c in commands().values() for p in c.params for flag in p.opts} | {"--help"}
    for script in (ROOT / "benchmarks").glob("*.py"):
        flags |= {*re.findall(r'"(--[a-z-]+)"', script.read_text(encoding="utf-8"))}
    for page in PAGES:
        named = re.findall(r"(?<!`)`(--[a-z][a-z-]*)", page.read_text(encoding="utf-8"))
        assert {*named} <= flags, page.name
