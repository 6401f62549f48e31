"""Whatever names code must name all of it, or stale results would look fresh."""

import pytest
from ruamel.yaml import YAML
from support.imports import imported
from support.project import ROOT

from pcl_detect.features import trunk
from pcl_detect.training.fitting import fit

PACKAGE = ROOT / "src/pcl_detect"
STAGES = {
    name: stage.get("do", stage)
    for name, stage in YAML(typ="safe").load(ROOT / "dvc.yaml")["stages"].items()
}
# They say where files lie and guard the user's own, which can stop a stage but not change it.
GUARDS = [ROOT / "stages/common.py", ROOT / "stages/__init__.py", PACKAGE / "pipeline"]


def deps_of(stage):
    return [ROOT / path for path in STAGES[stage]["deps"]]


def outside(files, paths):
    return sorted(file for file in files if not any(map(file.is_relative_to, paths)))


@pytest.mark.parametrize("name", STAGES)
def test_a_stage_depends_on_the_code_that_it_imports(name):
    # What `plan` works out reaches the others in its files, and only `prepare` reads a table.
    skipped = [*GUARDS, PACKAGE / "training/fitting/entry_settings.py"]
    skipped += [] if name == "prepare" else [PACKAGE / "tables"]
    starts = [ROOT / f"stages/{name}.py"]
    if name == "fit":
        starts += PACKAGE.glob("training/*/fit.py")
    used = {file for start in starts for file in (start, *imported(start, skipped))}
    # A module's data, such as the probes, lies beside it.
    used |= {data for file in used for data in file.parent.glob("*.yaml")}
    assert outside(used, deps_of(name)) == []
    assert [path for path in deps_of(name) if "src" in path.parts and not path.exists()] == []


@pytest.mark.parametrize(
    "package", ["cli", "documents", "predicting", "prevalence", "reports", "server", "teaching"]
)
def test_no_result_depends_on_the_code_that_only_uses_detectors(package):
    assert (PACKAGE / package).is_dir()
    for stage in STAGES:
        assert not any(path.is_relative_to(PACKAGE / package) for path in deps_of(stage))


def test_a_checkpoint_is_keyed_by_the_packages_that_fit_depends_on():
    packages = {path for path in deps_of("fit") if path.is_relative_to(PACKAGE) and path.is_dir()}
    assert set(fit.CODE) == packages


def test_the_states_are_keyed_by_all_the_code_that_encodes():
    start = PACKAGE / "features/trunk.py"
    assert (
        outside(
            {start, *imported(start, [PACKAGE / "core", start.with_name("__init__.py")])},
            trunk.CODE,
        )
        == []
    )
