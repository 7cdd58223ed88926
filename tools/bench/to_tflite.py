"""to_tflite.py MODEL FOLDER: converts with onnx2tf, in whose environment it runs."""

import os
import sys
from pathlib import Path

import numpy as np
import onnx
import onnx2tf

# onnx2tf calls the onnxsim command of its environment.
os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
# onnx2tf would download these pictures, for a trial run, if the file were absent.
np.save(
    "calibration_image_sample_data_20x128x128x3_float32.npy",
    np.random.default_rng(1).random((20, 128, 128, 3), np.float32),
)
shapes = {
    port.name: [axis.dim_value for axis in port.type.tensor_type.shape.dim]
    for port in onnx.load(sys.argv[1]).graph.input
}
channels_last = [name for name, shape in shapes.items() if len(shape) == 4 and shape[3] <= 4]
onnx2tf.convert(
    sys.argv[1],
    output_folder_path=sys.argv[2],
    keep_nwc_or_nhwc_or_ndhwc_input_names=channels_last or None,
    non_verbose=True,
)
