"""Running trained heads over token states, window by window. It needs no torch."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from pcl_detect.core.labels import PCL
from pcl_detect.core.progress import progress_bar
from pcl_detect.features.pairs import Pairs
from pcl_detect.models.calibration import Scores, times_pcl
from pcl_detect.models.marks import Marks
from pcl_detect.models.phrases import formula
from pcl_detect.models.phrases.heads import Heads

# Each window starts a third of its length after the one before.
WINDOWS_OVER_A_TOKEN = 3

Floats = NDArray[np.float32]
# Some sequences, and their states after each layer that is read: [tokens, width], end to end.
Batch = tuple[list[int], Mapping[int, Floats]]


@dataclass(frozen=True)
class Windows:
    # For each window, its paragraph. Ascending.
    rows: NDArray[np.int32]
    # [windows, 2]: its characters in the paragraph.
    offsets: NDArray[np.int32]
    # How far its first label's logit lies below that of the paragraph's best window.
    shortfalls: Scores

    def of_row(self, row: int) -> tuple[NDArray[np.int32], Scores]:
        own = slice(*np.searchsorted(self.rows, [row, row + 1]))
        in_text = self.offsets[own, 1] > self.offsets[own, 0]
        return self.offsets[own][in_text], self.shortfalls[own][in_text]


@dataclass(frozen=True)
class Reading:
    # [paragraphs, labels]: the highest of each one's windows, and -inf for one that was not read.
    logits: Scores
    marks: Marks
    windows: Windows


class _Sequence(NamedTuple):
    # [windows, 2]: the first token of each, and the one after its last.
    bounds: NDArray[np.int64]
    logits: Scores
    spans: Floats


def read_batches(
    committee: Sequence[Heads], pairs: Pairs, batches: Iterable[Batch], total: int
) -> list[Reading]:
    """A reading for each of `committee`. `batches` hold `total` sequences, in any order."""
    found: list[dict[int, _Sequence]] = [{} for _ in committee]
    with progress_bar(None, "Scoring", total=total, unit="row", delay=10, leave=False) as bar:
        for sequences, states in batches:
            lengths = pairs.tokens.lengths[sequences]
            for heads, own in zip(committee, found, strict=True):
                own.update(zip(sequences, _read(heads, states, lengths), strict=True))
            bar.update(len(sequences))
    return [_gathered(heads, pairs, own) for heads, own in zip(committee, found, strict=True)]


def window_bounds(length: int, window: int) -> NDArray[np.int64]:
    """Evenly spaced, from the first token to the last."""
    spare = max(length - window, 0)
    count = 1 + math.ceil(spare * WINDOWS_OVER_A_TOKEN / window)
    starts = np.arange(count) * spare // max(count - 1, 1)
    return np.stack([starts, starts + min(window, length)], axis=1)


def members_of(lengths: NDArray[np.integer]) -> Floats:
    """[windows, tokens], for windows of these lengths that lie end to end."""
    return np.repeat(np.eye(len(lengths), dtype=np.float32), lengths, axis=1)


def _read(
    heads: Heads, states: Mapping[int, Floats], lengths: NDArray[np.int32]
) -> list[_Sequence]:
    bounds = [window_bounds(int(length), heads.settings.window) for length in lengths]
    ends = np.cumsum(lengths)
    in_batch = np.concatenate([b + first for b, first in zip(bounds, ends - lengths, strict=True)])
    tokens = np.concatenate([np.arange(*window) for window in in_batch])
    members = members_of(in_batch[:, 1] - in_batch[:, 0])
    logits, in_windows = _outputs(heads, states, tokens, members)
    # A token takes the mean over the windows that hold it.
    sums = np.stack([np.bincount(tokens, column) for column in in_windows.T], axis=1)
    spans = (sums / np.bincount(tokens)[:, None]).astype(np.float32)
    by_sequence = np.split(logits, np.cumsum([len(own) for own in bounds])[:-1])
    return list(map(_Sequence, bounds, by_sequence, np.split(spans, ends[:-1])))


def _outputs(
    heads: Heads, states: Mapping[int, Floats], tokens: NDArray[np.int64], members: Floats
) -> formula.Outputs:
    """The mean over the heads. `tokens` are the windows' places among the states."""
    each, linear = [], []
    for depth, weights in sorted(heads.by_depth.items()):
        standard = formula.standardised(weights, states[depth].copy())
        narrow = formula.narrowed(weights, standard)[tokens]
        each.append(formula.pooled(weights, narrow, members, np.exp))
        if "linear" in weights:
            sums = members @ (standard @ weights["linear"])[tokens]
            linear.append(sums / members.sum(1) + weights["linear_bias"])
    logits, spans = (np.mean(part, axis=0, dtype=float) for part in zip(*each, strict=True))
    if heads.settings.labels[0] == PCL:
        logits[:, 1:] = times_pcl(logits)
    if linear:
        logits[:, 0] = np.mean(linear, axis=0)
    return formula.Outputs(logits, spans)


def _gathered(heads: Heads, pairs: Pairs, found: dict[int, _Sequence]) -> Reading:
    order = sorted(found)
    read, count = [found[sequence] for sequence in order], pairs.rows[-1] + 1
    rows = np.repeat(pairs.rows[order], [len(each.bounds) for each in read])
    logits = np.concatenate([each.logits for each in read])
    highest = np.full((count, logits.shape[1]), -np.inf)
    np.maximum.at(highest, rows, logits)
    offsets = [
        _characters(pairs.offsets[slice(*pairs.tokens.starts[sequence] + window)])
        for sequence in order
        for window in found[sequence].bounds
    ]
    windows = Windows(rows, np.array(offsets, np.int32), highest[rows, 0] - logits[:, 0])
    spans = np.concatenate([each.spans for each in read])
    return Reading(highest, _marks(heads, pairs, order, spans), windows)


def _characters(offsets: NDArray[np.int32]) -> tuple[int, int]:
    in_text = offsets[offsets[:, 1] > offsets[:, 0]]
    return (in_text[0, 0], in_text[-1, 1]) if len(in_text) else (0, 0)


def _marks(heads: Heads, pairs: Pairs, sequences: list[int], spans: Floats) -> Marks:
    """Marks say where and not whether, so each score is a share of its paragraph's highest."""
    rows = np.repeat(pairs.rows[sequences], pairs.tokens.lengths[sequences])
    offsets, chances = pairs.offsets[pairs.tokens.places(sequences)], expit(spans.astype(float))
    peaks = np.full(rows[-1] + 1, np.finfo(float).tiny)
    in_text = offsets[:, 1] > offsets[:, 0]
    np.maximum.at(peaks, rows[in_text], chances[in_text, 0])
    scores = (chances[:, :1] * in_text[:, None]) / peaks[rows, None]
    if heads.settings.knows_spans:
        scores = np.hstack([scores, (chances[:, 1:] / chances[:, :1]).clip(max=1)])
    threshold = np.array([heads.settings.mark_threshold], np.float32)
    return Marks(rows, offsets, scores.astype(np.float32), threshold)
