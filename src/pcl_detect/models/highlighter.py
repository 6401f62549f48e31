"""A small token head that marks the patronizing phrases of a paragraph."""

import re

import numpy as np
import pandas as pd
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional
from tqdm import tqdm

from pcl_detect.corpora.spans import gold_masks, texts_by_row, with_spans
from pcl_detect.models.calibration import best_threshold
from pcl_detect.models.inputs import Inputs
from pcl_detect.models.network import Network
from pcl_detect.text import Span

HIDDEN = 64
EPOCHS = 6
BATCH_SIZE = 16
LEARNING_RATE = 2e-3


class Highlighter(nn.Module):
    """Gold spans are whole clauses, so a recurrent layer lets neighbouring tokens agree."""

    threshold: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        self.narrow = nn.Sequential(nn.Dropout(0.2), nn.Linear(width, HIDDEN))
        self.neighbours = nn.GRU(HIDDEN, HIDDEN, bidirectional=True)
        self.score = nn.Linear(2 * HIDDEN, 1)
        self.register_buffer("threshold", torch.tensor(0.5))

    def forward(self, states: Tensor, lengths: list[int]) -> Tensor:
        rnn = nn.utils.rnn
        packed = rnn.pack_sequence(self.narrow(states).split(lengths), enforce_sorted=False)
        read = torch.cat(rnn.unpack_sequence(self.neighbours(packed)[0]))
        logits: Tensor = self.score(read).squeeze(1)
        return logits

    def spans(self, network: Network, inputs: Inputs, texts: dict[int, str]) -> list[list[Span]]:
        """`texts` holds the paragraphs by their row in `inputs`."""
        scores = self.character_scores(network, inputs, texts)
        return [
            _runs_of_words(text, scores[row], self.threshold.item()) for row, text in texts.items()
        ]

    @torch.no_grad()
    def character_scores(
        self, network: Network, inputs: Inputs, texts: dict[int, str]
    ) -> dict[int, NDArray[np.float64]]:
        self.eval()
        pairs = inputs.pairs
        scores = {row: np.zeros(len(text)) for row, text in texts.items()}
        for windows, states in inputs.through(network, network.token_states, list(texts)):
            lengths = pairs.tokens.lengths[windows]
            for row, (start, end), score in zip(
                np.repeat(pairs.rows[windows], lengths).tolist(),
                pairs.offsets[pairs.tokens.places(windows)],
                self(states, lengths.tolist()).sigmoid().tolist(),
                strict=True,
            ):
                scores[row][start:end] = scores[row][start:end].clip(min=score)
        return scores


def fit_highlighter(
    network: Network, inputs: Inputs, train: pd.DataFrame, validation: pd.DataFrame, seed: int
) -> Highlighter | None:
    """Learn from the paragraphs that have gold spans, if there are any."""
    train, validation = with_spans(train), with_spans(validation)
    if train.empty or validation.empty:
        return None
    torch.manual_seed(seed)
    network.model.eval()
    highlighter = Highlighter(network.model.config.hidden_size)
    optimizer = torch.optim.AdamW(highlighter.parameters(), LEARNING_RATE)
    random = np.random.default_rng(seed)
    rows = np.concatenate([random.permutation(train.index) for _ in range(EPOCHS)])
    batches = np.split(rows, range(BATCH_SIZE, len(rows), BATCH_SIZE))
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1.0, 0.0, len(batches))
    for batch in tqdm(batches, "Highlighter", unit="step", mininterval=2):
        optimizer.zero_grad()
        _loss(highlighter, network, inputs, train.loc[batch]).backward()
        optimizer.step()
        schedule.step()

    scores = highlighter.character_scores(network, inputs, texts_by_row(validation))
    gold = np.concatenate(gold_masks(validation))
    # Tokens do not cover the spaces between words, so those have no score to judge.
    flat = np.concatenate(list(scores.values()))
    highlighter.threshold.fill_(best_threshold(flat[flat > 0], gold[flat > 0].astype(float)))
    return highlighter


def _loss(highlighter: Highlighter, network: Network, inputs: Inputs, rows: pd.DataFrame) -> Tensor:
    pairs = inputs.pairs
    windows = pairs.first_windows(rows.index.to_numpy())
    tokens, trunk = inputs.batch(network, windows)
    with torch.no_grad():
        states = network.token_states(tokens, trunk).cpu()
    marked, sizes = [], []
    for window, gold in zip(windows, gold_masks(rows), strict=True):
        start, end = pairs.offsets[pairs.tokens.places([window])].T
        marked.append(gold[end - 1])
        sizes.append(end - start)
    # Weighted by characters, as the measure is; keyword and control tokens have none.
    target, weight = (torch.tensor(np.concatenate(part)).float() for part in (marked, sizes))
    logits = highlighter(states, tokens.lengths.tolist())
    return functional.binary_cross_entropy_with_logits(logits, target, weight)


def _runs_of_words(text: str, scores: NDArray[np.float64], threshold: float) -> list[Span]:
    spans: list[Span] = []
    for word in re.finditer(r"\S+", text):
        start, end = word.span()
        if scores[start:end].mean() >= threshold:
            if spans and spans[-1][1] == start - 1:
                start = spans.pop()[0]
            spans.append((start, end))
    return spans
