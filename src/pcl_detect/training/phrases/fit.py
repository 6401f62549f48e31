"""The part of `fit` for phrase heads."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pcl_detect.core.params import Phrases
from pcl_detect.core.store import Store
from pcl_detect.corpora.spans import with_spans
from pcl_detect.features.pairs import Pairs
from pcl_detect.models.calibration import Scores
from pcl_detect.models.marks import Marks
from pcl_detect.models.phrases.heads import Heads
from pcl_detect.training.fitting.checkpoint import Checkpoint
from pcl_detect.training.fitting.features import pairs_folders, reads_keyword
from pcl_detect.training.fitting.layout import Layout
from pcl_detect.training.fitting.mark_threshold import mark_threshold
from pcl_detect.training.fitting.run import Run
from pcl_detect.training.fitting.trunks import trunks_of
from pcl_detect.training.phrases.learning import train_heads
from pcl_detect.training.phrases.states import StoredStates


def fit_phrases(
    recipe: Phrases, layout: Layout, features: Path, store: Store, run: Run, checkpoints: Path
) -> tuple[dict[str, Any], dict[str, Scores]]:
    """The run's facts and logits. Heads and marks go straight into its folder."""
    experiment, encoder = layout.experiment, recipe.encoder
    states = StoredStates(
        [
            (Pairs.load(pairs), trunks_of(store, encoder, pairs, recipe.depths))
            for pairs in pairs_folders(layout, features)
        ]
    )
    checkpoint = Checkpoint(checkpoints, store.checkpoint_seconds)
    heads, losses = train_heads(recipe, layout.job, states, checkpoint)
    if experiment.detector:
        heads = _with_mark_threshold(heads, states, with_spans(layout.job.validation))
        heads.save(run.folder)
        for name, rows in experiment.tests.items():
            if not (marked := with_spans(layout.held_out[name])).empty:
                marks = _marks(heads, states, marked)
                run.save_marks(name, replace(marks, rows=marks.rows - layout.first_row(rows)))
    logits = {part: _logits(heads, states, rows) for part, rows in layout.held_out.items()}
    return {"losses": losses, "keyword": reads_keyword(encoder, layout)}, logits


def _logits(heads: Heads, states: StoredStates, rows: pd.DataFrame) -> Scores:
    if rows.empty:
        return np.empty((0, len(heads.settings.labels)))
    return states.read(heads, rows.index.to_numpy()).logits[rows.index]


def _marks(heads: Heads, states: StoredStates, rows: pd.DataFrame) -> Marks:
    marks = states.read(heads, rows.index.to_numpy()).marks
    assert marks, "phrase heads always mark"
    return marks


def _with_mark_threshold(heads: Heads, states: StoredStates, marked: pd.DataFrame) -> Heads:
    if marked.empty:
        return heads
    threshold = mark_threshold(_marks(heads, states, marked), marked)
    return replace(heads, settings=heads.settings.model_copy(update={"mark_threshold": threshold}))
