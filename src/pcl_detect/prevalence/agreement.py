"""How far readers agree on the rows that more than one of them labelled."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from pcl_detect.prevalence.keys import Key
from pcl_detect.prevalence.labels import Answer

# The labels of one drawn row, each from another file.
Votes = list[Answer]


@dataclass(frozen=True)
class Agreement:
    # How many rows have several labels.
    shared: int
    disputed: list[Votes]
    # Krippendorff's alpha, which is undefined where all the shared labels are the same.
    alpha: float | None


def votes_by_row(answers: Sequence[Answer]) -> list[Votes]:
    """Rows that are alike in every cell share a key, so they are paired in the files' order."""
    seen: Counter[tuple[str, Key]] = Counter()
    rows: dict[tuple[Key, int], Votes] = {}
    for answer in answers:
        seen[answer.file, answer.key] += 1
        rows.setdefault((answer.key, seen[answer.file, answer.key]), []).append(answer)
    return list(rows.values())


def mean_label(votes: Votes) -> float:
    """Disputed rows are the hard ones, so leaving them out would bias the share."""
    return sum(answer.label == 1 for answer in votes) / len(votes)


def agreement(rows: Sequence[Votes]) -> Agreement:
    shared = [votes for votes in rows if len(votes) > 1]
    disputed = [votes for votes in shared if 0 < mean_label(votes) < 1]
    expected = _disagreement([answer for votes in shared for answer in votes]) if shared else 0
    alpha = 1 - sum(map(_disagreement, disputed)) / expected if expected else None
    return Agreement(len(shared), disputed, alpha)


def _disagreement(votes: Votes) -> float:
    positives = sum(answer.label == 1 for answer in votes)
    return positives * (len(votes) - positives) / (len(votes) - 1)
