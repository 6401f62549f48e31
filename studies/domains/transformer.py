from pcl_detect.devices import use_available_cores
from pcl_detect.params import Params
from pcl_detect.studies.domains.rows import Sampler
from pcl_detect.studies.domains.transformer import Trainer
from stages.common import run
from studies.domains.common import (
    REMEMBERED,
    RUNS,
    VIEWS,
    feature_folders,
    load_study,
    load_transformers,
)


def transformer(params: Params, model: str) -> None:
    use_available_cores()
    settings, sampler = load_transformers(), Sampler(VIEWS, load_study(), params.validation)
    folders = feature_folders(model, model, ("post", "post_reply", "ucc"))
    trainer = Trainer(settings.recipe_of(model, params), folders, sampler, params)
    trainer.grid(model, f"recipe={settings.recipe}", REMEMBERED).save(RUNS / model)


if __name__ == "__main__":
    run(transformer)
