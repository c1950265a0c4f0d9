"""JSON inside a text file, read so that every value knows its line."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from mediaqa import limits
from mediaqa.errors import InputError

_OPENS = re.compile(
    r"""\s*+(?:\[\s*+){0,60}+(?:\{\s*+(?:["'“}/]|\w+\s*:|\Z)|(?<=[\[\s])(?:"|\](?=\s*+(?:`|\Z))))"""
)
_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"?', re.DOTALL)
_TOKEN = re.compile(rf'{_STRING.pattern}|[\[\]{{}}\n]|[^\s\[\]{{}},:"]+')
_ESCAPE = re.compile(r"\\(?:\\|ud[89ab]\w\w\\ud[c-f]\w\w|(?P<half>ud[89a-f]\w\w))", re.IGNORECASE)


@dataclass(frozen=True)
class Node:
    """A JSON value. A number is kept as written, so `61.00` stays `61.00`."""

    line: int
    value: "str | bool | list[Node] | list[tuple[str, Node]] | None"


def opens_json(text: str, position: int = 0) -> bool:
    """Whether JSON, sound or broken, begins here. `[MEDIA]` and `[00:12]` do not."""
    match = _OPENS.match(text, position)
    return match is not None and match[0].lstrip()[:1] in ("[", "{")


def check_size(text: str, name: str) -> None:
    """Refuse JSON whose values would fill the memory, before it is decoded."""
    for limit, marks in ((limits.JSON_OBJECTS, "[{"), (limits.JSON_VALUES, ",")):
        if (count := sum(map(text.count, marks))) > limit.most:
            quoted = islice(_STRING.finditer(text), 2 * (limits.JSON_VALUES.most + 1))
            count -= sum(string[0].count(mark) for string in quoted for mark in marks)
            limit.check(count, name)


def check_depth(value: Any, name: str) -> None:
    """Refuse nesting that a later step would not find its way out of."""
    level: list[Any] = [[value]]
    for _ in range(limits.DEPTH.most + 1):
        inner = (each.values() if isinstance(each, dict) else each for each in level)
        level = [item for items in inner for item in items if isinstance(item, dict | list)]
        if not level:
            return
    raise limits.DEPTH.error(name)


def whole_characters(text: str) -> str:
    """JSON of the same length, in which the escape of half a surrogate pair is that of U+FFFD."""
    return _ESCAPE.sub(lambda escape: "\\ufffd" if escape["half"] else escape[0], text)


def loaded(text: str, name: str) -> Any:
    """The object or list that a whole text is. `None` if it is anything else, or broken."""
    if not re.match(r"\s*+[\[{]", text):
        return None
    check_size(text, name)
    try:
        value = json.loads(whole_characters(text))
    except (ValueError, RecursionError):
        return None
    check_depth(value, name)
    return value


def decode(text: str, position: int, name: str) -> tuple[Any, int]:
    """The value that begins at `position`, and where it ends. `name` opens any error."""
    try:
        value, end = json.JSONDecoder().raw_decode(text, position)
    except json.JSONDecodeError as error:
        cause = error.msg.removesuffix(" at").removesuffix(" starting")
        raise broken(name, error.lineno, cause[0].lower() + cause[1:]) from None
    except RecursionError:
        raise limits.DEPTH.error(name) from None
    except ValueError:
        raise broken(name, text.count("\n", 0, position) + 1, "a number is too long") from None
    check_depth(value, name)
    return value, end


def broken(name: str, line: int, cause: str) -> InputError:
    """The error for JSON that cannot be read."""
    return InputError(f"{name} is broken JSON at line {line}: {cause}. Mend that line.")


def read_tree(source: str, line: int, name: str) -> Node:
    """Read one value that `decode` has accepted, whose first line is `line`."""
    tokens = _tokens(whole_characters(source), line)

    def read(token: str, line: int, depth: int) -> Node:
        limits.DEPTH.check(depth, name)  # `decode` misses the first value of a repeated key.
        if token in "[{":
            children = []
            while (child := next(tokens))[0] not in "]}":
                children.append(read(*child, depth + 1))
            if token == "[":
                return Node(line, children)
            keys = [str(key.value) for key in children[::2]]
            return Node(line, list(zip(keys, children[1::2], strict=True)))
        if token[0] == '"' or token in ("true", "false", "null"):
            return Node(line, json.loads(token))
        return Node(line, None if token == "NaN" else token)

    return read(*next(tokens), 0)


def _tokens(source: str, line: int) -> Iterator[tuple[str, int]]:
    for match in _TOKEN.finditer(source):
        if match[0] == "\n":
            line += 1
        else:
            yield match[0], line
