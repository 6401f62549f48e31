"""What the corpora hold, before any model reads them: their sizes and their typical terms."""

import numpy as np
import pandas as pd

from pcl_detect.core.labels import PCL
from pcl_detect.features.tfidf import Vocabulary
from studies.domains.experiments import parts_of
from studies.domains.plan import BALANCED
from studies.domains.views import Views
from studies.results import record_rows

_TERMS_PER_CLASS = 15


def record_file_sizes(views: Views) -> None:
    """The rows and the positives in each file of TalkDown and of the comments."""
    posts = views.talkdown.assign(corpus="talkdown", copy=views.talkdown_columns["talkdown"])
    comments = views.comments.assign(corpus="ucc", copy="whole", file="val")
    per_file = pd.concat([posts, comments]).groupby(["corpus", "copy", "file"], sort=False)
    sizes = per_file[PCL].agg(rows="size", positives="sum").reset_index()
    record_rows("domains/corpora", sizes, key=["file"])


def record_top_terms(views: Views) -> None:
    """The new lists take the place of the old ones whole, since a term can drop out of them."""
    corpus = views.settings.corpus
    terms = pd.concat(_top_terms(view, views) for view in ("news", "post")).assign(corpus=corpus)
    record_rows("domains/terms", terms, ["view", PCL, "term"], dropping=f"corpus == '{corpus}'")


def _top_terms(view: str, views: Views) -> pd.DataFrame:
    """Each class's top terms, by summed TF-IDF over the view's balanced training rows."""
    train = parts_of(view, BALANCED, views).train
    vocabulary = Vocabulary.fit(train, views.settings.study.tfidf)
    matrix = vocabulary.matrix(train["text"].tolist(), train["context"].tolist())
    per_class = []
    for label in (1, 0):
        of_class = matrix[train[PCL].to_numpy() == label]
        sums = np.asarray(of_class.sum(axis=0)).ravel()
        terms = pd.DataFrame({"view": view, PCL: label, "term": vocabulary.terms, "sum": sums})
        per_class.append(terms.nlargest(_TERMS_PER_CLASS, "sum"))
    return pd.concat(per_class)
