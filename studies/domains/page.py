"""Every figure that docs/domain-study.md states, from result files that are in git."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from pcl_detect.core.files import read_json
from pcl_detect.core.labels import PCL
from stages.common import METRICS
from studies.domains.baselines import ACCUSATION_RULE, ALWAYS_PCL, BASELINES
from studies.domains.plan import BALANCED, FINE_TUNED
from studies.domains.plots import draw_plots
from studies.domains.settings import FOLDER, GENERAL
from studies.pages import Findings, write_page
from studies.results import recorded_rows, result_file
from studies.scores import Row

PAGE = Path("docs/domain-study.md")
# The views to train and to test on, in the four directions of the thesis's Table A.4.
_DIRECTIONS = [("news", "post"), ("news", "post_reply"), ("post", "news"), ("post_reply", "news")]


@dataclass(frozen=True)
class Results:
    """The rows of one news corpus in the study's result files."""

    corpus: str
    cells: pd.DataFrame
    few_shot: pd.DataFrame
    truncated: pd.DataFrame
    unavailable: pd.DataFrame
    terms: pd.DataFrame

    @property
    def in_domain(self) -> pd.DataFrame:
        return self.cells.query("train == test and test != 'post_reply_masked'")

    @property
    def across_domains(self) -> pd.DataFrame:
        return pd.DataFrame(_DIRECTIONS, columns=["train", "test"]).merge(self.cells)

    @property
    def balanced_models_across_domains(self) -> pd.DataFrame:
        return _balanced(_models(self.across_domains))

    @property
    def best_across_domains(self) -> pd.DataFrame:
        """The cell with the highest F1 in each direction. As in the thesis, the test rows pick."""
        cells = self.balanced_models_across_domains
        return cells.loc[cells.groupby(["train", "test"], sort=False)["f1"].idxmax()]

    @property
    def always_pcl(self) -> pd.DataFrame:
        return self.cells[self.cells["model"] == ALWAYS_PCL]

    @property
    def talkdown_is_partial(self) -> bool:
        return bool(self.cells["talkdown"].eq("partial").any())


def load_results(corpus: str) -> Results:
    return Results(
        corpus,
        cells=recorded_rows("domains", corpus),
        few_shot=recorded_rows("domains/few_shot", corpus),
        truncated=recorded_rows("domains/truncated", corpus),
        unavailable=recorded_rows("domains/unavailable", corpus),
        terms=recorded_rows("domains/terms", corpus),
    )


def write_page_and_plots(corpus: str) -> None:
    results = load_results(corpus)
    write_page(PAGE, FOLDER, findings_of(results))
    note = ", with the sample as news" if corpus == "sample" else ""
    if results.talkdown_is_partial:
        note += " (TalkDown: partial copy)"
    draw_plots(_plotted_rows(results), note)


def findings_of(results: Results) -> Findings:
    cells = results.cells
    return {
        "corpus": results.corpus,
        "fine_tuned": _fine_tuned(results.corpus),
        "in_domain": _against_published(_balanced(_classical(results.in_domain))),
        "talkdown_is_partial": results.talkdown_is_partial,
        "talkdown_lacks_quotes": cells["quoted"].eq(False).any(),
        "transfer": _transfer(results),
        "ratios": list(_news_by_ratio(results)),
        "unavailable_tests": len(results.unavailable),
        "reply": _f1_by_what_is_read(results),
        "transformer_auc": _transformer_auc(cells),
        "most_shots": list(_most_shots(results.few_shot)),
        "general": _general_detector(results.corpus),
        "has_plot": {name: not rows.empty for name, rows in _plotted_rows(results).items()},
    }


def _plotted_rows(results: Results) -> dict[str, pd.DataFrame]:
    return {
        "in_domain": results.in_domain,
        "cross_domain": results.across_domains,
        "confusion": results.best_across_domains,
        "terms": results.terms,
    }


def _balanced(cells: pd.DataFrame) -> pd.DataFrame:
    return cells[cells["ratio"] == BALANCED]


def _models(cells: pd.DataFrame) -> pd.DataFrame:
    """The cells of the study's own models: neither a baseline's nor `general`'s."""
    return cells[~cells["model"].isin([*BASELINES, GENERAL])]


def _transformers(cells: pd.DataFrame) -> pd.DataFrame:
    """A transformer's `chosen` column names its recipe, and a classical model's a searched key."""
    return cells[cells["chosen"].str.startswith("recipe=", na=False)]


def _classical(cells: pd.DataFrame) -> pd.DataFrame:
    return _models(cells.drop(_transformers(cells).index))


def _mean(cells: pd.DataFrame, measure: str, train: str, test: str) -> float:
    """Over the cells that were trained and tested on these views. NaN if there is none."""
    return float(cells.loc[cells["train"].eq(train) & cells["test"].eq(test), measure].mean())


