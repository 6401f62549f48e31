"""Refuse bad params before any other stage runs, and write out the settings that each one reads.

A committee's members and the defaults are filled in, so a stage runs again only if its own change.
"""

from pathlib import Path

from pcl_detect.core.files import write_json
from pcl_detect.core.params import Params
from pcl_detect.pipeline.outputs import declared_outputs, refuse_foreign_files, refuse_table_in
from pcl_detect.training.fitting.entry_settings import corpora_of, feature_settings_of, settings_of
from stages.common import SETTINGS, not_written_by_stages, replacing, run


def plan(params: Params) -> None:
    outputs = declared_outputs(Path("dvc.yaml"), params.models)
    refuse_table_in(outputs, Path(params.corpus.path))
    # Each stage looks again before it replaces a folder, but that may be hours away.
    refuse_foreign_files(outputs, not_written_by_stages())
    with replacing(SETTINGS) as folder:
        corpora = {"corpora": corpora_of(params)} | params.model_dump(include={"download"})
        write_json(folder / "corpora.json", corpora)
        for name in params.models:
            params.check_committee(name)
            write_json(folder / name / "features.json", feature_settings_of(params, name))
            write_json(folder / name / "fit.json", settings_of(params, name))
            write_json(folder / name / "evaluate.json", {"hashed": params.model[name].hashed})


if __name__ == "__main__":
    run(plan)
