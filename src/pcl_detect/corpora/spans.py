"""Gold spans as masks over a paragraph's characters."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pcl_detect.core.text import Span


def with_spans(rows: pd.DataFrame) -> pd.DataFrame:
    return rows[rows["spans"].map(lambda spans: spans is not None and len(spans) > 0)]


def texts_by_row(rows: pd.DataFrame) -> dict[int, str]:
    return dict(zip(rows.index, rows["text"], strict=True))


def span_mask(text: str, spans: Iterable[Span]) -> NDArray[np.bool_]:
    mask = np.zeros(len(text), bool)
    for start, end in spans:
        mask[start:end] = True
    return mask


def gold_masks(rows: pd.DataFrame) -> list[NDArray[np.bool_]]:
    return [
        span_mask(text, ((span["start"], span["end"]) for span in spans))
        for text, spans in zip(rows["text"], rows["spans"], strict=True)
    ]
