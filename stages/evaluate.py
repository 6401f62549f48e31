"""Write a detector's metrics and plots, from the logits that `fit` saved. It never trains."""

from pcl_detect.core.errors import PclError
from pcl_detect.core.files import write_json
from pcl_detect.core.params import Params
from pcl_detect.detector.folder import load_manifest
from pcl_detect.evaluation.report import draw_report
from pcl_detect.evaluation.results import write_results
from pcl_detect.pipeline.commit import current_commit
from pcl_detect.training.cross_validation import out_of_fold_logits
from pcl_detect.training.entry import saved_outcomes
from pcl_detect.training.fitting.experiment import DEV
from pcl_detect.training.fitting.plan import Planner
from pcl_detect.training.summary import held_out_predictions, scored_rows, summarise
from stages import common
from stages.common import HELD_OUT, METRICS, MODELS, OUT_OF_FOLD, PLOTS, RUNS, replacing, run


def evaluate(params: Params, name: str) -> None:
    planner = Planner.of_files(params, common.CORPUS, common.SPLIT, common.OTHER_CORPORA)
    with saved_outcomes(planner, name, RUNS / f"{name}.zip") as outcomes:
        outcome, manifest = outcomes[planner.seed], load_manifest(MODELS / name)
        if manifest.labels != outcome.calibrations:
            raise PclError(f"{MODELS / name} is of another run. Run `dvc repro train@{name}`.")
        headline, details = summarise(outcomes)
        dev, losses = outcome.tests[DEV], outcome.members[0].run.facts["losses"]

    details = {"corpus": manifest.trained_on, **details}
    if params.model[name].hashed:
        # By the digest, a copy of the detector can be told to be the one that was scored.
        details |= {"detector": manifest.digest, "commit": current_commit()}
    with replacing(PLOTS / name) as folder:
        curves = draw_report(folder, name, dev.rows, dev.predictions, details, losses)
    for curve, table in curves.items():
        write_results(METRICS / "curves" / name / f"{curve}.csv", table)
    write_results(METRICS / "predictions" / f"{name}.csv", dev.rows[["id"]].join(dev.predictions))
    write_results(METRICS / "scored" / f"{name}.csv", scored_rows(outcomes, params.corpus.source))
    logits = out_of_fold_logits(outcome, planner.main_corpus(name))
    write_results(OUT_OF_FOLD / f"{name}.csv", logits)
    write_results(HELD_OUT / f"{name}.csv", held_out_predictions(outcome))
    write_json(METRICS / "details" / f"{name}.json", details)
    write_json(METRICS / f"{name}.json", headline)


if __name__ == "__main__":
    run(evaluate)
