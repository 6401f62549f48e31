"""The domain study's rows, measures and page, with no DVC."""

import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import assume, given
from hypothesis import strategies as st
from pydantic import ValidationError
from sklearn import metrics
from support.project import ROOT
from support.tiny import tiny_recipe

from pcl_detect.evaluation import both_classes
from pcl_detect.features.hub import load_tokenizer
from pcl_detect.features.truncation import truncated, truncated_pairs
from pcl_detect.models.inputs import Inputs
from pcl_detect.models.network import Network
from pcl_detect.params import Validation, load_section
from pcl_detect.studies.domains.features import save_features, whole_pairs
from pcl_detect.studies.domains.findings import Findings
from pcl_detect.studies.domains.joined import Joined
from pcl_detect.studies.domains.plan import Setup, setups_of
from pcl_detect.studies.domains.rows import Sampler, UnavailableError, ratio_of
from pcl_detect.studies.domains.settings import Search, Study
from pcl_detect.studies.domains.views import COLUMNS, masked
from pcl_detect.studies.page import render_page

STUDY = load_section(ROOT / "studies/domains/params.yaml", Study)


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


def test_a_transformer_reads_what_truncation_keeps(encoders):
    tokenizer, long = load_tokenizer(str(encoders["bert"])), "the " * 50
    sides = [[long, long, "a"], [long, "a b", "c"]]
    tokens = truncated_pairs(tokenizer, sides, 23).tokens
    expected = tokenizer(*truncated(tokenizer, sides, 23))
    assert tokens.lengths.tolist() == [23, 23, 5]
    assert tokens.ids.tolist() == [i for row in expected["input_ids"] for i in row]
    assert tokens.types.tolist() == [i for row in expected["token_type_ids"] for i in row]


def test_joined_views_score_as_each_does_alone(encoders, corpus, tmp_path):
    recipe, texts = tiny_recipe(encoders["bert"]), corpus["text"].tolist()
    views = {"news": texts[:9], "post": [text * 3 for text in texts[9:14]], "ucc": texts[14:20]}
    folders = {view: (tmp_path / view, tmp_path / view / "trunk") for view in views}
    for view, (folder, _) in folders.items():
        pairs = whole_pairs(recipe.encoder, views[view])
        save_features(recipe.encoder, pairs, folder, tmp_path, torch.device("cpu"))
    joined, network = Joined.of(folders), Network.pretrained(recipe, ["pcl"], 0)
    wanted = [("ucc", 0), ("news", 8), ("post", 4), ("post", 0)]
    rows = joined.placed(pd.DataFrame(index=pd.MultiIndex.from_tuples(wanted))).index
    alone = [Inputs.load(*folders[view]).logits(network, [row])[0] for view, row in wanted]
    assert joined.logits(network, rows.to_numpy()) == pytest.approx(np.array(alone), abs=1e-5)


def test_masking_leaves_no_trace_of_the_accusation():
    texts = ["So CONDESCENDING, and unpatronizing.", "A patron of the arts."]
    assert masked(texts, STUDY.views.accusing_words) == ["So, and.", texts[1]]


@pytest.fixture
def sampler(corpus, tmp_path):
    for view in ("news", "post", "ucc"):
        rows = corpus.assign(id=view + corpus["id"], balanced=False)
        rows[COLUMNS].to_parquet(tmp_path / f"{view}.parquet")
    return Sampler(tmp_path, STUDY, Validation(share=0.2, seed=0))


def test_a_ratio_drops_only_negatives_from_every_part(sampler, corpus):
    for ratio in (1, 2):
        parts = vars(sampler.parts("news", ratio)).values()
        assert [ratio_of(rows) for rows in parts] == pytest.approx([ratio] * 3, rel=0.1)
        assert sum(rows["pcl"].sum() for rows in parts) == corpus["pcl"].sum()
    with pytest.raises(UnavailableError, match="too few negatives"):
        sampler.parts("news", 10)


@pytest.mark.parametrize(
    "setup", [Setup("news", ("post",), shots=16), Setup("news+post", ("news", "post", "ucc"))]
)
def test_no_test_row_trains_or_tunes(sampler, setup):
    rows = sampler.rows(setup)
    assert pd.concat([rows.train, rows.validation, *rows.tests.values()])["id"].is_unique
    assert all(name.startswith(view) for (view, _), name in rows.train["id"].items())
    if setup.shots:
        added = rows.train[rows.train["id"].str.startswith("post")]
        assert added["pcl"].value_counts().to_dict() == {0: 8, 1: 8}
        assert rows.validation["id"].str.startswith("news").all()


def test_every_published_cell_has_a_setup():
    planned = {(s.train, test, s.ratio) for s in setups_of(STUDY) for test in s.tests}
    published = pd.read_csv(ROOT / "studies/domains/published.csv")
    assert set(published[["train", "test", "ratio"]].itertuples(index=False)) <= planned
    assert not any("ucc" in setup.train for setup in setups_of(STUDY))


@pytest.mark.parametrize(("key", "values"), [("depth", [1]), ("c", [1, 0])])
def test_a_search_that_does_not_suit_its_model_is_refused(key, values):
    with pytest.raises(ValidationError, match=f"svm cannot search {key}"):
        Search(recipe={"kind": "svm", "c": 1.0}, key=key, values=values)


def test_the_committed_page_shows_the_committed_results():
    found = Findings.load(ROOT / "metrics/studies/domains.csv", ROOT / "metrics/studies/domains")
    page = render_page(ROOT / "studies/domains/page.md.jinja", found=found, study=STUDY)
    assert page == (ROOT / "docs/domain-study.md").read_text("utf-8")
    assert set(found.cells["corpus"]) == {"dpm"}
