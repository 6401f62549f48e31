from pcl_detect.core.files import write_json
from pcl_detect.core.params import Params
from pcl_detect.detector.folder import load_manifest
from pcl_detect.evaluation.results import write_results
from pcl_detect.training.experiment import DEV
from pcl_detect.training.provenance import marks_of
from pcl_detect.training.summary import held_out_predictions, summarise
from stages.common import HELD_OUT, METRICS, MODELS, outcome_of, planner_of, run


def evaluate(params: Params, name: str) -> None:
    planner = planner_of(params)
    outcome = outcome_of(planner, name)
    headline, details = summarise(outcome)

    dev, predictions = outcome.tests[DEV], METRICS / "predictions" / f"{name}.csv"
    write_results(predictions, dev.rows[["id"]].join(dev.predictions))
    write_results(HELD_OUT / f"{name}.csv", held_out_predictions(outcome))
    marks = {"hash": marks_of(params, name, predictions)} if params.model[name].hashed else {}
    if marks and (MODELS / name).exists():
        # By this, a copy of the detector can be told to be the one that was scored.
        details["detector"] = load_manifest(MODELS / name).digest
    corpus = "+".join(planner.trained_on(name))
    write_json(METRICS / "details" / f"{name}.json", {"corpus": corpus, **details})
    write_json(METRICS / f"{name}.json", headline | marks)


if __name__ == "__main__":
    run(evaluate)
