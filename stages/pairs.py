import pandas as pd

from pcl_detect.files import whole_folder
from pcl_detect.params import Params
from stages.common import CORPUS, PAIRS, run


def pairs(params: Params, name: str) -> None:
    with whole_folder(PAIRS / name) as folder:
        # DVC has no conditional stages, so a classical model gets an empty folder, quickly.
        if encoder := params.model[name].encoder:
            from pcl_detect.features.hub import load_tokenizer
            from pcl_detect.features.pairs import contexts_of, tokenize_pairs

            corpus = pd.read_parquet(CORPUS)
            tokenizer = load_tokenizer(encoder.name, encoder.revision)
            contexts = contexts_of(corpus, encoder.keyword)
            tokenized = tokenize_pairs(
                tokenizer, corpus["text"].tolist(), contexts, encoder.max_tokens
            )
            tokenized.save(folder)


if __name__ == "__main__":
    run(pairs)
