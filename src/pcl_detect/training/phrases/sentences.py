"""From paragraphs' labels and spans to a lesson for each sentence."""

from dataclasses import replace

import numpy as np

from pcl_detect.core.labels import CATEGORIES, PCL
from pcl_detect.corpora.spans import with_spans
from pcl_detect.features.pairs import Pairs
from pcl_detect.training.fitting.job import Job

# The grade of a sentence that stands beside a patronizing one, and has no span of its own.
BORDERLINE = 1


def by_sentence(job: Job, pairs: Pairs) -> tuple[Job, Pairs]:
    """The same job and tokens, with a row for each sequence of `pairs`.

    A sentence that a span touches takes its paragraph's grade, and the categories of those spans.
    Where a paragraph has no spans, each of its sentences takes its labels.
    """
    rows = job.train.index.to_numpy()
    firsts, afters = pairs.first_windows(rows), pairs.first_windows(rows + 1)
    owners = np.repeat(np.arange(len(rows)), afters - firsts)
    sequences = np.concatenate(list(map(np.arange, firsts, afters)))
    table = job.train.iloc[owners].set_axis(sequences)

    marked = with_spans(table)
    touched = []
    for sequence, spans in zip(marked.index, marked["spans"], strict=True):
        starts, ends = pairs.offsets[pairs.tokens.places([sequence])].T
        touched.append(
            {s["label"] for s in spans if any((starts < s["end"]) & (s["start"] < ends))}
        )
    for category in CATEGORIES:
        table.loc[marked.index, category] = np.array(
            [category in each for each in touched], np.int8
        )
    table.loc[marked.index[[not each for each in touched]], [PCL, "grade"]] = 0, BORDERLINE

    each_alone = replace(pairs, rows=np.arange(len(pairs.tokens), dtype=np.int32))
    return replace(job, train=table, weights=job.weights[owners]), each_alone
