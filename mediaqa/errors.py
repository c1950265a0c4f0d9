"""The errors that mediaqa raises on purpose. Each message is one line: what, why, and the fix."""

import sys
from importlib.util import find_spec


class MediaQAError(Exception):
    """Base of every error that a caller is expected to handle."""

    exit_code = 2


class InputError(MediaQAError):
    """A file or an argument cannot be used as given."""


class ModelError(MediaQAError):
    """A model could not be fetched, loaded or run."""

    exit_code = 3


def missing_extra(extra: str, needed_by: str, cause: str = "") -> ModelError:
    """The error for an optional part that is not installed, with the command that installs it.

    The command names this very Python. A `pip` on the path may belong to another environment,
    where it would look for mediaqa in a registry, and uv makes environments that have none.
    """
    python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
    install = f"{python} -m pip install" if find_spec("pip") else f"uv pip install -p {python}"
    because = f" ({cause})" if cause else ""
    return ModelError(
        f'{needed_by} needs the {extra} extra{because}. Run: {install} "mediaqa[{extra}]"'
    )
