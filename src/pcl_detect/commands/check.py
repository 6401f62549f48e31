"""`pcl check`"""

import json
import sys
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import NoReturn, TextIO

from tqdm import tqdm

from pcl_detect.advice import ADVICE
from pcl_detect.commands.texts import CHUNK_SIZES
from pcl_detect.detector import Detector
from pcl_detect.documents import Document, find_documents, read_document
from pcl_detect.errors import PclError, warn
from pcl_detect.labels import PCL
from pcl_detect.review import review


@dataclass(frozen=True)
class Finding:
    file: str
    # What `line` counts, as a PDF has pages and a Word file has paragraphs.
    unit: str
    line: int
    column: int
    # Of the paragraph, and so what --threshold is compared with.
    score: float
    # 1 for the paragraph's best clause.
    rank: int
    category: str | None
    phrase: str
    advice: str

    def __str__(self) -> str:
        place = "" if self.unit == "line" else f" ({self.unit} {self.line})"
        return (
            f"{self.file}:{self.line}:{self.column}: {self.score:.2f} {self.category or PCL} "
            f'"{self.phrase}"{place}'
        )


@dataclass
class Report:
    files: int = 0
    paragraphs: int = 0
    findings: list[Finding] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)

    def add_error(self, error: PclError) -> None:
        self.errors.append(str(error))
        _show(f"error: {error}", sys.stderr)


def check(
    paths: Sequence[Path],
    model: Path,
    threshold: float | None = None,
    output_format: str = "text",
    input_format: str | None = None,
    encoding: str = "utf-8",
    device: str = "auto",
) -> Report:
    detector, report = Detector.load(model, device), Report()
    with tqdm(desc="Checking", total=0, unit="paragraph", delay=2, leave=False) as progress:
        for document in _documents(paths, input_format, encoding, report):
            report.files += 1
            progress.total = report.paragraphs = report.paragraphs + len(document.paragraphs)
            for finding in _findings(detector, document, threshold, progress):
                report.findings.append(finding)
                if output_format == "text":
                    _show(str(finding), sys.stdout)
    if output_format == "json":
        print(json.dumps(asdict(report), indent=2))
    else:
        _summarise(report)
    return report


def _documents(
    paths: Sequence[Path], format: str | None, encoding: str, report: Report
) -> Iterator[Document]:
    files = []
    for path in paths:
        try:
            files += find_documents(path)
        except PclError as error:
            report.add_error(error)
    for file in dict.fromkeys(files):
        try:
            document = read_document(file, encoding, format)
        except PclError as error:
            report.add_error(error)
            continue
        for warning in document.warnings:
            warn(warning)
        yield document


def _findings(
    detector: Detector, document: Document, threshold: float | None, progress: "tqdm[NoReturn]"
) -> Iterator[Finding]:
    """In the document's order."""
    most, _ = CHUNK_SIZES[detector.manifest.kind]
    for first in range(0, len(document.paragraphs), most):
        paragraphs = document.paragraphs[first : first + most]
        reviews = review(detector, [each.text for each in paragraphs], threshold=threshold)
        progress.update(len(paragraphs))
        for paragraph, reviewed in zip(paragraphs, reviews, strict=True):
            if not reviewed:
                continue
            for rank, mark in sorted(enumerate(reviewed.marks, 1), key=lambda each: each[1].start):
                yield Finding(
                    document.name,
                    *paragraph.place_at(mark.start),
                    score=reviewed.score,
                    rank=rank,
                    category=mark.category,
                    phrase=paragraph.text[mark.start : mark.end],
                    advice=mark.advice.text,
                )


def _summarise(report: Report) -> None:
    """On standard error, so that standard output has only a line for each finding."""
    sys.stdout.flush()
    if report.findings:
        _show("", sys.stderr)
    for category in dict.fromkeys(finding.category for finding in report.findings):
        _show(f"{category or PCL}: {ADVICE[category].text}", sys.stderr)
    flagged = sum(finding.rank == 1 for finding in report.findings)
    files = f"{report.files} file{'' if report.files == 1 else 's'}"
    failed = f" Not checked: {len(report.errors)}." if report.errors else ""
    _show(f"Flagged {flagged} of {report.paragraphs} paragraphs in {files}.{failed}", sys.stderr)


def _show(line: str, stream: TextIO) -> None:
    """A terminal would obey the control characters in a draft or in its name."""
    line = "".join(each if each.isprintable() else ascii(each)[1:-1] for each in line)
    encoding = stream.encoding or "utf-8"
    tqdm.write(line.encode(encoding, "backslashreplace").decode(encoding), stream)
