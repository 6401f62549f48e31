"""Showing that long work goes on: a bar on a terminal, and a plain line now and then in a log."""

import io
import sys
from collections.abc import Iterable
from typing import Any

from tqdm import tqdm

SECONDS_BETWEEN_LINES = 30


class _Lines(io.TextIOBase):
    """A bar redraws itself after a carriage return, which in a log hides whatever follows it."""

    def write(self, text: str) -> int:
        if text.strip():
            print(text.strip(), file=sys.stderr, flush=True)
        return len(text)


def progress_bar(
    items: Iterable[Any] | None, doing: str, total: int | None = None, **options: Any
) -> "tqdm[Any]":
    """Takes tqdm's options. With no `items`, the caller reports each step with `update`."""
    if not sys.stderr.isatty():
        options |= dict.fromkeys(("delay", "mininterval", "maxinterval"), SECONDS_BETWEEN_LINES)
        options |= {"file": _Lines(), "ncols": 0, "position": 0, "leave": False}
    return tqdm(items, doing, total, **options)
