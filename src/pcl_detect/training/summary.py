"""What an outcome's result files hold."""

from typing import Any

import pandas as pd

from pcl_detect.core.labels import CATEGORIES, PCL
from pcl_detect.corpora.joined import JOINED
from pcl_detect.corpora.spans import texts_by_row, with_spans
from pcl_detect.evaluation.checks import joined_scores, probe_scores
from pcl_detect.evaluation.clauses import clause_scores
from pcl_detect.evaluation.doubts import doubts_about
from pcl_detect.evaluation.probes import PROBES
from pcl_detect.evaluation.spans import span_scores
from pcl_detect.features.keywords import keywords_of
from pcl_detect.training.doubts import cautions_on
from pcl_detect.training.fitting.experiment import DEV
from pcl_detect.training.outcome import Outcome

Figures = dict[str, Any]


def summarise(outcome: Outcome) -> tuple[Figures, Figures]:
    """The headline figures, and the details."""
    train = outcome.members[0].experiment.train[0].table
    dev, others = outcome.tests[DEV], {n: each for n, each in outcome.tests.items() if n != DEV}
    validations = [outcome.validation(section) for section in outcome.sections]
    headline: Figures = dev.headline() | {"validation": validations[0].for_choosing()}
    details = dev.details(keywords_of(train))
    details["validation"] = {k: v for each in validations for k, v in each.headline().items()}

    for name, test in others.items():
        if PCL in test.calibrations:
            headline[name] = test.values(test.label_measures(PCL, ["f1", "roc_auc"]))
        details[name] = test.details([])

    marked = with_spans(dev.rows)
    if marks := outcome.marks(DEV):
        details["spans"] = span_scores(marked, marks.spans(texts_by_row(marked)))
        headline["spans"] = {"f1": details["spans"]["f1"]}
        commonest = str(train[list(CATEGORIES)].sum().idxmax())
        details["clauses"] = clause_scores(marked, marks, commonest, outcome.category_rates)
    if (joined := outcome.checks.get(JOINED)) and PCL in joined.calibrations:
        details[JOINED] = joined_scores(joined)
    if probes := outcome.checks.get(PROBES):
        details[PROBES] = probe_scores(probes)
    details["cautions"] = [*doubts_about(validations[0]), *cautions_on(outcome)]
    return headline, details


def held_out_predictions(outcome: Outcome) -> pd.DataFrame:
    """Of the first corpus's rows. A label that no run scored a row for is left empty."""
    rows = outcome.held_out[0]
    sections = [outcome.validation(section).predictions for section in outcome.sections]
    return pd.concat([rows[["id"]], *sections], axis=1)[rows.index.get_level_values(0) == 0]
