"""The ways to continue a detector on some labels, each tried on folds through `fit`."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import pandas as pd

from pcl_detect.core.labels import PCL
from pcl_detect.core.params import Beta
from pcl_detect.core.progress import progress_bar
from pcl_detect.core.store import Store
from pcl_detect.corpora.split import folds_in
from pcl_detect.evaluation.scorecard import Scorecard
from pcl_detect.teaching.parents import Origin
from pcl_detect.training.fitting.experiment import Experiment, Parent, Rows
from pcl_detect.training.fitting.fit import fit
from pcl_detect.training.outcome import Member, Outcome

Method = Literal["threshold", "head", "linear"]

# From the one that changes least, which wins a tie.
METHODS: dict[Method, str] = {
    "threshold": "a new threshold",
    "head": "its head trained on",
    "linear": "a linear model on the mean state",
}
FOLDS = 5


@dataclass(frozen=True)
class School:
    origin: Origin
    # All the rows that train, and those of them that the folds hold out in turn.
    labelled: Rows
    judged: pd.DataFrame
    store: Store
    tests: dict[str, Rows] = field(default_factory=dict)

    @cached_property
    def outcomes(self) -> dict[Method, Outcome]:
        folds = [held_out for _, held_out in folds_in(self.judged, FOLDS)]
        members: dict[Method, list[Member]] = {method: [] for method in METHODS}
        runs = [(method, *fold) for method in METHODS for fold in enumerate(folds, start=1)]
        for method, number, held_out in progress_bar(runs, "Cross-validating", unit="run", delay=1):
            members[method].append(self._member(f"{method}.{number}", method, held_out))
        inherited = {k: v for k, v in self.origin.manifest.labels.items() if k != PCL}
        return {m: Outcome(self.origin.recipe, each, inherited) for m, each in members.items()}

    def held_out(self, method: Method) -> Scorecard:
        return self.outcomes[method].validation([PCL])

    @cached_property
    def roc_auc(self) -> dict[Method, float]:
        """With few positives, this ranks methods more steadily than F1 or average precision."""
        scorecards = {method: self.held_out(method) for method in METHODS}
        return {
            method: each.values(each.label_measures(PCL, ["roc_auc"]))["roc_auc"]
            for method, each in scorecards.items()
        }

    @property
    def chosen(self) -> Method:
        return max(self.roc_auc, key=self.roc_auc.__getitem__)

    def on_every_row(self) -> Member:
        """The chosen method's final run, which also scores the `tests`."""
        return self._member(self.chosen, self.chosen, self.judged.iloc[:0])

    def _member(self, name: str, method: Method, held_out: pd.DataFrame) -> Member:
        corpus, table, corpus_name = self.labelled.corpus, self.labelled.table, self.labelled.name
        experiment = Experiment(
            train=[Rows(corpus, table.drop(held_out.index), corpus_name)],
            validation=[Rows(corpus, held_out, corpus_name)],
            tests=self.tests if held_out.empty else {},
            recipe=self.origin.recipe,
            task="pcl",
            weighting="none",
            beta=Beta(pcl=0, categories=0),
            seed=1,
            detector=held_out.empty,
            parent=Parent(self.origin.folder, self.origin.manifest.digest, method),
        )
        return Member(name, experiment, fit(experiment, self.store))
