"""Training an encoder's layers, on random batches with no padding."""

import math
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from pcl_detect.core.errors import PclError, first_line
from pcl_detect.core.hashing import fingerprint
from pcl_detect.core.labels import PCL
from pcl_detect.core.params import Transformer
from pcl_detect.core.progress import progress_bar
from pcl_detect.core.store import HIGHLIGHTERS, Store
from pcl_detect.corpora.spans import with_spans
from pcl_detect.features.devices import pick_device, trains_in_bfloat16
from pcl_detect.features.tokens import Indices, Tokens
from pcl_detect.features.trunk import mixed_precision
from pcl_detect.models.calibration import Scores
from pcl_detect.models.highlighter import Highlighter
from pcl_detect.models.marks import Marks
from pcl_detect.models.network import Network, is_head
from pcl_detect.training.data import loss_weights
from pcl_detect.training.highlighter import train_highlighter
from pcl_detect.training.loop import Checkpoint, Trainer, TrainingSet, Validation, is_plain
from pcl_detect.training.mark_threshold import mark_threshold
from pcl_detect.training.run import CODE_DIGEST, History
from pcl_detect.training.spec import RunSpec
from pcl_detect.training.states import EncodedCorpora

MAX_GRADIENT_NORM = 1.0
# This part of the draws of negatives ignores difficulty, which bounds their weights.
EVEN_SHARE = 0.3
# The penalty is strong, so that the linear model cannot learn the hard negatives by heart.
HARDNESS_C = 0.002
# How far bfloat16 may move an untrained head's logit.
_LARGEST_ROUNDING = 0.02


