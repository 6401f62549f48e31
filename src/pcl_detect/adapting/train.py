"""Cross-validate a few ways to learn from a user's labels, and keep the best as a detector."""

import os
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd
from tqdm import tqdm

from pcl_detect.adapting.examples import Columns, corpus_of, examples_in, read_examples
from pcl_detect.adapting.parents import Origin
from pcl_detect.adapting.report import (
    METHODS,
    TrainingReport,
    figures_of,
    figures_of_flagging_everything,
)
from pcl_detect.assembly import scorer_of
from pcl_detect.cards.card import write_card
from pcl_detect.corpora.split import folds_in
from pcl_detect.errors import PclError
from pcl_detect.evaluation.doubts import doubts_about
from pcl_detect.evaluation.outcome import Member, Outcome
from pcl_detect.labels import PCL, WEIGHT
from pcl_detect.params import Beta
from pcl_detect.scoring.folder import save_detector
from pcl_detect.scoring.names import STARTER
from pcl_detect.scoring.placing import new_detector_folder
from pcl_detect.scoring.trunks import load_trunk
from pcl_detect.tables.read import Source
from pcl_detect.training.experiment import Experiment, Parent, Rows
from pcl_detect.training.fit import fit
from pcl_detect.training.store import Store
from pcl_detect.training.teaching import text_digests

FOLDS = 5
# Two for each fold.
FEWEST_OF_EACH_CLASS = 2 * FOLDS
OWN_TABLE = "table"

Labels = str | os.PathLike[str] | Source | pd.DataFrame


def train_detector(
    labels: Labels | Sequence[Labels],
    output: str | os.PathLike[str],
    *,
    parent: str | os.PathLike[str] = STARTER,
    text_column: str = "text",
    label_column: str = "label",
    group: str | None = None,
    device: str = "auto",
) -> TrainingReport:
    """`labels` are files or DataFrames of text and label. `output` is a new or empty folder."""
    with new_detector_folder(Path(output)) as draft, tempfile.TemporaryDirectory() as scratch:
        origin = Origin.load(Path(parent))
        corpus, notes = _read(labels, Columns(text_column, label_column, group), origin)
        # The parent has learnt the others' labels, so they cannot show how well it does.
        unseen = corpus[~corpus["group"].isin(corpus["group"][_known_to(origin, corpus)])]
        _require_enough(corpus, unseen, origin, notes)
        if seen := len(corpus) - len(unseen):
            notes.append(f"Rows that only train, as {origin.name} has learnt from them: {seen:,}.")
        if corpus[WEIGHT].nunique() > 1:
            notes.append("The threshold and the figures weigh each row by its draw_chance.")
        # So that a missing encoder is reported as it is for any detector.
        load_trunk(origin.folder, device)

        school = _School(origin, corpus, Store(Path(scratch), Path(scratch, "steps"), device))
        outcomes = school.cross_validated(unseen)
        held_out = {method: outcome.validation([PCL]) for method, outcome in outcomes.items()}
        areas = {
            method: scorecard.values(scorecard.label_measures(PCL, ["roc_auc"]))["roc_auc"]
            for method, scorecard in held_out.items()
        }
        # A tie goes to the method that changes least.
        chosen = max(areas, key=areas.__getitem__)
        school.save(chosen, outcomes[chosen], draft)

        after, tuned = held_out[chosen], {PCL: origin.manifest.labels[PCL]}
        cautions = doubts_about(after)
        write_card(
            draft,
            origin.recipe.encoder,
            {"parent": origin.name, "parent_digest": origin.manifest.digest, "method": chosen},
            {"Own labels": after},
            device,
            validation=after,
            cautions=[*cautions, *notes],
            cross_validated=True,
        )
    return TrainingReport(
        folder=Path(output),
        parent=origin.name,
        rows=len(corpus),
        positives=int(corpus[PCL].sum()),
        methods=areas,
        chosen=chosen,
        before=figures_of(replace(held_out["threshold"], calibrations=tuned)),
        after=figures_of(after),
        flagging_everything=figures_of_flagging_everything(after),
        notes=notes,
        cautions=cautions,
    )


