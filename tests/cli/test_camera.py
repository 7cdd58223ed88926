"""--camera: its options, and what `run` and --int8 take for such an input."""

from pathlib import Path

import numpy as np
import pytest
from onnx import TensorProto
from PIL import Image

FORMATS = ["grey", "rgb", "bgr", "rgba", "bgra", "argb", "abgr", "rgb565", "rgb565be"]
FORMATS += ["yuyv", "uyvy", "nv12", "nv21", "i420"]


@pytest.fixture
def seen(ingot, save_model):
    """Compiles a model whose output is the image that it is given, 24 x 16."""
    shape = {"x": [1, 16, 24, 3]}
    model = save_model([("Identity", ["x"], ["y"])], shape, ["y"], kind=TensorProto.UINT8)
    return lambda *options: ingot.compile(model, "--frame", *options)


def quarters(width, height):
    """Red and green above blue and white."""
    colours = np.uint8([[[200, 30, 30], [30, 200, 30]], [[30, 30, 200], [230, 230, 230]]])
    return colours.repeat(height // 2, 0).repeat(width // 2, 1)


def image_from(ingot, plan, file):
    (image,) = ingot.outputs(plan, "--input", file)
    return image[0].astype(int)


@pytest.mark.parametrize(
    ("camera", "shape"),
    [
        ("nv12:48x32", [1, 48, 48, 1]),
        ("YUY2:48X32", [1, 32, 48, 2]),
        ("rgb565be:47x31", [1, 31, 47, 2]),
        ("bgra:48x32", [1, 32, 48, 4]),
        ("gray:48x32", [1, 32, 48, 1]),
    ],
)
def test_the_input_is_the_frames_bytes(ingot, seen, camera, shape):
    (port,) = ingot.json("inspect", seen(f"--camera={camera}"))["inputs"]
    assert (port["type"], port["shape"]) == ("uint8", shape)
    assert port["camera"]["model_size"] == [24, 16]


@pytest.mark.parametrize(
    "options",
    [f"{name}:48x32" for name in FORMATS]
    + ["nv12:48x32 --bt709", "yuyv:48x32 --full-range", "i420:48x32 --camera-rows"],
)
def test_a_picture_keeps_its_colours_through_any_format(ingot, seen, options):
    Image.fromarray(quarters(48, 32)).save("frame.png")
    got = image_from(ingot, seen(*f"--camera={options}".split()), "frame.png")
    expected = Image.fromarray(quarters(24, 16)).convert("L" if "grey" in options else "RGB")
    assert np.abs(got - np.array(expected.convert("RGB"))).max() <= (4 if "565" in options else 2)


@pytest.mark.parametrize("mirror", [False, True])
@pytest.mark.parametrize("degrees", [0, 90, 180, 270])
def test_a_picture_of_the_frames_size_is_turned_and_any_other_is_upright(
    ingot, seen, degrees, mirror
):
    width, height = (32, 48) if degrees % 180 else (48, 32)
    plan = seen(f"--camera=bgr:{width}x{height}", f"--rotate={degrees}", *["--mirror"] * mirror)
    Image.fromarray(quarters(width, height)).save("frame.png")
    turned = np.rot90(quarters(width // 2, height // 2), -degrees // 90)
    assert (image_from(ingot, plan, "frame.png") == (turned[:, ::-1] if mirror else turned)).all()
    Image.fromarray(quarters(96, 96)).save("scene.png")
    assert "upright" in ingot.call("run", plan, "--input=scene.png", "--output-dir=out").stderr
    assert (image_from(ingot, plan, "scene.png") == quarters(24, 16)).all()


def test_each_fit_places_the_frame(ingot, seen):
    frame = np.arange(96, dtype=np.uint8).repeat(3).reshape(1, 96, 3).repeat(16, 0) * 2
    frame.tofile("frame.raw")

    def fitted(fit):
        return image_from(ingot, seen("--camera=rgb:96x16", f"--fit={fit}"), "frame.raw")[..., 0]

    shrunk = np.arange(24) * 8 + 3
    assert (fitted("letterbox") == np.vstack([[shrunk] * 4, np.zeros((12, 24))])).all()
    assert (fitted("stretch") == shrunk).all()
    assert (fitted("crop") == frame[0, 36:60, 0]).all()


def test_raw_bytes_are_one_frame_or_a_sequence(ingot, seen):
    plan = seen("--camera=rgb:24x16")
    frames = np.random.default_rng(1).integers(0, 256, (3, 1, 16, 24, 3), np.uint8)
    frames[0, 0, 0, 0] = list(b"\xff\xd8\xff")  # As a JPEG starts.
    for given in (frames[0], frames):
        given.tofile("frames.raw")
        assert (ingot.outputs(plan, "--input=frames.raw")[0] == given).all()
    Path("frames.raw").write_bytes(bytes(1000))
    message = ingot.refusal("run", plan, "--input=frames.raw", "--output-dir=out")
    assert "1000 bytes are not whole frames of rgb 24x16, which have 1152" in message


def test_int8_calibrates_on_ordinary_pictures(ingot, net):
    Path("photos").mkdir()
    random = np.random.default_rng(2)
    for index in range(4):
        pixels = random.integers(0, 256, (5 + index, 7, 3), np.uint8)
        Image.fromarray(pixels).resize((90, 50 + 9 * index)).save(f"photos/{index}.png")
    options = "--frame", "--scale=1/255", "--camera=nv12:40x48", "--rotate=90"
    (exact,) = ingot.outputs(ingot.compile(net.model, *options), "--input=photos/1.png")
    plan = ingot.compile(net.model, *options, "--int8=photos")
    assert ingot.json("inspect", plan)["steps"][0]["kind"] == "Camera"
    (rounded,) = ingot.outputs(plan, "--input=photos/1.png")
    assert np.linalg.norm(rounded - exact) < 0.05 * np.linalg.norm(exact)


@pytest.mark.parametrize(
    ("options", "status", "cause"),
    [
        ("--camera=nv12", 2, "FORMAT:WIDTHxHEIGHT"),
        ("--camera=nv12:640", 2, "FORMAT:WIDTHxHEIGHT"),
        ("--camera=mjpeg:64x48", 2, "there are grey, rgb"),
        ("--camera=nv12:64x48 --rotate=45", 2, "--rotate"),
        ("--rotate=90", 2, "--camera"),
        ("--camera=nv12:64x47", 1, "must be even"),
        ("--camera=yuyv:63x47", 1, "must be even"),
        ("--camera=rgb:0x4", 1, "from 1 to 16384"),
        ("--camera=rgb:20000x4", 1, "from 1 to 16384"),
        ("--camera=rgb:4000x4", 1, "the limit is 64"),
        ("--camera=rgb:64x48 --bt709", 1, "is for YUV"),
        ("--camera=rgb:64x48 --rotate=180 --camera-rows", 1, "from the top down"),
    ],
)
def test_what_cannot_be_is_refused(ingot, net, options, status, cause):
    words = "compile", net.model, "-o", "model.plan", "--frame", *options.split()
    assert cause in ingot.call(*words, status=status).stderr
