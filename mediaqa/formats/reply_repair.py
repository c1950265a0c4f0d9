"""JSON that a model broke or did not finish.

json-repair does the mending, but takes more than linear time and can lose text. So it only gets
pieces of bounded size, and the words that it returns are compared with the words that it was given.
"""

import json
import re
from collections import Counter
from typing import Any

from mediaqa import limits
from mediaqa.formats.jsontext import whole_characters
from mediaqa.formats.keys import role_of
from mediaqa.formats.reply_draft import Draft

_STRING = r'(?<!\\)"(?:[^"\\\n]|\\.)*+"(?=\s{0,80}+[:,\]}])'
_STRUCTURE = re.compile(rf"{_STRING}|[\[\]{{}}]|^[ \t]*+```", re.MULTILINE)
_SLIPS = re.compile(
    rf"(?P<string>{_STRING})|(?<=[\s,\[{{])//[^\n]*+|/\*[^*]{{0,500}}+\*/"
    r"|(?P<key>[\w\"']: ?)(?P<time>\d{1,3}(?::\d{1,3}){1,3}(?:\.\d{1,9})?|\d{1,5}\.\d{1,9}s?"
    r"|\d{1,5}s|0\d{1,5})(?= ?[,}\n])"
)
_LAST_MEMBER = re.compile(r'"(?P<key>[^"]{1,80})"\s*:\s*(?:"(?:[^"\\]|\\.)*+\\?|[\w.:-]*)\Z')
_LAST_KEY = re.compile(r'(?<=[,{])\s*"\w*"?\s*\Z')
_WORD = re.compile(r"[^\W\d_]+")
_LONGEST_PIECE = 1500
_LONGEST_STRING = 60
_DEEPEST = 12
_HELD = "\ue000"
"""Marks the stand-in for a value that was set aside."""


def loads(source: str) -> Any:
    """Decode JSON, keeping numbers as written: `1.10` may be a minute and ten seconds."""
    value = json.loads(
        whole_characters(source),
        parse_float=str,
        parse_int=str,
        parse_constant=str,
        object_pairs_hook=_objects,
        strict=False,
    )
    return _shallow(value, 2 * limits.DEPTH.most)


def _shallow(value: Any, levels: int) -> Any:
    """Without what lies so deep that it is not read, and could not even be quoted."""
    if isinstance(value, dict):
        return {key: _shallow(each, levels - 1) for key, each in value.items()} if levels else "…"
    if isinstance(value, list):
        return [_shallow(each, levels - 1) for each in value] if levels else "…"
    return value


def _objects(members: list[tuple[str, Any]]) -> Any:
    """A key that comes twice begins another object, where `json` would lose the first value."""
    objects: list[dict[str, Any]] = [{}]
    for key, value in members:
        if key in objects[-1]:
            objects.append({})
        objects[-1][key] = value
    return objects if objects[1:] else objects[0]


def extent(text: str, start: int) -> tuple[int, bool]:
    """Where the JSON that begins at `start` ends, and whether its brackets close."""
    opener, depth = text[start], 0
    closer = "]" if opener == "[" else "}"
    for token in _STRUCTURE.finditer(text, start):
        if token[0].endswith("```"):
            return token.start(), False
        depth += (token[0] == opener) - (token[0] == closer)
        if not depth:
            return token.end(), True
    return len(text), False


