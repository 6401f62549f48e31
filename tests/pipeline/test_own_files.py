"""Nothing that a user made is lost to the pipeline, or misread by it."""

import hashlib
import json
import os
import re
import shlex
import shutil
import stat
from itertools import chain

import pandas as pd
import pytest
from ruamel.yaml import YAML
from support.command import pcl
from support.project import ROOT, Project

from pcl_detect.core.errors import PclError
from pcl_detect.corpora.download import rows_sha256
from pcl_detect.corpora.dpm import PARAGRAPHS, SPANS, read_dpm, without_disclaimer
from pcl_detect.corpora.leaks import leaks_of
from pcl_detect.corpora.schema import build_corpus
from pcl_detect.corpora.split import split_corpus
from pcl_detect.detector.folder import load_manifest
from pcl_detect.features.hub import load_tokenizer

FOREIGN = [
    "data/settings/mine.json",
    "data/features/svm/mine.txt",
    "data/corpora/old/comments.csv",
    "data/models/svm/mine.json",
    "plots/svm/ideas/draft.txt",
    "plots/svm/mine.png",
]
# Hidden, or named much like a detector's own files.
LOOKALIKES = [".notes.md", ".backup/detector.json", "tuned.safetensors", "tokenizer-notes.txt"]


def split(rows):
    return split_corpus(build_corpus(rows), share=0.2, split_seed=0, ratio=None, seed=1)


def rows(count, **columns):
    return [
        {"id": str(n), "text": f"Text {n}", "pcl": n % 2}
        | {name: value(n) for name, value in columns.items()}
        for n in range(count)
    ]


def save(project, names):
    for name in names:
        (project.root / name).parent.mkdir(exist_ok=True)
        (project.root / name).write_text("mine")


@pytest.mark.parametrize("command", [("repro",), ("exp", "run", "-S", "weighting=ins")])
def test_files_inside_outputs_are_named_and_kept(svm_project, command):
    save(svm_project, names := [*FOREIGN, *(f"data/models/svm/{name}" for name in LOOKALIKES)])
    save(svm_project, ["data/models/svm/.DS_Store"])
    svm_project.set({"model.svm.c": 3.0})
    output = svm_project.run("dvc", *command, fails=True)
    assert "data/own/" in output
    assert ".DS_Store" not in output
    for name in names:
        assert name in output
        assert (svm_project.root / name).read_text() == "mine"


def test_switching_or_mistyping_the_models_keeps_a_detector_and_a_note_in_it(tmp_path):
    project = Project.create(tmp_path / "project")
    project.run("dvc", "repro")
    project.commit()
    save(project, [note := "data/models/svm/notes.txt"])
    assert "'smv' is not one of" in project.run(
        "dvc", "exp", "run", "-S", "models=[smv]", fails=True
    )
    project.run("dvc", "exp", "run", "-S", "models=[naive_bayes]")
    assert (project.root / note).read_text() == "mine"
    assert load_manifest(project.root / "data/models/svm").kind == "classical"


def test_the_documented_clean_up_loses_no_detector_and_no_edit(svm_project):
    project, page = svm_project, (ROOT / "docs/pipeline.md").read_text()
    (clean,), (back,) = (
        re.findall(rf"^{start} [^#\n]*", page, re.M) for start in ("dvc gc", "git stash &&")
    )
    detector = project.root / "data/models/svm"
    digest = load_manifest(detector).digest
    shutil.rmtree(detector)
    project.run("dvc", "checkout")
    project.append("notes/README.md", "An edit of mine.")

    output = project.run("dvc", "exp", "run", "--name", "other", "-S", "models=[naive_bayes]")
    assert "`dvc checkout data/models/svm` brings it back" in output
    project.run(*shlex.split(clean), "--force")
    for command in back.split("&&"):
        project.run(*shlex.split(command))
    assert load_manifest(detector).digest == digest
    assert "An edit of mine." in project.run("git", "stash", "show", "--patch")
    project.run("dvc", "exp", "apply", "other")
    assert load_manifest(project.root / "data/models/naive_bayes").kind == "classical"


