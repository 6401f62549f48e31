"""`pcl compare`, on simulated predictions."""

import re
import shlex

import pandas as pd
import pytest
from sklearn.metrics import average_precision_score
from support.command import pcl
from support.project import Project
from support.scored import simulated

from pcl_detect.core.labels import LABELS
from pcl_detect.evaluation.gold import gold_table
from pcl_detect.evaluation.results import write_results
from pcl_detect.evaluation.scored_rows import as_table


def save(path, held_out, dev=None):
    write_results(path, as_table({"held_out": held_out, "dev": dev or held_out}))


def test_the_gold_table_holds_no_text(parts):
    table = gold_table(parts.dev.assign(group=parts.dev["text"]))
    assert list(table) == ["id", "group", *LABELS]
    assert table.drop(columns="id").dtypes.map(pd.api.types.is_integer_dtype).all()


@pytest.fixture
def history(tmp_path, monkeypatch):
    """A project in a subfolder of a repository. HEAD has a good model, the workspace a bad one.

    The two commits before HEAD have only the predictions that earlier releases kept, and the
    first has no gold labels either.
    """
    good, bad = simulated(0, [3, 0.5])
    repository, root = Project(tmp_path), tmp_path / "project"
    (root / ".dvc").mkdir(parents=True)
    repository.run("git", "init", "--quiet")
    predictions = good.first.drop(columns="pcl_untuned").reset_index()
    write_results(root / "metrics/predictions/svm.csv", predictions)
    repository.commit()
    write_results(root / "metrics/gold.csv", good.gold.reset_index())
    repository.commit()
    save(root / "metrics/scored/svm.csv", good)
    repository.commit()
    save(root / "metrics/scored/svm.csv", bad)
    save(root / "metrics/scored/a|b.csv", good.only(good.gold.index[::-1]))
    monkeypatch.chdir(root / "metrics")
    return root / "metrics"


def test_the_command_reports_and_fails_only_when_asked(history, capsys):
    assert pcl("compare", "HEAD") is None
    shown = capsys.readouterr().out
    assert "From HEAD to workspace" in shown
    assert "pcl.f1_untuned" in shown
    assert "svm: one seed, so the intervals cover the rows and not the training seed" in shown
    assert "a|b is left out. HEAD has no a|b, only svm." in shown
    assert "worse for svm" in pcl("compare", "HEAD", "--fail-if-worse")
    assert pcl("compare", "workspace", "HEAD", "--fail-if-worse") is None


def test_the_verdict_and_the_gate_follow_the_held_out_rows_whatever_dev_says(history, capsys):
    good, bad = simulated(0, [3, 0.5])
    save(history / "scored/svm.csv", held_out=good, dev=bad)
    assert pcl("compare", "HEAD", "--fail-if-worse", "--md") is None
    (line,) = re.findall(r".* pcl.average_precision .*", capsys.readouterr().out)
    *_, verdict, dev_old, dev_new, _ = (cell.strip() for cell in line.strip("|").split("|"))
    assert verdict == "within noise"
    assert float(dev_new) < float(dev_old) - 0.2
    save(history / "scored/svm.csv", held_out=bad, dev=good)
    assert "worse for svm" in pcl("compare", "HEAD", "--fail-if-worse")


def test_a_model_without_common_held_out_rows_gets_no_verdict_and_passes_no_gate(history, capsys):
    good, better = simulated(0, [3, 4])
    save(history / "scored/svm.csv", better.only(better.gold.index[:150]), better)
    for old, reason in (("HEAD", "hold out different rows"), ("HEAD~", "does not have its held")):
        assert pcl("compare", old) is None
        assert pcl("compare", old, "--fail-if-worse") == 2
        shown = capsys.readouterr()
        assert reason in shown.out
        assert "no verdict on svm" in shown.err
        ranking = average_precision_score(good.gold["pcl"], good.first["pcl_score"])
        assert re.search(rf"pcl.average_precision +not judged +{ranking:.4f}", shown.out)


