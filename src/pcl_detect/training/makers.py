"""For each kind of recipe: what trains it, and the code and libraries that can change its run.

tests/test_records.py holds these lists to the real imports.
"""

from dataclasses import dataclass

from pcl_detect.params import Classical, OnEncoder


@dataclass(frozen=True)
class Maker:
    # The module under `training` that trains it, with a function of the same name.
    name: str
    modules: list[str]
    libraries: list[str]


def _in(package: str, *modules: str) -> list[str]:
    return [f"{package}.{module}" for module in modules]


_ANY = [
    *_in("training", "experiment", "features", "fit", "layout", "run"),
    *_in("models", "job", "weighting"),
    *("corpora.schema", "labels"),
]
_ON_ENCODER = [
    *_in("features", "families", "hub", "kernels", "layers", "pairs", "shards", "tokens", "trunk"),
    *_in("models", "calibration", "marks", "progress", "steps"),
    *("corpora.spans", "devices"),
]
_ENCODER_LIBRARIES = ["numpy", "scikit-learn", "tokenizers", "torch", "transformers"]

CLASSICAL = Maker(
    "fit_classical",
    [
        *_ANY,
        *("training.fit_classical", "features.tfidf"),
        *_in("models", "classical", "classical_training", "trees"),
    ],
    ["numpy", "scikit-learn", "scipy", "simplemma"],
)
TRANSFORMER = Maker(
    "fit_transformer",
    [
        *_ANY,
        *_ON_ENCODER,
        "training.fit_transformer",
        *_in("models", "hard_negatives", "highlighter", "inputs", "network", "training"),
        "models.transformer_training",
    ],
    _ENCODER_LIBRARIES,
)
PHRASES = Maker(
    "fit_phrases",
    [*_ANY, *_ON_ENCODER, "training.fit_phrases", "models.phrases"],
    _ENCODER_LIBRARIES,
)
ALL_MODULES = sorted({*CLASSICAL.modules, *TRANSFORMER.modules, *PHRASES.modules})


def maker_of(recipe: Classical | OnEncoder) -> Maker:
    return {"transformer": TRANSFORMER, "phrases": PHRASES}.get(recipe.kind, CLASSICAL)
