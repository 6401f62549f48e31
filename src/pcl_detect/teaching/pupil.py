"""What a lesson makes of the parent, and how both do on rows that did not teach them."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import pandas as pd

from pcl_detect.core.labels import PCL
from pcl_detect.detector.folder import Manifest
from pcl_detect.detector.learnt import learnt_digest
from pcl_detect.evaluation.scorecard import Scorecard
from pcl_detect.models.calibration import Calibration, best_threshold, counts_of
from pcl_detect.teaching.evidence import Evidence
from pcl_detect.teaching.lesson import Lesson
from pcl_detect.teaching.parents import Parent
from pcl_detect.teaching.strength import UNCORRECTED, CrossValidation

OWN_TABLE = "table"


class BeforeAndAfter(NamedTuple):
    before: Scorecard
    after: Scorecard


@dataclass(frozen=True)
class Pupil:
    parent: Parent
    lesson: Lesson
    # Of the lesson's rows.
    evidence: Evidence

    @cached_property
    def folds(self) -> CrossValidation:
        rows, is_fair = self.lesson.rows, self.lesson.is_fair_sample
        return CrossValidation(rows, self.evidence, self.parent.calibration, is_fair)

    @cached_property
    def calibration(self) -> Calibration:
        """Labels that were picked by their score say nothing of the best place for a threshold."""
        inherited = self.parent.calibration
        if not self.lesson.is_fair_sample:
            return inherited
        held_out = self.held_out(self.folds.chosen, inherited)
        chances = inherited.chances(held_out.logits[:, 0])
        threshold = best_threshold(chances, chances, counts_of(held_out.rows))
        return inherited.model_copy(update={"threshold": threshold})

    @property
    def manifest(self) -> Manifest:
        parent = self.parent.manifest
        if not (self.folds.correction or self.lesson.is_fair_sample):
            return parent
        learnt = map(learnt_digest, self.lesson.rows["text"])
        changes = {
            "labels": parent.labels | {PCL: self.calibration},
            "trained_on": "+".join(dict.fromkeys([*parent.trained_on.split("+"), OWN_TABLE])),
            "learnt_texts": sorted({*parent.learnt_texts, *learnt}),
        }
        return parent.model_copy(update=changes)

    def held_out(self, strength: str, calibration: Calibration) -> Scorecard:
        measured = self.lesson.rows["measured"].to_numpy()
        logits = self.folds.held_out[strength][measured, None]
        return Scorecard(self.lesson.rows[measured], logits, {PCL: calibration})

    @cached_property
    def on_labels(self) -> BeforeAndAfter:
        return BeforeAndAfter(
            self.held_out(UNCORRECTED, self.parent.calibration),
            self.held_out(self.folds.chosen, self.calibration),
        )

    def on_others(self, rows: pd.DataFrame, evidence: Evidence) -> BeforeAndAfter:
        before, after = evidence.highest(), evidence.highest(self.folds.correction)
        return BeforeAndAfter(
            Scorecard(rows, before[:, None], {PCL: self.parent.calibration}),
            Scorecard(rows, after[:, None], {PCL: self.calibration}),
        )
