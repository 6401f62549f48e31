"""Long paragraphs made of short ones, to see whether plain sentences hide a patronizing one."""

import numpy as np
import pandas as pd

from pcl_detect.core.labels import PCL
from pcl_detect.corpora.schema import build_corpus

# Names this check among those that every entry takes.
JOINED = "joined"
PARAGRAPHS = 4
# Every detector scores these, so they must stay a small part of a run.
MOST_OF_EACH_CLASS = 200
LONGEST_PARAGRAPH = 1000


def joined_corpus(rows: pd.DataFrame) -> pd.DataFrame:
    """Each PCL row at a random place among plain ones, and as many texts of plain ones alone."""
    rows = rows[rows["text"].str.len().between(1, LONGEST_PARAGRAPH)]
    plain = rows.index[(rows[PCL] == 0) & (rows["grade"].fillna(0) == 0)].to_numpy()
    if len(plain) < PARAGRAPHS:
        return build_corpus([])
    # Unlike numpy's newer generator, this one promises the same numbers in every release.
    random = np.random.RandomState(0)
    hidden = random.permutation(rows.index[rows[PCL] == 1])[:MOST_OF_EACH_CLASS].tolist()
    texts, contexts, joins = rows["text"].to_dict(), rows["context"].to_dict(), []
    for row in [*hidden, *[None] * len(hidden)]:
        parts = random.choice(plain, PARAGRAPHS, replace=False)
        if row is not None:
            parts[random.randint(PARAGRAPHS)] = row
        # A detector takes the first keyword that it finds.
        text, context = " ".join(texts[part] for part in parts), contexts[parts[0]]
        joins.append({"text": text, "context": context, PCL: int(row is not None), "split": "dev"})
    return build_corpus({"id": str(number), **join} for number, join in enumerate(joins))
