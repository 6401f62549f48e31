from pcl_detect.core.params import Classical, Params
from stages.common import CORPUS, SPLIT, TFIDF, copy_out, mark_unused, run, store_of


def tfidf(params: Params, name: str) -> None:
    if not isinstance(params.model[name], Classical):
        return mark_unused(TFIDF / name)

    from pcl_detect.corpora.split import Parts
    from pcl_detect.training.features import matrices_of

    parts = vars(Parts.load(CORPUS, SPLIT))
    copy_out(matrices_of(store_of(params), params.tfidf, parts), TFIDF / name)


if __name__ == "__main__":
    run(tfidf)
