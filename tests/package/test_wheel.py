"""The wheel that `make wheel` leaves, in a new virtual environment."""

import re
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

SCRIPT = """
import ingot, numpy
scores = ingot.InferenceSession({model!r}).run(None, {{"image": numpy.load("tile.npy")}})[0]
numpy.save("scores.npy", scores)
"""


@pytest.fixture(scope="module")
def installed(root, shell, tmp_path_factory):
    [wheel] = (root / "build/dist").glob("ingot_onnx-*.whl")
    folder = tmp_path_factory.mktemp("a new") / "venv"
    shell(sys.executable, "-m", "venv", folder)
    shell(folder / "bin/pip", "install", "--no-compile", wheel)
    return folder


def test_it_needs_only_the_systems_c_and_cpp_libraries(installed, shell):
    [module] = installed.glob("lib/*/site-packages/ingot/_native*.so")
    for binary in (module, installed / "bin/ingot"):
        loaded = re.findall(r"(\S+)\.so\S* => (.*?)(?: \(0x|$)", shell("ldd", binary), re.MULTILINE)
        outside = {name for name, path in loaded if not Path(path).is_relative_to(installed)}
        assert "libc" in outside
        assert outside <= {"libc", "libm", "libgcc_s", "libstdc++"}


def test_the_module_and_the_command_find_a_face(root, shell, installed):
    model = root / "examples/face_detect/demo_face.onnx"
    picture = Image.open(model.with_name("astronaut.jpg")).convert("L").crop((0, 0, 384, 384))
    np.save("tile.npy", np.asarray(picture.reduce(4), np.float32)[None, None])
    shell(installed / "bin/python", "-c", SCRIPT.format(model=str(model)))
    scores = np.load("scores.npy").squeeze()
    row, column = np.unravel_index(scores.argmax(), scores.shape)
    assert scores.max() > 0.8
    assert (16 * column + 48, 16 * row + 48) == pytest.approx((224, 120), abs=16)

    shell(installed / "bin/ingot", "compile", model, "-o", "face.plan")
    shell(installed / "bin/ingot", "run", "face.plan", "--input", "tile.npy", "--output-dir", "out")
    np.testing.assert_array_equal(np.load("out/output_0.npy").squeeze(), scores)
