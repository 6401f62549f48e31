"""Reviewing the paragraphs of many drafts together, and setting aside the accepted findings."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from pcl_detect.core.errors import PclError
from pcl_detect.core.progress import progress_bar
from pcl_detect.detector.detector import Detector
from pcl_detect.detector.review import Review, review
from pcl_detect.documents import Document, Paragraph
from pcl_detect.predicting.texts import CHUNK_SIZES
from pcl_detect.reports.paragraph_review import review_paragraphs
from pcl_detect.tables.verdicts import (
    FINE,
    Verdicts,
    read_verdicts,
    record_verdicts,
    require_writable,
    verdict_key,
)


@dataclass(frozen=True)
class Reviewed:
    file: str
    paragraph: Paragraph
    # None for a paragraph with no prose, such as an amount.
    review: Review | None


@dataclass(frozen=True)
class Reviewer:
    """The detector, which is loaded only once the input has passed, and how to use it."""

    model: Path
    device: str = "auto"
    threshold: float | None = None
    find_keywords: bool = True

    @cached_property
    def detector(self) -> Detector:
        return Detector.load(self.model, self.device)

    def texts(self, texts: list[str], keywords: list[str] | None = None) -> list[Review | None]:
        return review(
            self.detector,
            texts,
            keywords,
            find_keywords=self.find_keywords,
            threshold=self.threshold,
        )

    def documents(self, documents: Iterable[Document]) -> Iterator[Reviewed]:
        """In order. A batch runs on across files, since each call has a fixed cost."""
        most_rows, most_characters = CHUNK_SIZES[self.detector.manifest.kind]
        batch: list[tuple[str, Paragraph]] = []
        characters = 0

        def reviewed() -> list[Reviewed]:
            reviews = review_paragraphs(
                self.detector,
                [paragraph for _, paragraph in batch],
                find_keywords=self.find_keywords,
                threshold=self.threshold,
            )
            bar.update(len(batch))
            return [Reviewed(*each, found) for each, found in zip(batch, reviews, strict=True)]

        with progress_bar(None, "Checking", total=0, unit="paragraph", delay=2, leave=False) as bar:
            for document in documents:
                bar.total = (bar.total or 0) + len(document.paragraphs)
                for paragraph in document.paragraphs:
                    batch.append((document.name, paragraph))
                    characters += len(paragraph.text)
                    if len(batch) >= most_rows or characters >= most_characters:
                        yield from reviewed()
                        batch, characters = [], 0
            yield from reviewed()


class Acceptance:
    """--verdicts and --accept: which flagged paragraphs are not to be reported."""

    def __init__(self, file: Path | None = None, *, accept: bool = False) -> None:
        if accept and not file:
            raise PclError("--accept needs a file to add to, such as --verdicts verdicts.csv.")
        if file and accept:
            require_writable(file)
        elif file and not file.exists():
            raise PclError(f"{file}: no such file. `--accept` starts one.")
        self.file, self._accept = file, accept
        self._verdicts = read_verdicts(file) if file else Verdicts()
        self._new: dict[str, str] = {}
        # Flagged paragraphs that were not reported.
        self.count = 0

    @property
    def added(self) -> int:
        """Rows that `save` adds: one for all the copies of a paragraph."""
        return len(self._new)

    def accepts(self, text: str) -> bool:
        """Ask once about each flagged paragraph. One that is labelled 1 is never accepted."""
        label = self._verdicts.label(text)
        if label is None and self._accept:
            self._new.setdefault(verdict_key(text), text)
            label = FINE
        self.count += label == FINE
        return label == FINE

    def save(self) -> None:
        if self.file and self._accept:
            record_verdicts(self.file, dict.fromkeys(self._new.values(), FINE), overrule=False)

    def sentences(self) -> Iterator[str]:
        if self.file:
            added = f" Newly added: {self.added:,}." if self._accept else ""
            yield f"Flagged paragraphs accepted in {self.file}: {self.count:,}.{added}"
