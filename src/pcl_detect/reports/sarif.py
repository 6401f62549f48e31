"""A report as a SARIF 2.1.0 log, which code-scanning services and editors read."""

import os
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

from pcl_detect.core.labels import PCL
from pcl_detect.core.process import installed_version
from pcl_detect.detector.advice import ADVICE, ORIGIN, Advice
from pcl_detect.reports.findings import Finding, Report, example, from_working_folder
from pcl_detect.tables.table import encodable

Json = dict[str, Any]

_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)


def sarif_log(report: Report) -> Json:
    rules = [_rule(category or PCL, advice) for category, advice in ADVICE.items()]
    invocation = {
        "executionSuccessful": not report.failed,
        "toolExecutionNotifications": list(_notifications(report)),
    }
    run = {
        "tool": {"driver": {"name": "pcl", "version": installed_version(), "rules": rules}},
        "invocations": [invocation],
        "columnKind": "unicodeCodePoints",
        "results": [_result(finding) for finding in report.findings],
        "properties": {"detector": report.detector},
    }
    return {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}


def _rule(name: str, advice: Advice) -> Json:
    return {
        "id": name,
        "shortDescription": _message(advice.title),
        "fullDescription": _message(advice.text),
        "help": _message(f"{advice.text} {example(advice)} {ORIGIN}"),
    }


def _result(finding: Finding) -> Json:
    region = {
        "startLine": finding.line,
        "startColumn": finding.column,
        "endLine": finding.end_line,
        # SARIF gives the column after the last character.
        "endColumn": finding.end_column + 1,
    }
    return {
        "ruleId": finding.category or PCL,
        "level": "warning",
        "message": _message(finding.message),
        "locations": _locations(finding.file, finding.unit, region),
        "properties": {"score": finding.score},
    }


def _notifications(report: Report) -> Iterator[Json]:
    for error in report.coverage.errors:
        yield {"level": "error", "message": _message(error)}
    for file, unread in report.coverage.unread_prose:
        yield {
            "level": "error" if report.strict else "warning",
            "message": _message(f"Not read: {unread}."),
            "locations": _locations(file, unread.place.unit, {"startLine": unread.place.number}),
        }
    for sentence in report.summary():
        yield {"level": "note", "message": _message(sentence)}


def _locations(file: str, unit: str, region: Json) -> list[Json]:
    """A page or a paragraph is no line, so there the message gives the place."""
    path = from_working_folder(file)
    uri = path.as_uri() if path.is_absolute() else quote(os.fsencode(path.as_posix()))
    lines = {"region": region} if unit == "line" else {}
    return [{"physicalLocation": {"artifactLocation": {"uri": uri}, **lines}}]


def _message(text: str) -> Json:
    """Even in plain text, SARIF takes [a](b) for a link and {0} for a placeholder."""
    escaped = re.sub(r"[\\\[\]]", r"\\\g<0>", encodable(text))
    return {"text": re.sub("[{}]", r"\g<0>\g<0>", escaped)}
