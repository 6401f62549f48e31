"""The highlighter as an ONNX graph, for batches of sequences that have one length."""

from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import numpy_helper, parser

from pcl_detect.models.highlighter import HIDDEN, Highlighter
from pcl_detect.training.export.graph import OPSET

_GRAPH = f"""
<ir_version: 10, opset_import: ["": {OPSET}]>
highlighter (float[rows, tokens, width] states) => (float[rows, tokens, labels] token_scores) {{
    product = MatMul(states, narrow)
    narrowed = Add(product, narrow_bias)
    steps = Transpose<perm = [1, 0, 2]>(narrowed)
    both = GRU<direction = "bidirectional", hidden_size = {HIDDEN}, linear_before_reset = 1>(
        steps, of_input, of_state, biases
    )
    by_row = Transpose<perm = [2, 0, 1, 3]>(both)
    shape = Constant<value_ints = [0, 0, -1]>()
    read = Reshape(by_row, shape)
    raw = MatMul(read, heads)
    logits = Add(raw, head_bias)
    token_scores = Sigmoid(logits)
}}
"""


def highlighter_graph(highlighter: Highlighter) -> onnx.ModelProto:
    weights = {name: value.numpy() for name, value in highlighter.state_dict().items()}
    heads = [name for name in ("score", "categories") if f"{name}.weight" in weights]

    def gates(name: str) -> NDArray[Any]:
        """For both directions. Torch has reset, update, new; ONNX has update first."""
        each = (np.split(weights[f"neighbours.{name}_l0{way}"], 3) for way in ("", "_reverse"))
        return np.stack([np.concatenate([update, reset, new]) for reset, update, new in each])

    constants = {
        "narrow": weights["narrow.1.weight"].T,
        "narrow_bias": weights["narrow.1.bias"],
        "of_input": gates("weight_ih"),
        "of_state": gates("weight_hh"),
        "biases": np.concatenate([gates("bias_ih"), gates("bias_hh")], axis=1),
        "heads": np.concatenate([weights[f"{name}.weight"] for name in heads]).T,
        "head_bias": np.concatenate([weights[f"{name}.bias"] for name in heads]),
    }
    model = parser.parse_model(_GRAPH)
    model.graph.initializer.extend(numpy_helper.from_array(v, k) for k, v in constants.items())
    return model
