"""How near encoding comes to the machine's limit, and what the cached trunk saves."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import torch

from benchmarks.common import Clock, Results, binary_job, draw, pairs_of, recipe_named
from pcl_detect.core.labels import PCL
from pcl_detect.core.params import Transformer
from pcl_detect.features.devices import pick_device
from pcl_detect.features.kernels import onednn_product
from pcl_detect.features.trunk import encode_depths
from pcl_detect.models.network import Network
from pcl_detect.training.transformer.inputs import Inputs
from pcl_detect.training.transformer.loop import NetworkLearner

ROUNDS, ROWS_PER_ROUND = 10, 64
MATRIX, PRODUCTS_PER_ROUND = 2048, 20
SWEEP_ROWS, SWEEP_EPOCHS, WEIGHTINGS = 256, 2, 4


def measure_encoding() -> Results:
    recipe, device = recipe_named("roberta"), pick_device()
    model = Network.pretrained(recipe, [PCL], seed=0).model.to(device)
    tokens = pairs_of(draw(ROUNDS * ROWS_PER_ROUND), recipe).tokens
    left, right = torch.randn(2, MATRIX, MATRIX, device=device)
    products = {"default": partial(torch.mm, left, right, out=left @ right)}
    if device.type == "cpu" and torch.backends.mkldnn.is_available():
        products["oneDNN"] = partial(onednn_product, left, right)
    encoding, multiplying = Clock(), {kernel: Clock() for kernel in products}
    for sequences in np.array_split(np.arange(len(tokens)), ROUNDS):
        with tempfile.TemporaryDirectory() as folder, encoding.running():
            folders = {recipe.encoder.frozen_layers: Path(folder)}
            encode_depths(model, tokens.take(sequences), folders)
        for kernel, multiply in products.items():
            with multiplying[kernel].running():
                for _ in range(PRODUCTS_PER_ROUND):
                    multiply()
    fastest = min(multiplying, key=lambda kernel: multiplying[kernel].seconds)

    width, inner = model.config.hidden_size, model.config.intermediate_size
    lengths = tokens.lengths.astype(float)
    per_layer = (8 * width**2 + 4 * width * inner) * lengths.sum() + 4 * width * (lengths**2).sum()
    ours = recipe.encoder.frozen_layers * float(per_layer) / encoding.seconds
    limit = ROUNDS * PRODUCTS_PER_ROUND * 2 * MATRIX**3 / multiplying[fastest].seconds
    return {
        "encode_vs_matmul": round(ours / limit, 2),
        "encoding": {
            "rows": ROUNDS * ROWS_PER_ROUND,
            "tokens_per_second": round(lengths.sum() / encoding.seconds),
            "gflops": round(ours / 1e9),
            "matmul_gflops": round(limit / 1e9),
            "matmul_kernel": fastest,
        },
    }


def measure_sweep() -> Results:
    rows, device = draw(SWEEP_ROWS), pick_device()
    cached = recipe_named("distilbert", epochs=1)
    full = recipe_named("distilbert", frozen_layers=0, trained_layers=None, epochs=1)
    pairs, encoding = pairs_of(rows, cached), Clock()

    def epoch(recipe: Transformer, folder: Path) -> float:
        network, clock = Network.pretrained(recipe, [PCL], seed=0), Clock()
        network.model.to(device)
        if frozen := recipe.encoder.frozen_layers:
            with encoding.running():
                encode_depths(network.model, pairs.tokens, {frozen: folder})
        run = NetworkLearner(network, Inputs(pairs, folder), binary_job(rows), recipe)
        with clock.running():
            for step in range(len(run.batches)):
                run.step(step)
        return clock.seconds

    with tempfile.TemporaryDirectory() as folder:
        top, everything = (epoch(recipe, Path(folder)) for recipe in (cached, full))
    epochs, per_thousand = WEIGHTINGS * SWEEP_EPOCHS, 1000 / SWEEP_ROWS
    seconds = {
        "encode": encoding.seconds,
        "cached_epoch": top,
        "full_epoch": everything,
        "cached_sweep": encoding.seconds + epochs * top,
        "full_sweep": epochs * everything,
    }
    return {"sweep": {name: round(value * per_thousand, 1) for name, value in seconds.items()}}
