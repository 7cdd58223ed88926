"""Writes the models that the plans' seeds are compiled from, and any cases in ONNX's test layout.

usage: onnx_seeds.py FOLDER [CASES...]
"""

import sys
from pathlib import Path

import onnx
from plan_seeds import recipes

MOST_BYTES = 8192


def pinned(case):
    """As in a real model, the axes, shapes and weights are constants."""
    model = onnx.load(case / "model.onnx")
    for index, port in enumerate(model.graph.input[1:], 1):
        file = case / f"test_data_set_0/input_{index}.pb"
        if port.type.HasField("tensor_type") and file.exists():
            model.graph.initializer.append(onnx.load_tensor(file))
            model.graph.initializer[-1].name = port.name
    return model


folder, *suites = map(Path, sys.argv[1:])
folder.mkdir(parents=True, exist_ok=True)
for name, model, _ in recipes(side=4):
    (folder / f"{name}.onnx").write_bytes(model.SerializeToString())
for suite in suites:
    for file in suite.rglob("model.onnx"):
        if (model := pinned(file.parent)).ByteSize() <= MOST_BYTES:
            (folder / f"{file.parent.name}.onnx").write_bytes(model.SerializeToString())
