"""InferenceSession, as a script for ONNX Runtime uses it."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import ingot as onnxruntime
import numpy as np
import onnx
import pytest
from PIL import Image

SHARED = Path(__file__).resolve().parents[3] / "shared"


@pytest.mark.parametrize("form", [str, Path, onnx.load, lambda path: Path(path).read_bytes()])
def test_a_model_is_a_path_a_proto_or_bytes(net, form):
    net.check(onnxruntime.InferenceSession(form(net.model)).run(None, {"image": net.image}))


@pytest.mark.parametrize("names", [None, [], ["scores"], ("scores",), "scores"])
def test_the_usual_settings_and_every_way_to_name_outputs(net, names):
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3
    options.intra_op_num_threads = 2
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_ALL
    providers = [("CUDAExecutionProvider", {"device_id": 0}), "CPUExecutionProvider"]
    session = onnxruntime.InferenceSession(net.model, sess_options=options, providers=providers)
    outputs = session.run(names, {"image": net.image}, onnxruntime.RunOptions())
    assert isinstance(outputs, list)
    net.check(outputs)


def test_inputs_and_outputs_are_described(net, negate):
    session = onnxruntime.InferenceSession(net.model)
    ports = [(p.name, p.type, p.shape) for p in session.get_inputs() + session.get_outputs()]
    assert ports == [
        ("image", "tensor(float)", [1, 3, 20, 24]),
        ("scores", "tensor(float)", [1, 5, 20, 24]),
    ]
    session = onnxruntime.InferenceSession(negate(["n", None, 2], kind=onnx.TensorProto.INT64))
    [x] = session.get_inputs()
    assert (x.type, x.shape) == ("tensor(int64)", ["n", None, 2])


def test_open_sizes_follow_what_is_fed_even_once_the_file_is_gone(negate):
    session = onnxruntime.InferenceSession(negate(["n", 2]))
    Path("model.onnx").unlink()
    for rows in [*range(12), 3]:
        x = np.arange(2 * rows, dtype=np.float32).reshape(rows, 2)
        np.testing.assert_array_equal(session.run(None, {"x": x})[0], -x, strict=True)


def test_an_input_may_decide_a_shape(save_model):
    nodes = [("Reshape", ["x", "sizes"], ["y"])]
    model = save_model(nodes, {"x": [12], "sizes": [2]}, ["y"], kind=onnx.TensorProto.INT64)
    session = onnxruntime.InferenceSession(model)
    for sizes in [(3, 4), (6, 2)]:
        assert session.run("y", {"x": np.arange(12), "sizes": sizes})[0].shape == sizes


def test_any_layout_of_array_is_read_and_outputs_are_the_callers_own(negate):
    session = onnxruntime.InferenceSession(negate([2, 3]))
    x = np.arange(6, dtype=np.float32).reshape(2, 3)
    forms = [np.asfortranarray(x), x.astype(">f4"), np.repeat(x, 2, 1)[:, ::2], x.tolist()]
    outputs = [session.run(None, {"x": form})[0] for form in forms]
    session.run(None, {"x": x + 1})
    for y in outputs:
        assert y.flags.writeable
        np.testing.assert_array_equal(y, -x, strict=True)


def test_threads_may_share_a_session(net):
    session = onnxruntime.InferenceSession(net.model)
    images = [net.image * factor for factor in range(1, 17)]
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda image: session.run(None, {"image": image}), images))
    for image, outputs in zip(images, results, strict=True):
        net.check(outputs, image)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (lambda x: ("score", {"image": x}), "no output is named 'score'; the model has 'scores'"),
        (lambda x: (None, {"img": x}), "no input is named 'img'; the model has 'image'"),
        (lambda x: (None, {}), "was not given"),
        (lambda x: (None, {"image": x.astype(float)}), "but got float64"),
        (lambda x: (None, {"image": x.transpose(0, 2, 3, 1)}), "but got float32 [1, 20, 24, 3]"),
        (lambda x: (None, {"image": x[0]}), "is float32 [1, 3, 20, 24], but got"),
        (lambda x: (None, {"image": "photo.jpg"}), "an array of numbers"),
        (lambda x: (None, {"image": None}), "an array of numbers"),
        (lambda x: (None, x), "a dict"),
        (lambda x: (None, [x]), "a dict"),
        (lambda x: (x, {"image": x}), "a name"),
        (lambda x: ({"image": x}, ["scores"]), "a name or a list of names"),
        (lambda x: ({"image": x},), "run(output_names, input_feed)"),
        (lambda x: (None, {"image": x}, x), "RunOptions"),
        (lambda x: (None, {"image": x}, onnxruntime.RunOptions(terminate=True)), "terminate"),
    ],
)
def test_a_wrong_call_gets_one_short_line(net, arguments, words):
    session = onnxruntime.InferenceSession(net.model)
    with pytest.raises(onnxruntime.Error) as raised:
        session.run(*arguments(net.image))
    [line] = str(raised.value).splitlines()
    assert words in line
    assert len(line) < 160
    net.check(session.run(None, {"image": net.image}))


def test_a_bad_model_is_refused_with_its_cause(save_model):
    with pytest.raises(onnxruntime.Error, match=r"absent\.onnx"):
        onnxruntime.InferenceSession("absent.onnx")
    with pytest.raises(onnxruntime.Error, match="Imaginary"):
        onnxruntime.InferenceSession(save_model([("Imaginary", ["x"], ["y"])], {"x": [1]}, ["y"]))


def test_repairs_are_logged_only_when_asked_for(save_model, capsys):
    nodes = [("Transpose", ["x"], ["y"], {"perm": [-1, 0, 1]})]
    model = save_model(nodes, {"x": [2, 3, 4]}, ["y"])
    onnxruntime.InferenceSession(model)
    assert capsys.readouterr().err == ""
    onnxruntime.InferenceSession(model, onnxruntime.SessionOptions(log_severity_level=1))
    assert "[2, 0, 1]" in capsys.readouterr().err


@pytest.mark.skipif(not SHARED.exists(), reason=f"{SHARED} is not there")
def test_retinaface_sees_a_face():
    session = onnxruntime.InferenceSession(SHARED / "models/retinaface_mnet025_pytorch.onnx")
    [image] = session.get_inputs()
    photo = Image.open(SHARED / "photos/astronaut.png").convert("RGB").resize(image.shape[:1:-1])
    pixels = np.float32(photo)[..., ::-1] - np.float32([104, 117, 123])
    feeds = {image.name: pixels.transpose(2, 0, 1)[None]}
    outputs = session.run(None, feeds)
    assert [output.shape[2] for output in outputs] == [4, 2, 10]
    [scores] = session.run(session.get_outputs()[1].name, feeds)
    np.testing.assert_array_equal(scores, outputs[1])
    assert scores[..., 1].max() > 0.99
    assert (scores[..., 1] > 0.5).mean() < 0.01
