"""Turns the layers of a BERT model into an ONNX graph with 8-bit weights, which needs no torch."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

# With all 8 bits, the sums of products overflow on processors without VNNI.
MAX_WEIGHT = 63
_RUNTIME = "com.microsoft"


def build(weights: Mapping[str, NDArray[Any]], config: Mapping[str, Any]) -> bytes:
    """The graph takes the embeddings of one text's tokens, and gives their states."""
    graph = _Graph(weights, config)
    state = graph.normalised("embedded", "embeddings.LayerNorm")
    for number in range(config["num_hidden_layers"]):
        state = graph.layer(state, f"encoder.layer.{number}")
    return graph.serialised(state)


class _Graph:
    def __init__(self, weights: Mapping[str, NDArray[Any]], config: Mapping[str, Any]) -> None:
        self._weights, self._config = weights, config
        self._nodes: list[Any] = []
        self._constants: list[Any] = []

    def layer(self, state: str, name: str) -> str:
        inputs = [self._dense(state, f"{name}.attention.self.{part}") for part in ("query", "key", "value")]
        heads = self._config["num_attention_heads"]
        attended = self._node("MultiHeadAttention", inputs, domain=_RUNTIME, num_heads=heads)
        state = self._added(state, attended, f"{name}.attention.output")
        wide = self._node("FastGelu", [self._dense(state, f"{name}.intermediate.dense")], domain=_RUNTIME)
        return self._added(state, wide, f"{name}.output")

    def normalised(self, state: str, name: str) -> str:
        scale, shift = (self._constant(self._weights[f"{name}.{part}"]) for part in ("weight", "bias"))
        return self._node("LayerNormalization", [state, scale, shift], epsilon=self._config["layer_norm_eps"])

    def serialised(self, output: str) -> bytes:
        start, end = (
            helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in ("embedded", output)
        )
        graph = helper.make_graph(self._nodes, "bert", [start], [end], self._constants)
        versions = [helper.make_opsetid("", 17), helper.make_opsetid(_RUNTIME, 1)]
        return bytes(helper.make_model(graph, opset_imports=versions, ir_version=8).SerializeToString())

    def _added(self, state: str, change: str, name: str) -> str:
        total = self._node("Add", [state, self._dense(change, f"{name}.dense")])
        return self.normalised(total, f"{name}.LayerNorm")

    def _dense(self, state: str, name: str) -> str:
        matrix = self._weights[f"{name}.weight"].T
        scales = np.maximum(np.abs(matrix).max(axis=0), 1e-9) / MAX_WEIGHT
        rounded, bias = np.round(matrix / scales).astype(np.int8), self._weights[f"{name}.bias"]
        inputs = [state, self._constant(rounded), self._constant(scales), "", self._constant(bias)]
        return self._node("DynamicQuantizeMatMul", inputs, domain=_RUNTIME)

    def _node(self, operator: str, inputs: list[str], **attributes: Any) -> str:
        name = f"node{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, inputs, [name], **attributes))
        return name

    def _constant(self, array: NDArray[Any]) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(array, name))
        return name
