import json
import shutil

import pandas as pd
import pytest
from support.command import pcl
from support.project import ROOT


@pytest.fixture
def score(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(files, *arguments):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(content)
        return pcl("score", *(arguments or files), "--json") or json.loads(capsys.readouterr().out)

    return run


def test_committed_predictions_in_any_order_score_as_in_the_pipeline(score, trained):
    predictions = pd.read_csv(trained.root / "metrics/predictions/svm.csv").sample(
        frac=1, random_state=0
    )
    gold = ROOT / "sample/dpm/dev_semeval_parids-labels.csv"
    report = score({"p.csv": predictions.to_csv(index=False)}, "p.csv", gold)
    metrics = json.loads(trained.results()["metrics/svm.json"])
    assert report["pcl"].items() < metrics["pcl"].items()
    assert len(report["pcl"]) == 4
    assert report["categories"]["macro_f1"] == metrics["categories"]["macro_f1"]


def test_semeval_files_in_a_folder_or_zip(score):
    files = {
        "a/task1.txt": "1\n1\n1\n",
        "a/task2.txt": "1,0,0,0,0,0,0\n1,1,0,0,0,0,0\n0,0,0,0,0,0,0\n",
        "b/task1.txt": "1\r\n0\r\n0\r\n\r\n",
        "b/task2.txt": "1,0,0,0,0,0,1\n0,0,0,0,0,0,0\n0,0,0,0,0,0,0",
    }
    report = score(files, "a", "b")
    assert report["pcl"] == {"f1": 0.5, "precision": 0.3333, "recall": 1.0}
    assert report["categories"]["macro_f1"] == round(2 / 3 / 7, 4)
    assert score({}, shutil.make_archive("a", "zip", "a"), "b") == report


def test_a_labelled_table_and_an_unanswered_row(score):
    files = {"p.csv": "text,pcl\na,1\nb,0\n,\nd,\n", "g.csv": "Text;Label\na;Yes\nb;no\nd;TRUE\n"}
    assert score(files)["pcl"] == {"f1": 0.6667, "precision": 1.0, "recall": 0.5}


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"p.txt": "1\n0\n", "g.txt": "1\n"}, "p.txt has 2 rows, but g.txt has 1"),
        ({"p.txt": "0.7\n", "g.txt": "1\n"}, "row 1: pcl is '0.7'"),
        ({"p.txt": "1,0\n", "g.txt": "1\n"}, "one flag or seven"),
        ({"p.txt": "1\n", "g.txt": "0,0,0,0,0,0,0\n"}, "same subtask"),
        ({"p.csv": "id,pcl\n1,1\n", "g.csv": "id,label\n2,1\n"}, "no row with the id '2'"),
        ({"p.txt": "1\n", "g.csv": "id,grade\n2,1\n"}, "no column 'label'"),
        ({"p.txt": "1\n", "g.csv": "id,label\n2,\n"}, "row 2: label is empty"),
    ],
)
def test_files_that_do_not_fit_are_refused(score, files, message):
    assert message in score(files)
