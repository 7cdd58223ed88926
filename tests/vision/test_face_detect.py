"""The face detection example, from an ONNX file to the PNG."""

import os
import re
import subprocess
from pathlib import Path

import numpy as np
import onnx
import pytest
from PIL import Image

ROOT = Path(__file__).resolve().parents[2]
INGOT = Path(os.environ.get("INGOT", ROOT / "build/ingot"))
PROGRAM = INGOT.parent / "examples/face_detect/face_detect"
DEMO_MODEL = ROOT / "examples/face_detect/demo_face.onnx"
ASTRONAUT = ROOT / "examples/face_detect/astronaut.jpg"
GREEN = (0, 255, 0)


def compile_plan(folder, model, *flags):
    plan = folder / "model.plan"
    subprocess.run([INGOT, "compile", model, "-o", plan, *flags], check=True)
    return plan


def detect(plan, picture, *options):
    command = [PROGRAM, plan, picture, *options]
    return subprocess.run(command, cwd=plan.parent, capture_output=True, text=True, check=False)


def boxes(result):
    assert result.returncode == 0, result.stderr
    found = re.findall(r"at \((-?\d+), (-?\d+)\) size (\d+)x(\d+)", result.stdout)
    return [tuple(map(int, box)) for box in found]


@pytest.fixture
def plan(tmp_path):
    return compile_plan(tmp_path, DEMO_MODEL)


