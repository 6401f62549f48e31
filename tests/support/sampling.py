"""`pcl sample` and `pcl prevalence`, on files in the current folder."""

from pathlib import Path

import pandas as pd

from support.command import pcl

READERS = {
    "csv": pd.read_csv,
    "tsv": lambda path: pd.read_csv(path, sep="\t"),
    "jsonl": lambda path: pd.read_json(path, lines=True),
    "parquet": pd.read_parquet,
    "xlsx": pd.read_excel,
}
BY = ("--by", "outlet")


def save(rows, name, **options):
    rows.to_csv(name, index=False, **options)
    return rows


def sample(*options, scored="scored.csv", kind="csv"):
    todo = Path(f"todo.{kind}")
    assert pcl("sample", scored, *options, "-o", todo, "--force") is None
    return READERS[kind](todo)


def shares(*options, scored="scored.csv", labels="done.csv"):
    given = ["--labels", labels] if labels else []
    assert pcl("prevalence", scored, *given, *options, "-o", "shares.csv", "--force") is None
    return pd.read_csv("shares.csv")


def refusal(*options, scored="scored.csv"):
    message = pcl("prevalence", scored, "--labels", "done.csv", *options, "-o", "refused.csv")
    assert not Path("refused.csv").exists()
    return message
