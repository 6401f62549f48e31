"""A graph's large matrix products in int8.

Each token has its own scale, so no row's result depends on its batch. A few channels of a
transformer's states are far larger than the rest, and would leave those no precision. So each
channel is centred on its mean, and part of its spread is moved into the weights (SmoothQuant,
Xiao et al., 2023). The spread is a standard deviation: a peak would follow a few special tokens.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper

from pcl_detect.models.onnx_graph import Feed, Graph

# How much of a channel's spread the weights take over.
ALPHA = 0.5
_LEVELS = 127
# Without VNNI, x86 processors add two products in 16 bits, which hold 2 * 255 * 64 and no more.
_WEIGHT_LEVELS = 64
_TINY = 1e-5

Constants = dict[str, NDArray[Any]]


class _Channels(NamedTuple):
    mean: NDArray[np.float32]
    spread: NDArray[np.float32]


def quantise(model: onnx.ModelProto, examples: Iterable[Feed]) -> None:
    """In place. `examples` show how large each channel gets."""
    graph = model.graph
    _store_transposed(graph)
    stored = {tensor.name: tensor for tensor in graph.initializer}
    products: dict[str, list[NodeProto]] = defaultdict(list)
    for node in graph.node:
        if node.op_type == "MatMul" and node.input[1] in stored:
            products[node.input[0]].append(node)
    channels = _measure_channels(model, list(products), examples)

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
            nodes += _in_int8(source, channels[source], weights, constants)

    used = {name for node in nodes for name in node.input}
    kept = [tensor for tensor in graph.initializer if tensor.name in used]
    kept += [numpy_helper.from_array(value, name) for name, value in constants.items()]
    rebuilt = helper.make_graph(nodes, graph.name, graph.input, graph.output, kept)
    model.graph.CopyFrom(rebuilt)


def _store_transposed(graph: onnx.GraphProto) -> None:
    """The exporter transposes a weight at run time if several layers share it, as ALBERT's do."""
    stored = {tensor.name: tensor for tensor in graph.initializer}
    for node in list(graph.node):
        if node.op_type == "Transpose" and node.input[0] in stored:
            order = next((list(each.ints) for each in node.attribute if each.name == "perm"), None)
            weight = numpy_helper.to_array(stored[node.input[0]]).transpose(order)
            graph.initializer.append(numpy_helper.from_array(weight, node.output[0]))
            graph.node.remove(node)
    used = {name for node in graph.node for name in node.input}
    for name in stored.keys() - used:
        graph.initializer.remove(stored[name])


def _measure_channels(
    model: onnx.ModelProto, names: list[str], examples: Iterable[Feed]
) -> dict[str, _Channels]:
    outputs = len(model.graph.output)
    shown = {output.name for output in model.graph.output}
    model.graph.output.extend(onnx.ValueInfoProto(name=n) for n in names if n not in shown)
    session = Graph(model.SerializeToString())
    del model.graph.output[outputs:]
    seen = defaultdict(list)
    for feed in examples:
        for name, states in zip(names, session.run(names, feed), strict=True):
            seen[name].append(states.reshape(-1, states.shape[-1]))
    joined = ((name, np.concatenate(parts)) for name, parts in seen.items())
    return {name: _Channels(tokens.mean(axis=0), tokens.std(axis=0)) for name, tokens in joined}


def _in_int8(
    source: str, channels: _Channels, weights: Constants, constants: Constants
) -> Iterator[NodeProto]:
    """The nodes that multiply `source` by each of `weights`, which are named by their results."""
    weight_spread = np.hstack(list(weights.values())).std(axis=1)
    moved = channels.spread.clip(_TINY) ** ALPHA / weight_spread.clip(_TINY) ** (1 - ALPHA)
    mean, centred, smoothing, smooth = (
        f"{source}/{step}" for step in ("mean", "centred", "smoothing", "smooth")
    )
    sizes, peak, safe, scale, scaled, rounded = (
        f"{source}/{step}" for step in ("sizes", "peak", "safe", "scale", "scaled", "rounded")
    )
    constants[mean], constants[smoothing] = channels.mean, 1 / moved
    yield helper.make_node("Sub", [source, mean], [centred])
    yield helper.make_node("Mul", [centred, smoothing], [smooth])
    yield helper.make_node("Abs", [smooth], [sizes])
    yield helper.make_node("ReduceMax", [sizes, "int8/last"], [peak])
    yield helper.make_node("Max", [peak, "int8/tiny"], [safe])
    yield helper.make_node("Div", [safe, "int8/levels"], [scale])
    yield helper.make_node("Div", [smooth, scale], [scaled])
    yield helper.make_node("QuantizeLinear", [scaled, "int8/one", "int8/zero"], [rounded])
    for result, weight in weights.items():
        whole, steps, offset = (f"{result}/{part}" for part in ("weight", "steps", "offset"))
        exact, floats, by_column, by_token = (
            f"{result}/{step}" for step in ("exact", "floats", "by_column", "by_token")
        )
        grown = weight * moved[:, None]
        constants[steps] = np.maximum(np.abs(grown).max(axis=0), _TINY) / _WEIGHT_LEVELS
        constants[whole] = np.round(grown / constants[steps]).astype(np.int8)
        constants[offset] = channels.mean @ weight
        yield helper.make_node("MatMulInteger", [rounded, whole, "int8/zero"], [exact])
        yield helper.make_node("Cast", [exact], [floats], to=TensorProto.FLOAT)
        yield helper.make_node("Mul", [floats, steps], [by_column])
        yield helper.make_node("Mul", [by_column, scale], [by_token])
        yield helper.make_node("Add", [by_token, offset], [result])