@pytest.mark.parametrize("flags", ["", "--frame", "--frame --external-input image"])
def test_boxes_the_astronaut(tmp_path, flags):
    plan = compile_plan(tmp_path, DEMO_MODEL, *flags.split())
    [(left, top, width, height)] = boxes(detect(plan, ASTRONAUT, "--smallest-face", "48"))
    assert (left + width / 2, top + height / 2) == pytest.approx((224, 120), abs=12)
    with Image.open(tmp_path / "faces.png") as drawn:
        assert drawn.size == (512, 512)
        assert drawn.getpixel((left, top + height // 2)) == GREEN
        assert drawn.getpixel((left + width // 2, top + height // 2)) != GREEN


def test_turns_a_phones_picture_upright(plan, tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    sideways = Image.open(ASTRONAUT).crop((0, 0, 400, 512)).transpose(Image.Transpose.ROTATE_90)
    sideways.save(tmp_path / "phone.jpg", exif=exif, quality=95)
    [(left, top, width, height)] = boxes(detect(plan, "phone.jpg", "--smallest-face", "48"))
    assert (left + width / 2, top + height / 2) == pytest.approx((224, 120), abs=12)


@pytest.mark.parametrize("size", [(1, 1), (3000, 2), (25, 700)])
def test_takes_any_picture_size(plan, tmp_path, size):
    Image.new("L", size, 128).save(tmp_path / "blank.png")
    assert boxes(detect(plan, tmp_path / "blank.png")) == []


@pytest.mark.parametrize(
    ("picture", "options", "status", "cause"),
    [
        ("missing.jpg", [], 1, "missing.jpg: cannot read the picture"),
        (DEMO_MODEL, [], 1, "cannot read the picture"),
        (ASTRONAUT, ["--decoder", "yunet"], 1, "a colour image is needed"),
        (ASTRONAUT, ["--decoder", "retinaface"], 1, "a colour image is needed"),
        (ASTRONAUT, ["--decoder", "other"], 2, "yunet,retinaface,pyramid"),
        (ASTRONAUT, ["--smallest-face", "400", "-o", "missing/faces.png"], 1, "cannot write"),
    ],
)
def test_names_the_cause_of_a_refusal(plan, picture, options, status, cause):
    result = detect(plan, picture, *options)
    assert result.returncode == status
    assert cause in result.stderr


def test_refuses_a_plan_that_is_cut_short(plan):
    plan.write_bytes(plan.read_bytes()[:1000])
    result = detect(plan, ASTRONAUT)
    assert result.returncode == 1
    assert result.stderr.startswith(f"error: {plan}: ")


def test_a_frame_gives_the_same_face_in_either_order_of_channels(tmp_path, shared):
    path = shared("models/yunet_2023mar.onnx")
    ways = [], ["--frame"], ["--frame", "--swap-rb"]
    found = [boxes(detect(compile_plan(tmp_path, path, *flags), ASTRONAUT)) for flags in ways]
    assert found[1] == found[2] == [pytest.approx(found[0][0], abs=1)]


@pytest.mark.parametrize(
    ("model", "flags"),
    [
        ("yunet_2023mar", ""),
        ("yunet_2023mar", "--frame --swap-rb"),
        ("yunet_n_dynamic", "--shape input=1x3x448x640"),
        ("yunet_2023mar_int8", "--frame --swap-rb --int8-io"),
        ("yunet_2023mar", "--frame --swap-rb --camera=yuyv:720x1280 --rotate=270"),
        ("scrfd_500m", "--shape input.1=1x3x448x640"),
        ("retinaface_mnet025_pytorch", ""),
        ("retinaface_mnet025_pytorch", "--frame --swap-rb --mean 104,117,123"),
    ],
)
def test_public_models_find_the_29_faces_of_a_group(tmp_path, shared, model, flags):
    path = shared(f"models/{model}.onnx")
    result = detect(compile_plan(tmp_path, path, *flags.split()), shared("photos/solvay_1927.jpg"))
    assert len(boxes(result)) in (28, 29)
    assert "landmarks" in result.stdout


def finds_only_the_astronaut(result, family):
    [(left, top, width, height)] = boxes(result)
    assert (left + width / 2, top + height / 2) == pytest.approx((224, 122), abs=14)
    assert 80 < width < 125
    assert f"model: {family}\n" in result.stdout


@pytest.mark.parametrize("in_int8", [False, True])
@pytest.mark.parametrize(
    ("model", "family", "shape", "as_bytes"),
    [
        ("scrfd_500m", "scrfd", "--shape=input.1=1x3x160x160", "--mean=127.5 --scale=0.0078125"),
        ("ultraface_slim_320", "ultraface", "", "--mean=127 --scale=0.0078125"),
        ("blazeface_front", "blazeface", "", "--mean=127.5 --scale=0.00784314"),
    ],
)
def test_public_models_find_the_astronaut(
    tmp_path, shared, model, family, shape, as_bytes, in_int8
):
    flags = shape.split()
    if in_int8:
        Path("samples").mkdir()
        for index in range(4):
            Image.open(ASTRONAUT).crop((25 * index, 0, 450, 450)).save(f"samples/{index}.png")
        flags += ["--frame", *as_bytes.split(), "--int8=samples", "--int8-io", "--no-promotion"]
    plan = compile_plan(tmp_path, shared(f"models/{model}.onnx"), *flags)
    finds_only_the_astronaut(detect(plan, ASTRONAUT), family)


def test_ultraface_without_its_decoding_needs_the_option(tmp_path, shared):
    whole = shared("models/ultraface_slim_320.onnx")
    plan = compile_plan(tmp_path, whole)
    decoded = detect(plan, ASTRONAUT)
    assert "note: this UltraFace is taken to decode its own boxes" in decoded.stderr
    assert "use --decoder ultraface\n" in detect(plan, ASTRONAUT, "--decoder=ultraface-raw").stderr

    model = onnx.load(whole)
    [offsets] = {node.input[0] for node in model.graph.node if node.op_type == "Slice"} & {
        node.output[0] for node in model.graph.node if node.op_type == "Concat" and node.input[3:]
    }
    [output] = [each for each in model.graph.output if each.name == "boxes"]
    output.name = offsets
    onnx.save(model, "raw.onnx")
    plan = compile_plan(tmp_path, "raw.onnx")
    assert "use --decoder ultraface-raw\n" in detect(plan, ASTRONAUT).stderr
    assert boxes(detect(plan, ASTRONAUT, "--decoder=ultraface-raw")) == boxes(decoded)


@pytest.fixture
def giving(tmp_path, save_model):
    """Compiles a model that gives these outputs for any square picture that is not flat."""

    def compile_giving(side, outputs, numbers=()):
        nodes = [
            ("ReduceMax", ["image"], ["most"], {"keepdims": 0}),
            ("ReduceMin", ["image"], ["least"], {"keepdims": 0}),
            ("Greater", ["most", "least"], ["varies"]),
            ("Sum", [*numbers, "zero"], ["sum"]),
        ]
        constants = {"zero": np.float32(0)}
        for index, values in enumerate(outputs):
            constants[f"c{index}"] = np.float32(values)
            nodes.append(("Where", ["varies", f"c{index}", "zero"], [f"w{index}"]))
            nodes.append(("Add", [f"w{index}", "sum"], [f"y{index}"]))
        inputs = {name: [] for name in numbers} | {"image": [1, 3, side, side]}
        names = [f"y{index}" for index in range(len(outputs))]
        return compile_plan(tmp_path, save_model(nodes, inputs, names, constants))

    return compile_giving


def ending_with(row, rows, others=0):
    return np.vstack([np.full((rows - 1, len(row)), others), row])


@pytest.mark.parametrize("batch", [(), (1,)])
@pytest.mark.parametrize("has_landmarks", [False, True])
@pytest.mark.parametrize(("strides", "anchors"), [((8, 16, 32), 2), ((8, 16, 32, 64, 128), 1)])
def test_scrfd_is_known_by_its_shapes(giving, strides, anchors, has_landmarks, batch):
    outputs = []
    for stride in strides:
        head = [[stride == strides[-1]], [1, 0.5, 0.5, 1], [0] * 10][: 2 + has_landmarks]
        rows = anchors * (256 // stride) ** 2
        outputs += [ending_with(row, rows).reshape(*batch, rows, -1) for row in head]
    result = detect(giving(256, outputs[::-1]), ASTRONAUT)
    cell = 2 * strides[-1]
    assert boxes(result) == [(512 - 2 * cell, 512 - 1.5 * cell, 1.5 * cell, 1.5 * cell)]
    assert ("landmarks" in result.stdout) == has_landmarks


@pytest.mark.parametrize(
    ("side", "parts", "centre"),
    [(128, [896], 480), (256, [896], 480), (256, [512, 384], 480), (192, [2304], 512 - 16 / 3)],
)
def test_blazeface_is_known_by_its_shapes(giving, side, parts, centre):
    logits = ending_with([3], sum(parts), others=-9)
    values = ending_with([0, 0, side / 8, side / 4, *[0] * 12], sum(parts))
    outputs = [part[None] for each in (values, logits) for part in np.split(each, parts[:-1])]
    [box] = boxes(detect(giving(side, outputs), ASTRONAUT))
    assert box == pytest.approx((centre - 32, centre - 64, 64, 128), abs=0.5)


POINTS = [0.25, 0.5] * 6


@pytest.mark.parametrize(
    ("outputs", "options", "note"),
    [
        ([[[0.25, 0.125, 0.75, 0.5, *POINTS, 0.9]]], [], "BlazeFace's"),
        ([[[[0.25, 0.125, 0.75, 0.5, *POINTS]]]], [], "BlazeFace's"),
        ([[[0.125, 0.25, 0.5, 0.75, *POINTS[:10], 0.9]]], [], "YuNet's"),
        ([[[0.9]], [[0, 0, 8, 16, 32, 48]], [[32, 16] * 5]], [], "CenterFace's"),
        ([[[0, 8, 16, 24, 32, *[16, 32] * 5]], [0.9]], ["--columns=skip,xywh,xy5,score"], ""),
    ],
)
def test_rows_are_read_by_convention_or_by_option(giving, outputs, options, note):
    result = detect(giving(64, outputs), ASTRONAUT, *options)
    assert boxes(result) == [(64, 128, 192, 256)]
    assert "landmarks (128, 256)" in result.stdout
    assert note in result.stderr if note else not result.stderr


def test_a_models_numbers_are_set_by_their_names_or_by_option(giving):
    plan = giving(64, [[[0, 0, 8, 8]]], numbers=["IoU_threshold", "min_score", "gain"])
    options = "--columns=xyxy", "--overlap=0.25", "--threshold=0.5"
    assert "give its value with --set gain=NUMBER" in detect(plan, ASTRONAUT, *options).stderr
    assert boxes(detect(plan, ASTRONAUT, "--set", "gain=2", *options)) == [(22, 22, 64, 64)]
    assert "'other'" in detect(plan, ASTRONAUT, "--set", "other=2", *options).stderr


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ([], "reads this model, where 'y0' is float32 [2, 6]"),
        (["--decoder=scrfd"], "it lacks an output of 64 rows of 1"),
        (["--decoder=rows"], "say with --columns what its rows of 6 values hold"),
        (["--columns=xyxy,xy5"], "'xy5' of --columns does not fit in rows of 6 values"),
        (["--columns=score"], "--columns names no box"),
    ],
)
def test_outputs_that_are_not_understood_are_refused(giving, options, cause):
    result = detect(giving(64, [np.ones((2, 6))]), ASTRONAUT, *options)
    assert result.returncode == 1
    assert cause in result.stderr


def test_a_model_that_suppresses_its_own_boxes_may_find_a_face_or_none(tmp_path, shared):
    plan = compile_plan(tmp_path, shared("models/blazeface_front_e2e.onnx"))
    finds_only_the_astronaut(detect(plan, ASTRONAUT), "rows")
    assert boxes(detect(plan, ASTRONAUT, "--set", "max_output_boxes=0")) == []
    Image.new("RGB", (64, 64), "grey").save("blank.png")
    assert boxes(detect(plan, "blank.png")) == []


def behind_constants(path, size, tensors):
    """Puts before a file of post-processing a network that gives these for any lit image."""
    model = onnx.load(path)
    graph, make = model.graph, onnx.helper.make_node
    nodes = [
        make("ReduceMax", ["image"], ["most"], keepdims=0),
        make("Greater", ["most", "nought"], ["is_lit"]),
        *(make("Where", ["is_lit", f"{name}_given", "nought"], [name]) for name in tensors),
        *graph.node,
    ]
    image = onnx.helper.make_tensor_value_info("image", onnx.TensorProto.FLOAT, [1, 3, *size])
    inputs = [image, *(each for each in graph.input if each.name not in tensors)]
    constants = {f"{name}_given": values for name, values in tensors.items()} | {"nought": 0}
    stored = [onnx.numpy_helper.from_array(np.float32(v), k) for k, v in constants.items()]
    whole = onnx.helper.make_graph(nodes, "", inputs, graph.output, [*graph.initializer, *stored])
    graph.CopyFrom(whole)
    onnx.save(model, "whole.onnx")
    return "whole.onnx"


def test_yunets_published_suppression_is_read(tmp_path, shared):
    post = shared("models/yunet_post_top50.onnx")
    assert "merge the two models first" in detect(compile_plan(tmp_path, post), ASTRONAUT).stderr
    # The last anchor is 256 pixels wide, and centred on (288, 96).
    tensors = {"loc": np.zeros((3210, 14)), "conf": ending_with([0, 1], 3210)}
    model = behind_constants(post, (180, 320), {**tensors, "iou": np.ones((3210, 1))})
    Image.new("RGB", (320, 180), "grey").save("grey.png")
    assert boxes(detect(compile_plan(tmp_path, model), "grey.png")) == [(160, -32, 256, 256)]


def test_centerfaces_published_suppression_is_read(tmp_path, shared):
    heat = np.zeros((1, 1, 30, 40))
    heat[0, 0, 10, 10] = 0.9
    tensors = {
        "decode_heatmap": heat,
        "decode_scale": np.log(np.ones((1, 2, 30, 40)) * [[[10]], [[5]]]),
        "decode_offset": np.zeros((1, 2, 30, 40)),
        "decode_landmark": np.ones((1, 10, 30, 40)) * ([[[0.25]], [[0.5]]] * 5),
    }
    model = behind_constants(shared("models/centerface_post.onnx"), (120, 160), tensors)
    plan = compile_plan(tmp_path, model)
    Image.new("RGB", (160, 120), "grey").save("grey.png")
    # The file names its columns y1x1y2x2, but has x first; and it takes its left edge from the top.
    [(_, *rest)] = boxes(detect(plan, "grey.png"))
    assert rest == pytest.approx([22, 20, 40], abs=1)
    assert boxes(detect(plan, "grey.png", "--threshold=0.95")) == []
