"""The real DVC commands, on the sample."""

import json
import re
import shlex

import pandas as pd
import pytest
from support.project import ROOT, Project, stages_run
from support.tiny import tiny_recipe

from pcl_detect import Detector
from pcl_detect.core.labels import LABELS
from pcl_detect.corpora.schema import write_corpus

CHECK_FRESH = ("python", ROOT / "scripts/check_fresh.py")
MODELS = ("svm", "tiny")
TRAINING = {
    f"{stage}@{name}" for stage in ("fit", "train", "evaluate", "report") for name in MODELS
}
PLANNING = {"check", "plan@svm", "plan@tiny"}


def test_the_results_have_their_public_names(trained, parts):
    results = trained.results()
    assert list(pd.json_normalize(json.loads(results["metrics/tiny.json"]))) == [
        *(
            f"pcl.{name}"
            for name in ("f1", "precision", "recall", "average_precision", "f1_untuned")
        ),
        *("categories.macro_f1", "categories.macro_f1_untuned"),
        *("validation.f1", "validation.average_precision", "spans.f1"),
    ]
    predictions = pd.read_csv(trained.root / "metrics/predictions/svm.csv", dtype={"id": str})
    assert list(predictions) == ["id", *(label + end for label in LABELS for end in ("", "_score"))]
    assert predictions["id"].tolist() == parts.dev["id"].tolist()
    # Chance is 0.3.
    assert json.loads(results["metrics/svm.json"])["pcl"]["average_precision"] > 0.6
    assert len(list((trained.root / "plots").rglob("*.png"))) == 12


def test_a_second_run_does_nothing(project):
    assert stages_run(project.run("dvc", "repro")) == set()
    assert project.run("git", "status", "--porcelain") == ""


def test_a_new_weighting_only_trains_and_its_diff_needs_no_cache(project, tmp_path):
    output = project.run("dvc", "exp", "run", "--name", "isns", "-S", "weighting=isns")
    assert stages_run(output) == PLANNING | TRAINING
    table = project.run("dvc", "metrics", "diff", "--md")
    assert "metrics/tiny.json" in table
    assert "metrics/svm.json" in table
    assert len(table.splitlines()) <= 23
    compared = project.run("pcl", "compare", "HEAD", "isns")
    scores = json.loads(project.results()["metrics/tiny.json"])["pcl"]
    assert re.search(
        rf"tiny +pcl.average_precision +\S+ +{scores['average_precision']:.4f}", compared
    )

    project.commit()
    project.run("git", "clone", ".", tmp_path / "clone")
    clone = Project(tmp_path / "clone")
    assert "pcl.average_precision" in clone.run("dvc", "metrics", "diff", "HEAD~", "HEAD")
    assert "index.html" in clone.run("dvc", "plots", "diff", "HEAD~", "HEAD")
    assert clone.run("git", "status", "--porcelain") == ""


def test_the_documented_experiment_table_shows_the_validation_scores(project):
    [command] = re.findall(r"^dvc exp show .*", (ROOT / "docs/pipeline.md").read_text(), re.M)
    project.run("dvc", "exp", "run", "--queue", "-S", "weighting=ins")
    header = project.run(*shlex.split(command), "--csv").splitlines()[0]
    assert set(header.split(",")) == {
        *("Experiment", "State", "weighting"),
        *(
            f"metrics/{model}.json:validation.{measure}"
            for model in ("svm", "tiny")
            for measure in ("f1", "average_precision")
        ),
    }


def test_beta_ratio_seed_and_rate_do_not_encode_again(project):
    changes = ("beta.pcl=0.999", "ratio=2", "seed=2", "model.tiny.learning_rate=2e-5")
    ran = stages_run(project.run("dvc", "exp", "run", *(f"-S{change}" for change in changes)))
    assert ran >= TRAINING
    assert not {stage for stage in ran if stage.startswith(("pairs", "encode"))}


def test_a_card_measure_plot_or_command_refits_nothing(project):
    for module in (
        "training/cards/card",
        "evaluation/catalogue",
        "evaluation/figures",
        "cli/predict",
    ):
        project.append(f"src/pcl_detect/{module}.py", "# Changed.\n")
    (project.root / "notes/svm.md").write_text("Checked by the *night* desk.")
    ran = {stage.partition("@")[0] for stage in stages_run(project.run("dvc", "repro"))}
    assert ran == {"gold", "train", "evaluate", "report", "weight_curves"}
    assert (
        "Checked by the *night* desk." in (project.root / "data/models/svm/README.md").read_text()
    )


def test_a_transformer_default_refits_no_svm_and_precision_is_a_dependency(project):
    params = project.root / "params.yaml"
    params.write_text(re.sub(r" +warmup: .*\n", "", params.read_text()))
    code = project.root / "src/pcl_detect/core/params.py"
    code.write_text(code.read_text().replace("warmup: Fraction = 0.1", "warmup: Fraction = 0.3"))
    ran = stages_run(project.run("dvc", "repro", "fit"))
    assert {stage for stage in ran if stage.startswith("fit")} == {"fit@tiny"}
    assert len(project.stored("runs")) == 3

    project.append("src/pcl_detect/features/devices.py", "# Changed.\n")
    assert {"encode@tiny", "fit@tiny"} <= set(json.loads(project.run("dvc", "status", "--json")))


