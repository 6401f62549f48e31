"""The error that users see as one line instead of a traceback."""

import errno
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager


class PclError(Exception):
    """Something the user can put right. The message says what and how."""


def first_line(error: BaseException) -> str:
    return next(iter(str(error).strip().splitlines()), type(error).__name__)


def warn(message: str) -> None:
    print(f"warning: {message}", file=sys.stderr)


def _cause(error: OSError) -> str:
    # A folder's copy lists every file that failed, each as source, target and reason.
    if isinstance(error, shutil.Error) and isinstance(failures := error.args[0], list):
        return str(failures[0][2])
    return str(error)


@contextmanager
def exit_on_error() -> Iterator[None]:
    """End a command with a message and a non-zero status when the fault is not a bug."""
    try:
        yield
    except PclError as error:
        sys.exit(f"error: {error}")
    except OSError as error:
        cause = _cause(error)
        advice = ". Free some space and run it again" if os.strerror(errno.ENOSPC) in cause else ""
        sys.exit(f"error: {cause}{advice}")
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        sys.exit(130)
