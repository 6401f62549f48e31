"""Train an entry's runs on their features, and score their held-out rows."""

from pcl_detect.core.params import Params, Transformer
from pcl_detect.training.fitting.archive import save_runs
from pcl_detect.training.fitting.entry_runs import EntryRuns
from pcl_detect.training.fitting.fit import fitted
from pcl_detect.training.fitting.plan import Planner
from stages.common import CORPUS, FEATURES, OTHER_CORPORA, RUNS, SPLIT, run, store_of


def fit(params: Params, name: str) -> None:
    for entry in params.members_of(name):
        # `features` has checked the encoder, but does not run again for other trained layers.
        if isinstance(recipe := params.model[entry], Transformer):
            from pcl_detect.features.encoders import check_encoder

            check_encoder(entry, recipe)
    planned = EntryRuns.of(Planner.of_files(params, CORPUS, SPLIT, OTHER_CORPORA), name)
    features = {member: FEATURES / name / owner for member, owner in planned.feature_owners.items()}
    with fitted(planned.experiments, store_of(params), features) as runs:
        save_runs(runs, RUNS / f"{name}.zip")


if __name__ == "__main__":
    run(fit)
