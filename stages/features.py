"""Write the TF-IDF matrices or tokenized pairs of each of an entry's runs."""

from pcl_detect.core.params import OnEncoder, Params
from pcl_detect.training.fitting.entry_runs import EntryRuns
from pcl_detect.training.fitting.features import write_features
from pcl_detect.training.fitting.plan import Planner
from stages.common import CORPUS, FEATURES, OTHER_CORPORA, SPLIT, replacing, run


def features(params: Params, name: str) -> None:
    for entry in params.members_of(name):
        if isinstance(recipe := params.model[entry], OnEncoder):
            # Torch takes seconds to import, which classical models need not pay.
            from pcl_detect.features.encoders import check_encoder

            check_encoder(entry, recipe)
    planned = EntryRuns.of(Planner.of_files(params, CORPUS, SPLIT, OTHER_CORPORA), name)
    with replacing(FEATURES / name) as folder:
        for owner in dict.fromkeys(planned.feature_owners.values()):
            write_features(planned.experiments[owner], folder / owner)


if __name__ == "__main__":
    run(features)
