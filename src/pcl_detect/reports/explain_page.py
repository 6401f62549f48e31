"""The page that `pcl explain` writes."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal, Self

from jinja2 import Environment, PackageLoader, StrictUndefined

from pcl_detect.core.labels import PCL
from pcl_detect.detector import advice
from pcl_detect.detector.review import Mark, Review
from pcl_detect.documents.drafts import Coverage
from pcl_detect.reports.acceptance import Acceptance
from pcl_detect.reports.reviewing import Reviewed, Reviewer


@dataclass(frozen=True)
class PageEntry:
    """A document's paragraph or a table's row, as the page shows it."""

    place: str
    text: str
    # None where there is nothing to score.
    review: Review | None
    accepted: bool = False

    @classmethod
    def of(cls, reviewed: Reviewed, *, name_file: bool) -> Self:
        file = f"{reviewed.file}, " if name_file else ""
        return cls(f"{file}{reviewed.paragraph.place}", reviewed.paragraph.text, reviewed.review)

    def judged(self, acceptance: Acceptance) -> Self:
        if self.review and self.review.flagged and acceptance.accepts(self.text):
            return replace(self, review=Review(self.review.score, flagged=False), accepted=True)
        return self

    @property
    def marks(self) -> list[Mark]:
        return self.review.marks if self.review else []

    @property
    def pieces(self) -> list[str]:
        """The whole text in order; every second piece is marked."""
        edges = sorted(edge for mark in self.marks for edge in (mark.start, mark.end))
        return [self.text[start:end] for start, end in pairwise([0, *edges, len(self.text)])]

    @property
    def marks_by_advice(self) -> dict[advice.Advice, list[Mark]]:
        grouped: dict[advice.Advice, list[Mark]] = {}
        for mark in self.marks:
            grouped.setdefault(mark.advice, []).append(mark)
        return grouped


def render_page(
    source: str,
    entries: list[PageEntry],
    reviewer: Reviewer,
    coverage: Coverage,
    acceptance: Acceptance,
    order: Literal["score", "document"],
) -> str:
    shown = [entry for entry in entries if entry.review or entry.text.strip()]
    if order == "score":
        shown.sort(key=_most_suspect_first)
    detector, threshold = reviewer.detector, reviewer.threshold
    if threshold is None and PCL in detector.labels:
        threshold = round(detector.manifest.labels[PCL].threshold, 3)
    pages = Environment(
        loader=PackageLoader(__package__, "."), autoescape=True, undefined=StrictUndefined
    )
    return pages.get_template("explain.html").render(
        source=source,
        detector=detector,
        caveats=list(reviewer.caveats()),
        threshold=threshold,
        order=order,
        entries=shown,
        reviews=[entry.review for entry in shown if entry.review],
        empty=len(entries) - len(shown),
        coverage=coverage,
        notes=[*coverage.left_out_by_file(), *acceptance.sentences()],
        advice_origin=advice.ORIGIN,
    )


def _most_suspect_first(entry: PageEntry) -> tuple[bool, bool, float]:
    return not entry.review, entry.accepted, -entry.review.score if entry.review else 0
