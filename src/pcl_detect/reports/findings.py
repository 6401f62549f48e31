"""What `pcl check` has found, whichever way it is printed."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from pcl_detect.core.labels import PCL
from pcl_detect.detector.advice import ADVICE, Advice
from pcl_detect.detector.review import Review
from pcl_detect.documents import Paragraph
from pcl_detect.reports.drafts import Coverage
from pcl_detect.reports.reviewing import Acceptance


@dataclass(frozen=True)
class Finding:
    file: str
    # What `line` counts, as a PDF has pages and a Word file has paragraphs.
    unit: str
    line: int
    column: int
    # Of the phrase's last character.
    end_line: int
    end_column: int
    # Of the paragraph, and so what --threshold is compared with.
    score: float
    # 1 for the paragraph's best clause.
    rank: int
    category: str | None
    phrase: str
    advice: str

    def __str__(self) -> str:
        return (
            f"{self.file}:{self.line}:{self.column}: {self.score:.2f} {self.category or PCL} "
            f"{self._quoted}"
        )

    @property
    def message(self) -> str:
        """For a program that shows it beside the draft."""
        return f"{self._quoted} may be patronizing (score {self.score:.2f}). {self.advice}"

    @property
    def _quoted(self) -> str:
        return f'"{self.phrase}"' + ("" if self.unit == "line" else f" ({self.unit} {self.line})")


def findings_in(file: str, paragraph: Paragraph, review: Review) -> Iterator[Finding]:
    """In the paragraph's order."""
    for rank, mark in sorted(enumerate(review.marks, 1), key=lambda each: each[1].start):
        yield Finding(
            file,
            *paragraph.place_at(mark.start),
            *paragraph.place_at(mark.end - 1)[1:],
            score=review.score,
            rank=rank,
            category=mark.category,
            phrase=paragraph.text[mark.start : mark.end],
            advice=mark.advice.text,
        )


@dataclass
class Report:
    detector: str
    coverage: Coverage
    acceptance: Acceptance
    # Whether unread prose fails the check.
    strict: bool = False
    paragraphs: int = 0
    findings: list[Finding] = field(default_factory=list)

    @property
    def failed(self) -> bool:
        return bool(self.coverage.errors or (self.strict and self.coverage.unread_prose))

    def as_json(self) -> dict[str, Any]:
        coverage = self.coverage
        return {
            "detector": self.detector,
            "files": coverage.files,
            "paragraphs": self.paragraphs,
            "findings": [asdict(finding) for finding in self.findings],
            "accepted": self.acceptance.count,
            "added": self.acceptance.added,
            "errors": coverage.errors,
            "warnings": coverage.warnings,
            "unread": [
                {"file": file, "unit": unit, "line": line, "reason": reason, "prose": prose}
                for file, ((unit, line, _), reason, prose) in coverage.parts
            ],
            "passed_over": dict(coverage.passed_over),
            "excluded": list(map(str, coverage.excluded)),
            "hidden": list(map(str, coverage.hidden)),
        }

    def advice(self) -> Iterator[str]:
        for category in dict.fromkeys(finding.category for finding in self.findings):
            yield f"{category or PCL}: {ADVICE[category].text}"

    def summary(self) -> Iterator[str]:
        coverage = self.coverage
        yield from coverage.left_out()
        yield from self.acceptance.sentences()
        flagged = sum(finding.rank == 1 for finding in self.findings)
        files = f"{coverage.files} file{'' if coverage.files == 1 else 's'}"
        counts = f"Flagged {flagged} of {self.paragraphs} paragraphs in {files}."
        if coverage.errors:
            counts += f" Not checked: {len(coverage.errors)}."
        if partly_read := {part.file for part in coverage.unread_prose}:
            counts += f" Files with unread prose: {len(partly_read)}."
        yield f"{counts} Detector: {self.detector}."


def from_working_folder(file: str) -> Path:
    """A service that annotates a repository knows its files only by their paths from its top."""
    path = Path(file)
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def example(advice: Advice) -> str:
    return f"An example, not from your draft. Before: {advice.before} After: {advice.after}"
