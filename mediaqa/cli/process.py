"""The process around a command: its arguments, its streams, and how it ends."""

import logging
import os
import re
import sys
from collections.abc import Callable
from typing import NoReturn

from mediaqa.cli.interrupts import EXIT_CODE, Interrupts, stop
from mediaqa.cli.streams import lost_output, steady_streams
from mediaqa.errors import InputError, MediaQAError


def run_to_the_end(command: Callable[[], object]) -> NoReturn:
    """Exit with the command's code, or with that of what stopped it."""
    interrupts = Interrupts()
    steady_streams()
    logging.basicConfig(format="mediaqa: %(message)s")
    sys.argv[1:] = map(_unlike_an_option, sys.argv[1:])
    code: str | int | None = 0
    try:
        command()
    except SystemExit as done:
        code = done.code
    except BaseException as error:
        # Ctrl-C is how a review ends, and an error in saving it afterwards must still be told.
        is_own = isinstance(error, InputError) and not _follows_an_interrupt(error)
        code = EXIT_CODE if interrupts.came and not is_own else _explain(error)
    if interrupts.came and code == EXIT_CODE:
        stop()
    if failure := lost_output():
        advice = "Free some space, or send it elsewhere."
        lost = _explain(InputError(f"Cannot write standard output: {failure.strerror}. {advice}"))
        code = lost if code in (0, 1, None) else code
    sys.exit(code)


def _unlike_an_option(argument: str) -> str:
    """A file such as `-call.wav`, perhaps from a `*`, is that file."""
    is_option = re.fullmatch(r"-\w?|--[a-z-]*(=.*)?", argument)
    is_file = argument.startswith("-") and not is_option and os.path.lexists(argument)
    return f".{os.sep}{argument}" if is_file else argument


def _follows_an_interrupt(error: BaseException) -> bool:
    before = error.__context__
    return isinstance(before, KeyboardInterrupt) or bool(before and _follows_an_interrupt(before))


def _explain(error: BaseException) -> int:
    """Print the line and return the exit code, or raise what is a fault of our own."""
    from mediaqa.report.wording import printable
    from mediaqa.storage.files import is_disk_full

    if isinstance(error, OSError) and (error.filename or is_disk_full(error)):
        advice = "Free some space." if is_disk_full(error) else "Check the path and permissions."
        error = InputError(f"Cannot use {error.filename or 'the disk'}: {error.strerror}. {advice}")
    if not isinstance(error, MediaQAError):
        raise error
    print(f"mediaqa: {printable(str(error))}", file=sys.stderr)
    return error.exit_code
