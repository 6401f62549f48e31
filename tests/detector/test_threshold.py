import pytest
from support.detectors import phrase_detector

from pcl_detect import PclError
from pcl_detect.core.labels import CATEGORIES

TEXTS = ["Those poor souls.", "It takes just a smile.", "The office opens at nine."]


def test_a_threshold_changes_the_flag_and_nothing_else():
    detector = phrase_detector()
    usual = detector.predict(TEXTS)
    for threshold, flags in [(None, [1, 1, 0]), (0.9, [1, 0, 0]), (0, [1, 1, 1])]:
        result = detector.predict(TEXTS, threshold=threshold)
        assert result["pcl"].tolist() == flags
        assert result.drop(columns="pcl").equals(usual.drop(columns="pcl"))


def test_with_no_pcl_label_the_threshold_is_that_of_each_category():
    result = phrase_detector(CATEGORIES).predict(TEXTS, threshold=0.9)
    assert result[list(CATEGORIES)].sum(axis=1).tolist() == [1, 0, 0]


@pytest.mark.parametrize("threshold", [-0.1, 50, float("nan")])
def test_a_threshold_is_a_probability(threshold):
    with pytest.raises(PclError, match="between 0 and 1"):
        phrase_detector().predict(TEXTS, threshold=threshold)
