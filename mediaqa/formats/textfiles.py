"""Text files as people save them: any common encoding, any line ending."""

import codecs
import re
import sys
from itertools import islice
from os import PathLike
from pathlib import Path

from mediaqa import limits
from mediaqa.errors import InputError
from mediaqa.formats.markup import is_rule, is_title, strip_bullet, tidy

_SHORTER = {
    "context": limits.CONTEXT,
    "prompt": limits.PROMPT,
    "suite": limits.PROSE,
    "limits file": limits.PROSE,
}
"""The kinds of file that have a lower limit than the rest."""
_HEAD_BYTES = 4096
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_OTHER_KINDS = (
    (rb"PK\x03\x04|\xd0\xcf\x11\xe0", "a Word, Excel or zip file"),
    (rb"%PDF-", "a PDF"),
    (rb"\{\\rtf", "a rich text (RTF) file"),
    (
        rb"(?:RIFF|RF64)....(?:WAVE|AVI )|ID3[\x02-\x04]|OggS\0|fLaC[\0\x80]|\0...ftyp"
        rb"|\x1aE\xdf\xa3|\xff[\xe2\xe3\xf1-\xf3\xf9-\xfb]",
        "audio or video",
    ),
    (rb"\x89PNG|\xff\xd8\xff|GIF8[79]a", "a picture"),
)
_CONTROLS = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f]")
_NOT_UTF8 = re.compile(r"[\udc80-\udcff]")
_SURROGATE = re.compile(r"[\ud800-\udfff]")
_WRITTEN_LINE = re.compile(r"\S[^\n]*")
_WINDOWS_1252 = {
    0xDC00 + byte: bytes([byte]).decode("cp1252", "replace") for byte in range(0x80, 0x100)
}


def read_text(path: str | PathLike[str], what: str) -> str:
    """Return a file's text with `\\n` line ends. `what` names it in errors, such as "summary"."""
    name = f"The {what} {path}"
    text = _as_text(_read_bytes(Path(path), name), name)
    if what in _SHORTER:
        _SHORTER[what].check(len(text), name)
    return text


def read_standard_input(what: str) -> str:
    """Return what is piped in, decoded as a file would be."""
    name = f"The {what} on standard input"
    return _as_text(sys.stdin.buffer.read(limits.TEXT_BYTES.most + 1) if sys.stdin else b"", name)


def given_text(text: object, name: str, limit: limits.Limit = limits.TEXT_BYTES) -> str:
    """Text that came as an argument, held to what a file's would be. `name` opens any error."""
    if not isinstance(text, str):
        raise InputError(f"{name} is of the type {type(text).__name__}. Give it as text.")
    limit.check(len(text), name)
    limits.LINES.check(max(text.count("\n"), text.count("\r")), name)
    return encodable(text)


def encodable(text: str) -> str:
    """Half of a surrogate pair, which no file or model can be given, becomes U+FFFD."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def check_written_lines(text: str, name: str, limit: limits.Limit = limits.SEGMENTS) -> None:
    """Refuse too many lines before any is read. Blank ones do not count."""
    if text.count("\n") >= limit.most:
        limit.check(sum(1 for _ in islice(_WRITTEN_LINE.finditer(text), limit.most + 1)), name)


def _as_text(data: bytes, name: str) -> str:
    limits.TEXT_BYTES.check(len(data), name)
    text = _decode(data, name)
    sample = text[:_HEAD_BYTES]
    if len(_CONTROLS.findall(sample)) > 2 or "\0" in text:
        raise InputError(f"{name} is a binary file, not text. Save it as plain text (UTF-8).")
    if sum(map(len, re.findall(r"[\udc80-\udcff]{3,}", sample))) * 10 > len(sample):
        # Western text has no long runs of accents. Guessing among other code pages garbles names.
        raise InputError(f"{name} is not UTF-8, UTF-16 or Windows-1252 text. Save it as UTF-8.")
    # Byte by byte, so that a line pasted from Windows does not spoil the UTF-8 around it.
    text = unify_lines(text.translate(_WINDOWS_1252) if _NOT_UTF8.search(text) else text)
    limits.LINES.check(text.count("\n"), name)
    return text


def read_list(path: str | PathLike[str], what: str) -> list[str]:
    """Return one item a line, without bullets, headings and blank rows."""
    text = read_text(path, what)
    limits.LIST.check(len(text), f"The {what} {path}")
    lines = [tidy(line) for line in text.split("\n")]
    items = [strip_bullet(line) for line in lines if not is_rule(line) and not _is_heading(line)]
    return [item for item in items if any(character.isalnum() for character in item)]


def unify_lines(text: str) -> str:
    """End every line with `\\n` and drop byte-order marks and a terminal's colour codes."""
    text = re.sub(r"\x1b\[[\d;]{0,20}m", "", text)
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\ufeff", "")


def _is_heading(line: str) -> bool:
    """Only a marked heading counts: `# 4417` and a lone `reference` are items."""
    return bool(re.fullmatch(r"#+ \D+", line)) or (line.endswith(":") and is_title(line[:-1]))


def _read_bytes(path: Path, name: str) -> bytes:
    try:
        if path.is_dir():
            raise InputError(f"{name} is a folder. Name a text file in it.")
        with path.open("rb") as file:
            head = file.read(_HEAD_BYTES)
            for signature, kind in _OTHER_KINDS:
                if re.match(signature, head, re.DOTALL):
                    raise InputError(f"{name} is {kind}, not text. Give a plain text file.")
            limits.TEXT_BYTES.check(path.stat().st_size, name)
            return head + file.read(limits.TEXT_BYTES.most)  # A pipe has no size to ask for.
    except FileNotFoundError:
        raise InputError(f"{name} does not exist. Check the path.") from None
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"{name} cannot be read ({cause}). Check the path.") from None


def _decode(data: bytes, name: str) -> str:
    """Bytes that are not UTF-8 come through as lone surrogates."""
    if encoding := _wide_encoding(data):
        try:
            return data.decode(encoding)
        except UnicodeDecodeError:
            raise InputError(f"{name} is cut off or is not text. Save it as UTF-8.") from None
    return data.removeprefix(codecs.BOM_UTF8).rstrip(b"\x1a").decode("utf-8", "surrogateescape")


def _wide_encoding(data: bytes) -> str | None:
    """Tell UTF-16 by its mark, or by the zero that sits on one side of each ASCII character."""
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    head = data[:_HEAD_BYTES]
    even, odd = head[0::2].count(0), head[1::2].count(0)
    if max(even, odd) * 20 > len(head) and min(even, odd) * 4 < max(even, odd):
        return "utf-16-be" if even > odd else "utf-16-le"
    return None
