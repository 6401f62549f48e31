"""Whether `starter` finds a patronizing sentence that stands among plain ones."""

import numpy as np
import pandas as pd

from benchmarks.common import Results
from pcl_detect import Detector
from pcl_detect.core.labels import PCL, score_column
from pcl_detect.detector.names import STARTER
from pcl_detect.evaluation.both_classes import roc_auc
from pcl_detect.evaluation.probes import all_probes
from stages.common import CORPUS

NEIGHBOURS = 2


def planted(plain: pd.Series) -> pd.DataFrame:
    """Each probe that was rewritten, and each rewrite, at a random place among plain paragraphs."""
    probes, random = (
        all_probes().query("kind in ('originals', 'rewrites')"),
        np.random.RandomState(0),
    )
    texts = []
    for probe in probes["text"]:
        parts = plain.sample(NEIGHBOURS, random_state=random).tolist()
        parts.insert(random.randint(NEIGHBOURS + 1), probe)
        texts.append(" ".join(parts))
    return probes.assign(text=texts)


def measure() -> Results:
    rows = planted(pd.read_parquet(CORPUS).query("split == 'dev' and grade == 0")["text"])
    answers, gold = Detector.load(STARTER).predict(rows["text"]), rows[PCL].to_numpy(bool)
    figures = {
        "recall": answers[PCL][gold].mean(),
        "false_alarms": answers[PCL][~gold].mean(),
        "roc_auc": roc_auc(gold, answers[score_column(PCL)].to_numpy(), np.ones(len(gold))),
    }
    return {"planted": {"rows": len(rows)} | {k: round(float(v), 3) for k, v in figures.items()}}
