"""Standard output and error that never stop a command, so that its files are still written."""

import errno
import io
import os
import sys
from typing import Any


class _Outlet(io.FileIO):
    """After a failure it takes everything and writes nothing."""

    failure: OSError | None = None

    def write(self, data: Any, /) -> int:
        try:
            if not self.failure:
                return super().write(data)
        except OSError as error:
            self.failure = error
        return len(data)


def steady_streams() -> None:
    """Replace both streams. What their encoding lacks is spelled out."""
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is None:
            setattr(sys, name, open(os.devnull, "w", encoding="utf-8"))  # noqa: PTH123, SIM115
        elif stream is getattr(sys, f"__{name}__") and not stream.isatty():
            stream.flush()
            steady = io.TextIOWrapper(
                io.BufferedWriter(_Outlet(stream.fileno(), "w", closefd=False)),
                stream.encoding,
                "backslashreplace",
                line_buffering=stream.line_buffering or stream.write_through,
            )
            setattr(sys, name, steady)
        elif isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


def lost_output() -> OSError | None:
    """Why the result did not reach standard output. A reader that left, as `head` does, is fine."""
    sys.stdout.flush()
    outlet = getattr(getattr(sys.stdout, "buffer", None), "raw", None)
    failure = outlet.failure if isinstance(outlet, _Outlet) else None
    # Windows calls a closed pipe an invalid argument.
    return None if not failure or failure.errno in (errno.EPIPE, errno.EINVAL) else failure
