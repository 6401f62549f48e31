"""The light install: which libraries it has, and what it says when it lacks one."""

import json
import sys
import tomllib
from importlib.metadata import packages_distributions

import grimp
import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from support.project import ROOT, Project

from pcl_detect.core.errors import OPTIONAL_LIBRARIES, PclError, naming_missing_libraries

EXPORT = ROOT / "tests/released/format_2/export"


def requirements(folder):
    listed = tomllib.loads((folder / "pyproject.toml").read_text())["project"]["dependencies"]
    return {canonicalize_name(Requirement(each).name): each for each in listed}


def imported_libraries():
    graph = grimp.build_graph("pcl_detect", include_external_packages=True, cache_dir=None)
    return {name.partition(".")[0] for name in graph.modules} - {
        *sys.stdlib_module_names,
        "pcl_detect",
    }


def test_a_library_is_in_the_light_install_or_its_absence_is_explained():
    light, full = requirements(ROOT / "light"), requirements(ROOT)
    assert light.items() <= full.items()
    owners = packages_distributions()
    # FastAPI brings these two.
    brought = {*light, "starlette", "anyio"}
    lacking = {
        library
        for library in imported_libraries()
        if brought.isdisjoint(map(canonicalize_name, owners[library]))
    }
    assert lacking == set(OPTIONAL_LIBRARIES) - set(light)


def test_the_absence_of_any_other_module_stays_a_bug():
    with pytest.raises(ModuleNotFoundError), naming_missing_libraries():
        raise ModuleNotFoundError(name="pcl_detect.nothing")
    with pytest.raises(PclError, match="pip install scikit-learn"), naming_missing_libraries():
        raise ModuleNotFoundError(name="sklearn.svm")


WITHOUT_LIBRARIES = """
import json, sys
lacking, commands = map(json.loads, sys.argv[1:])
sys.modules.update(dict.fromkeys(lacking))
sys.path.append({tests!r})
from support.command import pcl
from pcl_detect import Detector
from pcl_detect.server.app import create_app
create_app(Detector.load({export!r}))
print(json.dumps([pcl(*command) for command in commands]))
"""


def test_commands_work_without_the_optional_libraries_or_say_what_to_install(tmp_path):
    (tmp_path / "draft.md").write_text("These poor souls just need our help.")
    released, export = ROOT / "tests/released", ("--model", EXPORT)
    scored, done = released / "labels/scored.csv", released / "labels/done.xlsx"
    phrases, labels = released / "format_3/export", (f"Line {n},{n % 2}\n" for n in range(20))
    (tmp_path / "labels.csv").write_text("".join(["text,label\n", *labels]))
    outcomes = {
        ("predict", "draft.md", *export, "-o", "scored.xlsx"): None,
        ("check", "draft.md", *export, "--threshold", 0, "--format", "sarif"): 1,
        ("check", "draft.md", *export, "--threshold", 0, "--verdicts", "v.csv", "--accept"): None,
        ("explain", ROOT / "tests/documents/saved/appeal.pdf", *export, "-o", "page.html"): None,
        ("sample", scored, "--size", 10, "-o", "todo.xlsx"): None,
        ("prevalence", scored, "--labels", done): None,
        ("predict", "draft.md", "--model", released / "format_1/tiny"): "needs torch",
        ("predict", "draft.md", "--model", released / "format_1/svm"): "install scikit-learn",
        ("predict", "draft.md", *export, "--scheduler", "tcp://127.0.0.1:1"): "dask[distributed]",
        ("prevalence", scored, "--labels", done, "--plot", "p.png"): "install matplotlib",
        ("export", released / "format_1/tiny", "-o", "exported"): "the full install",
        ("init", "project"): "the full install",
        ("train", "labels.csv", "--from", phrases, "--try", "draft.md", "-o", "taught"): None,
        ("predict", "draft.md", "--model", "taught", "-o", "taught.csv"): None,
        ("predict", "draft.md", *export, "-o", "scored.parquet"): "install pyarrow",
    }
    script = WITHOUT_LIBRARIES.format(tests=str(ROOT / "tests"), export=str(EXPORT))
    lacking = sorted(set(OPTIONAL_LIBRARIES) - set(requirements(ROOT / "light")))
    given = json.dumps(lacking), json.dumps(list(outcomes), default=str)
    output = Project(tmp_path).run(sys.executable, "-c", script, *given)
    ended = json.loads(next(line for line in output.splitlines() if line.startswith("[null")))
    for (command, expected), end in zip(outcomes.items(), ended, strict=True):
        assert expected in end if isinstance(expected, str) else end == expected, command
