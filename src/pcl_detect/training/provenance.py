"""What ties a result that is too slow to keep fresh to the params and code that made it."""

from pathlib import Path

from pcl_detect.core.checkpoints import fingerprint
from pcl_detect.core.code import code_digest
from pcl_detect.core.params import Committee, Params
from pcl_detect.corpora.starter import STARTER_TABLE
from pcl_detect.training.entry_settings import settings_of
from pcl_detect.training.makers import maker_of

# Beside the code that trains: what chooses a run's rows, and turns its logits into predictions.
AROUND_A_RUN = [
    *(f"corpora.{name}" for name in ("dpm", "own_table", "split", "starter", "talkdown", "ucc")),
    *("training.outcome", "models.calibration", "training.plan", "detector.committee"),
    *("training.distillation", "core.text"),
]


def mark_of(params: Params, name: str) -> str:
    """A hash of everything but the corpus that this entry's predictions depend on."""
    recipes = [params.model[entry] for entry in params.members_of(name)]
    trained = [recipe for recipe in recipes if not isinstance(recipe, Committee)]
    modules = [module for recipe in trained for module in maker_of(recipe).modules]
    # The one corpus that lies in the repository, and changes with it.
    starter = any("starter" in (recipe.train_on, *recipe.also_train) for recipe in trained)
    code = code_digest([*modules, *AROUND_A_RUN])
    return fingerprint([settings_of(params, name), code], [STARTER_TABLE] if starter else [])


def marks_of(params: Params, name: str, predictions: Path) -> dict[str, str]:
    return {
        "params_and_code": mark_of(params, name),
        "predictions": fingerprint(None, [predictions]),
    }
