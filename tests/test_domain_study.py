"""The domain study's real DAG. The sample stands in for news, and its paragraphs for posts."""

import json

import pandas as pd
import pytest
from sklearn.metrics import f1_score, roc_auc_score
from support.project import Project
from support.talkdown import archive, json_lines, put

from pcl_detect import Detector
from pcl_detect.corpora.talkdown import FILES, NEEDED
from pcl_detect.studies.domains.sources import ARCHIVE

pytestmark = pytest.mark.study


def release(corpus):
    """Only the replies to condescending posts hold the accusation."""
    replies = ["Thanks for explaining.", "Thanks for explaining so condescendingly."]
    files = {}
    for number, name in enumerate(FILES):
        negatives = 20 if name.startswith("balanced") else 210
        rows = pd.concat(
            corpus[corpus["pcl"] == label].sample(count, replace=True, random_state=number)
            for label, count in ((1, 20), (0, negatives))
        )
        files[name] = json_lines(
            (f"{text} ({number}-{place})", replies[label], bool(label))
            for place, (text, label) in enumerate(zip(rows["text"], rows["pcl"], strict=True))
        )
    return files


def test_the_study_follows_a_users_copy_from_partial_to_whole(tmp_path, corpus, encoders, serve):
    project = Project.create(tmp_path / "project").with_studies()
    project.set(
        {
            "model.bert.encoder": {
                "name": str(encoders["bert"]),
                "revision": None,
                "frozen_layers": 1,
                "max_tokens": 32,
            }
        }
    )
    quick = {"recipes.cpu.epochs": 1, "recipes.full.epochs": 1, "general.training.epochs": 1}
    transformers = "studies/domains/transformers.yaml"
    # In float32, the study's scores are exactly those of the saved detector.
    project.set(
        quick | {"models": ["bert"], "general.model": "bert", "bfloat16": False}, transformers
    )
    server, files = serve({}), release(corpus)
    changes = {"folds": 2, "shots": [16, 64], "views.max_tokens": 32}
    changes |= {"classical.gradient_boosting.values": [3], "download.talkdown.url": server.url}
    project.set(changes | {"download.ucc.url": server.url}, "studies/domains/params.yaml")
    written = corpus.loc[corpus["text"] != "", ["text", "pcl"]]
    comments = written.to_csv(index=False, header=["comment", "condescending"])
    own = put(tmp_path / "own", {"ucc/val.csv": comments.encode()})

    def results():
        project.run("dvc", "repro", "studies/domains/dvc.yaml", env={"PCL_CORPORA": str(own)})
        folder = project.root / "metrics/studies"
        cells = (
            pd.read_csv(folder / "domains.csv")
            .set_index(["model", "train", "test", "ratio"])
            .sort_index()
        )
        assert cells.index.is_unique
        assert cells["hash"].is_unique
        lacking = pd.read_csv(folder / "domains/unavailable.csv").query("train == test")
        page = (project.root / "docs/domain-study.md").read_text("utf-8")
        return cells, set(zip(lacking["train"], lacking["ratio"], strict=True)), page

    put(own, {f"talkdown/{name}": files[name] for name in NEEDED})
    cells, lacking, page = results()
    assert lacking == {("news", 10), *((v, r) for v in ("post", "post_reply") for r in (2, 10))}
    assert "partial copy" in page
    assert "not Don't Patronize Me!" in page
    assert cells["published"].isna().all()
    assert cells.loc[("baseline_condesc", "post_reply", "post_reply", 1), "f1"] == 1
    assert cells.loc[("baseline_always_pcl", "news", "post", 1), "f1"] == 0.6667
    tree = cells.loc["decision_tree", "f1"]
    assert (
        tree["post_reply", "post_reply", 1] == 1 > tree["post_reply_masked", "post_reply_masked", 1]
    )
    assert len(json.loads((project.root / "data/studies/domains/examples.json").read_text())) == 4
    assert cells.loc[("bert", "post_reply", "news", 1), "chosen"] == "recipe=cpu"

    general = project.root / "data/models/general"
    assert "TalkDown" in (general / "README.md").read_text("utf-8")
    detector = Detector.load(general)
    for view in ("news", "post", "ucc"):
        rows = pd.read_parquet(project.root / f"data/studies/domains/views/{view}.parquet")
        rows = rows if view == "ucc" else rows[rows["split"] == "dev"]
        predicted, cell = (
            detector.predict(rows["text"]),
            cells.loc["general", "news+post", view, 10],
        )
        area = roc_auc_score(rows["pcl"], predicted["pcl_score"])
        assert area == pytest.approx(cell["roc_auc"], abs=0.01)
        f1 = f1_score(rows["pcl"], predicted["pcl"].astype(int))
        assert f1 == pytest.approx(cell["f1_tuned"], abs=0.001)

    put(own, {f"talkdown/{ARCHIVE}": archive(files)})
    project.set({"recipe": "full"}, transformers)
    cells, lacking, page = results()
    assert lacking == {("news", 10)}
    assert "partial copy" not in page
    reached = cells.loc[("svm", "post_reply", "post_reply", 10), ["train_ratio", "test_ratio"]]
    assert reached.tolist() == [10, 10]
    assert cells.loc[("bert", "post_reply", "post_reply", 10), "chosen"] == "recipe=full"
    assert server.requests == 0
