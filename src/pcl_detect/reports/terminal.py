"""Printing lines that quote a draft or its name, so that nothing obeys them."""

import sys
from typing import TextIO

from tqdm import tqdm

from pcl_detect.core.errors import printable
from pcl_detect.documents.drafts import Coverage


def show(line: str) -> None:
    _write(line, sys.stdout)


def tell(*lines: str) -> None:
    for line in lines:
        _write(line, sys.stderr)


def show_faults(coverage: Coverage) -> None:
    tell(*(f"warning: {warning}" for warning in coverage.warnings))
    tell(*(f"error: {error}" for error in coverage.errors))


def _write(line: str, stream: TextIO) -> None:
    """A terminal obeys control characters, and GitHub Actions a ##[command] anywhere in a line."""
    line, encoding = printable(line).replace("##[", "## ["), stream.encoding or "utf-8"
    tqdm.write(line.encode(encoding, "backslashreplace").decode(encoding), stream)
    # Or, where both streams go to one pipe, a line of progress could land inside a finding.
    stream.flush()
