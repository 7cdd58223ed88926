from pathlib import Path

import numpy as np
import pytest
from onnx import TensorProto
from PIL import Image, ImageOps


def refusal_of_run(ingot, plan, *inputs):
    options = [f"--input={each}" for each in inputs]
    message = ingot.refusal("run", plan, *options, "--output-dir", "out")
    assert len(message.splitlines()) == 1
    assert not Path("out").exists()
    return message


def test_every_instruction_set_gives_the_answer(ingot, net):
    plan = ingot.compile(net.model)
    names = ingot.call("--version").stdout.split("instruction sets:")[1].split()
    assert "portable" in names
    for name in names:
        assert ingot.json("inspect", plan, "--isa", name)["instruction_set"] == name
        net.check(ingot.run(plan, {"image": net.image}, "--isa", name))


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
@pytest.mark.parametrize("dtype", ["<f4", ">f4", "<f8", ">f8"])
@pytest.mark.parametrize("order", ["C", "F"])
def test_arrays_are_read_as_numpy_saves_them(ingot, negate, version, dtype, order):
    values = np.array(np.arange(24).reshape(2, 3, 4) / 4, dtype, order=order)
    with Path("x.npy").open("wb") as file:
        np.lib.format.write_array(file, values, version)
    (output,) = ingot.outputs(ingot.compile(negate([2, 3, 4])), "--input", "x.npy")
    assert output.dtype == np.float32
    np.testing.assert_array_equal(output, -values)


@pytest.mark.parametrize(
    ("kind", "dtype"),
    [
        (TensorProto.BOOL, bool),
        (TensorProto.INT8, np.int8),
        (TensorProto.UINT8, np.uint8),
        (TensorProto.INT32, np.int32),
        (TensorProto.INT64, np.int64),
        (TensorProto.FLOAT16, np.float16),
        (TensorProto.DOUBLE, np.float64),
    ],
)
def test_outputs_keep_their_type(ingot, save_model, kind, dtype):
    model = save_model([("Transpose", ["x"], ["y"])], {"x": [2, 3]}, ["y"], kind=kind)
    values = np.arange(6).reshape(2, 3).astype(dtype)
    (output,) = ingot.run(ingot.compile(model), {"x": values})
    assert output.dtype == dtype
    np.testing.assert_array_equal(output, values.T)


@pytest.mark.parametrize(
    ("values", "words"),
    [
        (np.zeros((1, 20, 24, 3), np.float32), "channels last where the model wants channels"),
        (np.zeros((1, 3, 20, 24), np.uint8), "got uint8 [1, 3, 20, 24]"),
        (np.zeros((1, 3, 20, 25)), "got float64 [1, 3, 20, 25]"),
    ],
)
def test_a_wrong_tensor_gets_one_line(ingot, net, values, words):
    np.save("wrong.npy", values)
    message = refusal_of_run(ingot, ingot.compile(net.model), "image=wrong.npy")
    assert "wrong.npy: input 'image' is float32 [1, 3, 20, 24]" in message
    assert words in message


def test_a_wrong_or_missing_name_gets_one_line(ingot, net):
    plan = ingot.compile(net.model)
    np.save("x.npy", net.image)
    assert "'imgae'; the plan has 'image'" in refusal_of_run(ingot, plan, "imgae=x.npy")
    assert "'image' is float32 [1, 3, 20, 24], but was not given" in refusal_of_run(ingot, plan)


def test_an_input_given_twice_is_wrong_usage(ingot, net):
    np.save("x.npy", net.image)
    twice = ["--input", "image=x.npy"] * 2
    done = ingot.call("run", ingot.compile(net.model), *twice, "--output-dir", "out", status=2)
    assert "twice" in done.stderr


