from pcl_detect.corpora.split import Parts
from pcl_detect.evaluation.outputs import classical_outputs, transformer_outputs
from pcl_detect.evaluation.results import write_results
from pcl_detect.evaluation.scorecard import Scorecard
from pcl_detect.files import write_json
from pcl_detect.models.store import load_manifest
from pcl_detect.params import Params
from stages.common import CORPUS, METRICS, MODELS, PAIRS, SPLIT, TFIDF, TRUNKS, run


def evaluate(params: Params, name: str) -> None:
    parts, folder = Parts.load(CORPUS, SPLIT), MODELS / name
    manifest = load_manifest(folder)
    if manifest.kind == "classical":
        outputs = classical_outputs(folder, list(manifest.labels), TFIDF / name)
    else:
        outputs = transformer_outputs(folder, parts, PAIRS / name, TRUNKS / name, params.device)
    dev = Scorecard(parts.dev, outputs.dev, manifest.labels)
    validation = Scorecard(parts.validation, outputs.validation, manifest.labels)

    headline = dev.headline() | {"validation": validation.for_choosing()}
    details = {"corpus": manifest.trained_on, **dev.details(manifest.keywords)}
    details["validation"] = validation.headline()
    if outputs.spans:
        headline["spans"], details["spans"] = {"f1": outputs.spans["f1"]}, outputs.spans

    write_results(METRICS / "predictions" / f"{name}.csv", parts.dev[["id"]].join(dev.predictions))
    write_json(METRICS / "details" / f"{name}.json", details)
    write_json(METRICS / f"{name}.json", headline)


if __name__ == "__main__":
    run(evaluate)
