"""One detector for news and posts alike: its rows, its training and its scores."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from pcl_detect.checkpoints import fingerprint
from pcl_detect.corpora.schema import labels_for
from pcl_detect.corpora.split import Parts, split_corpus
from pcl_detect.labels import PCL
from pcl_detect.models.calibration import Calibration, Scores, calibrate
from pcl_detect.models.job import Job
from pcl_detect.models.store import Scorer
from pcl_detect.models.training import SOFT_TARGETS
from pcl_detect.models.transformer import TransformerScorer
from pcl_detect.models.weighting import row_weights
from pcl_detect.studies.domains.joined import Folders, Joined
from pcl_detect.studies.domains.recipes import General
from pcl_detect.studies.domains.rows import Rows, Sampler

_PACKAGE = Path(__file__).parents[2]
_CODE = [
    *(_PACKAGE / name for name in ("features", "models")),
    *(Path(__file__).with_name(f"{name}.py") for name in ("features", "general", "joined")),
]


@dataclass(frozen=True)
class Domains:
    """`news` has the corpus's own columns. `posts` are in the order of their features."""

    news: Parts
    posts: Parts
    comments: pd.DataFrame
    inputs: Joined

    @classmethod
    def load(cls, corpus_file: Path, sampler: Sampler, folders: Folders) -> Self:
        validation, seed = sampler.validation, sampler.study.seed
        news = split_corpus(
            pd.read_parquet(corpus_file),
            share=validation.share,
            split_seed=validation.seed,
            ratio=None,
            seed=seed,
        )
        comments = pd.read_parquet(sampler.views / "ucc.parquet")
        return cls(news, sampler.parts("post", 1), comments, Joined.of(folders))

    def key(self, settings: dict[str, Any]) -> str:
        targets = self.news.train[[*self.labels, "grade"]].to_csv()
        return fingerprint([settings, self.rows.content(), targets], _CODE)

    @cached_property
    def labels(self) -> list[str]:
        return labels_for("both", self.news.train)

    @cached_property
    def rows(self) -> Rows:
        posts = pd.concat(vars(self.posts), names=["part"]).reset_index("part")
        posts = posts.reset_index(drop=True).assign(**dict.fromkeys(self.labels[1:], 0), spans=None)
        posts["grade"] = posts[PCL] * (len(SOFT_TARGETS) - 1)
        train, validation, dev = (posts[posts["part"] == name] for name in vars(self.posts))
        return Rows(
            pd.concat({"news": self.news.train, "post": train}),
            pd.concat({"news": self.news.validation, "post": validation}),
            {"news": self.news.dev, "post": dev, "ucc": self.comments},
        )

    def job(self, general: General, seed: int) -> Job:
        """Classes are weighted within each domain. Posts teach no category, as they have none."""
        news = row_weights(self.news.train, self.labels, general.weighting, general.beta)
        posts = np.zeros((len(self.posts.train), len(self.labels)))
        posts[:, :1] = row_weights(self.posts.train, [PCL], general.weighting, general.beta)
        train, validation = map(self.inputs.placed, (self.rows.train, self.rows.validation))
        return Job(train, validation, self.labels, np.concatenate([news, posts]), seed)

    def calibrations(self, validation_logits: Scores) -> dict[str, Calibration]:
        """PCL on both domains' validation rows, and the categories on the news alone."""
        of_news = validation_logits[: len(self.news.validation)]
        return calibrate(of_news, self.news.validation, self.labels) | calibrate(
            validation_logits[:, :1], self.rows.validation, [PCL]
        )

    def test_logits(self, scorer: Scorer) -> dict[str, Scores]:
        assert isinstance(scorer, TransformerScorer)
        return {
            view: self.inputs.logits(
                scorer.network, self.inputs.placed(pd.concat({view: rows})).index.to_numpy()
            )
            for view, rows in self.rows.tests.items()
        }
