"""Small tables for a terminal or for Markdown. The first row is the header."""

import re
from collections.abc import Sequence

Cells = Sequence[Sequence[str]]


def plain_table(table: Cells) -> str:
    # A corpus's text must not send commands to the terminal.
    shown = [[re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", cell) for cell in row] for row in table]
    widths = [max(map(len, column)) for column in zip(*shown, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in shown)


def markdown_table(table: Cells) -> str:
    header, *body = (f"| {' | '.join(map(escaped, row))} |" for row in table)
    return "\n".join([header, "|---" * len(table[0]) + "|", *body])


def escaped(text: str) -> str:
    """Names and texts may hold markup. An underscore inside a word is none."""
    return re.sub(r"[\\`*\[\]<>|~&$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", text)
