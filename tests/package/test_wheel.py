"""The wheel that `make wheel` leaves, in a new virtual environment."""

import sys

import numpy as np
import pytest
from PIL import Image

SCRIPT = """
import ingot, numpy
scores = ingot.InferenceSession({model!r}).run(None, {{"image": numpy.load("tile.npy")}})[0]
numpy.save("scores.npy", scores)
"""


def test_the_module_and_the_command_find_a_face(root, shell):
    [wheel] = (root / "build/dist").glob("*.whl")
    shell(sys.executable, "-m", "venv", "new")
    shell("new/bin/pip", "install", wheel)

    model = root / "examples/face_detect/demo_face.onnx"
    picture = Image.open(model.with_name("astronaut.jpg")).convert("L").crop((0, 0, 384, 384))
    np.save("tile.npy", np.asarray(picture.reduce(4), np.float32)[None, None])
    shell("new/bin/python", "-c", SCRIPT.format(model=str(model)))
    scores = np.load("scores.npy").squeeze()
    row, column = np.unravel_index(scores.argmax(), scores.shape)
    assert scores.max() > 0.8
    assert (16 * column + 48, 16 * row + 48) == pytest.approx((224, 120), abs=16)

    shell("new/bin/ingot", "compile", model, "-o", "face.plan")
    shell("new/bin/ingot", "run", "face.plan", "--input", "tile.npy", "--output-dir", "out")
    np.testing.assert_array_equal(np.load("out/output_0.npy").squeeze(), scores)