def test_git_sees_a_refused_value_of_the_same_length(svm_project):
    for _ in range(3):
        output = svm_project.run("dvc", "exp", "run", "-S", "weighting=isn", fails=True)
        assert "it is now in params.yaml" in output
        assert svm_project.run("git", "status", "--porcelain", "params.yaml").strip()
        svm_project.run("git", "restore", "params.yaml")
        assert "weighting: ens" in (svm_project.root / "params.yaml").read_text()


def test_a_private_table_enters_no_commit(svm_project, labelled_table):
    project, name = svm_project, "my [private] table.csv"
    labelled_table(200).to_csv(project.root / name, index=False)
    project.set({"corpus.source": "table", "corpus.path": name})
    assert "git now ignores it" in project.run("dvc", "exp", "run")
    project.commit()
    assert name not in project.run("git", "log", "--all", "--name-only", "--format=")
    assert "metrics/svm.json" in project.run("git", "show", "--name-only", "--format=")

    card = (project.root / "data/models/svm/README.md").read_text()
    digest = hashlib.sha256((project.root / name).read_bytes()).hexdigest()
    sizes = {
        k: len(v) for k, v in json.loads((project.root / "data/split.json").read_text()).items()
    }
    assert rf"my \[private\] table.csv, with SHA-256 `{digest}`" in card
    assert "in the column label" in card
    assert "{train} in train, {validation} in validation, {dev} in dev.".format(**sizes) in card


def test_dvc_sees_every_file_of_every_kind_of_detector(svm_project, tiny, phrases):
    released = [path.parent for path in ROOT.glob("tests/released/format_[24]/*/committee.json")]
    for folder in (tiny, phrases, *released):
        copy = shutil.copytree(folder, svm_project.root / "data/models" / folder.name)
        files = [copy / name for name in load_manifest(copy).files]
        assert svm_project.run("dvc", "check-ignore", *files, fails=True) == ""


@pytest.mark.parametrize(
    ("stage", "name"), [("train@svm", "data/models/svm/mine.json"), ("download", "data/raw/a.csv")]
)
def test_a_single_forced_stage_keeps_a_users_file_too(svm_project, stage, name):
    project = svm_project
    (mine := project.root / name).write_text("mine")
    assert name in project.run("dvc", "repro", "-f", "-s", stage, fails=True)
    assert mine.read_text() == "mine"


def test_no_folder_or_result_in_git_is_left_for_dvc_to_delete():
    for stage in YAML(typ="safe").load(ROOT / "dvc.yaml")["stages"].values():
        kinds = (stage.get("do", stage).get(kind, []) for kind in ("outs", "metrics", "plots"))
        for output in chain(*kinds):
            ((path, flags),) = output.items() if isinstance(output, dict) else [(output, {})]
            assert flags.get("persist") or ("." in path and path.startswith("data/")), path


def test_an_own_table_reaches_a_queued_experiment_and_the_remote_but_not_git(tmp_path, corpus):
    project = Project.create(tmp_path / "project")
    (own := project.root / "data/own").mkdir()
    for name in ("comments.csv", "private.csv"):
        corpus[["text", "pcl"]].to_csv(own / name, index=False, header=["text", "label"])
    project.set({"corpus.source": "table", "corpus.path": "data/own/comments.csv"})
    project.run("dvc", "add", "data/own/comments.csv")
    project.run("dvc", "remote", "add", "--default", "team", tmp_path / "remote")
    project.commit()
    assert project.run("git", "ls-files", "data/own").split() == ["data/own/comments.csv.dvc"]
    assert "is empty" not in project.run("dvc", "exp", "run", "--temp", "prepare")
    project.run("dvc", "push")
    sent = [path.read_bytes() for path in (tmp_path / "remote").rglob("*") if path.is_file()]
    assert (own / "comments.csv").read_bytes() in sent


