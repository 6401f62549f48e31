import re

import pandas as pd
import pytest
from dvc.utils.hydra import apply_overrides
from ruamel.yaml import YAML
from support.project import ROOT, Project
from support.tiny import tiny_recipe

from pcl_detect.core.errors import PclError
from pcl_detect.core.params import load_params
from pcl_detect.features.encoders import check_encoder


@pytest.fixture
def changed(tmp_path):
    def load(changes):
        (tmp_path / "params.yaml").write_bytes((ROOT / "params.yaml").read_bytes())
        Project(tmp_path).set(changes)
        return load_params(tmp_path / "params.yaml")

    return load


@pytest.mark.parametrize(
    ("key", "value", "allowed"),
    [
        ("weighting", "insn", "'none', 'ins', 'isns' or 'ens'"),
        ("beta.pcl", 1, "less than 1"),
        ("ratio", 0, "greater than 0"),
        ("ratio", "1:10", "valid number"),
        ("seed", -1, "greater than or equal to 0"),
        ("models", ["svn"], "not one of svm, "),
        ("model.roberta.learning_rate", 0, "greater than 0"),
        ("model.svm.cost", 1, "not permitted"),
        ("model.svm.kind", "forest", "one of svm, naive_bayes, .* committee, not 'forest'"),
        ("corpus.source", "ucc", "only for testing"),
    ],
)
def test_a_bad_value_is_named_with_what_is_allowed(changed, key, value, allowed):
    with pytest.raises(PclError, match=rf"(?s)\n  {re.escape(key)}: [^\n]*{allowed}.*git restore"):
        changed({key: value})


def test_a_missing_key_is_named(changed):
    with pytest.raises(PclError, match=r"(?s)model.a.kind: should be.*model.b.encoder: .* missing"):
        changed({"model.a": {"c": 1}, "model.b": {"kind": "transformer"}})


def test_dvc_can_set_every_option_of_every_entry_and_changes_no_other(changed, tmp_path):
    written = changed({}).model_dump()["model"]
    # Each gets its own value, which a mapping that two entries share could not hold.
    paths = pd.json_normalize(written).columns
    wanted = {path: number for number, path in enumerate(paths)}
    apply_overrides(tmp_path / "params.yaml", [f"model.{path}={n}" for path, n in wanted.items()])
    result = pd.json_normalize(YAML(typ="safe").load(tmp_path / "params.yaml")["model"]).iloc[0]
    assert result[paths].to_dict() == wanted


def test_a_rate_as_dvc_rewrites_it_is_a_number(changed, tmp_path):
    params = changed({"model.roberta.learning_rate": 2e-5, "ratio": None})
    assert "2e-05" in (tmp_path / "params.yaml").read_text()
    assert (params.model["roberta"].learning_rate, params.ratio) == (2e-5, None)


@pytest.mark.parametrize(
    ("family", "key", "value", "message"),
    [
        ("bert", "encoder.frozen_layers", 4, "below the encoder's 4 layers"),
        ("bert", "trained_layers", 3, "at most 2"),
        ("roberta", "encoder.max_tokens", 129, "at most 128"),
        ("electra", "encoder.frozen_layers", 1, "should be 0"),
    ],
)
def test_a_recipe_must_fit_its_encoder(changed, encoders, family, key, value, message):
    recipe = tiny_recipe(encoders[family]).model_dump()
    params = changed({"models": ["tiny"], "model.tiny": recipe, f"model.tiny.{key}": value})
    with pytest.raises(PclError, match=rf"model\.tiny\.{key}: .*{message}"):
        check_encoder("tiny", params.model["tiny"])
