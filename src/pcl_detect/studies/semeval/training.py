"""Training one cell, of which only the raw scores are kept."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd

from pcl_detect.checkpoints import fingerprint
from pcl_detect.corpora.split import Parts, split_corpus
from pcl_detect.labels import TASK_LABELS
from pcl_detect.models.job import Job
from pcl_detect.models.weighting import row_weights
from pcl_detect.params import Beta, Params
from pcl_detect.studies.remembered import Logits
from pcl_detect.studies.semeval.plan import Cell, transformer_of
from pcl_detect.studies.semeval.settings import Study

PACKAGE = Path(__file__).parents[2]
# What can change a cell's raw scores, given its settings.
CODE = [
    PACKAGE / f"{module}.py"
    for module in (
        *("labels", "corpora/split", "studies/semeval/training"),
        *("features/hub", "features/layers", "features/pairs", "features/tokens", "features/trunk"),
        *("models/inputs", "models/network", "models/training", "models/weighting"),
    )
]


@dataclass(frozen=True)
class Trial:
    """A cell, with all that it is trained from."""

    cell: Cell
    study: Study
    params: Params
    corpus_file: Path

    @cached_property
    def corpus(self) -> pd.DataFrame:
        return pd.read_parquet(self.corpus_file)

    @cached_property
    def parts(self) -> Parts:
        return split_corpus(
            self.corpus,
            share=self.params.validation.share,
            split_seed=self.params.validation.seed,
            ratio=self.study.task(self.cell.task).ratio,
            seed=self.cell.seed,
        )

    @cached_property
    def job(self) -> Job:
        cell, train, labels = self.cell, self.parts.train, list(TASK_LABELS[self.cell.task])
        beta = Beta(pcl=cell.beta or 0, categories=cell.beta or 0)
        weights = row_weights(train, labels, cell.weighting, beta)
        return Job(train, self.parts.validation, labels, weights, cell.seed)

    @cached_property
    def key(self) -> str:
        cell = self.cell
        settings = [
            *(cell.task, cell.weighting, cell.beta, cell.seed, self.study.task(cell.task).ratio),
            self.params.validation.model_dump(),
            transformer_of(cell, self.study, self.params).model_dump(),
        ]
        return fingerprint(settings, [self.corpus_file, *CODE])

    def train(self, features: tuple[Path, Path] | None, checkpoints: Path) -> Logits:
        """`features` are the folders of the pairs and the trunk, where the recipe has them."""
        # Torch takes seconds to import, which a stage whose cells are all done need not pay.
        from pcl_detect.devices import pick_device, use_available_cores
        from pcl_detect.features.hub import load_tokenizer
        from pcl_detect.features.pairs import contexts_of, tokenize_pairs
        from pcl_detect.models.inputs import Inputs
        from pcl_detect.models.network import Network
        from pcl_detect.models.progress import Checkpoint
        from pcl_detect.models.training import fit

        use_available_cores()
        recipe = transformer_of(self.cell, self.study, self.params)
        if features:
            inputs = Inputs.load(*features)
        else:
            encoder = recipe.encoder
            tokenizer = load_tokenizer(encoder.name, encoder.revision)
            sides = self.corpus["text"].tolist(), contexts_of(self.corpus, encoder.keyword)
            inputs = Inputs(tokenize_pairs(tokenizer, *sides, encoder.max_tokens))
        network = Network.pretrained(recipe, self.job.labels, self.job.seed)
        network.model.to(pick_device(self.params.device))
        checkpoint = Checkpoint(checkpoints, self.params.checkpoint_seconds)
        fit(network, inputs, self.job, recipe, checkpoint)
        held_out = {"validation": self.parts.validation, "dev": self.parts.dev}
        return {
            part: inputs.logits(network, rows.index.to_numpy()) for part, rows in held_out.items()
        }
