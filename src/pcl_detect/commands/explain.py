"""`pcl explain`"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Literal

from jinja2 import Environment, PackageLoader, StrictUndefined
from tqdm import tqdm

from pcl_detect import advice
from pcl_detect.commands.document_rows import DocumentInput
from pcl_detect.commands.output import output_file
from pcl_detect.commands.texts import TextInput
from pcl_detect.detector import Detector
from pcl_detect.errors import PclError
from pcl_detect.limits import MOST_EXPLAINED
from pcl_detect.review import Mark, Review, review
from pcl_detect.tables.table import Row


@dataclass(frozen=True)
class Paragraph:
    place: str
    text: str
    review: Review

    @property
    def pieces(self) -> list[str]:
        """The whole text in order; every second piece is marked."""
        edges = sorted(edge for mark in self.review.marks for edge in (mark.start, mark.end))
        return [self.text[start:end] for start, end in pairwise([0, *edges, len(self.text)])]

    @property
    def marks_by_advice(self) -> dict[advice.Advice, list[Mark]]:
        grouped: dict[advice.Advice, list[Mark]] = {}
        for mark in self.review.marks:
            grouped.setdefault(mark.advice, []).append(mark)
        return grouped


def explain(
    given: TextInput,
    model: Path,
    output: Path,
    *,
    threshold: float | None = None,
    order: Literal["score", "document"] = "score",
    device: str = "auto",
) -> None:
    with output_file(output, *given.files, *model.glob("*")) as draft:
        total = given.count_rows(stop_after=MOST_EXPLAINED)
        _check_size(given, total or 0)
        detector = Detector.load(model, device)
        rows = list(_reviewed(given, detector, threshold))
        paragraphs = [paragraph for paragraph in rows if paragraph]
        if order == "score":
            paragraphs.sort(key=lambda paragraph: -paragraph.review.score)
        pages = Environment(
            loader=PackageLoader(__package__, "."), autoescape=True, undefined=StrictUndefined
        )
        page = pages.get_template("explain.html").render(
            source=_title(given),
            model=model.resolve().name,
            manifest=detector.manifest,
            threshold=threshold,
            order=order,
            paragraphs=paragraphs,
            empty=len(rows) - len(paragraphs),
            unread=given.faults if isinstance(given, DocumentInput) else [],
            advice_origin=advice.ORIGIN,
        )
        draft.write_text(page, encoding="utf-8", errors="replace")
    given.check_all_read()


def _reviewed(
    given: TextInput, detector: Detector, threshold: float | None
) -> Iterator[Paragraph | None]:
    """None for a row with no text."""
    chunks, total = [], 0
    # All of it is read first, so that too much is refused before any scoring.
    with given.open() as table:
        for chunk in given.chunks(table, detector.manifest.kind):
            _check_size(given, total := total + len(chunk.rows))
            chunks.append(chunk)
    number = 0
    with tqdm(desc="Explaining", total=total, unit="row", delay=1) as progress:
        for chunk in chunks:
            reviews = review(
                detector,
                chunk.texts,
                chunk.keywords,
                find_keywords=given.find_keywords,
                threshold=threshold,
            )
            for row, text, reviewed in zip(chunk.rows, chunk.texts, reviews, strict=True):
                number += 1
                yield Paragraph(_place(given, row, number), text, reviewed) if reviewed else None
            progress.update(len(chunk.rows))


def _place(given: TextInput, row: Row, number: int) -> str:
    if not isinstance(given, DocumentInput):
        return f"paragraph {number}"
    file = f"{row['file']}, " if given.files[1:] else ""
    return f"{file}{row['unit']} {row['number']}"


def _title(given: TextInput) -> str:
    if given.files[1:]:
        return f"{len(given.files)} documents"
    return Path(given.source.name).name


def _check_size(given: TextInput, rows: int) -> None:
    if rows > MOST_EXPLAINED:
        raise PclError(
            f"There are more than {MOST_EXPLAINED:,} paragraphs in {_title(given)}, the limit for "
            "one page. Give fewer, or use `pcl check` or `pcl predict`."
        )
