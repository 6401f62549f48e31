"""`pcl compare`, on simulated answers and on what earlier releases stored."""

import re
import shlex
import shutil
from pathlib import Path

import pandas as pd
import pytest
from matplotlib.figure import Figure
from sklearn.metrics import average_precision_score
from support.command import pcl
from support.project import ROOT, Project
from support.scored import simulated

from pcl_detect.core.files import read_json, write_json
from pcl_detect.core.labels import LABELS
from pcl_detect.core.params import load_params
from pcl_detect.evaluation.gold import gold_table
from pcl_detect.evaluation.results import write_results
from pcl_detect.evaluation.scored_rows import ScoredRows, as_table
from pcl_detect.training.plan import params_behind

RELEASED = ROOT / "tests/released/format_4/project"
RANKING = "validation.pcl.average_precision"


def save(project, model, held_out, dev=None):
    """Writes what `evaluate` would, for the project's present params."""
    metrics = project.root / "metrics"
    table = as_table({"held_out": held_out, "dev": dev or held_out})
    write_results(metrics / f"scored/{model}.csv", table)
    params = params_behind(load_params(project.root / "params.yaml"), model)
    write_json(metrics / f"details/{model}.json", {"params": params})


def cells(markdown, start):
    """The cells of each table row that starts so."""
    lines = (line for line in markdown.splitlines() if line.startswith(f"| {start}"))
    return [[cell.strip() for cell in re.split(r"(?<!\\)\|", line)[1:-1]] for line in lines]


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
    repository, project = Project(tmp_path), Project(tmp_path / "project")
    (project.root / ".dvc").mkdir(parents=True)
    shutil.copy(RELEASED / "params.yaml", project.root)
    project.set({"models": ["svm"]})
    repository.run("git", "init", "--quiet")
    predictions = good.first.drop(columns="pcl_untuned").reset_index()
    write_results(project.root / "metrics/predictions/svm.csv", predictions)
    repository.commit()
    write_results(project.root / "metrics/gold.csv", good.gold.drop(columns="key").reset_index())
    repository.commit()
    save(project, "svm", good)
    repository.commit()
    project.set({"model.svm.c": 3})
    save(project, "svm", bad)
    monkeypatch.chdir(project.root / "metrics")
    return project


@pytest.fixture
def released(tmp_path, monkeypatch):
    project = Project(shutil.copytree(RELEASED, tmp_path / "project"))
    (project.root / ".dvc").mkdir()
    project.run("git", "init", "--quiet")
    project.commit()
    monkeypatch.chdir(project.root)
    return project


def test_the_command_reports_and_fails_only_when_asked(history, capsys):
    assert pcl("compare", "HEAD") is None
    shown = capsys.readouterr().out
    assert "From HEAD to workspace" in shown
    assert "svm: one seed, so the intervals cover the rows and not the training seed" in shown
    assert "share: all 300 validation rows, and all 300 dev rows." in shown
    assert "worse for svm" in pcl("compare", "HEAD", "--fail-if-worse")
    assert pcl("compare", "workspace", "HEAD", "--fail-if-worse") is None


def test_a_review_shows_the_params_verdict_and_headline_and_folds_the_rest(history, capsys):
    history.set({"model.bert.epochs": 9, "corpus.missing": ["<b>|"]})
    save(history, "svm", simulated(0, [3, 0.5])[1])
    assert pcl("compare", "HEAD", "--md") is None
    visible, folded = capsys.readouterr().out.split("<details>")
    assert cells(visible, "model.") == [["model.svm.c", "0.1", "3.0"]]
    assert cells(visible, "corpus.") == [["corpus.missing", r"\[\]", r"\[\<b\>\|\]"]]
    assert "**By average precision on the validation rows, svm is worse.**" in visible
    metrics = [row[1] for row in cells(visible, "svm")]
    assert metrics == [RANKING, "validation.pcl.f1", "validation.pcl.f1_untuned"]
    assert {"validation.pcl.recall", "dev.pcl.f1"} < {row[1] for row in cells(folded, "svm")}
    assert folded.endswith("\n\n</details>\n")


def test_only_validation_average_precision_decides(history, capsys):
    good, bad = simulated(0, [3, 0.5])
    save(history, "svm", ScoredRows(good.gold, {1: good.first.assign(pcl=0)}), dev=bad)
    assert pcl("compare", "HEAD", "--fail-if-worse", "--md") is None
    rows = {row[1]: row[2:] for row in cells(capsys.readouterr().out, "svm")}
    assert rows[RANKING][-1] == "within noise"
    assert rows["validation.pcl.f1"][-1] == "worse"
    _, _, change, _, verdict = rows["dev.pcl.average_precision"]
    assert (float(change) < -0.2, verdict) == (True, "")
    save(history, "svm", held_out=bad, dev=good)
    assert "worse for svm" in pcl("compare", "HEAD", "--fail-if-worse")


