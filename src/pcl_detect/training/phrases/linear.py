"""A logistic regression on a paragraph's mean state, in place of the heads' first logit.

On text that is far from all that the heads know, it learns more from a few hundred labels.
"""

import numpy as np

from pcl_detect.models.job import Job
from pcl_detect.models.phrases import formula
from pcl_detect.models.phrases.heads import Heads
from pcl_detect.models.phrases.reading import members_of
from pcl_detect.training.phrases.states import StoredStates

# Strong, as there are more channels than rows.
C = 0.01


def with_linear_score(parent: Heads, job: Job, states: StoredStates) -> Heads:
    # Imported here, as it takes a second that training the heads need not pay.
    from sklearn.linear_model import LogisticRegression

    tokens, gold = states.pairs.tokens, job.train[job.labels[0]].to_numpy(bool)
    sequences = states.pairs.first_windows(job.train.index.to_numpy())
    by_depth = {}
    for depth, head in parent.by_depth.items():
        sums = [
            members_of(tokens.lengths[batch])
            @ formula.standardised(head, states.at(depth, batch).numpy())
            for batch in tokens.batches(sequences)
        ]
        means = np.concatenate(sums) / tokens.lengths[sequences, None]
        model = LogisticRegression(C=C, max_iter=1000).fit(means, gold, job.weights[:, 0])
        by_depth[depth] = head | {"linear": model.coef_[0], "linear_bias": model.intercept_}
    return Heads.rounded(parent.settings, by_depth)
