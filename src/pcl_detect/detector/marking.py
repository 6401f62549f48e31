"""From a paragraph's ranked clauses to the few phrases that a writer is shown."""

import re
from collections.abc import Sequence

import numpy as np

from pcl_detect.core.text import Span
from pcl_detect.detector.clauses import Clause

MOST_MARKS = 3
# The best clause is always marked. Another must score at least this share of its score,
CLOSE_TO_BEST = 0.75
# and must not take the marks past this share of the paragraph.
LARGEST_SHARE = 0.5

# Words that tie a clause to the one before it. "That" or "For" may well open a sentence.
_TIES = re.compile(
    r"(?:(?:[Aa]nd|[Bb]ut|[Oo]r|[Yy]et|although|as|because|for|if|since|so|that|though|unless"
    r"|until|when|where|whereas|which|while),?\s+(?=\w+\W+\w))+"
)
_TOUCHING = re.compile(r"\W{0,5}")


def phrases_to_mark(
    text: str, ranked: list[Clause], windows: Sequence[Span], category: str | None
) -> list[Clause]:
    """Best first. Each of `windows` gets a mark, however many that makes.

    With nothing to tell its clauses apart, the whole paragraph is marked as `category`.
    """
    if not ranked or not ranked[0].score:
        return [Clause(len(text) - len(text.lstrip()), len(text.rstrip()), 0, category)]
    chosen = _in_every_window(_strongest(text, ranked), ranked, windows)
    phrases = [_trimmed(text, clause) for clause in _merged(text, chosen)]
    return sorted(phrases, key=lambda clause: -clause.score)


def _strongest(text: str, ranked: list[Clause]) -> list[Clause]:
    chosen = ranked[:1]
    for clause in ranked[1:MOST_MARKS]:
        covered = sum(end - start for start, end, _, _ in [*chosen, clause])
        if clause.score < CLOSE_TO_BEST * ranked[0].score or covered > LARGEST_SHARE * len(text):
            break
        chosen.append(clause)
    return chosen


def _in_every_window(
    chosen: list[Clause], ranked: list[Clause], windows: Sequence[Span]
) -> list[Clause]:
    """`chosen`, which opens `ranked`, and the best clause that each window reaches into."""
    starts, ends = np.array([clause[:2] for clause in ranked]).T
    places = set(range(len(chosen)))
    for start, end in windows:
        places.update(np.flatnonzero((starts < end) & (start < ends))[:1].tolist())
    return [ranked[place] for place in sorted(places)]


def _merged(text: str, clauses: list[Clause]) -> list[Clause]:
    merged: list[Clause] = []
    for clause in sorted(clauses, key=lambda clause: clause.start):
        last = merged[-1] if merged else None
        touches = last and _TOUCHING.fullmatch(text, last.end, clause.start)
        if last and touches and last.category == clause.category:
            merged[-1] = last._replace(end=clause.end, score=max(last.score, clause.score))
        else:
            merged.append(clause)
    return merged


def _trimmed(text: str, clause: Clause) -> Clause:
    ties = _TIES.match(text, clause.start, clause.end)
    return clause._replace(start=ties.end()) if ties else clause
