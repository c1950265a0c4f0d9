"""Prompt files: a TOML header that states placeholders and reply rules, then a Jinja template.

Only the file is a template. What fills a placeholder is never read as one, and transcripts,
contexts and questions never pass through it: a request holds them beside the prompt.
"""

import hashlib
import os
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

from jinja2 import StrictUndefined, Template, TemplateError, meta
from jinja2.sandbox import SandboxedEnvironment

from mediaqa.errors import InputError
from mediaqa.formats.textfiles import read_text
from mediaqa.formats.tomltext import read_toml
from mediaqa.storage.folders import bundled
from mediaqa.tasks.rules import RULES

PROMPT_VERSION = 1

_HEADER = re.compile(r"\A\s*\+\+\+[ \t]*\n(.*?)^\+\+\+[ \t]*$\n?", re.DOTALL | re.MULTILINE)
_JINJA = SandboxedEnvironment(undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)


@dataclass(frozen=True)
class Prompt:
    """A prompt file that is known to be usable."""

    name: str
    sha256: str
    rules: frozenset[str]
    wording: str
    template: Template

    def render(self, values: Mapping[str, object]) -> str:
        """Fill the placeholders."""
        try:
            return self.template.render(values).strip()
        except (TemplateError, TypeError, ValueError, ArithmeticError, RecursionError) as error:
            raise InputError(
                f"The prompt {self.name} cannot be filled ({error}). Mend it."
            ) from None


def load_prompt(
    chosen: str | os.PathLike[str] | None, default: str, offered: Collection[str]
) -> Prompt:
    """The user's prompt file, or the bundled one named `default`, for a task that can fill the
    placeholders in `offered`."""
    path = Path(chosen) if chosen else bundled(f"prompts/{default}.txt")
    name = os.fspath(chosen) if chosen else path.name
    text = read_text(path, "prompt")
    header = _HEADER.match(text)
    if not header and text.lstrip().startswith("+++"):
        raise InputError(f"The header of the prompt {name} is not closed. End it with a +++ line.")
    stated, rules = _read_header(header[1] if header else "", name)
    wording = text[header.end() :] if header else text
    if not wording.strip():
        raise InputError(f"The prompt {name} is empty. Write what the model is to do.")
    try:
        used = meta.find_undeclared_variables(_JINJA.parse(wording))
        template = _JINJA.from_string(wording)
    except (RecursionError, SyntaxError):  # Python compiles only so many blocks in one another.
        raise InputError(f"The prompt {name} is nested too deeply. Flatten it.") from None
    except TemplateError as error:
        raise InputError(
            f"The prompt {name} is not a valid template ({error.message}). "
            "Put literal double braces between {% raw %} and {% endraw %}."
        ) from None
    _only(used | set(stated or ()), offered, f"The prompt {name} has the placeholder")
    if stated is not None and (unstated := sorted(used - set(stated))):
        raise InputError(f"The prompt {name} uses {unstated[0]!r}. Add it to its placeholders.")
    _only(rules, RULES, f"The prompt {name} has the rule")
    sha256 = hashlib.sha256(text.encode()).hexdigest()
    return Prompt(name, sha256, frozenset(rules), wording, template)


def _read_header(text: str, name: str) -> tuple[list[str] | None, list[str]]:
    header = read_toml(text, f"The header of the prompt {name}")
    _only(header, ("version", "placeholders", "rules"), f"The prompt {name} has the header key")
    if header.get("version", PROMPT_VERSION) != PROMPT_VERSION:
        raise InputError(
            f"The prompt {name} has version {header['version']!r}, and this mediaqa reads "
            f"version {PROMPT_VERSION}. Upgrade mediaqa."
        )
    for key in ("placeholders", "rules"):
        items = header.get(key, [])
        if not isinstance(items, list) or not all(isinstance(item, str) for item in items):
            raise InputError(f'In the prompt {name}, write {key} as a list, like ["a", "b"].')
    return header.get("placeholders"), header.get("rules", [])


def _only(given: Collection[str], known: Collection[str], subject: str) -> None:
    if unknown := sorted(set(given) - set(known)):
        raise InputError(f"{subject} {unknown[0]!r}, which is not one of: {', '.join(known)}.")
