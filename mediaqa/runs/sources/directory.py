"""Cases from a folder of recordings, each with a summary or a transcript of the same name."""

import logging
import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from mediaqa.errors import InputError
from mediaqa.formats.reply_words import is_role
from mediaqa.formats.textfiles import read_text
from mediaqa.formats.transcripts import read_transcript
from mediaqa.runs.cases import Case, Options
from mediaqa.runs.sources.export import pairing
from mediaqa.runs.sources.paths import MEDIA_EXTENSIONS, folded
from mediaqa.storage.store import FILE_NAME

_TRANSCRIPTS = {".srt", ".vtt", ".stm", ".ctm", ".csv", ".tsv", ".xlsx", ".jsonl"}
_EITHER = {".txt", ".md", ".json"}
_ROLES = {
    "summary": "summary|summaries|notes",
    "transcript": "transcript(?:ion)?s?",
    "context": "contexts?",
    "must_keep": "(?:must[-_ ]?)?keep",
    "recording": "recordings?|audio",
}
_MARKED = re.compile(f"(.+?)[._ -]+({'|'.join([*_ROLES.values()][:-1])})", re.IGNORECASE)

log = logging.getLogger(__name__)


def read_directory(root: Path, options: Options) -> list[Case]:
    """A case for each recording, in the folder and below it."""
    calls: defaultdict[tuple[str, ...], list[tuple[str | None, Path]]] = defaultdict(list)
    files = sorted(_files(root))
    stems = {folded(p.stem) for p in files if p.suffix.casefold() in MEDIA_EXTENSIONS}
    for path in files:
        key, role = _place(path.relative_to(root), stems)
        calls[key].append((role, path))
    cases, strays = [], []
    for key, found in sorted(calls.items()):
        recordings = [path for role, path in found if role == "recording"]
        others = [(role, path) for role, path in found if role != "recording"]
        if not recordings and not any(role == "summary" for role, _ in others):
            strays += [path.name for _, path in others]
            continue
        companions, doubt = _companions(others)
        for path in recordings or [others[0][1]]:
            given = companions | ({"recording": path} if recordings else {})
            folders = [p for p in path.relative_to(root).parts[:-1] if not _role_of(p)]
            stem = path.name if len(recordings) > 1 else path.stem if recordings else key[-1]
            name = os.fsencode("/".join([*folders, stem])).decode(errors="replace")
            paired = pairing(set(given))
            error = doubt or paired.get("error")
            if not name.isprintable() or "\ufffd" in name:
                given, error = {}, "has characters in its name that cannot be read. Rename it."
            cases.append(
                Case(
                    id=name,
                    name=name,
                    kind=paired["kind"],
                    groups={"folder": name.rpartition("/")[0]} if folders else {},
                    files={role: str(file.absolute()) for role, file in given.items()},
                    options=options,
                    error=error and f"{name} {error}",
                )
            )
    if not cases:
        raise InputError(
            f"{root} holds no recordings. Give a folder with such as call-1.wav and call-1.txt, "
            "or name an export."
        )
    if strays:
        listed = ", ".join(strays[:3]) + ", ..." * bool(strays[3:])
        log.warning("Left out, since no recording has the same name: %s", listed)
    return cases


def _files(root: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise InputError(f"Cannot list {error.filename}: {error.strerror}. Check its permissions.")

    for folder, inner, names in os.walk(root, onerror=refuse):
        inner[:] = [n for n in inner if n[0] != "." and not Path(folder, n, FILE_NAME).exists()]
        for name in names:
            known = Path(name).suffix.casefold() in MEDIA_EXTENSIONS | _TRANSCRIPTS | _EITHER
            if known and not name.startswith((".", "~$")) and not Path(folder, name).is_fifo():
                yield Path(folder, name)


def _role_of(word: str) -> str | None:
    return next((r for r, names in _ROLES.items() if re.fullmatch(names, word, re.I)), None)


def _place(path: Path, stems: set[str]) -> tuple[tuple[str, ...], str | None]:
    """Which call a file belongs to, and its role if its name or its folder's tells."""
    extension, stem = path.suffix.casefold(), path.stem
    roles = [role for role in map(_role_of, path.parts[:-1]) if role != "recording"]
    role = next(filter(None, reversed(roles)), "transcript" if extension in _TRANSCRIPTS else None)
    if extension in MEDIA_EXTENSIONS:
        role = "recording"
    elif folded(stem) not in stems:
        if marked := _MARKED.fullmatch(stem):
            stem, role = marked[1], _role_of(marked[2])
        if Path(stem).suffix.casefold() in MEDIA_EXTENSIONS:
            stem = Path(stem).stem
    return (*(folded(p) for p in path.parts[:-1] if not _role_of(p)), folded(stem)), role


def _companions(found: list[tuple[str | None, Path]]) -> tuple[dict[str, Path], str | None]:
    """A file for each role, and what is in doubt."""
    by_role = defaultdict(list)
    has_summary = any(role == "summary" for role, _ in found)
    for role, path in found:
        unmarked = "transcript" if has_summary or role or _is_transcript(path) else "summary"
        by_role[role or unmarked].append(path)
    # Tools save one transcript in several formats, of which JSON holds the most.
    by_role.get("transcript", []).sort(key=lambda p: (p.suffix != ".json", p.suffix in _EITHER))
    doubt = None
    if len(summaries := by_role.get("summary", [])) > 1:
        doubt = f"has two summaries, {summaries[0].name} and {summaries[1].name}. Keep one."
    return {role: paths[0] for role, paths in by_role.items()}, doubt


def _is_transcript(path: Path) -> bool:
    """JSON with segments, or text that is nearly all turns of an agent and a customer."""
    try:
        text = read_text(path, "summary")
        if path.suffix.casefold() == ".json":
            return '"task":' not in text and len(read_transcript(path).segments) > 0
    except InputError:
        return False
    lines = [line for line in text.split("\n") if line.strip()]
    labels = (re.match(r"[\W\d]*([^\W\d][\w ]{0,20}):", line) for line in lines)
    turns = Counter(label[1] for label in labels if label and is_role(label[1]))
    return len(turns) > 1 and turns.total() >= max(2 * len(turns), 0.8 * len(lines))