def test_the_shared_rows_are_judged_and_counted(history, capsys):
    good, better = simulated(0, [3, 4])
    ids = better.gold.index[30:]
    gold = better.gold.loc[ids].copy()
    gold.loc[ids[:5], "pcl"] = 1 - gold.loc[ids[:5], "pcl"]
    save(history, "svm", ScoredRows(gold, better.select(ids).answers), better)
    assert pcl("compare", "HEAD", "--fail-if-worse", "--md") is None
    shown = capsys.readouterr().out
    assert "265 of their 300 and 270 validation rows, and all 300 dev rows" in shown
    old = average_precision_score(good.gold["pcl"][35:], good.first["pcl_score"][35:])
    assert cells(shown, f"svm | {RANKING}")[0][2] == f"{old:.4f}"


@pytest.mark.parametrize(
    ("old", "kept", "reason"),
    [("HEAD", 0, "less than half"), ("HEAD", 60, "less than half"), ("HEAD~", 300, "not have its")],
)
def test_too_few_shared_rows_get_no_verdict_and_pass_no_gate(history, capsys, old, kept, reason):
    _, better = simulated(0, [3, 4])
    keys = [key + "x" * (place >= kept) for place, key in enumerate(better.gold["key"])]
    save(history, "svm", ScoredRows(better.gold.assign(key=keys), better.answers), better)
    assert pcl("compare", old) is None
    assert pcl("compare", old, "--fail-if-worse") == 2
    shown = capsys.readouterr()
    assert reason in shown.out
    assert "dev.pcl.average_precision" in shown.out
    assert not re.search("better|within noise", shown.out)
    assert "no verdict on svm" in shown.err


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"model.svm.c": 5}, "model.svm.c changed since"),
        ({"seed": [1, 2], "tfidf.max_ngram": 1}, "seed"),
        ({"model.svm.c": -1}, "has a bad value"),
        ({"models": ["svm", "perceptron"]}, "--model svm:perceptron"),
    ],
)
@pytest.mark.parametrize("sides", [("HEAD~", "HEAD"), ("HEAD", "workspace")])
def test_results_of_other_params_pass_no_gate_on_either_side(
    history, capsys, changes, reason, sides
):
    history.set(changes)
    history.commit()
    if "workspace" in sides:
        shutil.copy(RELEASED / "params.yaml", history.root)
        history.set({"models": ["svm", "perceptron"]})
        save(history, "svm", simulated(0, [3])[0])
        reason = "has no results of perceptron" if "models" in changes else reason
    assert pcl("compare", *sides, "--fail-if-worse") == 2
    assert reason in capsys.readouterr().out


def test_other_entries_and_keys_added_later_leave_results_fresh(history):
    history.commit()
    history.set({"model.bert.epochs": 9, "device": "cpu"})
    details = read_json(file := history.root / "metrics/details/svm.json")
    del details["params"]["validation"]["folds"], details["params"]["model"]["svm"]["also_test"]
    write_json(file, details)
    assert pcl("compare", "HEAD", "--fail-if-worse") is None
    history.set({"validation.folds": 3})
    assert pcl("compare", "HEAD", "--fail-if-worse") == 2


def test_left_over_results_never_count_as_not_rerun(history, capsys):
    history.set({"models": ["svm", "perceptron"]})
    save(history, "perceptron", simulated(0, [3])[0])
    history.commit()
    assert pcl("compare", "HEAD", "--rows", "--fail-if-worse") is None
    assert "Not rerun, or reached by no change: svm, perceptron." in capsys.readouterr().out
    history.set({"models": ["perceptron"]})
    assert pcl("compare", "HEAD", "--fail-if-worse") is None
    shown = capsys.readouterr().out
    assert "Dropped from `models`, and not judged: svm." in shown
    assert "reached by no change: perceptron." in shown
    assert pcl("compare", "HEAD", "--model", "svm", "--fail-if-worse") == 2
    assert "are left over" in capsys.readouterr().out


