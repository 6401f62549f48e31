"""Training a transformer's highlighter on gold spans, and marking a corpus's rows with it."""

import numpy as np
import pandas as pd
import torch
from torch import Tensor
from torch.nn import functional

from pcl_detect.core.labels import CATEGORIES
from pcl_detect.core.progress import progress_bar
from pcl_detect.corpora.spans import span_mask, with_spans
from pcl_detect.models.highlighter import Highlighter
from pcl_detect.models.marks import Marks
from pcl_detect.models.network import Network
from pcl_detect.training.fitting.mark_threshold import mark_threshold
from pcl_detect.training.transformer.inputs import Inputs

EPOCHS = 6
BATCH_SIZE = 16
LEARNING_RATE = 2e-3


def marks_of(highlighter: Highlighter, network: Network, inputs: Inputs, rows: list[int]) -> Marks:
    pairs, found = inputs.pairs, []
    for windows, states in inputs.through(network, network.token_states, rows):
        lengths = pairs.tokens.lengths[windows]
        scores = highlighter.chances(states, lengths.tolist())
        offsets = pairs.offsets[pairs.tokens.places(windows)]
        found.append((np.repeat(pairs.rows[windows], lengths), offsets, scores))
    token_rows, offsets, scores = map(np.concatenate, zip(*found, strict=True))
    return Marks(token_rows, offsets, scores, highlighter.threshold.numpy().reshape(1))


def fit_highlighter(
    network: Network, inputs: Inputs, train: pd.DataFrame, validation: pd.DataFrame, seed: int
) -> Highlighter | None:
    """Learn from the paragraphs that have gold spans, if there are any."""
    train, validation = with_spans(train), with_spans(validation)
    if train.empty or validation.empty:
        return None
    network.model.eval()
    lessons = _lessons(network, inputs, train)
    torch.manual_seed(seed)
    highlighter = Highlighter(network.model.config.hidden_size, categories=True)
    with torch.autocast("cpu", enabled=False):
        _learn(highlighter, lessons, seed)

    marks = marks_of(highlighter, network, inputs, validation.index.tolist())
    highlighter.threshold.fill_(mark_threshold(marks, validation))
    return highlighter


@torch.no_grad()
def _lessons(network: Network, inputs: Inputs, rows: pd.DataFrame) -> list[tuple[Tensor, ...]]:
    """For each paragraph's first window: its tokens' states, gold labels and sizes."""
    pairs = inputs.pairs
    windows = pairs.first_windows(rows.index.to_numpy())
    states: list[Tensor] = []
    for batch in pairs.tokens.batches(windows):
        tokens, trunk = inputs.batch(network, batch)
        states += network.token_states(tokens, trunk).float().cpu().split(tokens.lengths.tolist())
    lessons = []
    for window, of_window, text, spans in zip(
        windows, states, rows["text"], rows["spans"], strict=True
    ):
        start, end = pairs.offsets[pairs.tokens.places([window])].T
        masks = np.array(
            [
                span_mask(text, ((s["start"], s["end"]) for s in spans if s["label"] in kinds))
                for kinds in (CATEGORIES, *([category] for category in CATEGORIES))
            ]
        )
        gold, sizes = (torch.tensor(part).float() for part in (masks.T[end - 1], end - start))
        lessons.append((of_window, gold, sizes))
    return [tuple(lesson) for lesson in lessons]


def _learn(highlighter: Highlighter, lessons: list[tuple[Tensor, ...]], seed: int) -> None:
    optimizer = torch.optim.AdamW(highlighter.parameters(), LEARNING_RATE)
    random = np.random.default_rng(seed)
    order = np.concatenate([random.permutation(len(lessons)) for _ in range(EPOCHS)])
    batches = np.split(order, range(BATCH_SIZE, len(order), BATCH_SIZE))
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1.0, 0.0, len(batches))
    for batch in progress_bar(batches, "Highlighter", unit="step", mininterval=2):
        states, gold, sizes = map(torch.cat, zip(*(lessons[i] for i in batch), strict=True))
        logits = highlighter.label_logits(states, [len(lessons[i][0]) for i in batch])
        losses = functional.binary_cross_entropy_with_logits(logits, gold, reduction="none")
        # A category is asked only of tokens inside a span: it says which kind, not whether.
        by_token = losses[:, 0] + gold[:, 0] * losses[:, 1:].mean(1)
        optimizer.zero_grad()
        # Weighted by characters, as the measure is; keyword and control tokens have none.
        (by_token * sizes).mean().backward()
        optimizer.step()
        schedule.step()