@dataclass(frozen=True)
class _School:
    origin: Origin
    corpus: pd.DataFrame
    store: Store

    def cross_validated(self, rows: pd.DataFrame) -> dict[str, Outcome]:
        folds = [held_out for _, held_out in folds_in(rows, FOLDS)]
        members: dict[str, list[Member]] = {method: [] for method in METHODS}
        runs = [(method, *fold) for method in METHODS for fold in enumerate(folds, start=1)]
        for method, number, held_out in tqdm(runs, "Cross-validating", unit="run", delay=1):
            members[method].append(self._member(f"{method}.{number}", method, held_out))
        inherited = {k: v for k, v in self.origin.manifest.labels.items() if k != PCL}
        return {m: Outcome(self.origin.recipe, each, inherited) for m, each in members.items()}

    def save(self, method: str, cross_validated: Outcome, folder: Path) -> None:
        """Trained on every row, and calibrated on the folds' held-out scores."""
        parent = self.origin.manifest
        changes = {
            "labels": cross_validated.calibrations,
            "trained_on": "+".join(dict.fromkeys([*parent.trained_on.split("+"), OWN_TABLE])),
            "learnt_texts": parent.learnt_texts
            if method == "threshold"
            else sorted({*parent.learnt_texts, *text_digests(self.corpus)}),
        }
        whole = self._member(method, method, self.corpus.iloc[:0], detector=True)
        save_detector(folder, parent.model_copy(update=changes), scorer_of(whole))

    def _member(
        self, name: str, method: Any, held_out: pd.DataFrame, detector: bool = False
    ) -> Member:
        experiment = Experiment(
            train=[Rows(self.corpus, self.corpus.drop(held_out.index), OWN_TABLE)],
            validation=[Rows(self.corpus, held_out, OWN_TABLE)],
            tests={},
            recipe=self.origin.recipe,
            task="pcl",
            weighting="none",
            beta=Beta(pcl=0, categories=0),
            seed=1,
            detector=detector,
            parent=Parent(self.origin.folder, self.origin.manifest.digest, method),
        )
        return Member(name, experiment, fit(experiment, self.store))


def _read(
    labels: Labels | Sequence[Labels], columns: Columns, origin: Origin
) -> tuple[pd.DataFrame, list[str]]:
    several = isinstance(labels, Sequence) and not isinstance(labels, str)
    tables: Any = labels if several else [labels]
    examples = []
    for table in tables:
        if isinstance(table, pd.DataFrame):
            examples += examples_in(table, columns)
        else:
            source = table if isinstance(table, Source) else Source(Path(table))
            examples += read_examples(source, columns)
    return corpus_of(examples, origin.manifest.keywords)


def _known_to(origin: Origin, corpus: pd.DataFrame) -> "pd.Series[bool]":
    return pd.Series(text_digests(corpus), corpus.index).isin(origin.manifest.learnt_texts)


def _require_enough(
    corpus: pd.DataFrame, unseen: pd.DataFrame, origin: Origin, notes: list[str]
) -> None:
    for rows, advice in (
        (corpus, f"Label more, with 1 for PCL and 0 for plain text. {' '.join(notes)}"),
        (unseen, f"{origin.name} has learnt from the others. Start again --from its own parent."),
    ):
        for label, kind in ((1, "PCL"), (0, "plain")):
            of_class = rows[rows[PCL] == label]
            if (count := of_class["text"].nunique()) < FEWEST_OF_EACH_CLASS:
                raise PclError(
                    f"Too few labels: training needs {FEWEST_OF_EACH_CLASS} different {kind} texts "
                    f"to learn from and judge by, and there are {count}. {advice}".strip()
                )
            if (groups := of_class["group"].nunique()) < FOLDS:
                raise PclError(
                    f"Too few groups: the {kind} rows lie in {groups}, and cross-validation needs "
                    f"{FOLDS}. Name a finer column with --group, or none."
                )