def test_a_file_that_holds_no_tensor_is_named(ingot, net):
    plan = ingot.compile(net.model)
    np.savez("many.npz", net.image)
    np.save("text.npy", np.array(["a"]))
    np.save("whole.npy", net.image)
    Path("short.npy").write_bytes(Path("whole.npy").read_bytes()[:-1])
    Path("empty.npy").touch()
    Path("folder").mkdir()
    causes = {
        "absent.npy": "No such file",
        "folder": "Is a directory",
        "many.npz": "numpy.savez",
        "text.npy": "'<U1'",
        "short.npy": "cut short",
        "empty.npy": "not a .npy file",
    }
    for file, cause in causes.items():
        message = refusal_of_run(ingot, plan, f"image={file}")
        assert file in message
        assert cause in message


def test_a_damaged_plan_is_refused(ingot, net):
    whole = Path(ingot.compile(net.model)).read_bytes()
    flipped = whole[:200] + bytes([whole[200] ^ 1]) + whole[201:]
    causes = {whole[:-5]: "cut short", flipped: "checksum", b"": "not an Ingot plan"}
    for contents, cause in causes.items():
        Path("bad.plan").write_bytes(contents)
        assert cause in refusal_of_run(ingot, "bad.plan")
        assert cause in ingot.refusal("inspect", "bad.plan")
        assert cause in ingot.refusal("bench", "bad.plan")


def test_names_may_hold_any_bytes(ingot, save_model):
    inputs = {"a": ["n"], "a=b:0": ["n"], "[odd@@]": ["n"]}
    model = Path(save_model([("Sum", list(inputs), ["../y\n"])], inputs, ["../y\n"]))
    model.write_bytes(model.read_bytes().replace(b"@@", b"\xff\x1b"))
    names = [b"a", b"a=b:0", b"[odd\xff\x1b]"]
    np.save("k=v.npy", [1.0, 2.0])

    plan = ingot.compile(model, *(b"--shape=" + name + b"=2" for name in names))
    (output,) = ingot.outputs(plan, *(b"--input=" + name + b"=k=v.npy" for name in names))
    assert output.tolist() == [3, 6]
    assert ingot.json("inspect", plan)["inputs"][2]["name"] == "[odd\ufffd\x1b]"
    assert "\x1b" not in ingot.call("inspect", plan).stdout


def test_state_starts_at_zero_unless_given(ingot, save_model):
    model = save_model([("Add", ["x", "s=0"], ["s=1"])], {"x": [2], "s=0": [2]}, ["s=1"])
    plan = ingot.compile(model, "--state", "s=0=s=1")
    assert ingot.run(plan, {"x": [1.0, 2.0]})[0].tolist() == [1, 2]
    assert ingot.run(plan, {"x": [1.0, 2.0], "s=0": [5.0, 5.0]})[0].tolist() == [6, 7]


@pytest.mark.parametrize("options", [[], ["--frame"]])
def test_a_picture_feeds_an_image_input(ingot, net, options):
    pixels = np.random.default_rng(3).integers(0, 256, (20, 24, 3), np.uint8)
    Image.fromarray(pixels).save("picture.png")
    outputs = ingot.outputs(ingot.compile(net.model, *options), "--input", "image=picture.png")
    net.check(outputs, pixels.transpose(2, 0, 1)[None])


def test_a_picture_of_another_size_is_stretched_with_a_note(ingot, negate):
    pixels = np.random.default_rng(4).integers(0, 256, (50, 9), np.uint8)
    Image.fromarray(pixels).save("grey.png")
    plan = ingot.compile(negate([1, 1, 20, 24]))
    done = ingot.call("run", plan, "--input", "grey.png", "--output-dir", "out")
    assert "stretched from 9x50 to 24x20" in done.stderr
    expected = np.asarray(Image.fromarray(pixels).resize((24, 20), Image.BILINEAR))
    np.testing.assert_allclose(-np.load("out/output_0.npy")[0, 0], expected, atol=1)


def test_a_picture_is_refused_where_no_image_is_wanted(ingot, negate):
    Image.new("RGB", (2, 2)).save("picture.png")
    assert "no image" in refusal_of_run(ingot, ingot.compile(negate([12])), "x=picture.png")


