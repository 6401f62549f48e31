"""Judge entries on folds of train. It is not in the DAG, and reports nothing of dev."""

from pcl_detect.core.errors import PclError
from pcl_detect.core.params import Params
from pcl_detect.evaluation.results import write_results
from pcl_detect.training.cross_validation import FOLDS, fold_scores, out_of_fold_logits
from pcl_detect.training.entry_settings import out_of_fold_file
from pcl_detect.training.fit import fit
from pcl_detect.training.outcome import Member, Outcome
from pcl_detect.training.provenance import mark_of
from stages.common import METRICS, SPLIT, planner_of, run, store_of


def cross_validate(params: Params, *names: str) -> None:
    if not names or not set(names) <= set(params.model):
        raise PclError(f"Name one or more entries of params.yaml: {', '.join(params.model)}.")
    if not SPLIT.exists():
        raise PclError("Run `dvc repro split` first.")
    planner, store = planner_of(params), store_of(params)
    for name in names:
        # Nothing is written until every fold is there. The store keeps the finished runs.
        members = [
            Member(member, experiment, fit(experiment, store))
            for member, experiment in planner.members(name, FOLDS).items()
        ]
        outcome = Outcome(params.model[name], members)
        scores = fold_scores(outcome).assign(key=mark_of(params, name))
        logits = out_of_fold_logits(outcome, planner.main_corpus(name))
        write_results(METRICS / "cross_validation" / f"{name}.csv", scores)
        write_results(out_of_fold_file(name), logits)
        table = scores.drop(columns="key").set_index("fold").T
        print(f"Average precision of {name}\n{table.to_string(float_format='{:.3f}'.format)}")


if __name__ == "__main__":
    run(cross_validate)
