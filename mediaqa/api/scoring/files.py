"""Find the recordings in files and folders, and match them by name."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from mediaqa import limits
from mediaqa.api.arguments import StrPath
from mediaqa.errors import InputError
from mediaqa.formats.nist import UNSCORED_NOTE
from mediaqa.formats.records import check_usable
from mediaqa.formats.transcripts import read_transcript
from mediaqa.results import Answer, Transcript
from mediaqa.segments import Segment, Span

_MEDIA = re.compile(
    r"\.(?:wav|mp[234]|m4[av]|flac|og[agv]|opus|aac|amr|aiff?|au|sph|wm[av]|webm|mkv|mov|avi|3gp"
    r"|gsm|caf)$",
    re.IGNORECASE,
)
_BYSTANDER = re.compile(
    r"^(?:~\$|(?:readme|licen[cs]e|notice)(?:$|\.(?:txt|md|rst)$)|licen[cs]e-.*\d\.\d"
    r"|thumbs\.db$|desktop\.ini$)|(?:\.(?:uem|html?|png|jpe?g|pdf|log|zip|bak|license)|~)$",
    re.IGNORECASE,
)
_SIDE = re.compile(r"[_ -](?:ref|reference|hyp|hypothesis|sys|gold|truth|transcript)$")


@dataclass(frozen=True)
class Entry:
    """One recording's transcript."""

    name: str
    """Its id in a file of several, or the file's path within its folder without the extension."""
    stated: str | None
    """The id that the file gives it."""
    segments: tuple[Segment, ...]
    source: Transcript
    ignored: tuple[Span, ...]


def files_in(path: StrPath, *, media: bool = False) -> dict[Path, str]:
    """The files that a path, a folder or a pattern such as `calls/*.rttm` names, with their names.

    A folder gives its transcripts, or with `media` its recordings.
    """
    given = Path(path)
    if os.path.isdir(given):  # noqa: PTH112
        folder, found = given, given.rglob("*")
    elif is_collection(given):
        folder, found = given.parent, given.parent.glob(given.name)
    else:
        return {given: given.stem}
    files = {
        file: file.relative_to(folder).with_suffix("").as_posix()
        for file in sorted(found)
        if not any(part.startswith(".") for part in file.relative_to(folder).parts)
        if bool(_MEDIA.search(file.name)) == media and not _BYSTANDER.search(file.name)
        if not (file.is_dir() or file.is_fifo())
    }
    if not files:
        what = "recordings" if media else "transcripts"
        raise InputError(f"{given} holds no {what}. Check the path.")
    return files


def is_collection(source: StrPath | Transcript) -> bool:
    """Whether it is a folder or a pattern, in which names say which recording is which."""
    if isinstance(source, Transcript):
        return False
    pattern = "*" in Path(source).name and "**" not in Path(source).name
    return os.path.isdir(source) or (pattern and not os.path.exists(source))  # noqa: PTH110, PTH112


def read_entries(source: StrPath | Transcript) -> list[Entry]:
    """Every recording's transcript in a file, a folder or a result."""
    if isinstance(source, Transcript):
        name = Path(source.recording.path).stem if source.recording else "transcript"
        check_usable(source, "The transcript")
        return _entries(source, name, "The transcript")
    entries: dict[str, Entry] = {}
    homes: dict[str, Path] = {}
    files = files_in(source)
    limits.SCORED_RECORDINGS.check(len(files), os.fspath(source))
    for file, stem in files.items():
        for entry in _entries(read_transcript(file, allow_empty=True), stem, str(file)):
            if entry.name in entries:
                raise InputError(
                    f"{homes[entry.name]} and {file} both hold the recording {entry.name}. "
                    f'Choose with a quoted pattern, such as "{file.parent / "*"}{file.suffix}".'
                )
            entries[entry.name], homes[entry.name] = entry, file
        limits.SCORED_RECORDINGS.check(len(entries), os.fspath(source))
    return list(entries.values())


def match(ours: Sequence[Entry], theirs: Sequence[tuple[str, str | None]]) -> dict[int, int]:
    """For each of `ours` that has a partner, the partner's place among `(name, stated id)`.

    Looser readings of the names are tried on what is left, and only where they give one answer.
    """
    readings: tuple[Callable[[str, str | None], str], ...] = (
        lambda name, _: name,
        lambda name, _: name.casefold(),
        lambda name, stated: (stated or name).casefold(),
        lambda name, _: _SIDE.sub("", re.sub(r"(?:\.[^\W\d][\w-]*)+$", "", name.casefold())),
    )
    partners: dict[int, int] = {}
    sides = [(entry.name, entry.stated) for entry in ours], theirs
    for reading in readings:
        places: defaultdict[str, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
        for side, taken in enumerate((set(partners), set(partners.values()))):
            for index, names in enumerate(sides[side]):
                if index not in taken:
                    places[reading(*names)][side].append(index)
        partners |= {a[0]: b[0] for a, b in places.values() if len(a) == len(b) == 1}
    return partners


def _entries(transcript: Transcript, stem: str, name: str) -> list[Entry]:
    if isinstance(transcript, Answer):
        raise InputError(f"{name} is a summary or an answer, not a transcript. Use check for it.")
    grouped: defaultdict[str | None, list[Segment]] = defaultdict(list)
    for segment in transcript.segments:
        if segment.tag in (None, "MEDIA") and segment.source != "seen":
            grouped[segment.recording].append(segment)
    limits.SCORED_RECORDINGS.check(len(grouped), name)
    for segments in grouped.values():
        limits.SCORED_TEXT.check(sum(len(segment.text) + 1 for segment in segments), name)
        limits.SCORED_SPEAKERS.check(len({segment.speaker for segment in segments}), name)
    ignored: defaultdict[str | None, list[Span]] = defaultdict(list)
    for finding in transcript.findings:
        unscored = finding.message.startswith(UNSCORED_NOTE)
        if unscored and finding.start is not None and finding.end is not None:
            recording = finding.message.removeprefix(UNSCORED_NOTE).removesuffix(".")
            ignored[recording].append(Span(start=finding.start, end=finding.end))
    several = len(grouped) > 1
    return [
        Entry(
            name=stated if several and stated else stem,
            stated=stated,
            segments=tuple(segments),
            source=transcript,
            ignored=tuple(ignored[stated]),
        )
        for stated, segments in (grouped or {None: []}).items()
    ]