class TransformerEstimator:
    highlighter: Highlighter | None = None

    def __init__(
        self, spec: RunSpec, labels: list[str], features: Sequence[Path], store: Store
    ) -> None:
        assert isinstance(spec.recipe, Transformer)
        self.spec, self.recipe, self.labels, self.store = spec, spec.recipe, labels, store
        self.corpora = EncodedCorpora.load(self.recipe, features, store)
        self.corpus_sizes = self.corpora.sizes
        self.device = pick_device(store.device)
        self.network = Network.pretrained(self.recipe, labels, spec.seed)
        self.network.model.to(self.device)
        if not self.network.layers:
            self._try_stock_model()

    def fit(
        self, train: pd.DataFrame, validation: pd.DataFrame, checkpoints: Path
    ) -> tuple[History, Scores]:
        checkpoint = Checkpoint(checkpoints, self.store.checkpoint_seconds)
        held_out = Validation(validation, self.labels, self.logits)
        history, logits = self.trainer(train).train(held_out, checkpoint)
        if self.spec.marks:
            train, validation = with_spans(train), with_spans(validation)
            if not (train.empty or validation.empty):
                self._add_highlighter(train, validation)
        return history, logits

    def trainer(self, train: pd.DataFrame) -> Trainer:
        """Return a trainer of the network, in place. A long paragraph gives its first window."""
        recipe, seed = self.recipe, self.spec.seed
        chances = self.sampling_chances(train) if recipe.negative_share < 1 else None
        weights = loss_weights(self.spec, train, self.labels)
        examples = TrainingSet.of(train, weights, self.labels, recipe, seed, chances)
        return Trainer(_Objective(self, examples), recipe, seed)

    def sampling_chances(self, train: pd.DataFrame) -> NDArray[np.float64]:
        """Return each row's chance to be in an epoch: 1 unless all its targets are 0.

        Negatives that look like PCL are drawn most often. With no frozen layers there is nothing
        cheap to rank them by, so they are drawn evenly.
        """
        negative, share = is_plain(train, self.labels, self.recipe), self.recipe.negative_share
        if not (depth := self.network.frozen_layers) or train[PCL].nunique() < 2:
            return np.where(negative, share, 1.0)
        from sklearn.linear_model import LogisticRegression
        from sklearn.preprocessing import StandardScaler

        windows = self.corpora.pairs.first_windows(train.index.to_numpy())
        pooled = torch.stack([self.corpora.states(depth, [w]).float().mean(0) for w in windows])
        means = StandardScaler().fit_transform(pooled.numpy())
        linear = LogisticRegression(C=HARDNESS_C).fit(means, train[PCL].to_numpy(bool))
        # A row is worth drawing in proportion to the spread of its gradient.
        hardness = np.sqrt(linear.predict_proba(means)[:, 1])
        worth = EVEN_SHARE + (1 - EVEN_SHARE) * hardness / hardness[negative].mean()
        return np.where(negative, np.minimum(share * worth, 1), 1).astype(np.float64)

    def inputs(self, windows: Indices) -> tuple[Tokens, Tensor | None]:
        """Return the windows' tokens, and their stored states if any layer is frozen."""
        depth = self.network.frozen_layers
        states = self.corpora.states(depth, windows) if depth else None
        return self.corpora.pairs.tokens.take(windows), states

    def logits(self, rows: Indices) -> Scores:
        """A paragraph of several windows gets the highest score among them."""
        pairs = self.corpora.pairs
        highest = np.full((pairs.rows[-1] + 1, len(self.labels)), -np.inf)
        for windows, logits in self._predict(self.network.logits, pairs.windows(rows)):
            np.maximum.at(highest, pairs.rows[windows], logits.numpy())
        return highest.take(rows, axis=0)

    def marks(self, rows: Indices) -> Marks | None:
        if not self.highlighter:
            return None
        pairs, found = self.corpora.pairs, []
        for windows, states in self._predict(self.network.token_states, pairs.windows(rows)):
            lengths = pairs.tokens.lengths[windows]
            scores = self.highlighter.chances(states, lengths.tolist())
            offsets = pairs.offsets[pairs.tokens.places(windows)]
            found.append((np.repeat(pairs.rows[windows], lengths), offsets, scores))
        token_rows, offsets, scores = map(np.concatenate, zip(*found, strict=True))
        return Marks(token_rows, offsets, scores, self.highlighter.threshold.numpy().reshape(1))

    def save(self, folder: Path) -> None:
        self.network.save_trained(folder)
        if self.highlighter:
            self.highlighter.save(folder)

    def load(self, folder: Path) -> None:
        self.network.load_trained(folder)
        self.highlighter = Highlighter.load(folder)

    def _try_stock_model(self) -> None:
        """Refuse now a model that would fail on our inputs only after hours of training."""
        lengths = self.corpora.pairs.tokens.lengths
        windows = [int(lengths.argmin()), int(lengths.argmax())]
        batches = windows[:1], windows
        try:
            list(self._predict(self.network.token_states, windows))
            alone, padded = (next(self._predict(self.network.logits, w))[1][0] for w in batches)
            if not torch.allclose(alone, padded, atol=_LARGEST_ROUNDING):
                raise ValueError("its head reads the padding")
        # Each family of models fails in its own way.
        except Exception as error:
            raise PclError(
                f"model.{self.spec.entry}: {self.recipe.encoder.name} cannot be fine-tuned here "
                f"({first_line(error)}). Try it with the kind `phrases`, or choose another encoder."
            ) from error

    def _add_highlighter(self, train: pd.DataFrame, validation: pd.DataFrame) -> None:
        """Below a single trained layer it reads only stored states, so experiments can share it."""
        if not 0 < self.network.frozen_layers == len(self.network.layers) - 1:
            return self._fit_highlighter(train, validation)
        rows = [each[["text", "spans"]].to_json() for each in (train, validation)]
        states = [folder.name for _, folders in self.corpora.parts for folder in folders.values()]
        key = fingerprint([rows, states, self.spec.seed, CODE_DIGEST], [])

        def build(folder: Path) -> None:
            self._fit_highlighter(train, validation)
            assert self.highlighter
            folder.mkdir()
            self.highlighter.save(folder)

        with self.store.lock(key):
            if not self.store.holds(stored := self.store.root / HIGHLIGHTERS / key):
                self.store.put(stored, build, {})
            self.highlighter = Highlighter.load(stored)

    def _fit_highlighter(self, train: pd.DataFrame, validation: pd.DataFrame) -> None:
        """Learn from the first window of each paragraph that has gold spans."""
        pairs = self.corpora.pairs
        windows, states = pairs.first_windows(train.index.to_numpy()), []
        for batch, found in self._predict(self.network.token_states, windows):
            states += found.split(pairs.tokens.lengths[batch].tolist())
        offsets = [pairs.offsets[pairs.tokens.places([window])] for window in windows]
        self.highlighter = train_highlighter(train, states, offsets, self.spec.seed)
        marks = self.marks(validation.index.to_numpy())
        assert marks
        self.highlighter.threshold.fill_(mark_threshold(marks, validation))

    def _predict(
        self, forward: Callable[[Tokens, Tensor | None], Tensor], windows: Indices
    ) -> Iterator[tuple[list[int], Tensor]]:
        """Yield batches of these windows, each with what `forward` makes of it."""
        self.network.model.eval()
        with progress_bar(None, "Scoring", len(windows), unit="row", delay=10, leave=False) as bar:
            for batch in self.corpora.pairs.tokens.batches(windows):
                with torch.no_grad(), mixed_precision(self.recipe.encoder, self.device):
                    result = forward(*self.inputs(batch))
                yield batch, result.float().cpu()
                bar.update(len(batch))


