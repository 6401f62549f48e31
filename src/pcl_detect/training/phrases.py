"""Training phrase heads and their exits on a frozen encoder's stored states."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pcl_detect.core.errors import PclError
from pcl_detect.core.labels import PCL
from pcl_detect.core.params import Phrases
from pcl_detect.core.progress import progress_bar
from pcl_detect.core.store import Store
from pcl_detect.corpora.spans import with_spans
from pcl_detect.features.families import NAMES
from pcl_detect.features.hub import load_config, load_tokenizer
from pcl_detect.features.layers import can_cut
from pcl_detect.features.pairs import Pairs, tokenize_pairs
from pcl_detect.features.tokens import Indices
from pcl_detect.models.calibration import Scores, calibrate
from pcl_detect.models.marks import Marks
from pcl_detect.models.phrases.heads import Heads
from pcl_detect.models.phrases.scorer import HeadScorer, PhraseScorer
from pcl_detect.models.pooling import score_batches
from pcl_detect.models.scorer import BatchScores
from pcl_detect.models.torch_trunk import TorchTrunk
from pcl_detect.models.trunk import Batch, TrunkSettings
from pcl_detect.training.data import loss_weights
from pcl_detect.training.loop import Checkpoint, Trainer, Validation
from pcl_detect.training.mark_threshold import mark_threshold
from pcl_detect.training.passages import label_passages, respell_rows
from pcl_detect.training.phrase_losses import ExitObjective, HeadObjective
from pcl_detect.training.run import History
from pcl_detect.training.spec import RunSpec
from pcl_detect.training.states import EncodedCorpora


class PhraseEstimator:
    heads: Heads
    # The corpora whose states are stored, and after them the respelled copies of training rows.
    corpora: EncodedCorpora

    def __init__(
        self,
        spec: RunSpec,
        labels: list[str],
        reads_keyword: bool,
        features: Sequence[Path],
        store: Store,
    ) -> None:
        assert isinstance(spec.recipe, Phrases)
        self.spec, self.recipe, self.labels, self.store = spec, spec.recipe, labels, store
        self._reads_keyword = reads_keyword
        self._features, parts = features, list(map(Pairs.load, features))
        self._pairs = Pairs.joined(parts)
        self.corpus_sizes = [int(part.rows[-1]) + 1 for part in parts]
        self._stored_rows = 0
        if self.recipe.exit_layers:
            self._check_exits()
        else:
            self._store_states(sum(self.corpus_sizes))

    def fit(
        self, train: pd.DataFrame, validation: pd.DataFrame, checkpoints: Path
    ) -> tuple[History, Scores]:
        """A long paragraph teaches by its first `max_tokens`, unless it is read by sentence."""
        if self.recipe.exit_layers:
            self._store_states(1 + max(train.index.max(), validation.index.max()))
        objective = self._make_objective(train)

        def logits_so_far(rows: Indices) -> Scores:
            self.heads = objective.as_heads()
            return self.logits(rows)

        checkpoint = Checkpoint(checkpoints, self.store.checkpoint_seconds)
        held_out = Validation(validation, self.labels, logits_so_far)
        history, logits = Trainer(objective, self.recipe, self.spec.seed).train(
            held_out, checkpoint
        )
        self.heads = objective.as_heads()
        if self.recipe.exit_layers:
            self.heads = self._fit_exits(objective, validation)
            logits = self.logits(validation.index.to_numpy())
        if self.spec.marks and not (marked := with_spans(validation)).empty:
            threshold = mark_threshold(self.marks(marked.index.to_numpy()), marked)
            self.heads = self.heads.with_settings(mark_threshold=threshold)
        return history, logits

    def logits(self, rows: Indices) -> Scores:
        return self._score(rows, marks=False).logits.take(rows, axis=0)

    def marks(self, rows: Indices) -> Marks:
        marks = self._score(rows, marks=True).marks
        assert marks, "phrase heads always mark"
        return marks

    def save(self, folder: Path) -> None:
        self.heads.save(folder)

    def load(self, folder: Path) -> None:
        self.heads = Heads.load(folder)

    def _check_exits(self) -> None:
        key, encoder = f"model.{self.spec.entry}.exit_layers", self.recipe.encoder
        if self.labels[0] != PCL:
            raise PclError(f"{key}: should be empty, as the task does not say what is plain.")
        if not can_cut(load_config(encoder.name, encoder.revision)):
            raise PclError(f"{key}: should be empty. Only these can be cut: {', '.join(NAMES)}.")

    def _store_states(self, rows: int) -> None:
        """Encode the first corpora, as many as it takes to hold this number of rows."""
        ends = np.cumsum(self.corpus_sizes)
        count = int(np.searchsorted(ends, rows)) + 1
        self.corpora = EncodedCorpora.load(self.recipe, self._features[:count], self.store)
        self._stored_rows = int(ends[count - 1])

    def _make_objective(self, train: pd.DataFrame) -> HeadObjective:
        recipe, weights = self.recipe, weigh_rows(self.spec, train, self.labels)
        if recipe.respelled_share and len(copies := respell_rows(train, recipe.respelled_share)):
            self._store_copies(copies)
            weights = np.vstack([weights, weights[train.index.get_indexer(copies.index)]])
            train = pd.concat([train, copies.set_axis(self._stored_rows + np.arange(len(copies)))])
        pairs = self.corpora.pairs
        if recipe.encoder.sentences:
            train, owners, pairs = label_passages(train, pairs)
            weights = weights[owners]
            if self.labels[0] == PCL:
                weights[:, 1:] *= train[[PCL]].to_numpy()
        seed = self.spec.seed
        return HeadObjective(recipe, self.labels, seed, self.corpora, train, weights, pairs)

    def _store_copies(self, copies: pd.DataFrame) -> None:
        encoder, texts = self.recipe.encoder, copies["text"].tolist()
        contexts = copies["context"].tolist() if self._reads_keyword else None
        tokenizer = load_tokenizer(encoder.name, encoder.revision)
        pairs = tokenize_pairs(tokenizer, texts, contexts, encoder.max_tokens, encoder.sentences)
        with TemporaryDirectory() as scratch:
            pairs.save(Path(scratch))
            encoded = EncodedCorpora.load(self.recipe, [Path(scratch)], self.store)
        self.corpora = EncodedCorpora([*self.corpora.parts, *encoded.parts])

    def _fit_exits(self, teacher: HeadObjective, validation: pd.DataFrame) -> Heads:
        """Return the heads with exits, whose cuts are set on the validation rows."""
        objective = ExitObjective(teacher, self.spec.seed)
        trainer, steps = Trainer(objective, self.recipe, self.spec.seed), objective.examples.batches
        for step in progress_bar(range(len(steps)), "Training exits", unit="step", delay=3):
            trainer.step(step)
        heads, rows = objective.as_heads(), validation.index.to_numpy()
        fit = calibrate(self.logits(rows)[:, :1], validation, [PCL])[PCL]
        flagged_from = (np.log(fit.threshold / (1 - fit.threshold)) - fit.intercept) / fit.slope
        full = self._score_sequences(self.heads, rows)
        cuts = {
            depth: choose_cut(
                self._score_sequences(heads.exit_at(depth), rows),
                full,
                flagged_from,
                self.recipe.exit_recall,
            )
            for depth in heads.exits
        }
        return heads.with_settings(exit_cuts=cuts)

    def _score_sequences(self, heads: Heads, rows: Indices) -> Scores:
        """Return the logit of PCL for each of the rows' sequences."""
        scorer, pairs = HeadScorer(heads), self._pairs
        return np.array(
            [
                scored.logits[:, 0].max()
                for batch, states in self._read_states(pairs.windows(rows), heads.depths)
                for scored in scorer.score(pairs.tokens.take(batch), states, marks=False)
            ]
        )

    def _score(self, rows: Indices, marks: bool) -> BatchScores:
        pairs, sequences = self._pairs, self._pairs.windows(rows)
        if np.max(rows) >= self._stored_rows:
            # With exits, scoring a few rows as a user would costs far less than storing them all.
            return PhraseScorer(self.heads, self._trunk).score_with_exits(pairs, sequences, marks)
        batches = self._read_states(sequences, self.heads.depths)
        return score_batches([HeadScorer(self.heads)], pairs, batches, len(sequences), marks)[0]

    def _read_states(self, sequences: Indices, depths: list[int]) -> Iterator[Batch]:
        for batch in self._pairs.tokens.batches(sequences):
            # Torch makes float32 of float16 several times faster than numpy does.
            yield batch, {d: self.corpora.states(d, batch).float().numpy() for d in depths}

    @cached_property
    def _trunk(self) -> TorchTrunk:
        return TorchTrunk(TrunkSettings.of(self.recipe, self._reads_keyword), self.store.device)


def weigh_rows(spec: RunSpec, rows: pd.DataFrame, labels: list[str]) -> NDArray[np.float64]:
    """Return the loss's weights as [rows, labels].

    The first label says whether a row is PCL, and the categories say which kind. So they are asked
    only of PCL rows, and their classes are counted among those.
    """
    weights = loss_weights(spec, rows, labels)
    if labels[0] == PCL and labels[1:]:
        is_pcl = rows[PCL].eq(1).to_numpy(bool, na_value=False)
        weights[:, 1:] = 0
        weights[is_pcl, 1:] = loss_weights(spec, rows[is_pcl], labels[1:])
    return weights


def choose_cut(estimates: Scores, logits: Scores, flagged_from: float, recall: float) -> float:
    """Return the highest cut on an exit's `estimates` that lets `recall` of the flags through.

    `logits` are the full heads' for the same sequences. The cut never lies above `flagged_from`,
    so that no text is flagged on an exit's word.
    """
    of_flagged = estimates[logits >= flagged_from]
    if not len(of_flagged):
        return float(min(estimates.min(), flagged_from))
    return float(min(np.quantile(of_flagged, 1 - recall, method="lower"), flagged_from))
