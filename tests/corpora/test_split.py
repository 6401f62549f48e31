import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pcl_detect.core.errors import PclError
from pcl_detect.corpora.split import split_corpus


@settings(max_examples=25)
@given(st.integers(0, 999), st.integers(0, 999), st.sampled_from([0.5, 1, 2, 50]))
def test_only_training_negatives_depend_on_ratio_and_seed(corpus, split_seed, seed, ratio):
    whole = split_corpus(corpus, share=0.2, split_seed=split_seed, ratio=None, seed=0)
    thinned = split_corpus(corpus, share=0.2, split_seed=split_seed, ratio=ratio, seed=seed)

    pd.testing.assert_frame_equal(thinned.dev, corpus[corpus["split"] == "dev"])
    pd.testing.assert_frame_equal(thinned.validation, whole.validation)
    assert sorted(row for rows in whole.positions().values() for row in rows) == list(corpus.index)
    assert set(whole.train["group"]).isdisjoint(whole.validation["group"])
    assert set(thinned.train.index) <= set(whole.train.index)
    negatives, positives = whole.train["pcl"].value_counts().sort_index()
    expected = [min(negatives, round(ratio * positives)), positives]
    assert thinned.train["pcl"].value_counts().sort_index().tolist() == expected
    # The split files list every PCL row first, so a slice would have one class.
    assert whole.validation["pcl"].mean() == pytest.approx(0.3, abs=0.08)


def test_a_corpus_without_dev_has_one_carved_by_group(corpus):
    parts = split_corpus(corpus.assign(split="train"), share=0.2, split_seed=0, ratio=None, seed=0)
    assert len(parts.dev) == pytest.approx(48, abs=6)
    assert set(parts.dev["group"]).isdisjoint([*parts.train["group"], *parts.validation["group"]])


@pytest.mark.parametrize("positives", [1, 4])
def test_too_few_positives_are_named(corpus, positives):
    few = corpus.assign(split="train", pcl=(corpus.index < positives).astype(int))
    with pytest.raises(PclError, match="Too few positives"):
        split_corpus(few, share=0.15, split_seed=0, ratio=None, seed=0)
