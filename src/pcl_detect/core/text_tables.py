"""Text as a table's cells, for a terminal or for Markdown. The first row is the header."""

import re
from collections.abc import Sequence

from tabulate import tabulate

from pcl_detect.core.errors import printable

Cells = Sequence[Sequence[str]]


def plain_table(table: Cells) -> str:
    cells = [list(map(_on_one_line, row)) for row in table]
    return tabulate(cells, tablefmt="plain", disable_numparse=True)


def markdown_table(table: Cells) -> str:
    header, *body = (list(map(escaped, row)) for row in table)
    return tabulate(body, header, tablefmt="github", stralign=None, disable_numparse=True)


def escaped(text: str) -> str:
    """Names and texts may hold markup. An underscore inside a word is none."""
    return re.sub(r"[\\`*\[\]<>|~&$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", _on_one_line(text))


def _on_one_line(text: str) -> str:
    """A corpus's text must not send commands to the terminal."""
    return printable(re.sub(r"[\t\n\r]", " ", text))
