"""Train, save and score the detector for both domains."""

from pcl_detect.cards.card import write_card
from pcl_detect.checkpoints import resumable
from pcl_detect.devices import pick_device, use_available_cores
from pcl_detect.features.keywords import keywords_of
from pcl_detect.files import write_json
from pcl_detect.models.progress import Checkpoint
from pcl_detect.models.store import Manifest, save_detector
from pcl_detect.models.transformer_training import train_transformer
from pcl_detect.params import Params
from pcl_detect.studies.domains.general import Domains
from pcl_detect.studies.domains.general_scores import cells_of, scorecards_of, validation_scores
from pcl_detect.studies.domains.rows import Sampler
from stages.common import CHECKPOINTS, CORPUS, MODELS, run
from studies.domains.common import (
    DETAILS,
    GENERAL,
    RUNS,
    VIEWS,
    feature_folders,
    load_study,
    load_transformers,
)


def general(params: Params) -> None:
    use_available_cores()
    study, settings = load_study(), load_transformers().general
    folders = feature_folders(settings.model, GENERAL, ("post", "ucc"))
    domains = Domains.load(CORPUS, Sampler(VIEWS, study, params.validation), folders)
    recipe, job = settings.recipe(params), domains.job(settings, study.seed)
    used = settings.model_dump(include={"weighting", "beta"}) | {
        "seed": study.seed,
        "validation": params.validation.model_dump(),
        "views": study.views.model_dump(include={"max_tokens"}),
        "model": recipe.model_dump(),
    }
    key = domains.key(used)
    with resumable(CHECKPOINTS, "train", key) as folder:
        checkpoint = Checkpoint(folder, params.checkpoint_seconds)
        device = pick_device(params.device)
        trained = train_transformer(recipe, job, domains.inputs, device, checkpoint)
        manifest = Manifest(
            kind="transformer",
            trained_on=f"{params.corpus.source}+talkdown",
            keywords=keywords_of(domains.news.train),
            labels=domains.calibrations(trained.validation_logits),
        )
        save_detector(MODELS / GENERAL, manifest, trained.scorer)

        logits = domains.test_logits(trained.scorer)
        tests = scorecards_of(domains.rows, logits, manifest.labels)
        write_card(MODELS / GENERAL, recipe.encoder, used, tests, params.device)
        logits["validation"] = trained.validation_logits
        cells_of(GENERAL, domains.rows, logits, key).save(RUNS / GENERAL)
        write_json(DETAILS / "general_validation.json", validation_scores(domains.rows, logits))


if __name__ == "__main__":
    run(general)
