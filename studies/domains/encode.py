"""Tokenize and encode one view, for a model of the grid or for the general detector."""

import pandas as pd

from pcl_detect.devices import pick_device, use_available_cores
from pcl_detect.params import Params
from pcl_detect.studies.domains.features import cut_pairs, post_pairs, save_features, whole_pairs
from pcl_detect.studies.domains.rows import Sampler
from stages.common import CHECKPOINTS, run
from studies.domains.common import FEATURES, GENERAL, VIEWS, load_study, load_transformers


def encode(params: Params, model: str, view: str) -> None:
    use_available_cores()
    study, settings = load_study(), load_transformers()
    rows, max_tokens = pd.read_parquet(VIEWS / f"{view}.parquet"), study.views.max_tokens
    if model != GENERAL:
        encoder = settings.recipe_of(model, params).encoder
        pairs = cut_pairs(encoder, rows, max_tokens)
    elif view == "post":
        encoder = settings.general.recipe(params).encoder
        posts = Sampler(VIEWS, study, params.validation).parts(view, 1)
        pairs = post_pairs(encoder, posts, max_tokens)
    else:
        encoder = settings.general.recipe(params).encoder
        pairs = whole_pairs(encoder, rows["text"].tolist())
    encoder = encoder.model_copy(update={"bfloat16": settings.bfloat16})
    folder = FEATURES / f"{model}_{view}"
    save_features(encoder, pairs, folder, CHECKPOINTS, pick_device(params.device))


if __name__ == "__main__":
    run(encode)
