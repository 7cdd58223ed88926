"""ingot.compile and ingot.Plan."""

import pickle
from pathlib import Path

import ingot as module
import numpy as np
import pytest
from onnx import TensorProto

from tests.tflite.writer import Graph, Node, computed, fed, save


@pytest.mark.parametrize(
    ("arguments", "options"),
    [
        ({}, ""),
        ({"target": "cortex-m4", "optimize": "memory"}, "--target cortex-m4 --optimize memory"),
        ({"threads": 2, "arena_limit": 131072}, "--threads 2 --arena-limit 128K"),
        ({"outputs": "b", "strict": True}, "--output b --strict"),
        ({"float32": True}, "--float32"),
        ({"float16": True, "target": "cortex-a76"}, "--float16 --target cortex-a76"),
        ({"frame": module.Frame()}, "--frame"),
        ({"frame": module.Frame(scale=1 / 255)}, "--frame --scale 1/255"),
        ({"external_inputs": ["image"]}, "--external-input image"),
        ({"constants": {"image": 0.5}}, "--constant image=0.5"),
        (
            {"frame": module.Frame([1, 2, 3], 0.5, swap_rb=True), "camera_rows": True},
            "--frame --mean 1,2,3 --scale 0.5 --swap-rb --camera-rows",
        ),
        (
            {"frame": module.Frame(camera=module.Camera("nv21", 64, 48, 90, True, "crop", True))},
            "--frame --camera nv21:64x48 --rotate 90 --mirror --fit crop --full-range",
        ),
    ],
)
def test_the_plan_is_the_commands_byte_for_byte(ingot, net, arguments, options):
    expected = Path(ingot.compile(net.model, *options.split())).read_bytes()
    assert bytes(module.compile(net.model, **arguments)) == expected


def test_boxes_and_points_map_back_to_the_cameras_frame(net):
    # Upright it is 48 x 40, which is twice the model's 24 x 20.
    camera = module.Camera("yuyv", 40, 48, rotate=90)
    plan = module.compile(net.model, frame=module.Frame(camera=camera))
    assert plan.inputs[0].shape == (1, 48, 40, 2)
    assert plan.to_frame([[1, 2, 3, 5]]).tolist() == [[4, 42, 10, 46]]
    assert plan.to_frame([1, 2]).tolist() == [4, 46]
    with pytest.raises(module.Error, match="not compiled with --camera"):
        module.compile(net.model).to_frame([1, 2])


@pytest.mark.filterwarnings("ignore::ingot.PerformanceWarning")
def test_a_plan_survives_a_file_and_a_pickle(ingot, net):
    plan = module.compile(net.model, target="cortex-m55")
    plan.save("saved.plan")
    assert plan.arena_bytes == ingot.json("inspect", "saved.plan")["arena_bytes"]
    for copy in (module.Plan.load("saved.plan"), pickle.loads(pickle.dumps(plan))):
        assert (copy.target, copy.inputs[0].shape) == ("cortex-m55", net.shape)
        net.check(copy.run({"image": net.image}).values())


@pytest.mark.filterwarnings("ignore::ingot.RepairWarning", "ignore::ingot.CalibrationWarning")
@pytest.mark.parametrize("name", ["model.onnx", "weights.bin", "samples/x/0.npy"])
def test_a_plan_is_not_saved_over_what_it_was_made_from(dense, monkeypatch, name):
    Path("samples/x").mkdir(parents=True)
    np.save("samples/x/0.npy", np.ones((1, 2), np.float32))
    plan = module.compile(dense(np.eye(2)), constants={"bias": 0}, int8="samples")
    before = Path(name).read_bytes()
    monkeypatch.chdir("samples")
    with pytest.raises(module.Error, match="would replace"):
        plan.save(f"../{name}")
    assert Path("..", name).read_bytes() == before


