from pcl_detect.files import whole_folder
from pcl_detect.params import Params
from stages.common import CORPUS, SPLIT, TFIDF, mark_unused, run


def tfidf(params: Params, name: str) -> None:
    if params.model[name].encoder:
        return mark_unused(TFIDF / name)

    from pcl_detect.corpora.split import Parts
    from pcl_detect.features.tfidf import Vocabulary, save_matrix

    parts = Parts.load(CORPUS, SPLIT)
    vocabulary = Vocabulary.fit(parts.train, params.tfidf)
    with whole_folder(TFIDF / name) as folder:
        vocabulary.save(folder)
        for part, rows in vars(parts).items():
            matrix = vocabulary.matrix(rows["text"].tolist(), rows["context"].tolist())
            save_matrix(matrix, folder, part)


if __name__ == "__main__":
    run(tfidf)
