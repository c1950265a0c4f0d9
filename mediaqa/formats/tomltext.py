"""TOML from a user's file."""

import re
import tomllib
from typing import Any

from mediaqa import limits
from mediaqa.errors import InputError
from mediaqa.formats.jsontext import check_depth

_KEY = r"""(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')"""
_DEEP_KEY = re.compile(
    rf"(?:^|[\[{{,])[ \t]*+(?:{_KEY}[ \t]*+\.[ \t]*+){{{limits.DEPTH.most + 1}}}", re.MULTILINE
)
"""tomllib takes time and memory by the square of a dotted key's length."""


def read_toml(text: str, name: str, fix: str = "Mend it.") -> dict[str, Any]:
    """`name` opens any error."""
    if _DEEP_KEY.search(text):
        raise limits.DEPTH.error(name)
    try:
        tables = tomllib.loads(text)
    except RecursionError:
        raise limits.DEPTH.error(name) from None
    except ValueError as error:  # A number of thousands of digits is no TOMLDecodeError.
        hint = "Write paths with / or in 'single quotes'." if "\\" in str(error) else fix
        raise InputError(f"{name} is not valid TOML ({str(error)[:200]}). {hint}") from None
    check_depth(tables, name)
    return tables
