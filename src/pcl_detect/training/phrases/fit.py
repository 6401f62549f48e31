"""The part of `fit` for phrase heads."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pcl_detect.core.params import Phrases
from pcl_detect.corpora.spans import gold_masks, texts_by_row, with_spans
from pcl_detect.features.pairs import Pairs, contexts_of
from pcl_detect.models.calibration import Scores, best_threshold
from pcl_detect.models.phrases.heads import Heads
from pcl_detect.training.features import pairs_of, trunks_of
from pcl_detect.training.layout import Layout
from pcl_detect.training.phrases.learning import train_heads
from pcl_detect.training.phrases.linear import with_linear_score
from pcl_detect.training.phrases.states import StoredStates
from pcl_detect.training.progress import Checkpoint
from pcl_detect.training.run import Run
from pcl_detect.training.store import Store


def fit_phrases(
    recipe: Phrases, layout: Layout, store: Store, run: Run, checkpoints: Path
) -> tuple[dict[str, Any], dict[str, Scores]]:
    """The run's facts and logits. Heads and marks go straight into its folder."""
    experiment, encoder = layout.experiment, recipe.encoder
    # A parent goes on reading its input as it learnt to, even if no row here has a keyword.
    keyword = encoder.keyword and bool(experiment.parent or contexts_of(layout.job.train, True))
    folders = [pairs_of(store, encoder, corpus, keyword) for corpus in layout.corpora]
    states = StoredStates(
        [(Pairs.load(pairs), trunks_of(store, encoder, pairs, recipe.depths)) for pairs in folders]
    )
    heads, losses = _trained(
        recipe, layout, states, Checkpoint(checkpoints, store.checkpoint_seconds)
    )
    if experiment.detector:
        heads = _with_mark_threshold(heads, states, with_spans(layout.job.validation))
        heads.save(run.folder)
        for name, rows in experiment.tests.items():
            if not (marked := with_spans(layout.held_out[name])).empty:
                marks = states.read(heads, marked.index.to_numpy()).marks
                run.save_marks(name, replace(marks, rows=marks.rows - layout.first_row(rows)))
    logits = {part: _logits(heads, states, rows) for part, rows in layout.held_out.items()}
    return {"losses": losses, "keyword": keyword, "labels": heads.settings.labels}, logits


def _trained(
    recipe: Phrases, layout: Layout, states: StoredStates, checkpoint: Checkpoint
) -> tuple[Heads, list[float]]:
    if not (parent := layout.experiment.parent):
        return train_heads(recipe, layout.job, states, checkpoint)
    heads = Heads.load(parent.folder)
    match parent.learns:
        case "threshold":
            return heads, []
        case "head":
            return train_heads(recipe, layout.job, states, checkpoint, heads)
        case "linear":
            return with_linear_score(heads, layout.job, states), []


def _logits(heads: Heads, states: StoredStates, rows: pd.DataFrame) -> Scores:
    if rows.empty:
        return np.empty((0, len(heads.settings.labels)))
    return states.read(heads, rows.index.to_numpy()).logits[rows.index]


def _with_mark_threshold(heads: Heads, states: StoredStates, marked: pd.DataFrame) -> Heads:
    if marked.empty:
        return heads
    marks = states.read(heads, marked.index.to_numpy()).marks
    scores = np.concatenate(list(marks.character_scores(texts_by_row(marked)).values()))
    gold = np.concatenate(gold_masks(marked)).astype(float)
    # Tokens do not cover the spaces between words, so those have no score to judge.
    threshold = best_threshold(scores[scores > 0], gold[scores > 0])
    return replace(heads, settings=heads.settings.model_copy(update={"mark_threshold": threshold}))
