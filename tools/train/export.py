"""Writes the trained network as ONNX."""

import numpy as np
import onnx
from network import INPUT_GAIN, STRIDE, WINDOW, Conv, MaxPool, Network
from onnx import helper, numpy_helper

# Larger tiles waste less on their overlap; smaller ones need less RAM.
TILE = 96


def to_onnx(network: Network) -> onnx.ModelProto:
    """The model maps `image`, grey from 0 to 255, to `face_map`, a probability per window."""
    nodes = []
    constants = []
    source = "image"
    for index, layer in enumerate([network.first, *network.rest]):
        name = f"{type(layer).__name__.lower()}_{index}"
        if isinstance(layer, Conv):
            gain = INPUT_GAIN / 255 if layer is network.first else 1
            weights = layer.weights.value.transpose(3, 2, 0, 1) * np.float32(gain)
            constants.append(numpy_helper.from_array(weights, f"{name}_weights"))
            constants.append(numpy_helper.from_array(layer.bias.value, f"{name}_bias"))
            inputs = [source, f"{name}_weights", f"{name}_bias"]
            node = helper.make_node("Conv", inputs, [name], name, kernel_shape=weights.shape[2:])
        elif isinstance(layer, MaxPool):
            node = helper.make_node(
                "MaxPool", [source], [name], name, kernel_shape=[2, 2], strides=[2, 2]
            )
        else:
            node = helper.make_node("Relu", [source], [name], name)
        nodes.append(node)
        source = name
    nodes.append(helper.make_node("Sigmoid", [source], ["face_map"], "sigmoid"))

    cells = (TILE - WINDOW) // STRIDE + 1
    image = helper.make_tensor_value_info("image", onnx.TensorProto.FLOAT, [1, 1, TILE, TILE])
    scores = helper.make_tensor_value_info("face_map", onnx.TensorProto.FLOAT, [1, 1, cells, cells])
    model = helper.make_model(
        helper.make_graph(nodes, "demo_face", [image], [scores], constants),
        producer_name="ingot tools/train",
        opset_imports=[helper.make_opsetid("", 13)],
        ir_version=7,
    )
    onnx.checker.check_model(model, full_check=True)
    return model
