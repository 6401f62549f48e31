"""What to change in a paragraph. `pcl check`, `pcl explain` and `pcl serve` all show this."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from pcl_detect.core.labels import CATEGORIES, score_column
from pcl_detect.detector.advice import ADVICE, Advice
from pcl_detect.detector.clauses import distinctive, rank_clauses
from pcl_detect.detector.detector import Detector
from pcl_detect.detector.marking import phrases_to_mark


@dataclass(frozen=True)
class Mark:
    start: int
    end: int
    category: str | None

    @property
    def advice(self) -> Advice:
        return ADVICE[self.category]


@dataclass(frozen=True)
class Review:
    score: float
    flagged: bool
    # Best first.
    marks: list[Mark] = field(default_factory=list)


def review(
    detector: Detector,
    texts: Sequence[str],
    keywords: Sequence[str] | None = None,
    *,
    find_keywords: bool = True,
    threshold: float | None = None,
    mark_from: float | None = None,
) -> list[Review | None]:
    """A review of each text, or None for an empty one. A flagged text has at least one mark.

    `mark_from` also marks the texts that reach this score without being flagged.
    """
    answers, evidence_for = detector.examine(
        texts, keywords, find_keywords=find_keywords, threshold=threshold
    )
    answers, rates = answers.dropna(), detector.manifest.category_rates
    reviews: list[Review | None] = [None] * len(texts)
    to_mark: list[tuple[int, Review, str | None]] = []
    for row, answer in zip(answers.index, answers.to_dict("records"), strict=True):
        score = max(answer[score_column(label)] for label in detector.deciding_labels)
        flagged = any(answer[label] for label in detector.deciding_labels)
        reviews[row] = reviewed = Review(score, flagged)
        if flagged or (mark_from is not None and score >= mark_from):
            to_mark.append((row, reviewed, _category_of(answer, rates)))
    tuned = detector.manifest.labels[detector.labels[0]].threshold
    flag_from = tuned if threshold is None else threshold
    found = evidence_for([row for row, _, _ in to_mark])
    for (row, reviewed, category), evidence in zip(to_mark, found, strict=True):
        ranked = rank_clauses(texts[row], evidence.tokens, rates)
        windows = [(start, end) for start, end, score in evidence.windows if score >= flag_from]
        named = [clause._replace(category=clause.category or category) for clause in ranked]
        phrases = phrases_to_mark(texts[row], named, windows, category)
        reviewed.marks.extend(Mark(each.start, each.end, each.category) for each in phrases)
    return reviews


def _category_of(answer: Mapping[Any, Any], rates: Mapping[str, float]) -> str | None:
    """The paragraph's own, for a detector whose tokens have none. A flagged one goes first."""
    known = [name for name in CATEGORIES if name in answer]
    running = [name for name in known if answer[name]] or known
    chances = [answer[score_column(name)] if name in running else -1 for name in CATEGORIES]
    return distinctive(np.array(chances), rates) if known else None
