"""A report as the commands that make GitHub Actions annotate a pull request."""

from collections.abc import Iterator

from pcl_detect.detector.advice import ADVICE
from pcl_detect.reports.findings import Finding, Report, from_working_folder

# Escaped, these cannot end a command's line or, in a property, its value.
_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def annotations(report: Report) -> Iterator[str]:
    """What was not read comes first, since GitHub shows only the first few of each level."""
    for error in report.coverage.errors:
        yield _command("error", error, title="Not checked")
    for file, unread in report.coverage.unread_prose:
        line = {"line": unread.place.number} if unread.place.unit == "line" else {}
        level = "error" if report.strict else "warning"
        yield _command(level, str(unread), file=_path(file), **line, title="Not read")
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
