"""A project with the studies and their committed results, on the sample with a tiny encoder."""

import shutil
from contextlib import chdir

import pandas as pd

from pcl_detect.corpora.talkdown import FILES
from pcl_detect.params import load_params
from stages import download, prepare, split
from studies.results import read
from support.project import ROOT, Project
from support.talkdown import json_lines

# It stands in for the main pipeline, whose first stages have already run in this process.
_MAIN = """\
stages:
  copy:
    cmd: cp params.yaml data/copy.yaml
    params: [seed]
    outs: [data/copy.yaml]
"""


def study_project(root, encoder):
    project = Project.create(root)
    left_out = shutil.ignore_patterns("dvc.lock", "__pycache__")
    for folder in ("studies", "metrics/studies"):
        shutil.copytree(ROOT / folder, root / folder, ignore=left_out)
    (root / "dvc.yaml").write_text(_MAIN)
    tiny = {"name": str(encoder), "frozen_layers": 1, "max_tokens": 32}
    changes = {"model.bert.encoder": tiny, "model.general.encoder": tiny | {"keyword": False}}
    project.set(changes | {"model.general.epochs": 1, "device": "cpu"})
    with chdir(root):
        for stage in (download.download, prepare.prepare, split.split):
            stage(params_of(project))
    return project


def params_of(project):
    return load_params(project.root / "params.yaml")


def rows_in(project, name):
    """Only those that a test made: the committed ones are of the real corpus."""
    return read(project.root / f"metrics/studies/{name}.csv").query("corpus == 'sample'")


def committed_rows_stay(project):
    return all(
        (project.root / file.relative_to(ROOT)).read_bytes().startswith(file.read_bytes())
        for file in (ROOT / "metrics/studies").rglob("*.csv")
        if file.name != "corpora.csv"
    )


def other_corpora(corpus, whole):
    """Files for PCL_CORPORA. Only the replies to condescending posts hold the accusation."""
    replies = ["Thanks for explaining.", "Thanks for explaining so condescendingly."]
    written = corpus.loc[corpus["text"] != "", ["text", "pcl"]]
    comments = written[::4].to_csv(index=False, header=["comment", "condescending"])
    files = {"ucc/val.csv": comments.encode()}
    for number, name in enumerate(FILES):
        balanced = name.startswith("balanced")
        if whole or (balanced and "dev" not in name):
            rows = pd.concat(
                written[written["pcl"] == label].sample(count, replace=True, random_state=number)
                for label, count in ((1, 20), (0, 20 if balanced else 50))
            )
            exchanges = (
                (f"{text} ({number}-{place})", replies[label], bool(label))
                for place, (text, label) in enumerate(rows.itertuples(index=False))
            )
            files[f"talkdown/{name}"] = json_lines(exchanges, quoted=whole)
    return files
