"""`pcl compare`, on simulated predictions."""

import re
import shlex

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import average_precision_score, f1_score
from support.command import pcl
from support.project import Project

from pcl_detect.core.labels import CATEGORIES, LABELS
from pcl_detect.evaluation.comparison import compare_predictions
from pcl_detect.evaluation.gold import gold_table
from pcl_detect.evaluation.results import write_results


def simulated(seed, skills, labels=("pcl",), articles=100):
    """Gold and each model's answers. An article's three rows share their label and most errors."""
    random = np.random.default_rng(seed)
    group = np.repeat(np.arange(articles), 3)
    gold = pd.DataFrame({"id": [f"{row:04d}" for row in range(len(group))], "group": group})
    models = [gold[["id"]].copy() for _ in skills]
    for label in labels:
        gold[label] = (random.random(articles) < 0.3).astype(int)[group]
        difficulty = random.normal(0, 0.7, articles)[group]
        for answers, skill in zip(models, skills, strict=True):
            error = random.normal(0, 0.7, articles)[group] + random.normal(0, 0.2, len(group))
            raw = skill * (gold[label] - 0.5) + difficulty + error
            answers[label], answers[f"{label}_score"] = (raw > 0).astype(int), expit(raw).round(6)
    return gold, *models


def verdicts(skills, runs):
    comparisons = (compare_predictions(*simulated(seed, skills)) for seed in range(runs))
    return pd.DataFrame(
        {name: change.test.verdict for name, change in each.changes.items()} for each in comparisons
    )


def test_equally_good_models_differ_about_one_time_in_twenty():
    alarms = (verdicts([1.5, 1.5], 200) != "within noise").mean()
    assert alarms.between(0.015, 0.09).all(), alarms


def test_a_real_gap_is_found():
    assert (verdicts([1.0, 2.5], 20)["pcl.average_precision"] == "better").mean() >= 0.9


def test_figures_and_row_counts_match_a_direct_count():
    gold, old, new = simulated(0, [1, 2], LABELS)
    found, names = compare_predictions(gold, old, new), list(CATEGORIES)
    ranking, categories = (
        found.changes[m] for m in ("pcl.average_precision", "categories.macro_f1")
    )
    assert ranking.old == pytest.approx(average_precision_score(gold["pcl"], old["pcl_score"]))
    assert categories.new == pytest.approx(f1_score(gold[names], new[names], average="macro"))
    changed = old["pcl"] != new["pcl"]
    assert found.fixed["pcl"] == (changed & (new["pcl"] == gold["pcl"])).sum()
    assert found.broken["pcl"] == (changed & (old["pcl"] == gold["pcl"])).sum()


def test_only_average_precision_makes_a_change_worse():
    gold, good, bad = simulated(0, [3, 0.5], LABELS)
    never_flags = compare_predictions(gold, good, good.assign(pcl=0))
    assert never_flags.changes["pcl.f1"].test.verdict == "worse"
    assert not never_flags.is_worse
    assert compare_predictions(gold, good, bad).is_worse
    assert compare_predictions(gold, good, bad.drop(columns=["pcl", "pcl_score"])).is_worse


def test_the_gold_table_holds_no_text(parts):
    table = gold_table(parts.dev.assign(group=parts.dev["text"]))
    assert list(table) == ["id", "group", *LABELS]
    assert table.drop(columns="id").dtypes.map(pd.api.types.is_integer_dtype).all()


@pytest.fixture
def history(tmp_path, monkeypatch):
    """A project in a subfolder of a repository. HEAD has a good model, the workspace a bad one."""
    gold, good, bad = simulated(0, [3, 0.5])
    repository, root = Project(tmp_path), tmp_path / "project"
    (root / ".dvc").mkdir(parents=True)
    repository.run("git", "init", "--quiet")
    write_results(root / "metrics/predictions/svm.csv", good)
    repository.commit()
    write_results(root / "metrics/gold.csv", gold)
    repository.commit()
    write_results(root / "metrics/predictions/svm.csv", bad)
    write_results(root / "metrics/predictions/a|b.csv", good[::-1])
    monkeypatch.chdir(root / "metrics")
    return root / "metrics"


def test_the_command_reports_and_fails_only_when_asked(history, capsys):
    assert pcl("compare", "HEAD") is None
    shown = capsys.readouterr().out
    assert "From HEAD to workspace, on 300 rows" in shown
    assert "not the training seed" in shown
    assert "a|b is left out. HEAD has no a|b, only svm." in shown
    assert "worse for svm" in pcl("compare", "HEAD", "--fail-if-worse")
    assert pcl("compare", "workspace", "HEAD", "--fail-if-worse") is None


def test_a_model_that_was_not_rerun_gets_one_line(history, capsys):
    write_results(history / "predictions/same.csv", simulated(0, [3])[1])
    Project(history).commit()
    write_results(history / "predictions/svm.csv", simulated(0, [3, 2])[2])
    for options in ([], ["--md"], ["--model", "same", "--rows", "--fail-if-worse"]):
        assert pcl("compare", "HEAD", *options) is None
        shown = capsys.readouterr().out
        (line,) = [line for line in shown.splitlines() if "same:" in line or "same " in line]
        assert line.startswith("same: not rerun")
        assert ("pcl.f1" in shown) == ("same" not in options)


def test_rows_are_matched_by_id_and_names_stay_text_in_markdown(history, capsys):
    # The first commit has no gold labels of its own.
    assert pcl("compare", "HEAD~", "--model", "svm:a|b", "--md") is None
    lines = capsys.readouterr().out.splitlines()
    changes = [line for line in lines if line.startswith(r"| svm:a\|b | pcl.")]
    assert len(changes) == 4
    assert all(line.endswith("+0.0000 to +0.0000 | within noise |") for line in changes)


@pytest.mark.parametrize(
    ("file", "damage", "message"),
    [
        ("gold.csv", lambda text: text.replace(",0\n", ",1\n", 1), "different rows or labels"),
        ("predictions/svm.csv", lambda text: text.replace("0001", "1"), "on other rows"),
        ("predictions/svm.csv", lambda text: text.replace("0001", "0002"), "distinct ids"),
        ("predictions/svm.csv", lambda text: "<<<<<<< HEAD\n" + text, "is damaged"),
        ("predictions/svm.csv", lambda text: text[:-9], "is damaged"),
        ("predictions/svm.csv", lambda text: "", "is damaged"),
    ],
)
def test_what_cannot_be_compared_is_refused_with_its_cause(history, file, damage, message):
    (history / file).write_text(damage((history / file).read_text()))
    assert message in pcl("compare", "HEAD")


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
    assert "has metrics/gold.csv" in pcl("compare", "HEAD~", "HEAD~")
    monkeypatch.chdir(history.parents[1])
    assert "not inside of a DVC repository" in pcl("compare", "HEAD")
