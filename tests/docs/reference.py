"""The parts of docs/reference.md that come from the code.

`python -m tests.docs.reference` writes them.
"""

import inspect
import re
from collections import defaultdict

import mediaqa
from mediaqa.cli.dispatch import SHARED_PANELS
from mediaqa.results import Fault, Result
from tests.docs.pages import ROOT
from tests.surface import commands

PAGE = ROOT / "docs" / "reference.md"
_PART = re.compile(r"(<!-- generated: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)
_GENERAL = "General"


def rewritten():
    parts = {"commands": _commands, "shared": _shared, "calls": _calls, "fields": _fields}
    text = PAGE.read_text(encoding="utf-8")
    return _PART.sub(lambda m: m[1] + "\n" + "\n\n".join(parts[m[2]]()) + "\n\n" + m[3], text)


def _table(*rows):
    lines = ["| " + " | ".join(_cell(cell) for cell in row) + " |" for row in rows]
    return "\n".join([lines[0], "|---" * len(rows[0]) + "|", *lines[1:]])


def _cell(text):
    return " ".join(text.split()).replace("|", r"\|")


def _row(parameter):
    if parameter.param_type_name == "argument":
        return f"`{parameter.metavar}`", parameter.help.replace("*", r"\*")
    name = ", ".join(sorted(parameter.opts, key=len)) + f" {parameter.metavar or ''}".rstrip()
    meaning, _, default = parameter.help.removesuffix("]").partition("[default: ")
    if not parameter.is_flag and parameter.default is not None:
        default = parameter.default
    return f"`{name}`", meaning + (f" Default: `{default}`." if default != "" else "")


def _shared_rows():
    """For each heading, the options that several commands have, with those commands."""
    users = defaultdict(list)
    for name, command in commands().items():
        for flag in (p for p in command.params if p.param_type_name == "option"):
            panel = flag.rich_help_panel if flag.rich_help_panel in SHARED_PANELS else _GENERAL
            users[panel, _row(flag)].append(name.removeprefix("mediaqa "))
    return {
        panel: {row: names for (at, row), names in users.items() if at == panel and names[1:]}
        for panel in (_GENERAL, *SHARED_PANELS)
    }


def _commands():
    shared = _shared_rows()
    for name, command in list(commands().items())[1:]:
        name = name.removeprefix("mediaqa ")
        yield f"### `{name}`"
        rows = [*map(_row, sorted(command.params, key=lambda p: p.param_type_name))]
        own = [row for row in rows if not any(name in at.get(row, ()) for at in shared.values())]
        panels = [p for p, at in shared.items() if any(name in names for names in at.values())]
        also = ", ".join(f"[{p.lower()}](#{p.lower().replace(' ', '-')})" for p in panels)
        yield _cell(command.help.partition("\n\n")[0]) + f"\nShared options: {also}." * bool(also)
        if own:
            yield _table(("Argument or option", "Meaning"), *own)


def _shared():
    for panel, rows in _shared_rows().items():
        yield f"### {panel}"
        listed = [(*row, ", ".join(names)) for row, names in rows.items()]
        yield _table(("Option", "Meaning", "Commands"), *listed)


def _calls():
    rows = []
    for name in mediaqa.__all__:
        if inspect.isfunction(call := getattr(mediaqa, name)) or name == "Model":
            signature = inspect.signature(call)
            given = [p.replace(annotation=p.empty) for p in signature.parameters.values()]
            named = [p.name for p in given if p.kind == p.KEYWORD_ONLY]
            named += [str(p) for p in given if p.kind == p.VAR_KEYWORD]
            first = ", ".join(str(p) for p in given if p.kind < p.KEYWORD_ONLY)
            returns = getattr(signature.return_annotation, "__name__", "")
            rows.append((f"`{name}({first})`", _code(named), _code([returns] * bool(returns))))
    yield _table(("Call", "Keywords", "Returns"), *rows)


def _fields():
    public = (getattr(mediaqa, name) for name in mediaqa.__all__)
    first = [Result, mediaqa.CheckResult, mediaqa.Claim, mediaqa.LostDetail, mediaqa.MustKeep]
    first += [mediaqa.Segment, mediaqa.Word, mediaqa.Finding, mediaqa.SpotcheckResult, Fault]
    first += [mediaqa.Transcript, mediaqa.Answer]
    kinds = dict.fromkeys([*first, *(each for each in public if hasattr(each, "model_fields"))])
    rows = []
    for kind in kinds:
        base = next((base for base in kind.__mro__[1:] if base in kinds), None)
        own = _code(name for name in kind.model_fields if not base or name not in base.model_fields)
        about = inspect.getdoc(kind).partition("\n\n")[0]
        inherited = f"Those of `{base.__name__}`, and " if base else ""
        rows.append((f"`{kind.__name__}`", about, inherited + own))
    yield _table(("Type", "Is", "Fields"), *rows)
    described = ((name, field.description) for name, field in mediaqa.Claim.model_fields.items())
    yield _table(("Of a claim", "Meaning"), *((f"`{n}`", text) for n, text in described if text))


def _code(names):
    return ", ".join(f"`{name}`" for name in names)


if __name__ == "__main__":
    PAGE.write_text(rewritten(), encoding="utf-8")
