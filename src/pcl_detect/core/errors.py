"""Messages for the user, and the error that they see as one line instead of a traceback."""

import errno
import os
import re
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec

# What a terminal obeys, what breaks a line or turns its direction round, and halves of characters.
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


_FULL_INSTALL = (
    "For the full install, run `pip uninstall pcl-detect-light`, and then `pip install .` in a "
    "clone of the repository."
)
_OR_EXPORT = (
    "To score without it, give --model the folder that `pcl export DETECTOR -o FOLDER` writes "
    "where the full install is."
)
# By the name that is imported: libraries that an installation may lack, and how to get each.
OPTIONAL_LIBRARIES = {
    **dict.fromkeys(("torch", "transformers"), f"{_FULL_INSTALL} {_OR_EXPORT}"),
    **dict.fromkeys(("dvc", "onnx", "onnxscript", "pooch", "requests"), _FULL_INSTALL),
    **dict.fromkeys(("dask", "distributed"), 'Run `pip install "dask[distributed]"`.'),
    "matplotlib": "Run `pip install matplotlib`.",
    "pyarrow": "Run `pip install pyarrow`.",
    "sklearn": "Run `pip install scikit-learn`.",
}


class PclError(Exception):
    """Something the user can put right. The message says what and how."""


def first_line(error: BaseException) -> str:
    return next(iter(str(error).strip().splitlines()), type(error).__name__)


def deepest_cause(error: BaseException) -> str:
    """Libraries wrap a failed download in errors that guess at its reason."""
    while cause := error.__cause__ or (not error.__suppress_context__ and error.__context__):
        error = cause
    return first_line(error)


def printable(text: str) -> str:
    """On one line, with control characters spelled out. Users' files and their names hold any."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


def _message(text: str) -> str:
    """Later lines are indented, so that a line break in a name cannot start a message."""
    first, *rest = map(printable, text.split("\n"))
    return "\n".join([first, *(line if line[:1] in " " else f"  {line}" for line in rest)])


def note(message: str) -> None:
    """On standard error, where it does not mix with a printed result."""
    print(_message(message), file=sys.stderr)


def warn(message: str) -> None:
    note(f"warning: {message}")


def _cause(error: OSError) -> str:
    # A folder's copy lists every file that failed, each as source, target and reason.
    if isinstance(error, shutil.Error) and isinstance(failures := error.args[0], list):
        return str(failures[0][2])
    return str(error)


@contextmanager
def naming_missing_libraries() -> Iterator[None]:
    """Turn the absence of an optional library into a message that says what to install."""
    try:
        yield
    except ModuleNotFoundError as error:
        if (library := (error.name or "").partition(".")[0]) not in OPTIONAL_LIBRARIES:
            raise
        raise _lacking(library) from error


def require_library(library: str) -> None:
    """For work that would first miss a smaller library, whose installing would not be enough."""
    if not find_spec(library):
        raise _lacking(library)


def _lacking(library: str) -> PclError:
    return PclError(f"This needs {library}, which is not installed. {OPTIONAL_LIBRARIES[library]}")


@contextmanager
def exit_on_error() -> Iterator[None]:
    """End a command with a message and a non-zero status when the fault is not a bug."""
    try:
        with naming_missing_libraries():
            yield
    except PclError as error:
        sys.exit(_message(f"error: {error}"))
    except OSError as error:
        cause = _cause(error)
        advice = ". Free some space and run it again" if os.strerror(errno.ENOSPC) in cause else ""
        sys.exit(_message(f"error: {cause}{advice}"))
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        sys.exit(130)
