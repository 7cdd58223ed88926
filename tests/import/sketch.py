"""Small ONNX models, written as expressions: `Model(op.Relu(given(noise(2, 3))))`.

An operator's inputs are tensors, arrays or numbers, which become weights, or None if absent.
"""

import itertools
from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper

_numbers = itertools.count()
_random = np.random.default_rng(3)


def noise(*shape):
    return _random.uniform(-1, 1, shape).astype(np.float32)


def as_array(values):
    """Python's floats become float32."""
    array = np.asarray(values)
    is_plain = array.dtype == np.float64 and not isinstance(values, np.ndarray | np.generic)
    return array.astype(np.float32) if is_plain else array


class Tensor:
    def __init__(self, name=None):
        self.name = name or f"t{next(_numbers)}"
        self.values = self.port = self.weight = self.node = None
        self.sources = []


def given(values, name=None, shape=None):
    """An input of the model with the values to feed it, and perhaps another shape on record."""
    tensor = Tensor(name)
    tensor.values = as_array(values)
    kind = onnx.mapping.NP_TYPE_TO_TENSOR_TYPE[tensor.values.dtype]
    tensor.port = helper.make_tensor_value_info(tensor.name, kind, shape or tensor.values.shape)
    return tensor


def weight(values, name=None):
    tensor = Tensor(name)
    is_stored = isinstance(values, onnx.TensorProto)
    tensor.weight = values if is_stored else numpy_helper.from_array(as_array(values))
    tensor.weight.name = tensor.name
    return tensor


def _ancestry(tensors, found):
    for tensor in tensors:
        if tensor.name not in found:
            _ancestry(tensor.sources, found)
            found[tensor.name] = tensor
    return found


class Graph:
    """What some tensors need. As an attribute, it reads the model's inputs from around it."""

    def __init__(self, *outputs, parameters=()):
        self.outputs, self.parameters = outputs, parameters
        self.tensors = _ancestry(outputs, {}).values()
        self.inputs = [tensor for tensor in self.tensors if tensor.port]

    def proto(self, ports=()):
        return helper.make_graph(
            {id(tensor.node): tensor.node for tensor in self.tensors if tensor.node}.values(),
            "sketch",
            [*ports, *(onnx.ValueInfoProto(name=tensor.name) for tensor in self.parameters)],
            [onnx.ValueInfoProto(name=tensor.name) for tensor in self.outputs],
            [tensor.weight for tensor in self.tensors if tensor.weight],
        )


def body(function):
    """A subgraph, from a function of its inputs that returns a tuple of its outputs."""
    parameters = [Tensor() for _ in range(function.__code__.co_argcount)]
    return Graph(*function(*parameters), parameters=parameters)


class Domain:
    def __init__(self, name):
        self.domain = name

    def __getattr__(self, operator):
        """A node gives one tensor, unless `outputs` is a count; `to_name` names the first."""

        def add(*inputs, outputs=None, to_name=None, **attributes):
            sources = [x if x is None or isinstance(x, Tensor) else weight(x) for x in inputs]
            results = [Tensor(to_name), *(Tensor() for _ in range(1, outputs or 1))]
            captured = []
            for name, value in attributes.items():
                if isinstance(value, Graph):
                    captured += value.inputs
                    attributes[name] = value.proto()
                elif isinstance(value, np.ndarray):
                    attributes[name] = numpy_helper.from_array(value)
            names = [x.name if x else "" for x in sources], [y.name for y in results]
            node = helper.make_node(operator, *names, domain=self.domain, **attributes)
            for result in results:
                result.node, result.sources = node, [*filter(None, sources), *captured]
            return results if outputs else results[0]

        return add


op, ml, microsoft, local = map(Domain, ("", "ai.onnx.ml", "com.microsoft", "local"))


def function(name, definition, opset=18):
    """A function of the domain `local`, from one as `body` takes. It can hold no weights."""
    graph = body(definition).proto()
    ports = [[port.name for port in side] for side in (graph.input, graph.output)]
    return helper.make_function("local", name, *ports, graph.node, _imports(opset))


def _imports(opset):
    versions = {"": opset, "ai.onnx.ml": 3, "com.microsoft": 1, "local": 1}
    return [helper.make_opsetid(*entry) for entry in versions.items()]


class Model:
    """`edit` changes the finished ModelProto."""

    def __init__(self, *outputs, opset=18, functions=(), edit=None):
        graph = Graph(*outputs)
        self.feeds = {tensor.name: tensor.values for tensor in graph.inputs}
        self.proto = helper.make_model(
            graph.proto([tensor.port for tensor in graph.inputs]),
            opset_imports=_imports(opset),
            ir_version=8,
            functions=functions,
        )
        if edit:
            edit(self.proto)

    def save(self, path="model.onnx"):
        Path(path).write_bytes(self.proto.SerializeToString())
        return path

    def run(self, ingot, *options):
        return ingot.run(ingot.compile(self.save(), *options), self.feeds)

    def refusal(self, ingot, *options, **limits):
        return ingot.refusal("compile", self.save(), "-o", "model.plan", *options, **limits)


def as_model(sketch):
    """Tables hold a tensor or several where the model needs nothing more."""
    if isinstance(sketch, Model):
        return sketch
    return Model(sketch) if isinstance(sketch, Tensor) else Model(*sketch)


def check(ingot, model, expected, *options):
    """Compares a model's outputs with an array, a tuple of arrays, or another model's outputs."""
    outputs = as_model(model).run(ingot, *options)
    if isinstance(expected, Model | Tensor):
        expected = tuple(as_model(expected).run(ingot, "--strict"))
    expected = expected if isinstance(expected, tuple) else (expected,)
    for got, wanted in zip(outputs, map(np.asarray, expected), strict=True):
        assert (got.shape, got.dtype.kind) == (wanted.shape, wanted.dtype.kind)
        np.testing.assert_allclose(got, wanted, rtol=1e-4, atol=1e-5)