def test_a_table_inside_an_output_is_refused_before_the_first_run(tmp_path, corpus):
    project = Project.create(tmp_path / "project")
    (project.root / "data/raw").mkdir()
    corpus[["text", "pcl"]].to_csv(table := project.root / "data/raw/val.csv")
    project.set({"corpus.source": "table", "corpus.path": "data/raw/val.csv"})
    assert "Move it to data/own/" in project.run("dvc", "repro", fails=True)
    assert table.exists()


def test_an_edited_card_is_copied_before_it_is_written_again(svm_project):
    project = svm_project
    assert "edits" not in project.stages("train")
    project.append("data/models/svm/README.md", "Good on appeals.\n")
    assert "notes/svm.md" in project.run("dvc", "repro", "train@svm")
    (kept,) = (project.root / "data/own/cards").iterdir()
    assert kept.read_text().endswith("Good on appeals.\n")


def test_a_table_with_windows_line_ends_is_fresh_in_a_clone(tmp_path, corpus):
    project = Project.create(tmp_path / "project")
    table = corpus[["text", "pcl"]].rename(columns={"pcl": "label"})
    table.to_csv(project.root / "mine.csv", index=False, lineterminator="\r\n")
    project.commit()
    project.run("git", "-c", "core.autocrlf=true", "clone", ".", tmp_path / "clone")
    for name in ("mine.csv", "stages/fit.py"):
        assert (tmp_path / "clone" / name).read_bytes() == (project.root / name).read_bytes()


def test_every_file_of_a_detector_is_as_readable_as_any_new_file(tiny):
    os.umask(mask := os.umask(0))
    assert {stat.S_IMODE(path.stat().st_mode) for path in tiny.iterdir()} == {0o666 & ~mask}


def test_a_tokenizer_without_its_files_is_refused(encoders, tmp_path):
    shutil.copy(encoders["bert"] / "config.json", tmp_path)
    with pytest.raises(PclError, match="no vocabulary"):
        load_tokenizer(str(tmp_path))


def test_a_missing_detector_says_how_to_get_one(tmp_path):
    (tmp_path / "draft.txt").write_text("Some text.")
    assert "`dvc repro` trains" in pcl("predict", tmp_path / "draft.txt", "--model", tmp_path / "x")


def test_one_group_without_a_positive_does_not_stop_the_split():
    alone = {"id": "x", "text": "Alone", "pcl": 0, "group": "x"}
    assert "x" in set(split([*rows(200, group=lambda n: str(n // 10)), alone]).train["id"])


def test_leaks_are_counted():
    side = {"split": lambda n: "train" if n < 80 else "dev"}
    assert leaks_of(split(rows(100, **side))) == []
    for column, phrase in (("text", "the same text"), ("group", "a group in common")):
        parts = split(rows(100, **side, **{column: lambda n: f"Text {n % 93}"}))
        counts = [int(leak.split()[0]) for leak in leaks_of(parts) if phrase in leak]
        assert (sum(counts), len(counts)) == (7, len(leaks_of(parts)))


def test_a_copy_of_the_news_corpus_may_name_its_columns(tmp_path, corpus):
    folder = shutil.copytree(ROOT / "sample/dpm", tmp_path / "copy")
    for name, width in ((PARAGRAPHS, 6), (SPANS, 10)):
        plain = (folder / name).read_bytes()
        header = "\t".join(["par_id", *"abcdefghi"][:width])
        (folder / name).write_text(f"{header}\n{without_disclaimer(plain)}\n", "utf-8")
        assert rows_sha256((folder / name).read_bytes()) == rows_sha256(plain)
    pd.testing.assert_frame_equal(read_dpm(folder), corpus)

    with (folder / SPANS).open("a") as end:
        end.write("\t".join("1abcdefghi") + "\n")
    with pytest.raises(PclError, match="offset"):
        read_dpm(folder)
