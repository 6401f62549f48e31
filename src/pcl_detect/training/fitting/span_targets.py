"""What gold spans say of each token."""

import numpy as np
import pandas as pd
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from pcl_detect.core.labels import LABELS
from pcl_detect.corpora.spans import with_spans
from pcl_detect.features.pairs import Pairs


class SpanTargets:
    """Every token of a plain row is outside all spans. A PCL row without spans tells nothing."""

    def __init__(self, rows: pd.DataFrame, plain: NDArray[np.bool_], pairs: Pairs) -> None:
        self.tokens = pairs.tokens
        self.targets = np.zeros((len(pairs.offsets), len(LABELS)), bool)
        told = np.zeros(len(pairs.tokens), bool)
        told[pairs.first_windows(rows.index[plain].to_numpy())] = True
        marked = with_spans(rows)
        sequences = pairs.first_windows(marked.index.to_numpy())
        told[sequences] = True
        for sequence, spans in zip(sequences, marked["spans"], strict=True):
            places = pairs.tokens.places([sequence])
            starts, ends = pairs.offsets[places].T
            for span in spans:
                inside = places[(starts < span["end"]) & (span["start"] < ends)]
                self.targets[inside, 0] = self.targets[inside, LABELS.index(span["label"])] = True
        in_text = pairs.offsets[:, 1] > pairs.offsets[:, 0]
        self.known = np.repeat(told, pairs.tokens.lengths) & in_text

    def loss(self, logits: Tensor, sequences: NDArray[np.intp]) -> Tensor:
        """From these sequences' logits: [tokens, labels]."""
        places = self.tokens.places(sequences)
        targets, known = (
            torch.from_numpy(part).to(logits)
            for part in (self.targets[places], self.known[places, None])
        )
        mean = functional.binary_cross_entropy_with_logits(logits, targets, known)
        return mean / known.mean().clamp(min=1e-6)