def test_a_slow_entry_is_judged_against_its_kept_results(history, capsys):
    good, bad = simulated(0, [3, 0.5])
    history.set({"model.perceptron.hashed": True})
    save(history, "perceptron", good)
    history.commit()
    assert pcl("compare", "HEAD", "--model", "perceptron", "--fail-if-worse") is None
    history.set({"models": ["perceptron"], "model.perceptron.epochs": 1})
    save(history, "perceptron", bad)
    assert "worse for perceptron" in pcl("compare", "HEAD", "--fail-if-worse")
    capsys.readouterr()
    assert pcl("compare", "HEAD", "workspace", "--experiments", "--md") is None
    assert "worse" in cells(capsys.readouterr().out, "workspace")[0]


def test_a_releases_results_are_read_under_the_new_names(released, capsys):
    assert pcl("compare", "HEAD", "--model", "svm:naive_bayes", "--md") is None
    rows = {row[1]: row[2:4] for row in cells(capsys.readouterr().out, "svm:naive_bayes")}
    stored = [read_json(RELEASED / f"metrics/{name}.json") for name in ("svm", "naive_bayes")]
    for name, (section, measure) in {
        "dev.pcl.f1": ("pcl", "f1"),
        "dev.categories.macro_f1": ("categories", "macro_f1"),
        "validation.pcl.f1": ("validation", "f1"),
        RANKING: ("validation", "average_precision"),
    }.items():
        assert rows[name] == [f"{each[section][measure]:.4f}" for each in stored]


def test_a_releases_lock_tells_whether_its_results_are_of_its_params(released, capsys):
    assert pcl("compare", "HEAD", "--fail-if-worse") is None
    assert "reached by no change: svm, naive_bayes." in capsys.readouterr().out
    lock = (released.root / "dvc.lock").read_text()

    def md5_of(path):
        return re.search(rf"path: {path}\n.*\n +md5: (\w+)", lock)[1]

    # `plan` ran on other settings, or `fit` ran again, and the stages after it did not.
    for path in ("data/settings", "data/runs/svm.zip", "metrics/scored/svm.csv"):
        (released.root / "dvc.lock").write_text(lock.replace(md5_of(path), "f" * 32, 1))
        assert pcl("compare", "HEAD", "--fail-if-worse") == 2
    (released.root / "dvc.lock").write_text(lock)
    released.set({"model.svm.c": 3})
    assert pcl("compare", "HEAD", "--fail-if-worse") == 2
    assert "dvc.lock does not confirm them" in capsys.readouterr().out


def test_the_earliest_releases_predictions_are_matched_by_id(history, capsys):
    good = simulated(0, [3, 0.5])[0]
    history.set({"models": ["svm", "perceptron"]})
    save(history, "perceptron", good.select(good.gold.index[::-1]))
    assert pcl("compare", "HEAD~2", "--model", "svm:perceptron", "--md") is None
    rows = cells(capsys.readouterr().out, "svm:perceptron | dev.pcl.")
    assert [row[5] for row in rows] == ["+0.0000 to +0.0000"] * 4
    # A table's ids are row numbers, so they prove nothing once its rows have changed.
    save(history, "perceptron", good.select(good.gold.index[1:]))
    assert "no verdict" in pcl("compare", "HEAD~2", "--model", "svm:perceptron")
    assert "kept only their ids" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text.replace(",0001,", ",0002,"), "distinct ids"),
        (lambda text: text.replace("text0001", "text0002"), "distinct keys"),
        (lambda text: text.replace(",0000,1,", ",0000,2,"), "labels that are 0 or 1"),
        (lambda text: "<<<<<<< HEAD\n" + text, "is damaged"),
        (lambda text: text[:-9], "is damaged"),
        (lambda text: text[:-9] + "\n", "is damaged"),
        (lambda text: "", "is damaged"),
    ],
)
def test_a_damaged_file_is_refused_with_its_cause(history, damage, message):
    (file := Path("scored/svm.csv")).write_text(damage(file.read_text()))
    assert message in pcl("compare", "HEAD")


@pytest.mark.parametrize(("new", "message"), [("1", "on other rows"), ("0002", "distinct ids")])
def test_an_earlier_releases_predictions_must_fit_their_labels(history, capsys, new, message):
    Path("scored/svm.csv").unlink()
    (file := Path("predictions/svm.csv")).write_text(file.read_text().replace("0001", new, 1))
    assert message in pcl("compare", "HEAD", "--model", "svm") + capsys.readouterr().out