def test_models_that_were_not_rerun_share_one_line(history, capsys):
    good, other = simulated(0, [3, 2])
    save(history / "scored/same.csv", good)
    Project(history).commit()
    save(history / "scored/svm.csv", other)
    for options in ([], ["--md"]):
        assert pcl("compare", "HEAD", *options) is None
        lines = capsys.readouterr().out.replace("\\", "").splitlines()
        assert [line for line in lines if "same" in line or "a|b" in line] == [
            "Not rerun, or reached by no change: a|b, same."
        ]
    assert pcl("compare", "HEAD", "--model", "same", "--rows", "--fail-if-worse") is None
    assert "pcl.f1" not in capsys.readouterr().out


def test_a_release_that_only_adds_the_scored_rows_has_rerun_nothing(history, capsys):
    assert pcl("compare", "HEAD~", "HEAD", "--fail-if-worse") is None
    assert "Not rerun, or reached by no change: svm." in capsys.readouterr().out


def test_rows_are_matched_by_id_and_names_stay_text_in_markdown(history, capsys):
    for old, count, verdict in (("HEAD", 5, "within noise"), ("HEAD~2", 4, "not judged")):
        assert pcl("compare", old, "--model", "svm:a|b", "--md") is None
        lines = capsys.readouterr().out.splitlines()
        changes = [line for line in lines if line.startswith(r"| svm:a\|b | pcl.")]
        assert len(changes) == count
        assert all(verdict in line and line.endswith("+0.0000 to +0.0000 |") for line in changes)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text.replace(",0000,1,", ",0000,0,"), "different rows or labels"),
        (lambda text: text.replace(",0001,", ",1,"), "different rows or labels"),
        (lambda text: text.replace(",0001,", ",0002,"), "distinct ids"),
        (lambda text: text.replace(",0000,1,", ",0000,2,"), "labels that are 0 or 1"),
        (lambda text: "<<<<<<< HEAD\n" + text, "is damaged"),
        (lambda text: text[:-9], "is damaged"),
        (lambda text: text[:-9] + "\n", "is damaged"),
        (lambda text: "", "is damaged"),
    ],
)
def test_what_cannot_be_compared_is_refused_with_its_cause(history, damage, message):
    (file := history / "scored/svm.csv").write_text(damage(file.read_text()))
    assert message in pcl("compare", "HEAD")


@pytest.mark.parametrize(
    ("old", "new", "message"), [("0001", "1", "on other rows"), ("0001", "0002", "distinct ids")]
)
def test_an_earlier_releases_predictions_must_fit_their_labels(history, old, new, message):
    (history / "scored/svm.csv").unlink()
    (file := history / "predictions/svm.csv").write_text(file.read_text().replace(old, new, 1))
    assert message in pcl("compare", "HEAD", "--model", "svm")


@pytest.mark.parametrize("name", ["trunk", "origin/trunk", "HEAD~"])
def test_a_gate_in_a_shallow_clone_exits_2_and_says_how_to_fetch(
    history, monkeypatch, capsys, name
):
    origin = Project(history.parents[1])
    origin.run("git", "branch", "trunk")
    origin.commit()
    origin.run("git", "clone", "--depth=1", origin.root.as_uri(), "clone")
    (root := origin.root / "clone/project/.dvc").mkdir()
    monkeypatch.chdir(root.parent)
    assert pcl("compare", name, "--fail-if-worse") == 2
    Project(root.parent).run(*shlex.split(re.findall("`(git .*)`", capsys.readouterr().err)[0]))
    assert "worse for svm" in pcl("compare", name, "--fail-if-worse")


def test_unknown_names_and_places_are_refused(history, monkeypatch):
    assert "Cannot read mian" in pcl("compare", "mian")
    assert "has no svn, only svm" in pcl("compare", "HEAD", "--model", "svn")
    assert "has metrics/gold.csv" in pcl("compare", "HEAD~2", "HEAD~2")
    monkeypatch.chdir(history.parents[1])
    assert "not inside of a DVC repository" in pcl("compare", "HEAD")
