"""Train an entry's runs on their features, and score their held-out rows."""

from pcl_detect.core.params import Params, Transformer
from pcl_detect.training.fitting.archive import save_runs
from pcl_detect.training.fitting.fit import fitted
from pcl_detect.training.fitting.plan import Planner
from stages.common import CORPUS, FEATURES, OTHER_CORPORA, RUNS, SPLIT, run, store_of


def fit(params: Params, name: str) -> None:
    for entry in params.members_of(name):
        # `features` has checked the encoder, but does not run again for other trained layers.
        if isinstance(recipe := params.model[entry], Transformer):
            from pcl_detect.features.encoders import check_encoder

            check_encoder(entry, recipe)
    experiments = Planner.of_files(params, CORPUS, SPLIT, OTHER_CORPORA).members(name)
    with fitted(experiments, store_of(params), FEATURES / name) as runs:
        save_runs(runs, RUNS / f"{name}.zip")


if __name__ == "__main__":
    run(fit)
