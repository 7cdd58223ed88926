from pathlib import Path

import numpy as np
import pytest
from onnx import TensorProto, numpy_helper


@pytest.fixture
def save_case(save_model):
    """Writes a case for one node, with a data set for each (inputs, expected output)."""

    def save(folder, operator, *data_sets, kind=TensorProto.FLOAT):
        Path(folder).mkdir(parents=True)
        inputs = {f"x{index}": None for index in range(len(data_sets[0][0]))}
        node = (operator, list(inputs), ["y"])
        save_model([node], inputs, ["y"], kind=kind, path=f"{folder}/model.onnx")
        dtype = np.float32 if kind == TensorProto.FLOAT else np.int64
        for number, (feeds, expected) in enumerate(data_sets):
            data = Path(folder, f"test_data_set_{number}")
            data.mkdir()
            tensors = {f"input_{index}": each for index, each in enumerate(feeds)}
            for name, values in {**tensors, "output_0": expected}.items():
                tensor = numpy_helper.from_array(np.array(values, dtype))
                (data / f"{name}.pb").write_bytes(tensor.SerializeToString())
        return folder

    return save


def test_each_data_set_is_compiled_for_its_own_shapes(ingot, save_case):
    special = ([[np.nan, np.inf, 1]], [np.nan, -np.inf, -1.0001])
    case = save_case("case", "Neg", ([[1, 2]], [-1, -2]), special)
    assert ingot.call("verify", case).stdout.endswith("1 pass, 0 refused, 0 wrong, of 1\n")
    assert "value 2 is -1, expected -1.0001" in ingot.refusal("verify", case, "--rtol", 0)


@pytest.mark.parametrize(
    ("expected", "words"),
    [
        ([-1, 2], "1 of 2 values differ"),
        ([-1, np.inf], "expected inf"),
        ([np.nan, -2], "expected nan"),
        ([[-1, -2]], "it is float32 [2], expected float32 [1, 2]"),
    ],
)
def test_a_wrong_output_is_named(ingot, save_case, expected, words):
    case = save_case("case", "Neg", ([[1, 2]], expected), ([[1]], [-1]))
    assert words in ingot.refusal("verify", case)


def test_integers_must_be_equal(ingot, save_case):
    case = save_case("case", "Neg", ([[2**40]], [1 - 2**40]), kind=TensorProto.INT64)
    assert "1 of 1 values differ" in ingot.refusal("verify", case)


def test_a_suite_is_totalled(ingot, save_case):
    save_case("suite/a", "Neg", ([[1]], [-1]))
    save_case("suite/b", "Neg", ([[1]], [1]))
    save_case("suite/c", "Frobnicate", ([[1]], [1]))
    save_case("suite/d", "Reshape", ([[1, 2], [2, 1]], [[1], [2]]), kind=TensorProto.INT64)
    a, b, c, d, totals = ingot.call("verify", "suite", status=1).stdout.splitlines()
    assert a == "pass    a"
    assert b.startswith("wrong   b: ")
    assert c.startswith("refused c: ")
    assert "Frobnicate" in c
    assert d == "pass    d: with its later inputs as constants"
    assert totals == "2 pass, 1 refused, 1 wrong, of 4"


def test_nothing_to_check_is_no_pass(ingot, negate):
    assert "No such file" in ingot.refusal("verify", "absent")
    assert "no model.onnx" in ingot.refusal("verify", ".")
    negate([1])
    assert "output_0.pb" in ingot.refusal("verify", ".")