def test_a_repair_is_a_warning(save_model):
    model = save_model([("Transpose", ["x"], ["y"], {"perm": [-1, 0, 1]})], {"x": [2, 3, 4]}, ["y"])
    with pytest.warns(module.RepairWarning) as caught:
        plan = module.compile(model)
    assert tuple(str(warning.message) for warning in caught) == plan.notes


def test_portable_kernels_are_one_warning(net):
    plans = [module.compile(net.model), module.compile(net.model, target="cortex-m4")]
    with pytest.warns(module.PerformanceWarning, match="try: compiling with --target") as caught:
        for plan in plans * 2:
            plan.run({"image": net.image})
    assert len(caught) == 1


def test_a_damaged_plan_is_refused(net):
    Path("cut.plan").write_bytes(bytes(module.compile(net.model))[:-1])
    with pytest.raises(module.Error, match=r"cut\.plan: the plan is cut short"):
        module.Plan.load("cut.plan")


def test_state_is_carried_until_it_is_reset(save_model):
    nodes = [("Add", ["x", "before"], ["after"]), ("Neg", ["after"], ["y"])]
    model = save_model(nodes, {"x": ["n"], "before": [2]}, ["y", "after"])
    plan = module.compile(model, shapes={"x": [2]}, states={"before": "after"})
    assert [plan.run({"x": [1, 2]})["y"].tolist() for _ in range(2)] == [[-1, -2], [-2, -4]]
    plan.reset_state()
    assert plan.run({"x": [1, 2]})["y"].tolist() == [-1, -2]


def test_a_stream_takes_a_hop_and_gives_the_windows_result(negate):
    plan = module.compile(negate([3]), streams={"x": (-1, 2)})
    outputs = [plan.run({"x": hop})["y"].tolist() for hop in ([1, 2], [3, 4])]
    assert outputs == [[0, -1, -2], [-2, -3, -4]]


def test_a_tflite_model_is_a_path_or_its_bytes():
    model = save(Graph(Node("NEG", [fed(np.float32([0, 0]), name="x")], [computed(2, name="y")])))
    for source in model, Path(model).read_bytes():
        assert module.compile(source).run({"x": [1, 2]})["y"].tolist() == [-1, -2]


def test_a_name_need_not_be_utf8(negate):
    contents = Path(negate([1])).read_bytes().replace(b"\x01x", b"\x01\xff")
    plan = module.compile(contents)
    assert plan.run({plan.inputs[0].name: np.float32([3])})["y"] == -3


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"target": "z80"}, "cortex-m4"),
        ({"shapes": {"image": "1x3"}}, "a sequence of sizes"),
        ({"shapes": {"image": [-1]}}, "a whole number"),
        ({"shapes": {"picture": [1]}}, "'picture'"),
        ({"optimize": "size"}, "'speed' or 'memory'"),
        ({"threads": 0}, "from 1 to"),
        ({"frame": True}, "Frame"),
        ({"frame": module.Frame(mean=float("nan"))}, "finite"),
        ({"arena_limit": 16}, "arena"),
    ],
)
def test_a_wrong_argument_is_named(net, arguments, words):
    with pytest.raises(module.Error, match=words):
        module.compile(net.model, **arguments)


def test_an_output_has_the_length_that_the_data_decides(save_model):
    model = save_model([("NonZero", ["x"], ["y"])], {"x": [2, 3]}, ["y"], kind=TensorProto.INT64)
    plan = module.compile(model, max_length=4)
    assert (plan.outputs[0].shape, plan.outputs[0].counted_axis) == ((2, 4), 1)
    for x in (np.int64([[0, 5, 0], [1, 0, 2]]), np.zeros((2, 3), np.int64)):
        np.testing.assert_array_equal(plan.run({"x": x})["y"], np.array(np.nonzero(x)), strict=True)
        assert plan.run_sequence({"x": [x, x]})["y"].shape == (2, 2, np.count_nonzero(x))
    with pytest.raises(module.Error, match="larger --max-length"):
        plan.run({"x": np.ones((2, 3), np.int64)})
    assert bytes(module.compile(model, max_length={"y": 4})) == bytes(plan)
