"""The one stage that fills the store with an encoder's view of the news. It writes no result."""

import pandas as pd

from pcl_detect.core.params import Params
from pcl_detect.training.features import pairs_of, trunk_of
from stages.common import CORPUS, store_of
from studies.command import pick, run_study
from studies.recipes import encoder_of


def form(params: Params, model: str, keyword: str, upto: str) -> None:
    """Store the token ids of one input form, and its trunk too if `upto` is `trunk`."""
    encoder = encoder_of(params, model)
    with_keyword = pick("value of keyword", keyword, {"true": True, "false": False})
    store = store_of(params)
    pairs = pairs_of(store, encoder, pd.read_parquet(CORPUS), with_keyword)
    print(trunk_of(store, encoder, pairs) if upto == "trunk" else pairs)


if __name__ == "__main__":
    run_study("features", [form])
