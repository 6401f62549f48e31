"""The table of results: a row for each group."""

from typing import Any

import numpy as np
import pandas as pd

from pcl_detect.prevalence.archive import Archive
from pcl_detect.prevalence.design import Places
from pcl_detect.prevalence.estimate import Labelled, estimate

# Below this many labels, an interval is too wide to tell much.
ENOUGH_LABELS = 30
RESULTS = (
    "share",
    "low",
    "high",
    "flag_rate",
    "rows",
    "labelled",
    "labelled_pcl",
    "status",
    "disputed",
)
CORRECTED, TOO_FEW, UNCORRECTED = "corrected", "too few labels", "uncorrected"


def shares(archive: Archive, labelled: Labelled | None) -> pd.DataFrame:
    rows, results = archive.rows, []
    for group, members in enumerate(archive.members()):
        result: dict[str, Any] = {"flag_rate": rows["flag"][members].mean(), "rows": len(members)}
        result |= {"labelled": 0, "labelled_pcl": 0, "status": UNCORRECTED, "disputed": 0}
        if labelled and (own := rows["group"][labelled.places] == group).any():
            labels = labelled.labels[own]
            part = Labelled(labelled.places[own] - members[0], labels, labelled.chances[own])
            found = estimate(rows["score"][members], part, _numbered(rows["article"][members]))
            result |= {"share": found.share, "low": found.low, "high": found.high}
            result |= {"labelled": len(labels), "labelled_pcl": int(np.sum(labels > 0.5))}
            result["disputed"] = int(np.sum((labels > 0) & (labels < 1)))
            result["status"] = CORRECTED if len(labels) >= ENOUGH_LABELS else TOO_FEW
        results.append(result)
    return pd.DataFrame(results, columns=RESULTS).round(6)


def _numbered(articles: Places) -> Places | None:
    """A row that names no article is one of its own."""
    if not articles.any():
        return None
    numbers = np.unique(articles, return_inverse=True)[1]
    return np.where(articles == 0, len(articles) + np.arange(len(articles)), numbers)
