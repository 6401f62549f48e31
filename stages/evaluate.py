from pcl_detect.corpora.split import Parts
from pcl_detect.evaluation.outputs import stored_outputs
from pcl_detect.evaluation.provenance import marks_of
from pcl_detect.evaluation.results import write_results
from pcl_detect.evaluation.scorecard import Scorecard
from pcl_detect.files import write_json
from pcl_detect.models.store import load_manifest
from pcl_detect.params import Params
from stages.common import CORPUS, METRICS, MODELS, SPLIT, features_of, run


def evaluate(params: Params, name: str) -> None:
    parts, folder = Parts.load(CORPUS, SPLIT), MODELS / name
    manifest = load_manifest(folder)
    outputs = stored_outputs(folder, parts, *features_of(name), params.device)
    dev = Scorecard(parts.dev, outputs.dev, manifest.labels)
    validation = Scorecard(parts.validation, outputs.validation, manifest.labels)

    headline = dev.headline() | {"validation": validation.for_choosing()}
    details = {"corpus": manifest.trained_on, **dev.details(manifest.keywords)}
    details["validation"] = validation.headline()
    if outputs.spans:
        headline["spans"], details["spans"] = {"f1": outputs.spans["f1"]}, outputs.spans

    predictions = METRICS / "predictions" / f"{name}.csv"
    write_results(predictions, parts.dev[["id"]].join(dev.predictions))
    marks = {"hash": marks_of(params, name, predictions)} if params.model[name].hashed else {}
    write_json(METRICS / "details" / f"{name}.json", details)
    write_json(METRICS / f"{name}.json", headline | marks)


if __name__ == "__main__":
    run(evaluate)
