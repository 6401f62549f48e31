"""Judge entries on folds of train. It is not in the DAG, and reports nothing of dev."""

from pcl_detect.core.errors import PclError
from pcl_detect.core.params import Params
from pcl_detect.evaluation.results import write_results
from pcl_detect.pipeline.commit import current_commit
from pcl_detect.training.cross_validation import FOLDS, fold_scores, out_of_fold_logits
from pcl_detect.training.fitting.entry_settings import out_of_fold_file
from pcl_detect.training.fitting.fit import fitted
from pcl_detect.training.fitting.plan import Planner
from pcl_detect.training.outcome import Outcome
from stages.common import CORPUS, METRICS, OTHER_CORPORA, SPLIT, run, store_of


def cross_validate(params: Params, *names: str) -> None:
    if not names or not set(names) <= set(params.model):
        raise PclError(f"Name one or more entries of params.yaml: {', '.join(params.model)}.")
    if not SPLIT.exists():
        raise PclError("Run `dvc repro split` first.")
    planner = Planner.of_files(params, CORPUS, SPLIT, OTHER_CORPORA)
    for name in names:
        experiments = planner.members(name, FOLDS)
        with fitted(experiments, store_of(params)) as runs:
            outcome = Outcome.of(params.model[name], experiments, runs)
            scores = fold_scores(outcome)
            marked = scores.assign(commit=current_commit("params.yaml"))
            write_results(METRICS / "cross_validation" / f"{name}.csv", marked)
            logits = out_of_fold_logits(outcome, planner.main_corpus(name))
            write_results(out_of_fold_file(name), logits)
        table = scores.set_index("fold").T
        print(f"Average precision of {name}\n{table.to_string(float_format='{:.3f}'.format)}")


if __name__ == "__main__":
    run(cross_validate)
