"""Training on the sample in the test's own process, with one store for the whole session."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from pcl_detect.core.params import load_params
from pcl_detect.corpora.split import Parts
from pcl_detect.training.assembly import assemble
from pcl_detect.training.fit import fit
from pcl_detect.training.outcome import Member, Outcome
from pcl_detect.training.plan import Planner
from pcl_detect.training.store import Store
from support.project import ROOT


@dataclass
class Workshop:
    home: Path
    corpus: pd.DataFrame
    parts: Parts

    def __post_init__(self):
        self.params = load_params(ROOT / "params.yaml")
        self.store = Store(self.home / "store", self.home / "checkpoints", "cpu")

    def planner(self, recipes=None, **changes):
        corpus = self.params.corpus.model_copy(update={"source": "sample"})
        changes = {"corpus": corpus, "model": self.params.model | (recipes or {})} | changes
        return Planner(self.params.model_copy(update=changes), lambda _: (self.corpus, self.parts))

    def experiment(self, name, recipes=None, **changes):
        return self.planner(recipes, **changes).members(name)[name]

    def outcome(self, name, recipes=None, **changes):
        planner = self.planner(recipes, **changes)
        members = [
            Member(n, each, fit(each, self.store)) for n, each in planner.members(name).items()
        ]
        return Outcome(planner.params.model[name], members)

    def detector(self, name, recipes=None, **changes):
        trained_on = self.planner(recipes, **changes).trained_on(name)
        assemble(self.outcome(name, recipes, **changes), trained_on, self.home / name)
        return self.home / name
