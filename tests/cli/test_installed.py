"""The package as users install it, away from the checkout."""

import shutil
import sys
import zipfile

import pandas as pd
import pytest
from support.command import pcl
from support.project import ROOT, Project

PIP = (sys.executable, "-m", "pip", "--isolated", "--disable-pip-version-check")
OFFLINE = ("--no-index", "--no-deps", "--no-build-isolation", "--no-cache-dir")


@pytest.mark.parametrize("form", ["wheel", "git"])
def test_init_repro_and_predict_work_from_an_installation(tmp_path, form):
    left_out = shutil.ignore_patterns(
        ".git", ".venv", ".light", ".dvc", ".checkpoints", "data", "demo", ".*_cache"
    )
    source = Project(shutil.copytree(ROOT, tmp_path / "source", ignore=left_out))
    (source.root / "data").mkdir()
    shutil.copy(ROOT / "data/README.md", source.root / "data")
    if form == "wheel":
        source.run(*PIP, "wheel", *OFFLINE, "--wheel-dir", tmp_path, ".")
        (package,) = tmp_path.glob("*.whl")
    else:
        source.run("git", "init", "--quiet")
        source.commit()
        package = f"git+{source.root.as_uri()}"
    outside, site = Project(tmp_path), tmp_path / "site"
    outside.run(*PIP, "install", *OFFLINE, "--target", site, package)
    shutil.rmtree(source.root)

    env = {"PYTHONPATH": str(site)}
    where = "from pcl_detect.pipeline.init import TEMPLATE; print(TEMPLATE)"
    assert outside.run(sys.executable, "-c", where, env=env).startswith(str(site.resolve()))
    outside.run(site / "bin/pcl", "init", "project", "--models", "svm", env=env)
    project = Project(tmp_path / "project")
    assert (project.root / "dvc.yaml").read_bytes() == (ROOT / "dvc.yaml").read_bytes()
    project.run("dvc", "repro", *(["train"] if form == "git" else []), env=env)
    arguments = ("sample/dpm/task4_test.tsv", "--model", "data/models/svm", "-o")
    project.run(site / "bin/pcl", "predict", *arguments, "out.csv", env=env)
    project.run(site / "bin/pcl", "explain", *arguments, "page.html", env=env)
    assert pd.read_csv(project.root / "out.csv")["pcl_score"].between(0, 1).sum() == 12


def test_both_wheels_hold_the_whole_package_at_one_version(tmp_path):
    package, versions = ROOT / "src/pcl_detect", set()
    files = (path for path in package.rglob("*") if path.is_file())
    expected = {p.relative_to(ROOT / "src").as_posix() for p in files if p.suffix != ".pyc"}
    for name, source in (("full", ROOT), ("light", ROOT / "light")):
        # Given no target, it builds the wheel from the sdist.
        target = ["--wheel"] if name == "full" else []
        Project(source).run(sys.executable, "-m", "build", *target, "-nxo", tmp_path / name)
        (wheel,) = (tmp_path / name).glob("*.whl")
        versions.add(wheel.name.split("-")[1])
        held = zipfile.ZipFile(wheel).namelist()
        assert {
            path for path in held if "/_project/" not in path and "-info/" not in path
        } == expected
    assert len(versions) == 1


def test_init_refuses_a_used_folder_and_an_unknown_model(tmp_path):
    assert "'svn' is not one of svm" in pcl("init", tmp_path, "--models", "svn")
    (tmp_path / "mine.txt").write_text("kept")
    assert "not empty" in pcl("init", tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["mine.txt"]
