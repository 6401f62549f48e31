from pathlib import Path

from pcl_detect.checkpoints import fingerprint, resumable
from pcl_detect.corpora.schema import labels_for
from pcl_detect.corpora.split import Parts
from pcl_detect.features.keywords import keywords_of
from pcl_detect.files import write_json
from pcl_detect.models.calibration import calibrate
from pcl_detect.models.job import Job, Trained
from pcl_detect.models.store import Manifest, save_detector
from pcl_detect.models.weighting import row_weights
from pcl_detect.params import Params
from stages.common import CHECKPOINTS, CORPUS, LOSSES, MODELS, PAIRS, SPLIT, TFIDF, TRUNKS, run

CODE = [Path(__file__), Path("src/pcl_detect/features"), Path("src/pcl_detect/models")]


def train(params: Params, name: str) -> None:
    parts = Parts.load(CORPUS, SPLIT)
    labels = labels_for(params.task, parts.train)
    weights = row_weights(parts.train, labels, params.weighting, params.beta)
    job = Job(parts.train, parts.validation, labels, weights, params.seed)

    settings = params.model_dump(include={"task", "weighting", "beta", "seed", "device"})
    key = fingerprint([settings, params.model[name].model_dump()], [CORPUS, SPLIT, *CODE])
    with resumable(CHECKPOINTS, "train", key) as checkpoints:
        trained = _train(params, name, job, checkpoints)
        manifest = Manifest(
            kind="transformer" if params.model[name].encoder else "classical",
            trained_on=params.corpus.source,
            keywords=keywords_of(parts.train),
            labels=calibrate(trained.validation_logits, parts.validation, labels),
        )
        save_detector(MODELS / name, manifest, trained.scorer)
        write_json(LOSSES / f"{name}.json", trained.losses)


def _train(params: Params, name: str, job: Job, checkpoints: Path) -> Trained:
    recipe = params.model[name]
    if recipe.kind != "transformer":
        from pcl_detect.models.classical_training import train_classical

        return train_classical(recipe, job, TFIDF / name)

    from pcl_detect.devices import pick_device, use_available_cores
    from pcl_detect.models.inputs import Inputs
    from pcl_detect.models.progress import Checkpoint
    from pcl_detect.models.transformer_training import train_transformer

    use_available_cores()
    inputs = Inputs.load(PAIRS / name, TRUNKS / name)
    checkpoint = Checkpoint(checkpoints, params.checkpoint_seconds)
    return train_transformer(recipe, job, inputs, pick_device(params.device), checkpoint)


if __name__ == "__main__":
    run(train)
