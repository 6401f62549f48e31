"""Folders that are read without transformers give what transformers gives."""

import sys

import numpy as np
import pytest
import torch
import transformers
from safetensors.torch import load_file, save_file
from support.project import ROOT, Project
from support.tiny import tiny_recipe
from tokenizers import pre_tokenizers

from pcl_detect.core.files import read_json, write_json
from pcl_detect.core.labels import LABELS
from pcl_detect.features.hub import load_encoder, load_tokenizer
from pcl_detect.features.layers import layers_of
from pcl_detect.features.pairs import tokenize_pairs
from pcl_detect.features.trunk import states_at
from pcl_detect.models.highlighter import Highlighter
from pcl_detect.models.network import Network
from pcl_detect.models.plain.model import FAMILIES, plain_classifier, plain_encoder
from pcl_detect.models.plain.tokenizer import plain_tokenizer
from pcl_detect.models.transformer import TransformerScorer

RELEASED = ROOT / "tests/released/format_1/tiny"
ODD_TEXTS = ["A [SEP] b </s> <mask> c", "  Naïve CAFÉS, 难民  and 🙂!", "x" * 300]


@pytest.fixture(scope="module")
def texts(corpus):
    return [*corpus["text"][:8], *ODD_TEXTS, " ".join(corpus["text"][:5])]


@pytest.mark.parametrize("family", [*FAMILIES, "albert", "electra"])
def test_a_stored_scorer_gives_the_logits_and_marks_of_the_stock_model(
    encoders, texts, tmp_path, family
):
    pooling = "mean" if family == "mpnet" else "first"
    frozen = 0 if family == "electra" else 2
    recipe = tiny_recipe(encoders[family], frozen, pooling=pooling)
    network = Network.pretrained(recipe, LABELS, 0)
    stock = TransformerScorer.of(network, recipe.encoder, True, Highlighter(32, categories=True))
    stock.save(tmp_path)
    assert (plain_classifier(tmp_path) is not None) == (family in FAMILIES)

    stored, given = TransformerScorer.load(tmp_path, "cpu"), (texts, ["women"] * len(texts))
    np.testing.assert_allclose(stored.logits(*given), stock.logits(*given), atol=1e-5)
    np.testing.assert_allclose(stored.marks(*given).scores, stock.marks(*given).scores, atol=1e-5)


def test_a_program_still_gets_the_stock_model_and_may_change_it():
    scorer, given = TransformerScorer.load(RELEASED, "cpu"), (["Poor souls."], [""])
    before = scorer.logits(*given)
    assert isinstance(scorer.network.model, transformers.RobertaForSequenceClassification)
    assert isinstance(scorer.tokenizer, transformers.PreTrainedTokenizerBase)
    scorer.network.model.classifier.out_proj.bias.data += 1
    np.testing.assert_allclose(scorer.logits(*given), before + 1, atol=1e-5)


@pytest.mark.parametrize("family", FAMILIES)
def test_an_encoder_gives_the_states_of_the_stock_one(encoders, texts, family):
    tokens = tokenize_pairs(load_tokenizer(str(encoders[family])), texts, None, 128).tokens
    models = plain_encoder(encoders[family], 3), load_encoder(str(encoders[family]), None, 3)
    torch.testing.assert_close(*(states_at(model, tokens, [1, 3]) for model in models))


def test_mpnets_bias_is_the_stock_one_at_any_distance_and_is_contiguous(encoders):
    models = plain_encoder(encoders["mpnet"], 1), load_encoder(str(encoders["mpnet"]), None, 1)
    plain, stock = (layers_of(model)[0].position_bias(512) for model in models)
    assert torch.equal(plain, stock)
    # The fused CUDA kernels take no other mask.
    assert stock.is_contiguous()


def test_a_model_that_lacks_a_weight_or_a_setting_is_left_to_transformers(encoders, tmp_path):
    config = read_json(encoders["bert"] / "config.json")
    weights = load_file(encoders["bert"] / "model.safetensors")
    for lacking in ("nothing", "hidden_act", "num_attention_heads", "embeddings.LayerNorm.bias"):
        kept = [{k: v for k, v in each.items() if k != lacking} for each in (config, weights)]
        (folder := tmp_path / lacking).mkdir()
        write_json(folder / "config.json", kept[0])
        save_file(kept[1], folder / "model.safetensors")
        assert (plain_encoder(folder, 2) is not None) == (lacking == "nothing")
    assert plain_encoder(encoders["bert"], 5) is None


def save_own_tokenizer(family, encoders, folder, **options):
    """Of the family's own class, which transformers builds anew when it loads."""
    if family == "roberta":
        pieces = ["<s>", "<pad>", "</s>", "<unk>", "<mask>", "Ġt", "Ġth", "er"]
        pieces += sorted(pre_tokenizers.ByteLevel.alphabet())
        options["merges"] = [("Ġ", "t"), ("Ġt", "h"), ("e", "r")]
    else:
        pieces = [*load_tokenizer(str(encoders[family])).get_vocab(), "<s>", "</s>", "A", "ï"]
    own = {"distilbert": "DistilBert", "mpnet": "MPNet"}.get(family, family.title())
    vocabulary = {piece: number for number, piece in enumerate(pieces)}
    getattr(transformers, f"{own}Tokenizer")(vocab=vocabulary, **options).save_pretrained(folder)
    write_json(folder / "config.json", read_json(encoders[family] / "config.json"))


def assert_tokenizes_as_transformers(folder, texts):
    for contexts in (None, ["in need", ""] * (len(texts) // 2)):
        plain, stock = (
            tokenize_pairs(tokenizer, texts, contexts, 56)
            for tokenizer in (plain_tokenizer(folder), load_tokenizer(str(folder)))
        )
        for part in ("ids", "types", "lengths"):
            np.testing.assert_array_equal(getattr(plain.tokens, part), getattr(stock.tokens, part))
        np.testing.assert_array_equal(plain.offsets, stock.offsets)
        np.testing.assert_array_equal(plain.rows, stock.rows)


@pytest.mark.parametrize("family", FAMILIES)
def test_tokens_and_offsets_are_those_of_transformers(encoders, texts, tmp_path, family):
    assert_tokenizes_as_transformers(encoders[family], texts)
    save_own_tokenizer(family, encoders, tmp_path)
    assert_tokenizes_as_transformers(tmp_path, texts)


@pytest.mark.parametrize(
    ("family", "setting"),
    [
        ("bert", {"do_lower_case": False}),
        ("mpnet", {"strip_accents": False}),
        ("roberta", {"add_prefix_space": True}),
        ("roberta", {"trim_offsets": False}),
        ("roberta", {"tokenizer_class": "GPT2Tokenizer"}),
        ("bert", {"truncation_side": "left"}),
        ("bert", {"added_tokens_decoder": {"9000": {"content": "voiceless"}}}),
    ],
)
def test_settings_that_differ_from_the_tokenizers_file_are_left_to_transformers(
    encoders, tmp_path, family, setting
):
    save_own_tokenizer(family, encoders, tmp_path)
    write_json(file := tmp_path / "tokenizer_config.json", read_json(file) | setting)
    assert plain_tokenizer(tmp_path) is None


def test_scoring_and_marking_do_not_import_transformers(phrases):
    script = """
import sys
from pcl_detect import Detector
for folder in sys.argv[1:]:
    Detector.load(folder).predict("Poor souls.")
    Detector.load(folder).highlight("Poor souls.")
assert "torch" in sys.modules and "transformers" not in sys.modules
"""
    Project(ROOT).run(sys.executable, "-c", script, RELEASED, phrases)
