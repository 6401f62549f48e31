"""A small token head that marks the patronizing phrases of a paragraph, and their categories."""

from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
import torch
from numpy.typing import NDArray
from safetensors.torch import load_file, save
from torch import Tensor, nn
from torch.nn import functional

from pcl_detect.core.labels import CATEGORIES
from pcl_detect.core.progress import progress_bar
from pcl_detect.corpora.spans import gold_masks, span_mask, texts_by_row, with_spans
from pcl_detect.models.calibration import best_threshold
from pcl_detect.models.inputs import Inputs
from pcl_detect.models.marks import Marks
from pcl_detect.models.network import Network

HIGHLIGHTER_FILE = "highlighter.safetensors"
HIDDEN = 64
EPOCHS = 6
BATCH_SIZE = 16
LEARNING_RATE = 2e-3


class Highlighter(nn.Module):
    """Gold spans are whole clauses, so a recurrent layer lets neighbouring tokens agree."""

    threshold: Tensor

    def __init__(self, width: int, categories: bool = False) -> None:
        super().__init__()
        self.narrow = nn.Sequential(nn.Dropout(0.2), nn.Linear(width, HIDDEN))
        self.neighbours = nn.GRU(HIDDEN, HIDDEN, bidirectional=True)
        self.score = nn.Linear(2 * HIDDEN, 1)
        self.categories = nn.Linear(2 * HIDDEN, len(CATEGORIES)) if categories else None
        self.register_buffer("threshold", torch.tensor(0.5))

    def forward(self, states: Tensor, lengths: list[int]) -> Tensor:
        return self.label_logits(states, lengths)[:, 0]

    def label_logits(self, states: Tensor, lengths: list[int]) -> Tensor:
        """[tokens, labels]: PCL, then the categories if it has learnt them."""
        rnn = nn.utils.rnn
        packed = rnn.pack_sequence(self.narrow(states).split(lengths), enforce_sorted=False)
        read = torch.cat(rnn.unpack_sequence(self.neighbours(packed)[0]))
        return torch.cat([head(read) for head in (self.score, self.categories) if head], dim=1)

    @torch.no_grad()
    def chances(self, states: Tensor, lengths: list[int]) -> NDArray[np.float32]:
        self.eval()
        with torch.autocast("cpu", enabled=False):
            return self.label_logits(states.cpu().float(), lengths).sigmoid().numpy()

    def marks(self, network: Network, inputs: Inputs, rows: list[int]) -> Marks:
        pairs, found = inputs.pairs, []
        for windows, states in inputs.through(network, network.token_states, rows):
            lengths = pairs.tokens.lengths[windows]
            scores = self.chances(states, lengths.tolist())
            offsets = pairs.offsets[pairs.tokens.places(windows)]
            found.append((np.repeat(pairs.rows[windows], lengths), offsets, scores))
        token_rows, offsets, scores = map(np.concatenate, zip(*found, strict=True))
        return Marks(token_rows, offsets, scores, self.threshold.numpy().reshape(1))

    def character_scores(
        self, network: Network, inputs: Inputs, texts: dict[int, str]
    ) -> dict[int, NDArray[np.float64]]:
        return self.marks(network, inputs, list(texts)).character_scores(texts)

    def save(self, folder: Path) -> None:
        (folder / HIGHLIGHTER_FILE).write_bytes(save(self.state_dict()))

    @classmethod
    def load(cls, folder: Path) -> Self | None:
        if not (folder / HIGHLIGHTER_FILE).exists():
            return None
        weights = load_file(folder / HIGHLIGHTER_FILE)
        highlighter = cls(weights["narrow.1.weight"].shape[1], "categories.weight" in weights)
        highlighter.load_state_dict(weights)
        return highlighter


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

    scores = highlighter.character_scores(network, inputs, texts_by_row(validation))
    gold = np.concatenate(gold_masks(validation))
    # Tokens do not cover the spaces between words, so those have no score to judge.
    flat = np.concatenate(list(scores.values()))
    highlighter.threshold.fill_(best_threshold(flat[flat > 0], gold[flat > 0].astype(float)))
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
