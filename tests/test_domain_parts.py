"""The domain study's rows, keys and measures, with no training."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from pydantic import ValidationError
from sklearn import metrics
from support.project import ROOT

from pcl_detect.evaluation import both_classes
from pcl_detect.features.hub import load_tokenizer
from pcl_detect.features.truncation import truncated
from pcl_detect.params import load_params, load_section
from studies.domains import __main__ as stages
from studies.domains.corpora import COLUMNS, Corpora, UnavailableError, masked, ratio_of
from studies.domains.plan import Search, Setup, Study, Transformers, setups_of
from studies.results import read

PARAMS = load_params(ROOT / "params.yaml")
STUDY = load_section(ROOT / "studies/domains/params.yaml", Study)
TRANSFORMERS = load_section(ROOT / "studies/domains/transformers.yaml", Transformers)
SVM = STUDY.classical["svm"].recipe


@given(st.lists(st.tuples(st.booleans(), st.integers(-2, 2), st.integers(1, 3)), min_size=2))
def test_measures_agree_with_scikit_learn(rows):
    gold, scores, counts = map(np.array, zip(*rows, strict=True))
    assume(0 < gold.sum() < len(gold))
    flagged, weighted = scores > 0, {"sample_weight": counts}
    assert both_classes.roc_auc(gold, scores, counts[None]) == pytest.approx(
        [metrics.roc_auc_score(gold, scores, **weighted)]
    )
    assert both_classes.accuracy(gold, flagged, counts) == pytest.approx(
        metrics.accuracy_score(gold, flagged, **weighted)
    )
    assert both_classes.mean_class_f1(gold, flagged, counts) == pytest.approx(
        metrics.f1_score(gold, flagged, average="macro", **weighted)
    )


def test_truncation_keeps_a_part_of_both_post_and_reply(encoders):
    tokenizer, long = load_tokenizer(str(encoders["bert"])), "the " * 50
    posts, replies = truncated(tokenizer, [[long, long, "a"], [long, "a b", ""]], 23)
    assert [len(text.split()) for text in posts] == [10, 18, 1]
    assert [len(text.split()) for text in replies] == [10, 2, 0]


def test_masking_leaves_no_trace_of_the_accusation():
    texts = pd.Series(["So CONDESCENDING, and unpatronizing.", "A patron of the arts."])
    assert masked(texts, STUDY.views.accusing_words).tolist() == ["So, and.", texts[1]]


@pytest.fixture
def corpora(corpus):
    views = {
        view: corpus.assign(id=view + corpus["id"], balanced=False)[COLUMNS]
        for view in ("news", "post", "ucc")
    }
    return Corpora(PARAMS, STUDY, views=views)


def test_a_ratio_drops_only_negatives_from_every_part(corpora, corpus):
    for ratio in (1, 2):
        parts = vars(corpora.parts("news", ratio)).values()
        assert [ratio_of(rows) for rows in parts] == pytest.approx([ratio] * 3, rel=0.1)
        assert sum(rows["pcl"].sum() for rows in parts) == corpus["pcl"].sum()
    with pytest.raises(UnavailableError, match="too few negatives"):
        corpora.parts("news", 10)


@pytest.mark.parametrize(
    "setup", [Setup("news", ("post",), shots=16), Setup("news+post", ("news", "post", "ucc"))]
)
def test_no_test_row_trains_or_tunes(corpora, setup):
    experiment = corpora.experiment(setup, SVM)
    every = [*experiment.train, *experiment.validation, *experiment.tests.values()]
    assert pd.concat(rows.table for rows in every)["id"].is_unique
    if setup.shots:
        assert experiment.train[1].table["pcl"].value_counts().to_dict() == {0: 8, 1: 8}
        assert [rows.table["id"].iloc[0][:4] for rows in experiment.validation] == ["news"]


def test_a_transformers_cell_is_keyed_by_its_precision(corpora):
    def key(bfloat16, arithmetic):
        recipe = TRANSFORMERS.model_copy(update={"bfloat16": bfloat16}).recipe_of("bert", PARAMS)
        assert recipe.encoder.bfloat16 == bfloat16
        return corpora.experiment(Setup("news", ("post",)), recipe).key(arithmetic)

    keys = key(False, "cpu float32"), key(True, "cpu float32"), key(True, "cpu bfloat16")
    assert len(set(keys)) == 3


def test_keys_that_moved_to_the_main_params_are_ignored_with_a_message(monkeypatch, capsys):
    old = Study(**dict(STUDY) | {"download": {"ucc": {"url": "https://example.org"}}})
    other = Transformers(**dict(TRANSFORMERS) | {"models": [], "general": {"model": "roberta"}})
    monkeypatch.setattr(stages, "load_study", lambda: old)
    monkeypatch.setattr(stages, "load_transformers", lambda: other)
    stages.check(PARAMS)
    assert "`download` and `general` are ignored" in capsys.readouterr().err


def test_each_committed_row_has_the_ratio_that_it_trained_on():
    cells = read(ROOT / "metrics/studies/domains.csv")
    assert cells["ratio"].tolist() == pytest.approx(cells["train_ratio"].tolist(), rel=0.1)


def test_every_published_cell_has_a_setup():
    planned = {(s.train, test, s.ratio) for s in setups_of(STUDY) for test in s.tests}
    published = pd.read_csv(ROOT / "studies/domains/published.csv")
    assert set(published[["train", "test", "ratio"]].itertuples(index=False)) <= planned
    assert not any("ucc" in setup.train for setup in setups_of(STUDY))


@pytest.mark.parametrize(("key", "values"), [("depth", [1]), ("c", [1, 0])])
def test_a_search_that_does_not_suit_its_model_is_refused(key, values):
    with pytest.raises(ValidationError, match=f"svm cannot search {key}"):
        Search(recipe={"kind": "svm", "c": 1.0}, key=key, values=values)
