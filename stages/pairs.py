from pcl_detect.files import whole_folder
from pcl_detect.params import Params
from stages.common import CORPUS, PAIRS, mark_unused, run


def pairs(params: Params, name: str) -> None:
    if not (encoder := params.model[name].encoder):
        return mark_unused(PAIRS / name)

    import pandas as pd

    from pcl_detect.features.hub import load_tokenizer
    from pcl_detect.features.pairs import contexts_of, tokenize_pairs

    corpus = pd.read_parquet(CORPUS)
    tokenizer = load_tokenizer(encoder.name, encoder.revision)
    texts, contexts = corpus["text"].tolist(), contexts_of(corpus, encoder.keyword)
    with whole_folder(PAIRS / name) as folder:
        tokenize_pairs(tokenizer, texts, contexts, encoder.max_tokens).save(folder)


if __name__ == "__main__":
    run(pairs)
