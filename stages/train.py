from pathlib import Path

from pcl_detect.cards.card import write_card
from pcl_detect.checkpoints import fingerprint, resumable
from pcl_detect.corpora.schema import labels_for
from pcl_detect.corpora.split import Parts
from pcl_detect.evaluation.outputs import stored_outputs
from pcl_detect.evaluation.provenance import params_of
from pcl_detect.evaluation.scorecard import Scorecard
from pcl_detect.features.keywords import keywords_of
from pcl_detect.files import write_json
from pcl_detect.models.calibration import calibrate
from pcl_detect.models.job import Job, Trained
from pcl_detect.models.store import Manifest, save_detector
from pcl_detect.models.weighting import row_weights
from pcl_detect.params import Params
from stages.common import (
    CHECKPOINTS,
    CORPUS,
    LOSSES,
    MODELS,
    PAIRS,
    SPLIT,
    TFIDF,
    TRUNKS,
    features_of,
    run,
)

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
        _describe(params, name, parts, manifest)


def _describe(params: Params, name: str, parts: Parts, manifest: Manifest) -> None:
    """DVC lets only one stage write a folder, so the card's dev scores are computed here."""
    folder = MODELS / name
    outputs = stored_outputs(folder, parts, *features_of(name), params.device)
    tests = {"Dev": Scorecard(parts.dev, outputs.dev, manifest.labels)}
    write_card(folder, params.model[name].encoder, params_of(params, name), tests, params.device)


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
