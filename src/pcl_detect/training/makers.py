"""For each kind of recipe: what trains it, and the code and libraries that can change its run.

tests/training/test_records.py holds these lists to the real imports.
"""

from dataclasses import dataclass

from pcl_detect.core.params import Classical, OnEncoder


@dataclass(frozen=True)
class Maker:
    # The package under `training` that trains it.
    name: str
    modules: list[str]
    libraries: list[str]


def _in(package: str, *modules: str) -> list[str]:
    return [f"{package}.{module}" for module in modules]


_ANY = [
    *_in("training", "experiment", "features", "fit", "layout", "run"),
    *("models.job", "corpora.weighting", "corpora.schema", "core.labels"),
]
_ON_ENCODER = [
    *_in("features", "families", "hub", "kernels", "layers", "pairs", "shards", "tokens", "trunk"),
    *_in("models", "calibration", "marks"),
    *("training.progress", "training.steps", "corpora.spans", "features.devices"),
]
_ENCODER_LIBRARIES = ["numpy", "scikit-learn", "tokenizers", "torch", "transformers"]

CLASSICAL = Maker(
    "classical",
    [
        *_ANY,
        *("training.classical", "features.tfidf"),
        *_in("models", "classical", "trees"),
    ],
    ["numpy", "scikit-learn", "scipy", "simplemma"],
)
TRANSFORMER = Maker(
    "transformer",
    [
        *_ANY,
        *_ON_ENCODER,
        "training.transformer",
        *_in("models", "highlighter", "inputs", "network"),
    ],
    _ENCODER_LIBRARIES,
)
PHRASES = Maker(
    "phrases",
    [*_ANY, *_ON_ENCODER, "training.phrases", "models.phrases"],
    _ENCODER_LIBRARIES,
)
ALL_MODULES = sorted({*CLASSICAL.modules, *TRANSFORMER.modules, *PHRASES.modules})


def maker_of(recipe: Classical | OnEncoder) -> Maker:
    return {"transformer": TRANSFORMER, "phrases": PHRASES}.get(recipe.kind, CLASSICAL)
