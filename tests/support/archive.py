"""A made-up scored archive whose true labels are known, and a reader who labels samples of it."""

import numpy as np
import pandas as pd

SHARES = {"Courier": 0.02, "Herald": 0.25}


def scores_for(labels, random):
    """Those of a fair detector, which flags about half of PCL and a twentieth of the rest."""
    return (1 / (1 + np.exp(-random.normal(-3 + 3 * labels, 1.8)))).round(6)


def scored_archive(rows=4000, seed=0):
    random, numbers = np.random.default_rng(seed), np.arange(rows)
    outlets = np.array(list(SHARES))[numbers // 10 % 2]
    truth = (random.random(rows) < [SHARES[outlet] for outlet in outlets]).astype(int)
    scores = scores_for(truth, random)
    return pd.DataFrame(
        {
            "outlet": outlets,
            "year": 2019 + numbers // 20 % 2,
            "article": numbers // 10,
            "text": [f"Café story {seed}, paragraph {number}." for number in numbers],
            "truth": truth,
            "pcl": (scores > 0.5).astype(int),
            "pcl_score": scores,
        }
    )


def labelled(todo):
    return todo.assign(label=todo["truth"])
