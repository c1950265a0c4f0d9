"""Finding the file that a cell names, though the export was made on another system."""

import functools
import os
import re
import unicodedata
from pathlib import Path, PureWindowsPath
from urllib.parse import unquote

MEDIA_EXTENSIONS = frozenset(
    ".wav .w64 .mp3 .m4a .aac .flac .ogg .oga .opus .amr .gsm .wma .aif .aiff .au .caf .sph .wv "
    ".mp4 .m4v .mov .mkv .webm .avi .wmv .flv .mpg .mpeg .3gp".split()
)
_LONGEST_PATH, _MOST_FOLDERS = 4096, 30


class Finder:
    """Looks for files from one folder. It lists each folder once."""

    def __init__(self, root: Path) -> None:
        self.root = root.absolute()
        self._listing = functools.cache(_listing)

    def find(self, written: str) -> str:
        """An absolute path. Where no such file is found, the path as it was written."""
        written = written.strip().strip('"')
        if written.lower().startswith("file://"):
            written = re.sub(r"^/(?=\w:)", "", unquote(written[7:]))
        if len(written) > _LONGEST_PATH or "\0" in written:
            return written[:_LONGEST_PATH].replace("\0", "\ufffd")
        direct = os.path.join(self.root, os.path.expanduser(written))  # noqa: PTH111, PTH118
        if os.path.isfile(direct):  # noqa: PTH113
            return os.path.normpath(direct)
        windows = PureWindowsPath(written)
        parts = windows.parts[1:] if windows.anchor else windows.parts
        # A drive or share that is not here: its last folders may have been copied with the export.
        for start in range(len(parts) if windows.drive else not windows.anchor)[-_MOST_FOLDERS:]:
            if found := self._walk(parts[start:]):
                return os.path.normpath(found)
        return written if windows.drive else direct

    def _walk(self, parts: tuple[str, ...]) -> Path | None:
        """Windows ignores case, and its Explorer hides extensions."""
        place = self.root
        for part in parts:
            names = [part] if part == ".." else self._listing(place).get(folded(part), [])
            if part not in names and len(names) != 1:
                return None
            place /= part if part in names else names[0]
        return place if os.path.isfile(place) else None  # noqa: PTH113


def folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _listing(folder: Path) -> dict[str, list[str]]:
    names: dict[str, list[str]] = {}
    try:
        for entry in folder.iterdir():
            names.setdefault(folded(entry.name), []).append(entry.name)
            if entry.suffix.casefold() in MEDIA_EXTENSIONS:
                names.setdefault(folded(entry.stem), []).append(entry.name)
    except OSError:
        return {}
    return names
