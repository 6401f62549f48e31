"""The labels, in the order of the shared task's flags."""

from typing import Literal

PCL = "pcl"
CATEGORIES = (
    "unbalanced_power_relations",
    "shallow_solution",
    "presupposition",
    "authority_voice",
    "metaphor",
    "compassion",
    "the_poorer_the_merrier",
)
LABELS = (PCL, *CATEGORIES)
# Where a held-out row may say how many rows it stands for, if it was not drawn evenly.
WEIGHT = "weight"

Task = Literal["both", "pcl", "categories"]
TASK_LABELS: dict[Task, tuple[str, ...]] = {"both": LABELS, "pcl": (PCL,), "categories": CATEGORIES}


def target_column(label: str) -> str:
    """Where a training row may hold a teacher's probability."""
    return f"{label}_target"


def score_column(label: str) -> str:
    return f"{label}_score"


def untuned_column(label: str) -> str:
    """The model's own decision, before calibration."""
    return f"{label}_untuned"