def test_a_bad_value_stops_before_any_metric_is_deleted(project):
    before = project.results()
    output = project.run("dvc", "exp", "run", "-S", "weighting=insn", fails=True)
    assert "weighting: should be 'none', 'ins', 'isns' or 'ens', not 'insn'" in output
    assert stages_run(output) == {"check"}
    assert project.results() == before


def test_queued_runs_use_their_own_code_and_another_list_of_models(project):
    sweep = ("-S", "models=[naive_bayes]", "-S", "weighting=none,ins", "-S", "task=categories")
    project.run("dvc", "exp", "run", "--queue", *sweep)
    (project.root / "src/pcl_detect/corpora/weighting.py").write_text("raise SystemExit(1)\n")
    # With this, the workspace's broken code is the installed one.
    project.run("dvc", "exp", "run", "--run-all", env={"PYTHONPATH": str(project.root / "src")})
    runs = json.loads(project.run("dvc", "exp", "show", "--json"))[1]["experiments"]
    scores = [run["revs"][0]["data"]["metrics"]["metrics/naive_bayes.json"]["data"] for run in runs]
    assert [list(each) for each in scores] == [["categories", "validation"]] * 2
    assert scores[0] != scores[1]


def test_the_freshness_check_needs_no_data(trained, tmp_path):
    trained.run("git", "clone", ".", tmp_path / "clone")
    clone = Project(tmp_path / "clone")
    assert "fresh" in clone.run(*CHECK_FRESH)

    clone.set({"ratio": 1})
    for name in ("src/pcl_detect/training/transformer/loop.py", "metrics/svm.json"):
        with (clone.root / name).open("a") as file:
            file.write("\n")
    problems = clone.run(*CHECK_FRESH, fails=True)
    for stale in ("split: params.yaml", "fit@tiny: src/", "evaluate@svm: metrics/svm.json"):
        assert stale in problems


def test_a_slow_models_results_are_marked_and_need_not_be_fresh(project):
    project.set({"model.svm.hashed": True})
    project.run("dvc", "repro", "evaluate@svm")
    project.set({"models": ["tiny"]})
    project.run("dvc", "repro", "check_encoders", "plan")
    assert "metrics/svm.json: current" in project.run(*CHECK_FRESH)
    project.set({"model.svm.c": 5.0})
    project.run("dvc", "repro", "check_encoders", "plan")
    assert "metrics/svm.json: made at an earlier commit" in project.run(*CHECK_FRESH)
    (project.root / "README.md").write_text("Every result is current.")
    assert "Made at an earlier commit: `svm`." in project.run(*CHECK_FRESH, fails=True)
    (project.root / "README.md").write_text("Made at an earlier commit: `svm`.")
    project.run(*CHECK_FRESH)


def test_the_freshness_check_sees_a_half_finished_run(project):
    project.set({"ratio": 1})
    project.run("dvc", "repro", "split")
    assert "fit@svm: ran on an older data/split.json" in project.run(*CHECK_FRESH, fails=True)


def retrained(project, part):
    """Both detectors' files, after `part`'s text and labels were replaced."""
    corpus = pd.read_parquet(project.root / "data/corpus.parquet")
    rows = json.loads((project.root / "data/split.json").read_text())[part]
    # Reversed words have as many characters, so the spans stay in bounds.
    corpus.loc[rows, "text"] = corpus.loc[rows, "text"].str[::-1]
    corpus.loc[rows, list(LABELS)] = 1 - corpus.loc[rows, list(LABELS)]
    write_corpus(corpus, project.root / "data/corpus.parquet")
    project.stages("fit", "train")
    return detector_files(project)


def detector_files(project):
    files = (project.root / "data/models").glob("*/*")
    return {f"{path.parent.name}/{path.name}": path.read_bytes() for path in files}


@pytest.mark.parametrize(
    ("part", "may_change"),
    [
        ("dev", set()),
        # Validation sets the calibrations and thresholds, the highlighter's among them.
        ("validation", {"svm/detector.json", "tiny/detector.json", "tiny/highlighter.safetensors"}),
    ],
)
def test_held_out_rows_reach_no_vocabulary_or_weight(project, trained, part, may_change):
    before, after = detector_files(trained), retrained(project, part)
    cards = {"svm/README.md", "tiny/README.md"}
    assert {name for name in before if before[name] != after[name]} == may_change | cards


def test_every_other_kind_of_model_trains_and_predicts(project, encoders):
    names = ["naive_bayes", "decision_tree", "perceptron", "gradient_boosting", "other"]
    recipe = tiny_recipe(encoders["electra"], 0, trained_layers=None, epochs=1).model_dump()
    project.set({"models": names, "model.other": recipe, "model.gradient_boosting.trees": 20})
    project.stages("tfidf", "pairs", "encode", "fit", "train", "evaluate")
    dev = pd.read_parquet(project.root / "data/corpus.parquet").query("split == 'dev'")
    for name in names:
        expected = pd.read_csv(project.root / f"metrics/predictions/{name}.csv").drop(columns="id")
        actual = Detector.load(project.root / "data/models" / name).predict(
            dev["text"], dev["context"]
        )
        assert abs(actual.to_numpy(float) - expected.to_numpy()).max() < 1e-3
