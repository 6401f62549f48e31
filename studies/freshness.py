"""Whether the studies' results are of today's params and code. It needs neither torch nor data."""

from collections.abc import Iterator
from pathlib import Path

from pcl_detect.core.params import Params
from studies.domains import settings as domains
from studies.provenance import runs_made_with
from studies.results import recorded_rows, result_file
from studies.semeval import settings as semeval

# The files whose rows each come from a run. A study's other files are worked out beside these.
_FILES_OF_CELLS = {
    "semeval": ("semeval", "semeval/variations"),
    "domains": ("domains", "domains/few_shot", "domains/truncated"),
}


def study_results(params: Params) -> Iterator[tuple[Path, bool]]:
    """Each study's main result file, and whether all its cells are of today's params and code.

    Only the rows of `corpus.source` count, and a study that has none is left out.
    """
    corpus = params.corpus.source
    for study in _FILES_OF_CELLS:
        if recorded := _recorded_runs(study, corpus):
            current = runs_made_with(study, corpus, _todays_hashes(study, params))
            yield result_file(study), recorded <= current


def _recorded_runs(study: str, corpus: str) -> set[str]:
    hashes: set[str] = set()
    for name in _FILES_OF_CELLS[study]:
        if result_file(name).exists():
            # A baseline trains nothing, and its row has no hash.
            hashes.update(recorded_rows(name, corpus)["hash"].dropna())
    return hashes


def _todays_hashes(study: str, params: Params) -> set[str]:
    if study == "semeval":
        return {semeval.load_settings(params).params_and_code()}
    settings = domains.load_settings(params)
    if domains.GENERAL not in params.model:
        return {settings.params_and_code()}
    return {settings.params_and_code(), settings.general_params_and_code()}