def _fine_tuned(corpus: str) -> Row | None:
    if not result_file(FINE_TUNED).exists() or (cells := recorded_rows(FINE_TUNED, corpus)).empty:
        return None
    return {"rows": [dict(row) for _, row in cells.iterrows()], **_against_published(cells)}


def _against_published(cells: pd.DataFrame) -> Row:
    """Return how many of the cells have the thesis's F1 inside their interval."""
    cells = cells.dropna(subset=["published"])
    # The thesis prints two places, so its 0.84 may be anything from 0.835.
    inside = cells["published"].between(cells["f1_low"].round(2), cells["f1_high"].round(2))
    return {"cells": len(cells), "inside": int(inside.sum())}


def _transfer(results: Results) -> Row:
    """How the balanced cells across domains compare with no model, and with staying at home."""
    cells = results.balanced_models_across_domains
    with_baseline = cells.merge(
        results.always_pcl, on=["train", "test", "ratio"], suffixes=("", "_always")
    )
    with_in_domain = cells.merge(
        results.in_domain, on=["model", "test", "ratio"], suffixes=("", "_in_domain")
    )
    auc_changes = with_in_domain["roc_auc"] - with_in_domain["roc_auc_in_domain"]
    published = with_baseline["published"].dropna()
    return {
        "cells": len(with_baseline),
        "above_baseline": (with_baseline["f1"] > with_baseline["f1_always"]).sum(),
        "wholly_above_baseline": (with_baseline["f1_low"] > with_baseline["f1_always"]).sum(),
        "baseline_f1": with_baseline["f1_always"].max(),
        "best_published_f1": None if published.empty else published.max(),
        "above_chance": (cells["roc_auc_low"] > 0.5).sum(),
        "below_chance": (cells["roc_auc_high"] < 0.5).sum(),
        "mean_auc_change": None if auc_changes.empty else auc_changes.mean(),
    }


def _news_by_ratio(results: Results) -> Iterator[Row]:
    """The models' means within the news, beside the baseline, at each class ratio."""
    models = _models(results.cells)
    for baseline in results.always_pcl.query("train == test == 'news'").to_dict("records"):
        at_ratio = models[models["ratio"] == baseline["ratio"]]
        yield {
            "ratio": int(baseline["ratio"]),
            "baseline_f1": baseline["f1"],
            "f1": _mean(at_ratio, "f1", "news", "news"),
            "roc_auc": _mean(at_ratio, "roc_auc", "news", "news"),
        }


def _f1_by_what_is_read(results: Results) -> Row:
    """The rule's F1, and the classical models' mean with more or less of the reply."""
    cells = _balanced(results.cells)
    classical = _classical(cells)
    return {
        "rule": cells.loc[cells["model"] == ACCUSATION_RULE, "f1"].mean(),
        "whole": _mean(classical, "f1", "post_reply", "post_reply"),
        "truncated": _mean(_models(results.truncated), "f1", "post_reply", "post_reply"),
        "masked": _mean(classical, "f1", "post_reply_masked", "post_reply_masked"),
        "post_alone": _mean(classical, "f1", "post", "post"),
    }


def _transformer_auc(cells: pd.DataFrame) -> dict[str, Row]:
    """The transformers' mean ROC AUC, by the view trained on and then by the view tested on."""
    transformers = _balanced(_transformers(cells))
    tests = ("news", "post", "ucc")
    return {
        train: {test: _mean(transformers, "roc_auc", train, test) for test in tests}
        for train in ("news", "post", "news+post")
    }


def _most_shots(few_shot: pd.DataFrame) -> Iterator[Row]:
    """In each direction, the transformers' mean ROC AUC with the most rows added."""
    for (train, test), cells in _transformers(few_shot).groupby(["train", "test"]):
        shots = cells["shots"].max()
        roc_auc = cells.loc[cells["shots"] == shots, "roc_auc"].mean()
        yield {"train": train, "test": test, "shots": shots, "roc_auc": roc_auc}


def _general_detector(corpus: str) -> dict[str, Row]:
    """Its figures by view, from the main pipeline's results, which describe today's detector.

    Empty where the pipeline has not scored it, or has scored it with another news corpus.
    """
    file = METRICS / "details" / f"{GENERAL}.json"
    if not file.exists():
        return {}
    details = read_json(file)
    scored_on, *_ = details["corpus"].split("+")
    if scored_on != corpus:
        return {}
    tests = {"news": details, "post": details.get("talkdown"), "ucc": details.get("ucc")}
    return {view: _general_test(test["labels"][PCL]) for view, test in tests.items() if test}


def _general_test(figures: dict[str, Any]) -> Row:
    negatives, positives = (sum(answers) for answers in figures["confusion"])
    low, high = figures["f1_interval"]
    return {
        "roc_auc": figures["roc_auc"],
        "f1": figures["f1"],
        "f1_low": low,
        "f1_high": high,
        # Flagging everything finds every positive, and makes every negative a false alarm.
        "baseline_f1": 2 * positives / (2 * positives + negatives),
    }