class _Objective:
    def __init__(self, estimator: TransformerEstimator, examples: TrainingSet) -> None:
        self.estimator, self.examples = estimator, examples
        self.optimizer = _optimizer(estimator.network, estimator.recipe)
        self.windows = estimator.corpora.pairs.first_windows(examples.rows.index.to_numpy())
        self._word_gradient = _lasting_word_gradient(estimator.network)

    def backward(self, batch: NDArray[np.int64]) -> float:
        network, device = self.estimator.network, self.estimator.device
        model = network.model.train()
        mixed = trains_in_bfloat16(self.estimator.recipe.encoder, device)
        with torch.autocast(device.type, torch.bfloat16, enabled=mixed):
            logits = network.logits(*self.estimator.inputs(self.windows[batch]))
        targets, weights = self.examples.targets[batch], self.examples.weights[batch]
        loss = functional.binary_cross_entropy_with_logits(
            logits.float(), targets.to(device), weights.to(device)
        )
        if self._word_gradient is not None:
            model.get_input_embeddings().weight.grad = self._word_gradient.zero_()
        loss.backward()
        trained = [weight for weight in model.parameters() if weight.grad is not None]
        norm = torch.nn.utils.get_total_norm([weight.grad for weight in trained])
        # Torch would also multiply by 1, and a pass over the gradients is a sixth of a small step.
        if (size := norm.item()) > MAX_GRADIENT_NORM - 1e-5:
            torch.nn.utils.clip_grads_with_norm_(trained, MAX_GRADIENT_NORM, norm)
        return loss.item() if math.isfinite(size) else math.nan


def _lasting_word_gradient(network: Network) -> Tensor | None:
    """A buffer into which each step adds only the rows of its own words.

    The gradient is the same, but a CPU spends a twentieth of a step allocating it afresh.
    """
    words = network.model.get_input_embeddings()
    if not (words.weight.requires_grad and network.layers and words.weight.is_cpu):
        return None
    words.sparse = True
    return torch.zeros_like(words.weight)


def _optimizer(network: Network, recipe: Transformer) -> torch.optim.AdamW:
    groups: dict[tuple[float, float], list[Tensor]] = {}
    layers_above = {
        weight: above
        for above, layer in enumerate(reversed(network.layers))
        for weight in layer.stock.parameters()
    }
    for name, weight in network.model.named_parameters():
        if weight.requires_grad:
            slowed = recipe.layer_decay ** layers_above.get(weight, len(network.layers))
            rate = recipe.head_learning_rate if is_head(name) else recipe.learning_rate * slowed
            # Biases and normalisation scales do not decay, as in transformers.Trainer.
            decay = recipe.weight_decay if weight.ndim > 1 else 0.0
            groups.setdefault((rate, decay), []).append(weight)
    return torch.optim.AdamW(
        [
            {"params": weights, "peak_lr": rate, "weight_decay": decay}
            for (rate, decay), weights in groups.items()
        ],
        fused=True,
    )