@pytest.mark.parametrize("name", ["trunk", "origin/trunk", "HEAD~"])
def test_a_gate_in_a_shallow_clone_exits_2_and_says_how_to_fetch(
    history, monkeypatch, capsys, name
):
    origin = Project(history.root.parent)
    origin.run("git", "branch", "trunk")
    origin.commit()
    origin.run("git", "clone", "--depth=1", origin.root.as_uri(), "clone")
    (root := origin.root / "clone/project/.dvc").mkdir()
    monkeypatch.chdir(root.parent)
    assert pcl("compare", name, "--fail-if-worse") == 2
    Project(root.parent).run(*shlex.split(re.findall("`(git .*)`", capsys.readouterr().err)[0]))
    assert "worse for svm" in pcl("compare", name, "--fail-if-worse")


def test_unknown_names_places_and_options_are_refused(history, monkeypatch, capsys):
    assert "Cannot read mian" in pcl("compare", "mian")
    assert "no verdict on svn" in pcl("compare", "HEAD", "--model", "svm", "--model", "svn")
    assert "HEAD has no results of svn. It has those of svm." in capsys.readouterr().out
    assert "no verdict" in pcl("compare", "HEAD~2", "HEAD~2")
    assert "No side has metrics/gold.csv" in capsys.readouterr().out
    assert "Name what to compare with" in pcl("compare")
    assert "name two" in pcl("compare", "--experiments", "--rows")
    assert pcl("compare", "--experiments", "--fail-if-worse") == 2
    assert "No model has two different results" in pcl("compare", "--experiments")
    assert "End its name in .png" in pcl("compare", "HEAD", "--plot", "runs.csv")
    assert "can be ranked by" in pcl("compare", "HEAD", "--plot", "a.png", "--metric", "dev.pcl.f1")
    monkeypatch.chdir(history.root.parent)
    assert "not inside of a DVC repository" in pcl("compare", "HEAD")


@pytest.fixture
def sweep(history):
    """The names of three commits, and the workspace, whose results are of other params."""
    runs = {"weak": 0.001, "strong": 0.1, "close": 10.0}
    for (name, c), rows in zip(runs.items(), simulated(0, [0.5, 3.2, 3]), strict=True):
        history.set({"model.svm.c": c})
        save(history, "svm", rows)
        history.commit()
        history.run("git", "tag", name)
    history.set({"model.svm.c": 7})
    return [*runs, "workspace"]


def test_a_sweep_is_one_table_from_the_best_run_down(sweep, capsys):
    assert pcl("compare", *sweep, "--md") is None
    shown = capsys.readouterr().out
    header, *rows = cells(shown, "")
    assert header[:4] == ["Run", "Model", "model.svm.c", RANKING]
    assert [[row[0], row[2], *row[6:8]] for row in rows] == [
        ["strong", "0.1", "better", "best"],
        ["close", "10.0", "better", "within noise"],
        ["weak", "0.001", "baseline", "worse"],
    ]
    assert "in strong, which cannot be told from close." in shown
    assert "svm of workspace is left out" in shown
    assert "dev" not in shown
    assert pcl("compare", *sweep, "--md", "--metric", "validation.pcl.recall") is None
    assert cells(capsys.readouterr().out, "Run")[0][3] == "validation.pcl.recall"


def test_different_models_are_ranked_together_when_their_names_are_joined(history, capsys):
    names = ["svm", "perceptron", "naive_bayes"]
    history.set({"models": names})
    for name, rows in zip(names, simulated(0, [0.5, 3, 1.5]), strict=True):
        save(history, name, rows)
    history.commit()
    advice = re.search(r"give (--model \S+)\.", pcl("compare", "--experiments"))[1]
    assert pcl("compare", "--experiments", *advice.split(), "--md") is None
    assert [row[1] for row in cells(capsys.readouterr().out, "HEAD")] == [*names[1:], "svm"]


def test_a_swept_number_is_the_plots_axis_and_no_users_file_is_replaced(sweep, monkeypatch):
    drawn, savefig = [], Figure.savefig
    monkeypatch.setattr(Figure, "savefig", lambda *a, **k: (drawn.append(a[0]), savefig(*a, **k)))
    for name in ("runs.png", "runs.png", "runs.svg", "runs.pdf"):
        assert pcl("compare", *sweep, "--plot", name) is None
    assert Path("runs.pdf").read_bytes().startswith(b"%PDF")
    (axes,) = drawn[0].axes
    assert (axes.get_xlabel(), axes.get_xscale()) == ("model.svm.c", "log")
    assert list(axes.lines[0].get_xdata()) == [0.001, 0.1, 10]
    Path("mine.png").write_text("Mine.")
    assert "is not replaced" in pcl("compare", "weak", "strong", "--plot", "mine.png")
    assert pcl("compare", "weak", "strong", "--plot", "mine.png", "--force") is None
    assert Path("mine.png").read_bytes().startswith(b"\x89PNG")