def test_no_output_is_replaced_unless_all_can_be(ingot, net):
    plan = ingot.compile(net.model, "--output", "a", "--output", "b")
    np.save("x.npy", net.image)
    Path("out/output_1.npy").mkdir(parents=True)
    Path("out/output_0.npy").write_text("old")
    assert "output_1.npy" in ingot.refusal("run", plan, "--input=x.npy", "--output-dir=out")
    assert Path("out/output_0.npy").read_text() == "old"


@pytest.mark.parametrize("name", ["a.png", "a.jpg", "a.bmp", "a.ppm"])
def test_every_picture_format_is_read_whole_or_refused(ingot, negate, name):
    rows, columns = np.mgrid[:20, :23]
    Image.fromarray(np.dstack([rows * 5, columns * 5, rows + columns]).astype(np.uint8)).save(name)
    plan = ingot.compile(negate([1, 20, 23, 3]))
    whole = Path(name).read_bytes()
    Path("short").write_bytes(whole[:-20])
    assert "cut short" in refusal_of_run(ingot, plan, "short")
    (output,) = ingot.outputs(plan, "--input", name)
    np.testing.assert_allclose(-output[0], np.asarray(Image.open(name)), atol=4)


def gradient():
    rows, columns = np.mgrid[:16, :24]
    return Image.fromarray(np.dstack([rows * 9, columns * 7, rows + columns]).astype(np.uint8))


def check_picture(ingot, negate, name, expected):
    plan = ingot.compile(negate([1, expected.height, expected.width, 3]))
    (output,) = ingot.outputs(plan, "--input", name)
    np.testing.assert_allclose(-output[0], np.asarray(expected.convert("RGB")), atol=4)


@pytest.mark.parametrize("code", range(10))
def test_a_photograph_is_turned_as_its_exif_says(ingot, negate, code):
    exif = Image.Exif()
    exif.endian = "<>"[code % 2]
    exif.update({0x010F: "maker", 0x0112: code})
    gradient().save("photo.jpg", exif=exif)
    check_picture(ingot, negate, "photo.jpg", ImageOps.exif_transpose(Image.open("photo.jpg")))


@pytest.mark.parametrize(
    ("name", "mode", "options"),
    [
        ("progressive.jpg", "RGB", {"progressive": True}),
        ("print.jpg", "CMYK", {}),
        ("grey.jpg", "L", {}),
        ("palette.png", "P", {}),
        ("alpha.png", "RGBA", {}),
        ("grey_alpha.png", "LA", {}),
        ("fax.png", "1", {}),
        ("palette.bmp", "P", {}),
        ("misnamed.jpg", "RGB", {"format": "PNG"}),
    ],
)
def test_pictures_are_read_as_programs_save_them(ingot, negate, name, mode, options):
    gradient().convert(mode).save(name, **options)
    check_picture(ingot, negate, name, Image.open(name))


@pytest.mark.parametrize("largest", [255, 100, 1023, 65535])
def test_a_pnm_must_run_to_255(ingot, negate, largest):
    values = np.round(np.asarray(gradient()) / 255 * largest)
    samples = values.astype(">u2" if largest > 255 else "u1").tobytes()
    Path("scan.ppm").write_bytes(b"P6\n# from 1 scanner\n24 16\n%d\n" % largest + samples)
    if largest == 255:
        check_picture(ingot, negate, "scan.ppm", gradient())
    else:
        plan = ingot.compile(negate([1, 16, 24, 3]))
        assert "255" in refusal_of_run(ingot, plan, "scan.ppm")


@pytest.mark.parametrize("name", ["web.webp", "scan.tiff"])
def test_other_picture_formats_are_refused(ingot, negate, name):
    gradient().save(name)
    assert "PNG, JPEG" in refusal_of_run(ingot, ingot.compile(negate([1, 16, 24, 3])), name)
