"""Reasons not to trust a detector or its figures, each as a sentence for its card and results."""

from functools import partial

import numpy as np

from pcl_detect.core.labels import PCL
from pcl_detect.core.params import Transformer
from pcl_detect.detector.lineage import detector_around
from pcl_detect.evaluation import measures
from pcl_detect.evaluation.scorecard import Measure, Scorecard
from pcl_detect.training.outcome import Outcome

# With fewer rows of a class, the interval of its recall is wider than ±0.14.
ENOUGH_OF_EACH_CLASS = 50


def cautions_on(outcome: Outcome) -> list[str]:
    """From its recipes."""
    cautions = []
    for recipe in (member.experiment.recipe for member in outcome.members):
        if isinstance(recipe, Transformer) and recipe.teacher:
            cautions.append(
                f"Its teacher, {recipe.teacher}, trained on rows that validate it, so its "
                "validation scores may be too high. Its dev scores are not affected."
            )
        if home := detector_around(recipe.encoder):
            cautions.append(
                f"Its encoder is taken from the detector {home.name}, whose terms it inherits. Do "
                "not count on that detector's head or thresholds to carry over: `pcl train --from` "
                "continues a detector."
            )
    return list(dict.fromkeys(cautions))


def doubts_about(held_out: Scorecard) -> list[str]:
    """From the held-out rows that set its threshold."""
    if PCL not in held_out.calibrations:
        return []
    section, doubts = held_out.label_measures(PCL, ["roc_auc", "f1"]), []
    values, (low, high) = held_out.values(section), held_out.interval(section["roc_auc"])
    everything = held_out.values({"f1": f1_of_flagging_everything(held_out)})["f1"]
    if low <= 0.5:
        doubts.append(
            "It is no better than chance, as far as its held-out rows can tell: its ROC AUC is "
            f"{values['roc_auc']:.2f} ({low:.2f} to {high:.2f}), and guessing has 0.50."
        )
    elif values["f1"] <= everything:
        doubts.append(
            f"Its flags are no better than flagging everything: F1 is {values['f1']:.2f} against "
            f"{everything:.2f} on its held-out rows."
        )
    positives = int(held_out.rows[PCL].sum())
    count, kind = min((positives, "PCL"), (len(held_out.rows) - positives, "plain"))
    if count < ENOUGH_OF_EACH_CLASS:
        doubts.append(
            f"More labels are needed: its threshold rests on {count} held-out {kind} rows, and "
            f"about {ENOUGH_OF_EACH_CLASS} make it steady."
        )
    return doubts


def f1_of_flagging_everything(held_out: Scorecard) -> Measure:
    gold = held_out.rows[PCL].to_numpy(bool)
    return partial(measures.f1, gold, np.ones_like(gold))
