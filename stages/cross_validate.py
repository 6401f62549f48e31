"""Print a transformer's cross-validated average precision. Not in the DAG: it writes no result."""

import pandas as pd

from pcl_detect.checkpoints import fingerprint, resumable
from pcl_detect.corpora.split import Parts
from pcl_detect.devices import use_available_cores
from pcl_detect.errors import PclError
from pcl_detect.evaluation.cross_validation import folds_of, score_fold
from pcl_detect.evaluation.provenance import hash_of
from pcl_detect.labels import CATEGORIES
from pcl_detect.models.inputs import Inputs
from pcl_detect.models.progress import Checkpoint
from pcl_detect.params import Params, Transformer
from stages.common import CHECKPOINTS, CORPUS, PAIRS, SPLIT, TRUNKS, run


def cross_validate(params: Params, name: str = "") -> None:
    if name not in params.models or not isinstance(recipe := params.model[name], Transformer):
        raise PclError("Name one transformer from `models` in params.yaml.")
    if not (SPLIT.exists() and (TRUNKS / name).exists()):
        raise PclError(f"Run `dvc repro split encode@{name}` first.")
    use_available_cores()
    inputs = Inputs.load(PAIRS / name, TRUNKS / name)
    folds = folds_of(pd.read_parquet(CORPUS), Parts.load(CORPUS, SPLIT))
    key = fingerprint(hash_of(params, name), [CORPUS, SPLIT])
    with resumable(CHECKPOINTS, "folds", key) as folder:
        scores = pd.DataFrame()
        for number, fold in enumerate(folds, start=1):
            checkpoint = Checkpoint(folder / f"{number}", params.checkpoint_seconds)
            scores[f"fold {number}"] = score_fold(params, recipe, inputs, fold, checkpoint)
    if categories := [label for label in scores.index if label in CATEGORIES]:
        scores.loc["mean over categories"] = scores.loc[categories].mean()
    print(scores.assign(mean=scores.mean(axis=1)).to_string(float_format="{:.3f}".format))


if __name__ == "__main__":
    run(cross_validate)