def repair(source: str, draft: Draft, *, closed: bool) -> Any:
    """The value that broken JSON was meant to be. Findings say what happened to it."""
    source = source.rstrip().replace(_HELD, "")
    if closed or re.search(r"\}\s*\]$" if source[0] == "[" else r"\]\s*\}$", source[-80:]):
        if not draft.has("repaired"):
            draft.report("repaired", "The JSON was not valid, and was repaired.")
    else:
        draft.report("truncated", "The JSON stops before its end.")
        source = _without_stump(source)
    if '"' not in source:
        source = re.sub("[“”]", '"', source)
    source = _SLIPS.sub(_mend_slip, source)
    value = _mend(source, 0)
    kept = Counter(_WORD.findall(json.dumps(value, ensure_ascii=False).replace("\\n", " ")))
    lost = Counter(_WORD.findall(re.sub(r"\\(?:u\w{4}|[nt])", " ", source))) - kept
    haystack = " ".join(kept) if len(lost) < 50 else ""
    words = [w for w in lost if w.lower() not in ("none", "null", "true", "false")]
    if words := [word for word in words if word in kept or word not in haystack]:
        draft.leave_out("Text that the repair could not place", " ".join(words))
    return value


def _mend_slip(match: re.Match[str]) -> str:
    """Drop comments, and quote the times that json-repair would take for numbers."""
    return f'{match["key"]}"{match["time"]}"' if match["time"] else match["string"] or ""


def _without_stump(source: str) -> str:
    """Half a sentence is worth keeping. Half a time or half a name would be a wrong one."""
    tail = max(0, len(source) - _LONGEST_PIECE)
    if member := _LAST_MEMBER.search(source, tail):
        if role_of(member["key"]) == "text" and member[0].count('"') > 2:
            return source.rstrip("\\") + '"'
        return source[: member.start()]
    key = _LAST_KEY.search(source, max(0, len(source) - 100))
    return source[: key.start()] if key else source


def _mend(source: str, depth: int) -> Any:
    """Mend each object of a list apart, then what is left around them."""
    import json_repair

    try:
        return loads(source)
    except (ValueError, RecursionError):
        if depth > _DEEPEST:
            return None
    held: list[list[Any]] = []
    parts, position, in_run = [], 0, False
    for start, end in _items(source):
        between = source[position:start]
        is_object = source[start] == "{"
        if not (in_run and is_object and not between.strip(", \t\n")):
            parts += [between, f'"{_HELD}{len(held)}"']
            held.append([])
        held[-1].append(_mend(source[start:end].rstrip(", \t\n"), depth + 1))
        position, in_run = end, is_object
    frame = " ".join("".join([*parts, source[position:]]).split())
    if len(frame) > _LONGEST_PIECE:
        return [item for run in held for item in run]
    try:
        return _restore(json_repair.loads(frame, skip_json_loads=True), held)
    except (ValueError, RecursionError, IndexError, TypeError, AssertionError):
        return [item for run in held for item in run]


def _items(source: str) -> list[tuple[int, int]]:
    """The outermost objects that stand in lists, and the long strings outside them."""
    spans: list[tuple[int, int]] = []
    opened, braces, lists = 0, 0, 0
    for token in _STRUCTURE.finditer(source, 1):
        mark = token[0]
        before = source[max(0, token.start() - 80) : token.start()].rstrip()[-1:]
        if not braces:
            if mark == "{" and before != ":":
                opened, braces, lists = token.start(), 1, 0
            elif len(mark) > _LONGEST_STRING and mark[0] == '"' and before in ":,[":
                spans.append(token.span())
        elif mark == "{" and braces == 1 and not lists and before == ",":
            spans.append((opened, token.start()))  # The object before it was never closed.
            opened = token.start()
        else:
            braces += (mark == "{") - (mark == "}")
            lists += (mark == "[") - (mark == "]")
            if not braces:
                spans.append((opened, token.end()))
    return [*spans, (opened, len(source))] if braces else spans


def _restore(value: Any, held: list[list[Any]]) -> Any:
    if isinstance(value, dict):
        return {key: _restore(child, held) for key, child in value.items()}
    if isinstance(value, list):
        return [_restore(child, held) for child in value]
    if isinstance(value, str) and re.fullmatch(rf"{_HELD}\d+", value):
        run = held[int(value[1:])]
        return run[0] if len(run) == 1 else run
    if isinstance(value, str):
        return value.replace(_HELD, "")
    return str(value) if type(value) in (int, float) else value
