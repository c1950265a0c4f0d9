"""What each model takes, from a file that ships with mediaqa and one that the user may add."""

import os
from fnmatch import fnmatchcase
from pathlib import Path

from platformdirs import user_config_path
from pydantic import ValidationError

from mediaqa.errors import InputError
from mediaqa.formats.textfiles import read_text
from mediaqa.formats.times import clock
from mediaqa.formats.tomltext import read_toml
from mediaqa.providers.protocol import Limits

LIMITS_VERSION = 1
UNKNOWN = "unknown"
_BUILT_IN = Path(__file__).with_name("limits.toml")


def user_limits_file() -> Path:
    """`MEDIAQA_LIMITS`, or `limits.toml` in the platform's folder of settings."""
    if chosen := os.environ.get("MEDIAQA_LIMITS"):
        return Path(chosen).expanduser()
    return user_config_path("mediaqa", appauthor=False) / "limits.toml"


def limits_for(name: str, *, vertex: bool = False, declared: Limits | None = None) -> Limits:
    """Every entry whose pattern fits `name`, a later one winning field by field."""
    names = [name, f"vertex:{name.partition(':')[2]}"] if vertex else [name]
    return _merged(_entries(), names, declared or Limits())


def known_limits() -> dict[str, Limits]:
    """Each pattern of the files, with all that applies to it."""
    entries = _entries()
    return {
        pattern: _merged(entries, [pattern.replace("vertex:", "gemini:", 1), pattern], Limits())
        for pattern, _ in entries
    }


def limit_rows() -> list[dict[str, str]]:
    """The rows of `mediaqa models`, as text under their headings."""
    return [_row(pattern, limits) for pattern, limits in known_limits().items()]


def _row(pattern: str, limits: Limits) -> dict[str, str]:
    def word(value: bool | None) -> str:
        return UNKNOWN if value is None else "yes" if value else "no"

    def length(value: float | None, taken: bool | None) -> str:
        return "-" if taken is False else clock(value) if value else UNKNOWN

    size = f"{limits.max_bytes / 1e6:,.0f} MB" if limits.max_bytes else UNKNOWN
    return {
        "model": pattern,
        "audio": word(limits.audio),
        "video": word(limits.video),
        "images": word(limits.images),
        "prompts": word(limits.prompts),
        "speakers": word(limits.speakers),
        "longest audio": length(limits.max_seconds, limits.audio),
        "longest video": length(limits.max_video_seconds, limits.video),
        "largest file": "-" if limits.audio is False and not limits.video else size,
        "source": limits.source or UNKNOWN,
        "checked": limits.checked or UNKNOWN,
    }


def _merged(entries: list[tuple[str, Limits]], names: list[str], limits: Limits) -> Limits:
    for pattern, entry in entries:
        if any(fnmatchcase(name.lower(), pattern.lower()) for name in names):
            limits = limits.model_copy(update=entry.model_dump(exclude_unset=True))
    return limits


def _entries() -> list[tuple[str, Limits]]:
    own = user_limits_file()
    wanted = own.exists() or os.environ.get("MEDIAQA_LIMITS")
    return _read(_BUILT_IN) + (_read(own) if wanted else [])


def _read(path: Path) -> list[tuple[str, Limits]]:
    fix = 'Head each entry like ["openai:NAME"].'
    tables = read_toml(read_text(path, "limits file"), f"The limits file {path}", fix)
    if tables.pop("version", LIMITS_VERSION) != LIMITS_VERSION:
        raise InputError(f"The limits file {path} is for another version. Upgrade mediaqa.")
    entries = []
    for pattern, table in tables.items():
        if not isinstance(table, dict):
            raise InputError(f'{path}: {pattern} is for no model. Put it under ["openai:NAME"].')
        # An entry never borrows the source or the date of one that it overrides.
        given = {"source": str(path), "checked": UNKNOWN, **table}
        given["checked"] = str(given["checked"])
        fields = {key: None if value == UNKNOWN else value for key, value in given.items()}
        try:
            entries.append((pattern, Limits.model_validate(fields)))
        except ValidationError as error:
            fault = error.errors()[0]
            raise InputError(
                f"{path}: cannot use {fault['loc'][0]} for {pattern} ({fault['msg']}). "
                f"The fields are {', '.join(Limits.model_fields)}."
            ) from None
    return entries
