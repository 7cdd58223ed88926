"""A random graph under construction, whose every tensor has the value that ONNX Runtime gives."""

import random
from collections.abc import Sequence
from typing import Any

import numpy as np
import onnx
import onnxruntime
from onnx import helper, numpy_helper

OPSET = 19
MOST_ELEMENTS = 60_000
LARGEST_VALUE = 1_000


class Unfit(Exception):
    """The pattern does not suit the tensor that it was tried on."""


def evaluate(model: onnx.ModelProto, feeds: dict[str, Any]) -> Any:
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    try:
        return onnxruntime.InferenceSession(model.SerializeToString(), options).run(None, feeds)
    except Exception as error:  # ONNX Runtime's errors have no closer base.
        raise Unfit from error


class Graph:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.numbers = np.random.default_rng(seed)
        self.values: dict[str, Any] = {}
        self.inputs: list[str] = []
        self.constants: set[str] = set()
        self.nodes: list[onnx.NodeProto] = []

    def named(self, value: Any) -> str:
        name = f"t{len(self.values)}"
        self.values[name] = value
        return name

    def input(self, value: Any) -> str:
        self.inputs.append(self.named(value.astype(np.float32)))
        return self.inputs[-1]

    def constant(self, value: Any, kind: type = np.float32) -> str:
        name = self.named(np.asarray(value, kind))
        self.constants.add(name)
        return name

    def integers(self, values: Any) -> str:
        return self.constant(values, np.int64)

    def weights(self, *shape: int, spread: float = 1) -> str:
        return self.constant(self.numbers.standard_normal(shape) * spread)

    def shape(self, name: str, least_rank: int = 0, most_rank: int = 6) -> list[int]:
        if not least_rank <= self.values[name].ndim <= most_rank:
            raise Unfit
        return list(self.values[name].shape)

    def chance(self, probability: float = 0.5) -> bool:
        return self.random.random() < probability

    def pick(self, *choices: Any) -> Any:
        return self.random.choice(choices)

    def several(self, count: int, *choices: int) -> list[int]:
        """One choice per axis, which are alike half of the time."""
        return (
            [self.pick(*choices)] * count
            if self.chance()
            else self.random.choices(choices, k=count)
        )

    def peer(self, name: str) -> str:
        """A tensor of that one's shape, such as a residual connection adds."""
        like = self.values[name]
        peers = [
            other
            for other, value in self.values.items()
            if other not in self.constants
            and (value.shape, value.dtype) == (like.shape, like.dtype)
        ]
        return self.random.choice(peers)

    def add_all(self, count: int, kind: str, *inputs: str, **attributes: Any) -> list[str]:
        outputs = [f"t{len(self.values) + index}" for index in range(count)]
        node = helper.make_node(kind, inputs, outputs, **attributes)
        live = sorted(set(inputs) - self.constants - {""})
        results = evaluate(self.model([node], live, outputs), self.feeds(live))
        for result in results:
            if not (0 < result.size <= MOST_ELEMENTS and np.all(np.abs(result) < LARGEST_VALUE)):
                raise Unfit
        self.nodes.append(node)
        return [self.named(result) for result in results]

    def add(self, kind: str, *inputs: str, **attributes: Any) -> str:
        return self.add_all(1, kind, *inputs, **attributes)[0]

    def feeds(self, names: Sequence[str]) -> dict[str, Any]:
        return {name: self.values[name] for name in names}

    def model(
        self, nodes: Sequence[onnx.NodeProto], inputs: Sequence[str], outputs: Sequence[str]
    ) -> onnx.ModelProto:
        used = sorted({name for node in nodes for name in node.input} & self.constants)
        graph = helper.make_graph(
            nodes,
            "random",
            [
                helper.make_tensor_value_info(
                    name, helper.np_dtype_to_tensor_dtype(value.dtype), value.shape
                )
                for name, value in self.feeds(inputs).items()
            ],
            [onnx.ValueInfoProto(name=name) for name in outputs],
            [numpy_helper.from_array(self.values[name], name) for name in used],
        )
        return helper.make_model(
            graph, opset_imports=[helper.make_opsetid("", OPSET)], ir_version=9
        )
