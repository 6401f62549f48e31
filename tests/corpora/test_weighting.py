import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pcl_detect.core.params import Beta
from pcl_detect.corpora.weighting import class_weight, row_weights

BETA = Beta(pcl=0.9997, categories=0.99)


@pytest.mark.parametrize(
    ("weighting", "printed"),
    [("ins", [10.55, 1.10]), ("isns", [297.22, 96.19]), ("ens", [11.85, 2.80])],
)
def test_binary_weights_match_table_6(weighting, printed):
    assert 8375 * class_weight([794, 7581], weighting, 0.9997) == pytest.approx(printed, abs=0.006)


def test_category_weights_match_table_6():
    weights = 1625 * class_weight([574, 160, 162, 192, 363, 145, 29], "ens", 0.99)
    assert weights == pytest.approx([16.30, 20.32, 20.22, 19.01, 16.68, 21.18, 64.27], abs=0.006)


@given(st.lists(st.integers(0, 1), min_size=1), st.sampled_from(["none", "ins", "isns", "ens"]))
def test_the_mean_weight_is_one(gold, weighting):
    assert row_weights(
        pd.DataFrame({"pcl": gold}), ["pcl"], weighting, BETA
    ).mean() == pytest.approx(1)


def test_each_subtask_has_its_own_beta():
    gold = np.arange(8375) < 794
    rows = pd.DataFrame({"pcl": gold, "metaphor": gold})
    weights = row_weights(rows, ["pcl", "metaphor"], "ens", BETA)
    assert weights[0] / weights[-1] == pytest.approx([11.85 / 2.80, 1.0], abs=0.01)
