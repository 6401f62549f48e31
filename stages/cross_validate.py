"""Judge entries on folds of train. It is not in the DAG, and reports nothing of dev."""

from pcl_detect.entry_settings import out_of_fold_file, settings_of
from pcl_detect.errors import PclError
from pcl_detect.evaluation.cross_validation import FOLDS, fold_scores, out_of_fold_logits
from pcl_detect.evaluation.outcome import Member, Outcome
from pcl_detect.evaluation.results import write_results
from pcl_detect.params import Params
from pcl_detect.training.experiment import key_of
from pcl_detect.training.fit import fit
from stages.common import METRICS, SPLIT, planner_of, run, store_of


def cross_validate(params: Params, *names: str) -> None:
    if not names or not set(names) <= set(params.model):
        raise PclError(f"Name one or more entries of params.yaml: {', '.join(params.model)}.")
    if not SPLIT.exists():
        raise PclError("Run `dvc repro split` first.")
    planner, store = planner_of(params), store_of(params)
    for name in names:
        members = []
        for member, experiment in planner.members(name, FOLDS).items():
            members.append(Member(member, experiment, fit(experiment, store)))
            # After each run, so that an interruption loses no finished one.
            outcome = Outcome(params.model[name], members)
            scores = fold_scores(outcome).assign(key=key_of(settings_of(params, name)))
            write_results(METRICS / "cross_validation" / f"{name}.csv", scores)
            write_results(out_of_fold_file(name), out_of_fold_logits(outcome, params.corpus.source))
        table = scores.drop(columns="key").set_index("fold").T
        print(f"Average precision of {name}\n{table.to_string(float_format='{:.3f}'.format)}")


if __name__ == "__main__":
    run(cross_validate)
