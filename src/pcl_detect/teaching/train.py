"""Cross-validate a few ways to learn from a user's labels, and keep the best as a detector."""

import os
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from pcl_detect.core.errors import PclError
from pcl_detect.core.labels import PCL, WEIGHT
from pcl_detect.core.output import new_folder
from pcl_detect.core.store import Store
from pcl_detect.detector.files import MANIFEST_FILE
from pcl_detect.detector.folder import save_detector
from pcl_detect.detector.loading import load_trunk
from pcl_detect.detector.names import STARTER
from pcl_detect.tables.read import Source
from pcl_detect.teaching.examples import Columns, corpus_of, examples_in, read_examples
from pcl_detect.teaching.parents import Origin
from pcl_detect.teaching.report import (
    TrainingReport,
    figures_of,
    figures_of_flagging_everything,
)
from pcl_detect.teaching.school import FOLDS, School
from pcl_detect.training.assembly import scorer_of
from pcl_detect.training.cards.card import write_card
from pcl_detect.training.doubts import doubts_about
from pcl_detect.training.fitting.distillation import text_digests
from pcl_detect.training.fitting.experiment import Rows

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
    with (
        new_folder(Path(output), last=MANIFEST_FILE) as draft,
        tempfile.TemporaryDirectory() as scratch,
    ):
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

        store = Store(Path(scratch), Path(scratch, "checkpoints"), device)
        school = School(origin, Rows.all_of(corpus, OWN_TABLE), unseen, store)
        _save(school, draft)

        chosen, tuned = school.chosen, {PCL: origin.manifest.labels[PCL]}
        after = school.held_out(chosen)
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
            methods=school.roc_auc,
            chosen=chosen,
            before=figures_of(replace(school.held_out("threshold"), calibrations=tuned)),
            after=figures_of(after),
            flagging_everything=figures_of_flagging_everything(after),
            notes=notes,
            cautions=cautions,
        )


def _save(school: School, folder: Path) -> None:
    """Trained on every row, and calibrated on the folds' held-out scores."""
    parent = school.origin.manifest
    learnt = [] if school.chosen == "threshold" else text_digests(school.labelled.table)
    changes = {
        "labels": school.outcomes[school.chosen].calibrations,
        "trained_on": "+".join(dict.fromkeys([*parent.trained_on.split("+"), OWN_TABLE])),
        "learnt_texts": sorted({*parent.learnt_texts, *learnt}),
    }
    save_detector(folder, parent.model_copy(update=changes), scorer_of(school.on_every_row()))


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
