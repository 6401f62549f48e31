"""A report as the commands that make GitHub Actions annotate a pull request."""

from collections.abc import Iterator

from pcl_detect.detector.advice import ADVICE
from pcl_detect.reports.findings import Finding, from_working_folder
from pcl_detect.reports.report import Report

# Escaped, these cannot end a command's line or, in a property, its value.
_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def annotations(report: Report) -> Iterator[str]:
    """What was not read comes first, since GitHub shows only the first few of each level."""
    for level, title, file, where, message in report.gaps():
        line = {"line": where.number} if where and where.unit == "line" else {}
        yield _command(level, message, file=_path(file), **line, title=title)
    for finding in report.findings:
        title = f"{ADVICE[finding.category].title} ({report.detector})"
        place = _place(finding)
        yield _command("warning", finding.message, file=_path(finding.file), **place, title=title)


def _path(file: str) -> str:
    return from_working_folder(file).as_posix()


def _place(finding: Finding) -> dict[str, int]:
    """A page or a paragraph is no line, and GitHub takes columns only within one line."""
    if finding.unit != "line":
        return {}
    lines = {"line": finding.line, "endLine": finding.end_line}
    if finding.end_line != finding.line:
        return lines
    return lines | {"col": finding.column, "endColumn": finding.end_column}


def _command(level: str, message: str, **properties: object) -> str:
    listed = ",".join(
        f"{name}={str(value).translate(_IN_PROPERTY)}" for name, value in properties.items()
    )
    return f"::{level} {listed}::{message.translate(_IN_MESSAGE)}"
