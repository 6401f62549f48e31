"""A graph's large matrix products in int8.

Each token has its own scale, so no row's result depends on its batch. A few channels of a
transformer's states are far larger than the rest, and would leave those no precision. So part of
each channel's size is first moved into the weights (SmoothQuant, Xiao et al., 2023).
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper

from pcl_detect.scoring.exported import Feed, open_session

# How much of a channel's size the weights take over.
ALPHA = 0.5
_LEVELS = 127
_TINY = 1e-5

Constants = dict[str, NDArray[Any]]


def quantise(model: onnx.ModelProto, examples: Iterable[Feed]) -> None:
    """In place. `examples` show how large each channel gets."""
    graph = model.graph
    stored = {tensor.name: tensor for tensor in graph.initializer}
    products: dict[str, list[NodeProto]] = defaultdict(list)
    for node in graph.node:
        if node.op_type == "MatMul" and node.input[1] in stored:
            products[node.input[0]].append(node)
    peaks = _channel_peaks(model, list(products), examples)

    constants: Constants = {
        "int8/levels": np.array(_LEVELS, np.float32),
        "int8/tiny": np.array(_TINY, np.float32),
        "int8/one": np.array(1, np.float32),
        "int8/zero": np.array(_LEVELS + 1, np.uint8),
        "int8/last": np.array([-1]),
    }
    nodes = []
    for node in graph.node:
        if node.op_type != "MatMul" or node.input[1] not in stored:
            nodes.append(node)
        # Queries, keys and values read the same states, which are rounded once for all three.
        elif group := products.pop(source := node.input[0], None):
            weights = {n.output[0]: numpy_helper.to_array(stored[n.input[1]]) for n in group}
            nodes += _in_int8(source, peaks[source], weights, constants)

    used = {name for node in nodes for name in node.input}
    kept = [tensor for tensor in graph.initializer if tensor.name in used]
    kept += [numpy_helper.from_array(value, name) for name, value in constants.items()]
    rebuilt = helper.make_graph(nodes, graph.name, graph.input, graph.output, kept)
    model.graph.CopyFrom(rebuilt)


def _channel_peaks(model: onnx.ModelProto, names: list[str], examples: Iterable[Feed]) -> Constants:
    outputs = len(model.graph.output)
    shown = {output.name for output in model.graph.output}
    model.graph.output.extend(onnx.ValueInfoProto(name=n) for n in names if n not in shown)
    session = open_session(model.SerializeToString())
    del model.graph.output[outputs:]
    peaks: Constants = dict.fromkeys(names, np.array(_TINY, np.float32))
    for feed in examples:
        for name, states in zip(names, session.run(names, feed), strict=True):
            peak = np.abs(states).reshape(-1, states.shape[-1]).max(axis=0)
            peaks[name] = np.maximum(peaks[name], peak)
    return peaks


def _in_int8(
    source: str, peaks: NDArray[Any], weights: Constants, constants: Constants
) -> Iterator[NodeProto]:
    """The nodes that multiply `source` by each of `weights`, which are named by their results."""
    weight_peaks = np.max([np.abs(each).max(axis=1) for each in weights.values()], axis=0)
    moved = peaks**ALPHA / np.maximum(weight_peaks, _TINY) ** (1 - ALPHA)
    smoothing, smooth, sizes, peak, safe, scale, scaled, rounded = (
        f"{source}/{step}"
        for step in ("smoothing", "smooth", "sizes", "peak", "safe", "scale", "scaled", "rounded")
    )
    constants[smoothing] = 1 / moved
    yield helper.make_node("Mul", [source, smoothing], [smooth])
    yield helper.make_node("Abs", [smooth], [sizes])
    yield helper.make_node("ReduceMax", [sizes, "int8/last"], [peak])
    yield helper.make_node("Max", [peak, "int8/tiny"], [safe])
    yield helper.make_node("Div", [safe, "int8/levels"], [scale])
    yield helper.make_node("Div", [smooth, scale], [scaled])
    yield helper.make_node("QuantizeLinear", [scaled, "int8/one", "int8/zero"], [rounded])
    for result, weight in weights.items():
        whole, steps, exact, floats, by_column = (
            f"{result}/{step}" for step in ("weight", "steps", "exact", "floats", "by_column")
        )
        grown = weight * moved[:, None]
        constants[steps] = np.maximum(np.abs(grown).max(axis=0), _TINY) / _LEVELS
        constants[whole] = np.round(grown / constants[steps]).astype(np.int8)
        yield helper.make_node("MatMulInteger", [rounded, whole, "int8/zero"], [exact])
        yield helper.make_node("Cast", [exact], [floats], to=TensorProto.FLOAT)
        yield helper.make_node("Mul", [floats, steps], [by_column])
        yield helper.make_node("Mul", [by_column, scale], [result])
