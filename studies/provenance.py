"""Which params and code made each row of a study's results.

A row's `hash` is the key of its run. That key also covers the rows that the run read, so it cannot
be worked out again without the corpora. Each study therefore keeps `<study>/provenance.csv`, which
gives for every such hash a second one that needs no data: that of the params and code alone.
"""

from pathlib import Path

import pandas as pd

import pcl_detect
from pcl_detect.core.checkpoints import fingerprint
from pcl_detect.training.experiment import key_of
from studies.results import record_rows, recorded_rows, result_file

_STUDIES = Path(__file__).parent
_PACKAGE = Path(pcl_detect.__file__).parent
# They show results, and can change none.
_PRESENTATION = ("page.py", "plots.py", "figures.py")


def _hash_of_code(study: str) -> str:
    """The code that chooses a study's rows and scores them. `key_of` adds the code that trains."""
    files = [_STUDIES / "recipes.py", _STUDIES / "scores.py"]
    files += [
        _PACKAGE / "training/plan.py",
        _PACKAGE / "core/text.py",
        _PACKAGE / "detector/committee.py",
    ]
    for folder in (_STUDIES / study, _PACKAGE / "corpora", _PACKAGE / "evaluation"):
        files += sorted(file for file in folder.glob("*.py") if file.name not in _PRESENTATION)
    return fingerprint(None, files)


# Hashed on import, so that a file edited during a long run is not taken for the code that ran.
_CODE = {study: _hash_of_code(study) for study in ("semeval", "domains")}


def params_and_code_hash(study: str, plain_params: object) -> str:
    return key_of([plain_params, _CODE[study]])


def record_provenance(study: str, corpus: str, run_hash: str, params_and_code: str) -> None:
    """Call it once the run's rows are recorded, so that it never vouches for older ones."""
    row = {"hash": run_hash, "params_and_code": params_and_code, "corpus": corpus}
    record_rows(f"{study}/provenance", pd.DataFrame([row]), key=["hash"])


def runs_made_with(study: str, corpus: str, params_and_code: set[str]) -> set[str]:
    """The hashes of the runs whose rows were last recorded under any of these params and code."""
    name = f"{study}/provenance"
    if not result_file(name).exists():
        return set()
    runs = recorded_rows(name, corpus)
    return set(runs.loc[runs["params_and_code"].isin(params_and_code), "hash"])
