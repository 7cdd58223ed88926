"""Ways of storing a model and its tensors, and files that are no model."""

import gzip
import io
import pickle
import zipfile
from pathlib import Path

import numpy as np
import pytest
from onnx import AttributeProto, TensorProto, helper, numpy_helper
from sketch import Model, Tensor, check, function, given, local, noise, op, weight

X, BIAS = noise(2, 3), noise(3)
x = given(X, "x")


def zipped(member):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr(member, "contents")
    return buffer.getvalue()


WHOLE = Model(op.Add(x, noise(200, 2, 3))).proto.SerializeToString()
IMPOSTORS = {
    "empty": b"",
    "git lfs pull": b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n",
    "PyTorch checkpoint (a zip": zipped("archive/data.pkl"),
    "PyTorch checkpoint (a pickle": b"\x80\x02\x8a\x0a" + bytes(20),
    "Keras model": zipped("model.keras.json"),
    "a zip archive": zipped("model.onnx"),
    "each .tflite file within": zipped("detector.tflite"),
    ".task bundle": bytes(2) + zipped("detector.tflite"),
    "xxd -r -p": b"unsigned char model[] = {\n  0x1c, 0x00, 0x00, 0x00, 0x54, 0x46, 0x4c, 0x33,",
    "Python pickle": pickle.dumps({"weights": [1.0]}),
    "gzip": gzip.compress(WHOLE),
    "version 0 of TFLite's schema": b"\x1c\0\0\0TFL3" + bytes(40),
    ".ort file": b"\x14\0\0\0ORTM" + bytes(40),
    "HDF5": b"\x89HDF\r\n\x1a\n" + bytes(40),
    "safetensors": b'\x20\0\0\0\0\0\0\0{"w":{"dtype":"F32"}}',
    "TensorFlow GraphDef": b"\x0a\x10\x0a\x01x\x12\x0bPlaceholder",
    "HTML": b"\n\n<!DOCTYPE html>\n<html><body>Not found</body></html>",
    "JSON": b'\xef\xbb\xbf{"error": "rate limit"}',
    "text form": b"ir_version: 8\ngraph {\n}\n",
    "nothing but zeros": bytes(4096),
    "truncated": WHOLE[: len(WHOLE) // 2],
    "binary mode": WHOLE.replace(b"\n", b"\r\n"),
    "holds no graph": numpy_helper.from_array(X).SerializeToString(),
}


@pytest.mark.parametrize("kind", IMPOSTORS)
def test_a_file_that_is_no_model_is_named_for_what_it_is(ingot, kind):
    Path("model.onnx").write_bytes(IMPOSTORS[kind])
    assert kind in ingot.refusal("compile", "model.onnx", "-o", "model.plan")
    assert kind in ingot.refusal("inspect", "model.onnx")


def test_a_plan_or_a_folder_is_no_model(ingot):
    plan = ingot.compile(Model(op.Neg(x)).save())
    assert "already compiled" in ingot.refusal("compile", plan, "-o", "other.plan")
    Path("saved_model.pb").touch()
    assert "SavedModel" in ingot.refusal("compile", ".", "-o", "other.plan")


def test_every_cut_is_refused_or_changes_nothing(ingot):
    whole = Model(op.Add(x, BIAS)).proto.SerializeToString()
    before_imports = whole.index(b"\x42\x04\x0a\x00\x10")
    for size in range(before_imports + 6):
        Path("model.onnx").write_bytes(whole[:size])
        message = ingot.refusal("compile", "model.onnx", "-o", "model.plan")
        assert size < 6 or "truncated" in message


def stored(kind, **fields):
    return weight(TensorProto(data_type=kind, dims=[2], **fields))


@pytest.mark.parametrize(
    ("tensor", "values"),
    [
        (stored(TensorProto.FLOAT, float_data=[1.5, -2]), [1.5, -2]),
        (stored(TensorProto.DOUBLE, double_data=[1.5, -2]), [1.5, -2]),
        (stored(TensorProto.FLOAT16, int32_data=[0x3E00, 0xC000]), [1.5, -2]),
        (stored(TensorProto.FLOAT16, raw_data=np.float16([1.5, -2]).tobytes()), [1.5, -2]),
        (stored(TensorProto.BFLOAT16, int32_data=[0x3FC0, 0xC000]), [1.5, -2]),
        (stored(TensorProto.INT8, int32_data=[127, -128]), [127, -128]),
        (stored(TensorProto.UINT8, int32_data=[255, 0]), [255, 0]),
        (stored(TensorProto.INT16, int32_data=[300, -300]), [300, -300]),
        (stored(TensorProto.UINT32, uint64_data=[2**31, 1]), [2**31, 1]),
        (stored(TensorProto.INT64, int64_data=[2**40, -1]), [2**40, -1]),
        (stored(TensorProto.BOOL, int32_data=[1, 0]), [1, 0]),
        (stored(TensorProto.BOOL, raw_data=b"\xff\0"), [1, 0]),
        (op.Constant(value_ints=[4, -5]), [4, -5]),
        (op.Constant(value_floats=[1.5, -2.0]), [1.5, -2]),
    ],
)
def test_every_field_for_a_tensor_is_read(ingot, tensor, values):
    product = op.Mul(given([1.0, 1.0]), op.Cast(tensor, to=TensorProto.FLOAT))
    check(ingot, product, np.float32(values), "--strict")


@pytest.mark.parametrize("indices", [[1, 5], [[0, 1], [1, 2]]])
def test_a_sparse_weight_has_positions_or_coordinates(ingot, indices):
    values = numpy_helper.from_array(np.float32([4, 7]), "sparse")
    sparse = helper.make_sparse_tensor(values, numpy_helper.from_array(np.array(indices)), [2, 3])
    model = Model(op.Add(x, Tensor("sparse")))
    model.proto.graph.sparse_initializer.append(sparse)
    check(ingot, model, np.add(X, [[0, 4, 0], [0, 0, 7]]))


@pytest.mark.parametrize("kind", [np.float16, np.float64])
def test_other_floats_keep_their_type_at_the_ports(ingot, kind):
    (y,) = Model(op.Mul(given(kind([1.5, -3])), kind(0.5))).run(ingot)
    assert (y.dtype, y.tolist()) == (kind, [0.75, -1.5])


def test_a_weight_that_is_listed_as_an_input_is_none(ingot):
    model = Model(op.Add(x, weight(BIAS, "bias")))
    model.proto.graph.input.insert(0, helper.make_tensor_value_info("bias", 1, [3]))
    check(ingot, model, X + BIAS, "--strict")
    assert [port["name"] for port in ingot.json("inspect", "model.plan")["inputs"]] == ["x"]


def test_an_output_may_be_an_input_a_weight_or_come_twice(ingot):
    y = op.Neg(x)
    check(ingot, (x, weight(BIAS), y, y), (X, BIAS, -X, -X))


def test_the_standard_domain_may_be_spelt_out(ingot):
    model = Model(op.Neg(x))
    model.proto.opset_import[0].domain = model.proto.graph.node[0].domain = "ai.onnx"
    check(ingot, model, -X, "--strict")


def newer_field(message, number, contents):
    """Adds a field that the oldest ONNX library does not know."""
    message.MergeFromString(bytes([number << 3 | 2, len(contents)]) + contents)


def test_functions_nest_and_pass_on_attributes_or_defaults(ingot):
    leak = function("Leak", lambda a: (op.LeakyRelu(a),))
    outer = function("Outer", lambda a: (local.Leak(a),))
    leak.node[0].attribute.add(name="alpha", type=AttributeProto.FLOAT, ref_attr_name="slope")
    outer.node[0].attribute.add(name="slope", type=AttributeProto.FLOAT, ref_attr_name="slope")
    newer_field(leak, 11, helper.make_attribute("slope", 0.25).SerializeToString())
    model = Model(local.Outer(x, slope=0.5), local.Outer(x), functions=[leak, outer])
    check(ingot, model, (np.maximum(X, X / 2), np.maximum(X, X / 4)))


def test_a_function_is_chosen_by_its_overload_and_has_its_own_opset(ingot):
    plain = function("F", lambda a: (op.Neg(a),))
    other = function("F", lambda a: (op.Unsqueeze(a, axes=[0]),), opset=11)
    model = Model(local.F(x), local.F(x), functions=[plain, other])
    newer_field(model.proto.functions[1], 13, b"other")
    newer_field(model.proto.graph.node[1], 8, b"other")
    check(ingot, model, (-X, X[None]), "--strict")


@pytest.fixture
def with_external_bias():
    """Saves folder/model.onnx, and the bias at offset 4 of folder/data/weights.bin."""
    Path("folder/data").mkdir(parents=True)
    for path in ("folder/data/weights.bin", "outside.bin"):
        Path(path).write_bytes(bytes(4) + BIAS.tobytes())

    def save(location, offset="4", **entries):
        tensor = TensorProto(data_type=1, dims=[3], data_location=TensorProto.EXTERNAL)
        for key, value in {"location": location, "offset": offset, **entries}.items():
            tensor.external_data.add(key=key, value=value)
        return Model(op.Add(x, weight(tensor))).save("folder/model.onnx")

    return save


@pytest.mark.parametrize("location", ["data/weights.bin", "./data/../link", r"data\weights.bin"])
def test_external_data_is_found_beside_the_model(ingot, with_external_bias, location):
    Path("folder/link").symlink_to("data/weights.bin")
    (y,) = ingot.run(ingot.compile(with_external_bias(location, length="12")), {"x": X})
    np.testing.assert_array_equal(y, X + BIAS)


@pytest.mark.parametrize(
    ("location", "entries", "words"),
    [
        ("../outside.bin", {}, "outside the model's folder"),
        (r"..\outside.bin", {}, "outside the model's folder"),
        ("data/../../outside.bin", {}, "outside the model's folder"),
        ("{here}/outside.bin", {}, "outside the model's folder"),
        ("link", {}, "outside the model's folder"),
        ("up/outside.bin", {}, "outside the model's folder"),
        ("absent.bin", {}, "'absent.bin', but that file is missing"),
        ("", {}, "no file name"),
        ("data", {}, "a folder"),
        ("pointer", {}, "Git LFS"),
        ("data/weights.bin", {"offset": "8"}, "truncated"),
        ("data/weights.bin", {"offset": "-4"}, "no count of bytes"),
        ("data/weights.bin", {"length": "8"}, "needs 12 bytes"),
    ],
)
def test_external_data_is_refused(ingot, with_external_bias, location, entries, words):
    Path("folder/link").symlink_to("../outside.bin")
    Path("folder/up").symlink_to("..")
    Path("folder/pointer").write_bytes(IMPOSTORS["git lfs pull"])
    model = with_external_bias(location.format(here=Path.cwd()), **entries)
    assert words in ingot.refusal("compile", model, "-o", "model.plan")
