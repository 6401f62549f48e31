"""Write a detector's metrics and plots, from the logits that `fit` saved. It never trains."""

from safetensors.numpy import load_file

from pcl_detect.core.errors import PclError
from pcl_detect.core.files import write_json
from pcl_detect.detector.folder import load_manifest
from pcl_detect.evaluation.report import draw_scores, draw_training
from pcl_detect.evaluation.results import write_results
from pcl_detect.evaluation.scored_rows import VALIDATION
from pcl_detect.pipeline.git import current_commit
from pcl_detect.pipeline.outputs import protect_detectors, replacing
from pcl_detect.training import summary
from pcl_detect.training.data import DEV
from pcl_detect.training.ensemble import Ensemble
from pcl_detect.training.run import open_runs
from pcl_detect.training.spec import EvaluateSpec
from stages.common import (
    HELD_OUT,
    METRICS,
    MODELS,
    OUT_OF_FOLD,
    PLOTS,
    PROBES,
    RUNS,
    read_spec,
    run,
)
from stages.rows import with_rows


def evaluate(name: str) -> None:
    # DVC has only now saved the detector, so `plan` was too early for it.
    protect_detectors(MODELS)
    spec = read_spec(EvaluateSpec, f"{name}/evaluate")
    with open_runs(RUNS / f"{name}.zip", with_rows(spec.ensemble)) as runs:
        ensembles = Ensemble.by_seed(spec.ensemble, runs, load_file(PROBES / f"{name}.safetensors"))
        ensemble, manifest = next(iter(ensembles.values())), load_manifest(MODELS / name)
        if manifest.labels != ensemble.calibrations:
            raise PclError(f"{MODELS / name} is of another run. Run `dvc repro train@{name}`.")
        headline, details = summary.summarise(ensembles)
        dev, facts = ensemble.tests[DEV], ensemble.first.facts
        scorecards = {VALIDATION: summary.scorecards_of(ensemble)[VALIDATION], DEV: [dev]}

    details = {"corpus": manifest.trained_on, **details, "params": spec.params}
    if spec.hashed:
        # By the digest, a copy of the detector can be told to be the one that was scored.
        details |= {"detector": manifest.digest, "commit": current_commit()}
    title = f"{name} on the sample" if manifest.trained_on == "sample" else name
    with replacing(PLOTS / name) as folder:
        by_rows = {VALIDATION: details[VALIDATION], DEV: details}
        curves = draw_scores(folder, title, scorecards, by_rows)
        # Some models have no epochs, so these tables lie in a folder that DVC charts whole.
        draw_training(folder, title, facts["epochs"], facts["losses"])
    for curve, table in curves.items():
        write_results(METRICS / "curves" / name / f"{curve}.csv", table)
    write_results(METRICS / "predictions" / f"{name}.csv", dev.rows[["id"]].join(dev.predictions))
    write_results(METRICS / "scored" / f"{name}.csv", summary.scored_rows(ensembles))
    write_results(OUT_OF_FOLD / f"{name}.csv", summary.out_of_fold_logits(ensemble))
    write_results(HELD_OUT / f"{name}.csv", summary.held_out_predictions(ensemble))
    write_json(METRICS / "details" / f"{name}.json", details)
    write_json(METRICS / f"{name}.json", headline)


if __name__ == "__main__":
    run(evaluate)
