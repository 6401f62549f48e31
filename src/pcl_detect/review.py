"""What to change in a paragraph. `pcl check`, `pcl explain` and `pcl serve` all show this."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from pcl_detect.advice import ADVICE, Advice
from pcl_detect.clauses import Clause, TokenScores, rank_clauses
from pcl_detect.detector import Detector
from pcl_detect.labels import CATEGORIES, score_column

MOST_MARKS = 3
# The best clause is always marked. Another must score at least this share of its score,
CLOSE_TO_BEST = 0.75
# and must not take the marks past this share of the paragraph.
LARGEST_SHARE = 0.5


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
    answers = detector.predict(
        texts, keywords, find_keywords=find_keywords, threshold=threshold
    ).dropna()
    categories = [label for label in detector.labels if label in CATEGORIES]
    reviews: list[Review | None] = [None] * len(texts)
    to_mark: list[tuple[int, Review, str | None]] = []
    for row, answer in zip(answers.index, answers.to_dict("records"), strict=True):
        score = max(answer[score_column(label)] for label in detector.deciding_labels)
        flagged = any(answer[label] for label in detector.deciding_labels)
        reviews[row] = reviewed = Review(score, flagged)
        if flagged or (mark_from is not None and score >= mark_from):
            likeliest = max(
                categories,
                key=lambda name: (answer[name], answer[score_column(name)]),
                default=None,
            )
            to_mark.append((row, reviewed, likeliest))
    marked_texts = [texts[row] for row, _, _ in to_mark]
    marked_keywords = [keywords[row] if keywords else "" for row, _, _ in to_mark]
    found = _token_scores(detector, marked_texts, marked_keywords, find_keywords)
    for (row, reviewed, likeliest), scores in zip(to_mark, found, strict=True):
        reviewed.marks.extend(
            Mark(clause.start, clause.end, clause.category or likeliest)
            for clause in _worth_marking(texts[row], rank_clauses(texts[row], scores))
        )
    return reviews


def _token_scores(
    detector: Detector, texts: list[str], keywords: list[str], find_keywords: bool
) -> list[TokenScores]:
    """Without a token head, each highlighted character scores 1 and every other 0."""
    found = detector.token_scores(texts, keywords, find_keywords=find_keywords)
    if all(found):
        return [scores for scores in found if scores]
    highlights = detector.highlight(texts, keywords, find_keywords=find_keywords)
    return [
        TokenScores(np.array([(0, len(text)), *spans]), np.array([0.0] + [1.0] * len(spans)))
        for text, spans in zip(texts, highlights, strict=True)
    ]


def _worth_marking(text: str, ranked: list[Clause]) -> list[Clause]:
    """With nothing to tell its clauses apart, the whole paragraph."""
    if not ranked or not ranked[0].score:
        return [Clause(len(text) - len(text.lstrip()), len(text.rstrip()), 0, None)]
    chosen = ranked[:1]
    for clause in ranked[1:MOST_MARKS]:
        covered = sum(end - start for start, end, _, _ in [*chosen, clause])
        if clause.score < CLOSE_TO_BEST * ranked[0].score or covered > LARGEST_SHARE * len(text):
            break
        chosen.append(clause)
    return chosen
