"""The general detector's raw scores, as cells of the study and as its card's figures."""

import numpy as np

from pcl_detect.checkpoints import fingerprint
from pcl_detect.evaluation.bootstrap import DECIMALS
from pcl_detect.evaluation.both_classes import roc_auc
from pcl_detect.evaluation.scorecard import Scorecard
from pcl_detect.labels import PCL
from pcl_detect.models.calibration import Calibration
from pcl_detect.studies.domains.cells import Grid, run_setups
from pcl_detect.studies.domains.classical import ALWAYS
from pcl_detect.studies.domains.plan import GENERAL_SETUP
from pcl_detect.studies.domains.rows import Rows
from pcl_detect.studies.remembered import Logits

_TITLES = {"news": "News dev", "post": "TalkDown test posts", "ucc": "Unhealthy Comments"}


def cells_of(model: str, rows: Rows, logits: Logits, key: str) -> Grid:
    of_pcl = {part: scores[:, 0] for part, scores in logits.items()}
    always = {part: np.ones(len(scores)) for part, scores in logits.items()}
    models = {model: (key, of_pcl, ""), ALWAYS: (fingerprint(rows.content(), []), always, "")}
    return run_setups([GENERAL_SETUP], lambda _: rows, lambda *_: models)


def scorecards_of(rows: Rows, logits: Logits, fits: dict[str, Calibration]) -> dict[str, Scorecard]:
    """Only the news has categories."""
    return {
        _TITLES[view]: Scorecard(tested, logits[view], fits)
        if view == "news"
        else Scorecard(tested, logits[view][:, :1], {PCL: fits[PCL]})
        for view, tested in rows.tests.items()
    }


def validation_scores(rows: Rows, logits: Logits) -> dict[str, dict[str, float]]:
    """What a recipe is chosen by: each domain's ROC AUC on its own validation rows."""
    gold, views = rows.validation[PCL].to_numpy(bool), rows.validation.index.get_level_values(0)
    areas = {
        view: roc_auc(gold, logits["validation"][:, 0], np.asarray(views == view, float))
        for view in views.unique()
    }
    return {view: {"roc_auc": round(float(area), DECIMALS)} for view, area in areas.items()}
