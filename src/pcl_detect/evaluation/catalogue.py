"""Every measure of one label, by the name under which it is reported."""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple

from numpy.typing import NDArray

from pcl_detect.evaluation import both_classes, measures
from pcl_detect.evaluation.measures import Counts, Flags


class NamedMeasure(NamedTuple):
    function: Callable[[Flags, NDArray[Any], Counts], Counts]
    # The tuned decision, the model's own decision at logit 0, or the score.
    reads: Literal["flagged", "untuned", "scores"]
    # Whether it is in `metrics/M.json`, and so a row of `dvc metrics diff`.
    headline: bool = True


MEASURES = {
    "f1": NamedMeasure(measures.f1, "flagged"),
    "precision": NamedMeasure(measures.precision, "flagged"),
    "recall": NamedMeasure(measures.recall, "flagged"),
    "average_precision": NamedMeasure(measures.average_precision, "scores"),
    "f1_untuned": NamedMeasure(measures.f1, "untuned"),
    "roc_auc": NamedMeasure(both_classes.roc_auc, "scores", headline=False),
    "accuracy": NamedMeasure(both_classes.accuracy, "flagged", headline=False),
    "mean_class_f1": NamedMeasure(both_classes.mean_class_f1, "flagged", headline=False),
}
HEADLINE = [name for name, entry in MEASURES.items() if entry.headline]
