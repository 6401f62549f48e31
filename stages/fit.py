import shutil

from pcl_detect.core.params import Params
from pcl_detect.training.fit import fit as fit_experiment
from stages.common import RUNS, planner_of, replacing, run, store_of


def fit(params: Params, name: str) -> None:
    store, members = store_of(params), planner_of(params).members(name)
    runs = {}
    for number, (member, experiment) in enumerate(members.items(), start=1):
        print(f"Run {number} of {len(members)}: {member}", flush=True)
        runs[member] = fit_experiment(experiment, store)
    with replacing(RUNS / name) as folder:
        for member, finished in runs.items():
            shutil.copytree(finished.folder, folder / member)


if __name__ == "__main__":
    run(fit)
