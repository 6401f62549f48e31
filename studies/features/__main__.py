import pandas as pd

from pcl_detect.params import Params
from pcl_detect.training.features import pairs_of, trunk_of
from stages.common import CORPUS, store_of
from studies.common import encoder_of, main, pick


def form(params: Params, model: str, keyword: str, upto: str) -> None:
    encoder, store = encoder_of(params, model), store_of(params)
    paired = pick("value of keyword", keyword, {"true": True, "false": False})
    pairs = pairs_of(store, encoder, pd.read_parquet(CORPUS), paired)
    print(trunk_of(store, encoder, pairs) if upto == "trunk" else pairs)


if __name__ == "__main__":
    main("features", form)
