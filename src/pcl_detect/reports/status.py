"""The exit status of `pcl check`, which is 0 only if all the prose was judged and has passed."""

import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from enum import Enum, auto

from pcl_detect.core.errors import PclError, exit_on_error

FLAGGED, FAILED = 1, 2


class Strictness(Enum):
    """What fails the check. Each fails on all that the one before does."""

    # A file that cannot be read.
    ALLOW_UNREAD = auto()
    # Prose that is unread, or not English.
    USUAL = auto()
    # A file that was passed over and may hold prose.
    STRICT = auto()

    @classmethod
    def chosen(cls, *, allow_unread: bool, strict: bool) -> "Strictness":
        if allow_unread and strict:
            raise PclError("--allow-unread and --strict contradict each other. Give one of them.")
        return cls.ALLOW_UNREAD if allow_unread else cls.STRICT if strict else cls.USUAL


@contextmanager
def _quiet_if_unread() -> Iterator[None]:
    """A reader that stops early, as `head` does, needs no message."""
    try:
        yield
    except BrokenPipeError:
        # Python would otherwise fail again as it flushes the rest on its way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(FAILED)


@contextmanager
def exit_as_failed_on_error() -> Iterator[None]:
    """Exit with status 2 on any error, since the usual 1 would pass for a finding."""
    try:
        with exit_on_error(), _quiet_if_unread():
            yield
    except SystemExit as end:
        if not isinstance(end.code, str):
            raise
        print(end.code, file=sys.stderr)
        sys.exit(FAILED)
    except Exception:
        traceback.print_exc()
        sys.exit(FAILED)
