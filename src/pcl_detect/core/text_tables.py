"""Small tables for a terminal or for Markdown. The first row is the header."""

import re
from collections.abc import Sequence

from pcl_detect.core.errors import printable

Cells = Sequence[Sequence[str]]


def plain_table(table: Cells) -> str:
    shown = [list(map(_on_one_line, row)) for row in table]
    widths = [max(map(len, column)) for column in zip(*shown, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in shown)


def markdown_table(table: Cells) -> str:
    header, *body = (f"| {' | '.join(map(escaped, row))} |" for row in table)
    return "\n".join([header, "|---" * len(table[0]) + "|", *body])


def escaped(text: str) -> str:
    """Names and texts may hold markup. An underscore inside a word is none."""
    return re.sub(r"[\\`*\[\]<>|~&$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", _on_one_line(text))


def _on_one_line(text: str) -> str:
    """A corpus's text must not send commands to the terminal."""
    return printable(re.sub(r"[\t\n\r]", " ", text))
