"""Character F1 of highlighted phrases."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from pcl_detect.core.text import Span
from pcl_detect.corpora.spans import gold_masks, span_mask
from pcl_detect.evaluation.bootstrap import DECIMALS, interval, resampled
from pcl_detect.evaluation.measures import Counts


def span_scores(rows: pd.DataFrame, found: Sequence[list[Span]]) -> dict[str, float | list[float]]:
    """Characters are pooled over `rows`, the paragraphs that have gold spans."""
    marked = [span_mask(text, spans) for text, spans in zip(rows["text"], found, strict=True)]
    hits, flagged, gold, everything = np.array(
        [
            ((truth & mask).sum(), mask.sum(), truth.sum(), len(mask))
            for truth, mask in zip(gold_masks(rows), marked, strict=True)
        ]
    ).T

    def f1(counts: Counts) -> Counts:
        return np.asarray(2 * (counts @ hits) / (counts @ (flagged + gold)))

    return {
        "f1": round(float(f1(np.ones(len(rows)))), DECIMALS),
        "f1_interval": interval(resampled(f1, rows["group"])),
        "f1_highlighting_everything": round(2 * gold.sum() / (gold + everything).sum(), DECIMALS),
    }
