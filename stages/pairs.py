from pcl_detect.core.params import Params
from stages.common import CORPUS, PAIRS, copy_out, mark_unused, run, store_of


def pairs(params: Params, name: str) -> None:
    if not (encoder := params.model[name].encoder):
        return mark_unused(PAIRS / name)

    import pandas as pd

    from pcl_detect.features.pairs import contexts_of
    from pcl_detect.training.features import pairs_of

    corpus = pd.read_parquet(CORPUS)
    keyword = contexts_of(corpus, encoder.keyword) is not None
    copy_out(pairs_of(store_of(params), encoder, corpus, keyword), PAIRS / name)


if __name__ == "__main__":
    run(pairs)
