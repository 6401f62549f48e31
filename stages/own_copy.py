"""Look after the user's own files, on every run and before anything is deleted."""

from pathlib import Path

from pcl_detect.core.params import Params
from pcl_detect.corpora.download import copy_key, pins_of
from pcl_detect.pipeline.outputs import (
    declared_outputs,
    keep_edited_card,
    refuse_foreign_files,
    refuse_table_in,
)
from pcl_detect.training.entry_settings import corpora_of
from stages.common import MODELS, mark_checked, run
from stages.download import foreign_patterns


def own_copy(params: Params) -> None:
    outputs = declared_outputs(Path("dvc.yaml"), params.models)
    refuse_table_in(outputs, Path(params.corpus.path))
    refuse_foreign_files(outputs, foreign_patterns(params))
    for name in params.models:
        keep_edited_card(MODELS / name / "README.md")
    pinned = pins_of(params, corpora_of(params))
    mark_checked("own_copy", " ".join(copy_key(pins, corpus) for corpus, pins in pinned.items()))


if __name__ == "__main__":
    run(own_copy)
