"""What ties a result that is too slow to keep fresh to the params and code that made it."""

from pathlib import Path
from typing import Any

from pcl_detect.checkpoints import fingerprint
from pcl_detect.params import Params

_PACKAGE = Path(__file__).parents[1]
_CODE = [
    *(_PACKAGE / name for name in ("corpora", "features", "models", "labels.py", "text.py")),
    *(_PACKAGE / f"evaluation/{name}.py" for name in ("measures", "outputs", "scorecard", "spans")),
]


def params_of(params: Params, name: str) -> dict[str, Any]:
    """The params that this model's results depend on, in the layout of params.yaml."""
    recipe = params.model[name]
    shared = {"task", "weighting", "beta", "ratio", "seed", "validation"}
    used = params.model_dump(include=shared if recipe.encoder else {*shared, "tfidf"})
    return used | {"corpus": {"source": params.corpus.source}, "model": {name: recipe.model_dump()}}


def hash_of(params: Params, name: str) -> str:
    return fingerprint(params_of(params, name), _CODE)


def marks_of(params: Params, name: str, predictions: Path) -> dict[str, str]:
    return {
        "params_and_code": hash_of(params, name),
        "predictions": fingerprint(None, [predictions]),
    }
