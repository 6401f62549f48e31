"""The part of `fit` for recipes that train transformer layers."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from safetensors.torch import save

from pcl_detect.core.checkpoints import fingerprint
from pcl_detect.core.code import code_digest
from pcl_detect.core.params import Encoder, Transformer
from pcl_detect.core.seal import copy_contents
from pcl_detect.corpora.spans import with_spans
from pcl_detect.features.pairs import Pairs, contexts_of
from pcl_detect.features.pinning import pinned
from pcl_detect.features.trunk import mixed_precision
from pcl_detect.models.calibration import Scores
from pcl_detect.models.highlighter import Highlighter, fit_highlighter
from pcl_detect.models.inputs import Inputs, JoinedInputs
from pcl_detect.models.network import Network
from pcl_detect.training.experiment import digest_of
from pcl_detect.training.features import pairs_of, trunk_of
from pcl_detect.training.layout import Layout
from pcl_detect.training.makers import TRANSFORMER
from pcl_detect.training.progress import Checkpoint
from pcl_detect.training.run import WEIGHTS_FILE, Run
from pcl_detect.training.store import Store
from pcl_detect.training.transformer.train import train_network


def fit_transformer(
    recipe: Transformer, layout: Layout, store: Store, run: Run, checkpoints: Path
) -> tuple[dict[str, Any], dict[str, Scores]]:
    """The run's facts and logits. Weights and marks go straight into its folder."""
    recipe = recipe.model_copy(update={"encoder": pinned(recipe.encoder)})
    keyword = contexts_of(layout.job.train, recipe.encoder.keyword) is not None
    each = _inputs(recipe.encoder, keyword, layout, store)
    inputs = each[0] if len(each) == 1 else JoinedInputs.of(each)
    checkpoint = Checkpoint(checkpoints, store.checkpoint_seconds)
    network, losses = train_network(recipe, layout.job, inputs, store.device, checkpoint)
    with mixed_precision(recipe.encoder, store.device):
        logits = {
            part: inputs.logits(network, rows.index.to_numpy())
            for part, rows in layout.held_out.items()
        }
        if layout.experiment.detector:
            (run.folder / WEIGHTS_FILE).write_bytes(save(network.trained_weights()))
            trunks = [part.trunk_folder.name for part in each if part.trunk_folder]
            _add_highlighter(network, inputs, trunks, layout, store, run)
    return {"losses": losses, "keyword": keyword}, logits


def _inputs(encoder: Encoder, keyword: bool, layout: Layout, store: Store) -> list[Inputs]:
    folders = [pairs_of(store, encoder, corpus, keyword) for corpus in layout.corpora]
    return [
        Inputs(
            Pairs.load(pairs), trunk_of(store, encoder, pairs) if encoder.frozen_layers else None
        )
        for pairs in folders
    ]


def _add_highlighter(
    network: Network, inputs: Inputs, trunks: list[str], layout: Layout, store: Store, run: Run
) -> None:
    job = layout.job
    marked = {name: with_spans(layout.held_out[name]) for name in layout.experiment.tests}
    train, validation = with_spans(job.train), with_spans(job.validation)

    def fill(folder: Path) -> None:
        highlighter: Highlighter | None = fit_highlighter(
            network, inputs, train, validation, job.seed
        )
        if not highlighter:
            return
        highlighter.save(folder)
        for name, rows in marked.items():
            if not rows.empty:
                marks = highlighter.marks(network, inputs, rows.index.tolist())
                first = layout.first_row(layout.experiment.tests[name])
                Run(folder).save_marks(name, replace(marks, rows=marks.rows - first))

    if not trunks or len(network.layers) > network.frozen_layers + 1:
        return fill(run.folder)
    # Under a single trained layer it reads the trunk itself, so no training setting changes it.
    columns = ["text", "spans"]
    rows = [digest_of(part[columns]) for part in (train, validation, *marked.values())]
    facts = {
        "trunks": trunks,
        "rows": rows,
        "tests": list(marked),
        "seed": job.seed,
        "code": code_digest(TRANSFORMER.modules),
    }
    copy_contents(store.filled("highlighters", fingerprint(facts, []), fill, facts), run.folder)
