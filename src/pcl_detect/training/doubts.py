"""Reasons in its recipes not to trust a detector, each as a sentence for its card and results."""

from pcl_detect.core.params import Transformer
from pcl_detect.detector.lineage import detector_around
from pcl_detect.training.outcome import Outcome


def cautions_on(outcome: Outcome) -> list[str]:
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
