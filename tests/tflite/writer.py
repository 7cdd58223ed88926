"""Writes small TFLite files with flatc and the importer's own schema."""

import json
import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

SCHEMA = Path(__file__).parents[2] / "tools/compiler/import/tflite/tflite.fbs"
# LiteRT needs these options, which the importer does without: each one's number and fields.
UNREAD = {
    "SplitOptions": (35, "count:int;"),
    "ArgMaxOptions": (40, "type:TensorType;"),
    "SparseToDenseOptions": (50, ""),
    "ShapeOptions": (55, "type:TensorType;"),
    "ArgMinOptions": (57, "type:TensorType;"),
    "SplitVOptions": (79, "count:int;"),
}


def whole_schema() -> str:
    tables = "".join(f"table {name} {{ {fields} }}" for name, (_, fields) in UNREAD.items())
    members = "".join(f"{name} = {number}," for name, (number, _) in UNREAD.items())
    text = SCHEMA.read_text().replace(" (deprecated)", "")
    return text.replace("union Options {", f"{tables} union Options {{ {members}")


def flatc(document: dict[str, Any], rule: str = "schema.fbs") -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "schema.fbs").write_text(whole_schema())
        Path(folder, "model.json").write_text(json.dumps(document, default=lambda x: x.tolist()))
        subprocess.run(["flatc", "--binary", rule, "model.json"], cwd=folder, check=True)
        return Path(folder, "model.bin").read_bytes()


def flexbuffer(**options: object) -> bytes:
    return flatc(options, "--flexbuffers")


@dataclass(eq=False)
class Tensor:
    """An input is fed `values`, a weight stores them, and any other has their shape and type."""

    values: np.ndarray
    role: str = "computed"
    scale: Any = None
    zero_point: int = 0
    axis: int = 0
    # What to write in place of the usual fields; "data" is the buffer's bytes.
    fields: dict[str, Any] = field(default_factory=dict)

    def real(self) -> np.ndarray:
        if self.scale is None:
            return self.values
        shape = [-1 if axis == self.axis else 1 for axis in range(self.values.ndim)]
        scale = np.reshape(self.scale, shape) if np.ndim(self.scale) else self.scale
        return np.float32((self.values.astype(float) - self.zero_point) * scale)


def fed(values: Any, *encoding: Any, **fields: Any) -> Tensor:
    return Tensor(np.asarray(values), "input", *encoding, fields=fields)


def stored(values: Any, *encoding: Any, **fields: Any) -> Tensor:
    return Tensor(np.asarray(values), "weight", *encoding, fields=fields)


def computed(shape: Any, dtype: Any = np.float32, *encoding: Any, **fields: Any) -> Tensor:
    return Tensor(np.zeros(shape, dtype), "computed", *encoding, fields=fields)


def variable(shape: Any, dtype: Any = np.float32, *encoding: Any) -> Tensor:
    return computed(shape, dtype, *encoding, is_variable=True)


def as_tensor(given: Any) -> Tensor | None:
    """An array is a weight, and so are plain integers, as int32."""
    if given is None or isinstance(given, Tensor):
        return given
    return stored(given if isinstance(given, np.ndarray | np.generic) else np.int32(given))


@dataclass
class Node:
    """`options` is {"Conv2D": {...}}, or the bytes of a custom operator's."""

    kind: str
    inputs: list[Any]
    outputs: list[Tensor]
    options: dict[str, dict[str, Any]] | bytes | None = None
    intermediates: list[Tensor] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.inputs = [as_tensor(each) for each in self.inputs]


class Graph:
    """By default it takes every tensor that is fed, and gives the last node's outputs."""

    def __init__(
        self, *nodes: Node, inputs: list[Tensor] | None = None, outputs: list[Tensor] | None = None
    ) -> None:
        self.nodes = nodes
        used = [each for node in nodes for each in node.inputs + node.outputs + node.intermediates]
        self.tensors = list(dict.fromkeys(filter(None, [*(inputs or []), *used])))
        self.inputs = [t for t in self.tensors if t.role == "input"] if inputs is None else inputs
        self.outputs = nodes[-1].outputs if outputs is None else outputs

    def numbers(self, tensors: list[Any]) -> list[int]:
        return [-1 if each is None else self.tensors.index(each) for each in tensors]

    def name(self, tensor: Tensor) -> str:
        return tensor.fields.get("name", f"t{self.tensors.index(tensor)}")


def document(*graphs: Graph) -> dict[str, Any]:
    buffers: list[dict[str, Any]] = [{}]
    codes: list[dict[str, Any]] = []

    def tensor(graph: Graph, each: Tensor) -> dict[str, Any]:
        entry = {"name": graph.name(each), "shape": each.values.shape}
        entry |= {"type": each.values.dtype.name.upper(), **each.fields}
        if each.role == "weight":
            buffers.append({"data": list(entry.pop("data", each.values.tobytes()))})
            entry["buffer"] = len(buffers) - 1
        if each.scale is not None:
            scales = np.ravel(each.scale)
            zero_points = [each.zero_point] * len(scales)
            entry["quantisation"] = {"scale": scales, "zero_point": zero_points, "axis": each.axis}
        return entry

    def operator(graph: Graph, node: Node) -> dict[str, Any]:
        entry = {"code": len(codes), "intermediates": graph.numbers(node.intermediates)}
        entry |= {"inputs": graph.numbers(node.inputs), "outputs": graph.numbers(node.outputs)}
        if isinstance(node.options, bytes):
            codes.append({"code": "CUSTOM", "custom_name": node.kind})
            return entry | {"custom_options": list(node.options)}
        codes.append({"code": node.kind, "version": 2 if node.kind == "BROADCAST_TO" else 1})
        for kind, options in (node.options or {}).items():
            entry |= {"options_type": f"{kind}Options", "options": options}
        return entry

    subgraphs = [
        {
            "tensors": [tensor(graph, each) for each in graph.tensors],
            "inputs": graph.numbers(graph.inputs),
            "outputs": graph.numbers(graph.outputs),
            "operators": [operator(graph, node) for node in graph.nodes],
        }
        for graph in graphs
    ]
    return {"version": 3, "codes": codes, "subgraphs": subgraphs, "buffers": buffers}


def save(*graphs: Graph, path: str | Path = "model.tflite") -> str:
    Path(path).write_bytes(flatc(document(*graphs)))
    return str(path)
