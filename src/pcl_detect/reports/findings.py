"""A marked phrase, at its place in a file."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from pcl_detect.core.labels import PCL
from pcl_detect.detector.advice import Advice
from pcl_detect.detector.review import Review
from pcl_detect.documents import Paragraph, Place
from pcl_detect.documents.paragraphs import Unit


@dataclass(frozen=True)
class Finding:
    file: str
    # What `line` counts, as a PDF has pages and a Word file has paragraphs.
    unit: Unit
    line: int
    column: int
    # Of the phrase's last character.
    end_line: int
    end_column: int
    # Of its sentence or paragraph, whichever the detector reads. --threshold is compared with it.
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
        place = "" if self.unit == "line" else f" ({Place(self.unit, self.line)})"
        return f'"{self.phrase}"{place}'


def findings_in(file: str, paragraph: Paragraph, review: Review) -> Iterator[Finding]:
    """In the paragraph's order."""
    for rank, mark in sorted(enumerate(review.marks, 1), key=lambda each: each[1].start):
        yield Finding(
            file,
            *paragraph.place_at(mark.start),
            *paragraph.place_at(mark.end - 1)[1:],
            score=mark.score,
            rank=rank,
            category=mark.category,
            phrase=paragraph.text[mark.start : mark.end],
            advice=mark.advice.text,
        )


def from_working_folder(file: str) -> Path:
    """A service that annotates a repository knows its files only by their paths from its top."""
    path = Path(file)
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def example(advice: Advice) -> str:
    return f"An example, not from your draft. Before: {advice.before} After: {advice.after}"
