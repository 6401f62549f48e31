"""Running the classical models and the baselines through every setup."""

from pathlib import Path

from pcl_detect.studies.domains.cells import Grid, Models, run_setups
from pcl_detect.studies.domains.classical import CHOSEN, RULE, Bench
from pcl_detect.studies.domains.plan import Setup, setups_of
from pcl_detect.studies.domains.rows import Sampler
from pcl_detect.studies.domains.settings import Search
from pcl_detect.studies.remembered import Logits, remembered


def run_grid(sampler: Sampler, memory: Path) -> Grid:
    return run_setups(
        setups_of(sampler.study),
        sampler.rows,
        lambda setup, rows: _trained(Bench(rows, sampler.study), setup, memory),
    )


def _trained(bench: Bench, setup: Setup, memory: Path) -> Models:
    def searched(search: Search) -> tuple[str, Logits, str]:
        key = bench.key(search)
        logits = remembered(memory, key, lambda _: bench.train(search))
        return key, logits, f"{search.key}={logits[CHOSEN].item():g}"

    baselines = bench.baselines(has_replies=setup.train == "post_reply")
    if RULE in baselines:
        # The rule reads replies, which only its own view has.
        baselines[RULE] = {part: baselines[RULE][part] for part in ("validation", setup.train)}
    trained = {name: searched(search) for name, search in bench.study.classical.items()}
    return trained | {name: (bench.key(None), logits, "") for name, logits in baselines.items()}
