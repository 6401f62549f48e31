"""One transformer, trained on each setup of the thesis's grid."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from pcl_detect.checkpoints import fingerprint
from pcl_detect.devices import pick_device
from pcl_detect.labels import PCL
from pcl_detect.models.job import Job
from pcl_detect.models.network import Network
from pcl_detect.models.progress import Checkpoint
from pcl_detect.models.training import fit
from pcl_detect.params import Params, Transformer
from pcl_detect.studies.domains.cells import Grid, run_setups
from pcl_detect.studies.domains.joined import Folders, Joined
from pcl_detect.studies.domains.plan import setups_of
from pcl_detect.studies.domains.rows import Rows, Sampler
from pcl_detect.studies.remembered import Logits, remembered

_PACKAGE = Path(__file__).parents[2]
# What can change a cell's raw scores, given its settings and rows.
CODE = [
    _PACKAGE / f"{module}.py"
    for module in (
        *("features/hub", "features/layers", "features/pairs", "features/tokens"),
        *("features/truncation", "features/trunk"),
        *("models/inputs", "models/network", "models/training"),
        *("studies/domains/features", "studies/domains/joined", "studies/domains/transformer"),
    )
]


@dataclass(frozen=True)
class Trainer:
    recipe: Transformer
    folders: Folders
    sampler: Sampler
    params: Params

    def grid(self, model: str, chosen: str, memory: Path) -> Grid:
        """Masked and truncated text is left to the classical models."""
        setups = [
            setup
            for setup in setups_of(self.sampler.study)
            if not setup.truncated and set(setup.tests) <= set(self.folders)
        ]
        return run_setups(
            setups,
            self.sampler.rows,
            lambda _, rows: {model: (*self._scored(rows, memory), chosen)},
        )

    @cached_property
    def _inputs(self) -> Joined:
        return Joined.of(self.folders)

    def _scored(self, rows: Rows, memory: Path) -> tuple[str, Logits]:
        study = self.sampler.study
        settings = [self.recipe.model_dump(), study.seed, study.views.max_tokens]
        key = fingerprint([rows.content(), settings], CODE)
        return key, remembered(memory, key, lambda checkpoints: self._train(rows, checkpoints))

    def _train(self, rows: Rows, checkpoints: Path) -> Logits:
        """With no class weights, as in the thesis."""
        inputs, seed = self._inputs, self.sampler.study.seed
        train, validation = inputs.placed(rows.train), inputs.placed(rows.validation)
        network = Network.pretrained(self.recipe, [PCL], seed)
        network.model.to(pick_device(self.params.device))
        job = Job(train, validation, [PCL], np.ones((len(train), 1)), seed)
        fit(
            network,
            inputs,
            job,
            self.recipe,
            Checkpoint(checkpoints, self.params.checkpoint_seconds),
        )
        tests = {view: inputs.placed(pd.concat({view: part})) for view, part in rows.tests.items()}
        return {
            name: inputs.logits(network, part.index.to_numpy()).ravel()
            for name, part in {"validation": validation, **tests}.items()
        }
