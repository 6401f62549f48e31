import json

import pytest
from support.project import Project, stages_run

from pcl_detect import Detector
from pcl_detect.corpora.own_table import read_own_table
from pcl_detect.errors import PclError
from pcl_detect.params import Columns, Corpus


@pytest.fixture
def read(tmp_path):
    def run(content, **columns):
        (path := tmp_path / "table.csv").write_text(content)
        return read_own_table(Corpus(source="table", path=str(path), columns=Columns(**columns)))

    return run


def test_labels_and_parts_as_people_spell_them(read):
    corpus = read(
        "Text;Label;Topic;Set\na;1;x;Train\nb;FALSE;y;val\nA; Yes ;;TEST\nd;no;y;train\n",
        context="topic",
        split="set",
    )
    assert corpus["pcl"].tolist() == [1, 0, 1, 0]
    assert corpus["split"].tolist() == ["train", "validation", "dev", "train"]
    assert corpus["context"].tolist() == ["x", "y", "", "y"]
    assert corpus["group"].factorize()[0].tolist() == [0, 1, 0, 2]


@pytest.mark.parametrize(
    ("content", "columns", "message"),
    [
        ("text,label\na,1\nb,maybe\n", {}, "row 3: label is 'maybe'"),
        ("text,label\na,1\nb,2\n", {}, "row 3: label is '2'"),
        ("text,label\na,0\nb,no\n", {}, "a single class: every label is 0"),
        ("text,label\n", {}, "no rows"),
        ("text,rude\na,1\n", {}, "no column 'label'"),
        ("text,label,set\na,1,holdout\n", {"split": "set"}, "row 2: set is 'holdout'"),
        ("text,label,set\na,1,dev\nb,0,test\n", {"split": "set"}, "both dev and test"),
    ],
)
def test_a_table_that_cannot_train_is_explained(read, content, columns, message):
    with pytest.raises(PclError, match=message):
        read(content, **columns)


def test_the_pipeline_trains_on_a_table_and_sees_it_change(tmp_path, corpus):
    project = Project.create(tmp_path / "project")
    table = corpus[["text"]].assign(rude=corpus["pcl"].map({0: "no", 1: "yes"}))
    table.to_csv(project.root / "my table.csv", index=False)
    project.set(
        {"corpus.source": "table", "corpus.path": "my table.csv", "corpus.columns.label": "rude"}
    )
    project.run("dvc", "repro")
    metrics = json.loads(project.results()["metrics/svm.json"])
    assert list(metrics) == ["pcl", "validation"]
    assert metrics["pcl"]["average_precision"] > 0.6
    assert Detector.load(project.root / "data/models/svm").labels == ["pcl"]

    table[1:].to_csv(project.root / "my table.csv", index=False)
    assert {"prepare", "split"} <= stages_run(project.run("dvc", "repro", "split"))
