"""`compile --int8` keeps a model's outputs, by rounding well and promoting, or refuses it."""

import itertools
import os
from pathlib import Path

import numpy as np
import pytest

IMAGE = (1, 8, 10, 10)


@pytest.fixture
def random():
    return np.random.default_rng(12)


def decibels(got, expected):
    return 10 * np.log10(np.square(expected).sum() / np.square(got - expected).sum())


def floats(constants):
    return {name: np.float32(values) for name, values in constants.items()}


class Trial:
    """Quantises a model of one input, x, and compares it with float on inputs that it never saw."""

    def __init__(self, ingot, model, draw, *options, samples=48):
        self.ingot, self.model, self.options = ingot, model, options
        Path("samples").mkdir(exist_ok=True)
        np.save("samples/all.npy", np.float32(draw(samples)))
        self.feeds = {"x": np.float32(draw(max(samples // 2, 24)))}
        self.expected = ingot.run(ingot.compile(model, *options), self.feeds)[0]

    def command(self, *options):
        return "compile", self.model, "-o", "int.plan", "--int8=samples", *self.options, *options

    def quantise(self, *options):
        """Returns the decibels that the first output keeps."""
        self.messages = self.ingot.call(*self.command(*options)).stderr
        self.plan = self.ingot.json("inspect", "int.plan")
        self.report = self.plan["calibration"]
        self.kinds = {step["name"]: step["kind"] for step in self.plan["steps"] if step["macs"]}
        self.got = self.ingot.run("int.plan", self.feeds)[0]
        return decibels(self.got, self.expected)

    def refusal(self, *options):
        errors = self.ingot.call(*self.command(*options), status=1).stderr
        assert not Path("int.plan").exists()
        return errors[errors.index("error: ") :]


def images(random):
    return lambda count: random.normal(0, 1, (count, *IMAGE))


def conv(source, name, **attributes):
    return "Conv", [source, f"{name}.weights"], [name], {"name": name, **attributes}


def outlying(random, outlier=300):
    """Weights that make channel 0 huge, and weights that undo that."""
    making, reading = random.normal(0, 0.35, (2, 8, 8, 1, 1))
    making[0] *= outlier
    reading[:, 0] /= outlier
    return making, reading


BETWEEN = {
    "relu": [("Relu", ["a"], ["t"])],
    "hard-swish": [("HardSwish", ["a"], ["t"])],
    "residual": [("Relu", ["a"], ["r"]), conv("x", "twin"), ("Add", ["r", "twin"], ["t"])],
    "concatenation": [
        conv("x", "twin"),
        ("Concat", ["a", "twin"], ["both"], {"axis": 2}),
        ("MaxPool", ["both"], ["t"], {"kernel_shape": [2, 2]}),
    ],
    "squeeze-and-excite": [
        ("Relu", ["a"], ["r"]),
        ("GlobalAveragePool", ["r"], ["means"]),
        conv("means", "squeeze"),
        ("Sigmoid", ["squeeze"], ["gate"]),
        ("Mul", ["gate", "r"], ["t"]),
    ],
}


@pytest.mark.parametrize("between", BETWEEN)
def test_an_outlying_channel_is_equalised_in_8_bits(ingot, save_model, random, between):
    first, last = outlying(random, 50 if between == "hard-swish" else 300)
    twin, squeeze = outlying(random)
    weights = {"a": first, "y": last, "twin": twin, "squeeze": squeeze}
    nodes = [conv("x", "a"), *BETWEEN[between], conv("t", "y")]
    constants = floats({f"{name}.weights": values for name, values in weights.items()})
    trial = Trial(ingot, save_model(nodes, {"x": IMAGE}, ["y"], constants), images(random))
    assert trial.quantise() > 25
    assert trial.report["promotions"] == []
    assert set(trial.kinds.values()) == {"Int8Conv"}
    assert sum(step["float"] for step in trial.plan["steps"]) <= 4


def test_features_of_unlike_sizes_are_equalised_as_they_come_in(ingot, save_model, random):
    sizes = np.logspace(-2, 3, 12)
    weights = floats({"w": random.normal(0, 1, (12, 6)) / sizes[:, None]})
    model = save_model([("MatMul", ["x", "w"], ["y"])], {"x": [1, 12]}, ["y"], weights)
    trial = Trial(ingot, model, lambda count: random.normal(0, 1, (count, 1, 12)) * sizes)
    assert trial.quantise() > 25
    assert trial.report["float_macs"] == 0


@pytest.fixture
def swamped(ingot, save_model, random):
    """b and c hear small changes on a large level, which 8 bits cannot hold; the rest is easy."""
    constants = {f"{name}.weights": random.normal(0, 0.35, (8, 8, 1, 1)) for name in "aby"}
    constants |= {"up": np.full(8, 400), "down": np.full(8, -400), "one": np.ones((8, 1, 1, 1))}
    nodes = [
        conv("x", "a"),
        ("Relu", ["a"], ["r"]),
        ("Conv", ["r", "b.weights", "up"], ["b"], {"name": "b"}),
        ("Relu", ["b"], ["s"]),
        ("Conv", ["s", "one", "down"], ["c"], {"name": "c", "group": 8}),
        ("Relu", ["c"], ["t"]),
        conv("t", "y"),
    ]
    return Trial(ingot, save_model(nodes, {"x": IMAGE}, ["y"], floats(constants)), images(random))


def test_only_the_tensor_that_needs_16_bits_gets_them(swamped):
    kept = swamped.quantise()
    assert kept > 25
    assert swamped.kinds == {
        "a": "Int8Conv",
        "b": "Int16Conv",
        "c": "Int16Depthwise",
        "y": "Int8Conv",
    }
    assert [each["name"] for each in swamped.report["promotions"]] == ["b"]
    assert (swamped.report["calibration_samples"], swamped.report["held_out_samples"]) == (36, 12)
    (output,) = swamped.report["outputs"]
    assert output["decibels"] == pytest.approx(kept, abs=1)
    assert output["unpromoted_decibels"] < 10
    assert "warning" not in swamped.messages


def test_a_higher_quality_takes_more_and_float_last(swamped):
    assert swamped.quantise("--quality=30") > 29
    assert swamped.report["float_macs"] == 0
    assert swamped.quantise("--quality=42") > 41
    assert swamped.kinds["c"] == "Depthwise"
    assert swamped.report["float_macs"] < swamped.plan["macs"]


def test_without_promotion_a_ruined_plan_is_refused_unless_insisted_on(swamped):
    message = swamped.refusal("--no-promotion")
    for part in "ruined", "output 'y'", "most in 'b'", "leaving out --no-promotion", "--insist":
        assert part in message
    assert swamped.quantise("--no-promotion", "--insist") < 10
    assert swamped.report["int8_macs"] == swamped.plan["macs"]
    assert "warning: --int8: output 'y' keeps only" in swamped.messages


def test_a_hopeless_network_is_refused(ingot, save_model, random):
    nodes = [conv("x", "a"), ("Sin", ["a"], ["s"]), conv("s", "b"), ("Sin", ["b"], ["y"])]
    weights = floats({f"{name}.weights": random.normal(0, 200, (8, 8, 1, 1)) for name in "ab"})
    trial = Trial(ingot, save_model(nodes, {"x": IMAGE}, ["y"], weights), images(random))
    message = trial.refusal()
    assert all(part in message for part in ("ruined", "'a'", "--keep-float", "a float plan"))


def test_an_error_is_not_hidden_by_a_steady_level(ingot, save_model, random):
    constants = floats({"w": random.normal(0, 0.35, (8, 8, 1, 1)), "level": np.full(8, 30)})
    model = save_model([("Conv", ["x", "w", "level"], ["y"])], {"x": IMAGE}, ["y"], constants)
    trial = Trial(ingot, model, lambda count: images(random)(count) / 20)
    trial.quantise()
    assert decibels(trial.got - 30, trial.expected - 30) > 10


def test_weights_are_rounded_to_cancel_each_other(ingot, save_model, random):
    weights = random.normal(0, 1, (64, 16))
    mixing = random.normal(0, 1, (4, 64))
    model = save_model(
        [("MatMul", ["x", "w"], ["y"])], {"x": [50, 64]}, ["y"], floats({"w": weights})
    )
    trial = Trial(ingot, model, lambda count: random.normal(0, 1, (count, 50, 4)) @ mixing)
    steps = np.abs(weights).max(0) / 127
    nearest = decibels(trial.feeds["x"] @ (np.rint(weights / steps) * steps), trial.expected)
    assert trial.quantise(f"--quality={nearest + 8}") > nearest + 7
    assert trial.report["float_macs"] == 0


def test_a_rare_extreme_does_not_set_the_range(ingot, save_model, random):
    weights = floats({"y.weights": random.normal(0, 1, (8, 8, 5, 5))})
    model = save_model([conv("x", "y", strides=[5, 5])], {"x": [1, 8, 102, 102]}, ["y"], weights)

    def draw(count):
        values = random.normal(0, 1, (count, 1, 8, 102, 102))
        values[0, :, 0, -1, -1] = 12
        return values

    assert Trial(ingot, model, draw).quantise("--no-promotion") > 33.5


def test_a_long_graph_is_probed_in_parts(ingot, save_model, random):
    turn = np.linalg.qr(random.normal(0, 1, (8, 8)))[0]
    names = ["x", *(f"t{index}" for index in range(299)), "y"]
    nodes = []
    for before, after in itertools.pairwise(names):
        nodes += [("MatMul", [before, "w"], [after + "'"]), ("Abs", [after + "'"], [after])]
    model = save_model(nodes, {"x": [4, 8]}, ["y"], floats({"w": turn}))
    trial = Trial(ingot, model, lambda count: random.normal(0, 1, (count, 4, 8)))
    trial.quantise("--quality=60", "--insist")
    assert "probing 8-bit tensors: 256 of 256" in trial.messages


def test_a_constant_output_gets_a_range_too(ingot, save_model, random):
    constants = floats({"y.weights": random.normal(0, 1, (8, 8, 1, 1)), "k": [-40, 3, 90]})
    model = save_model(
        [("Identity", ["k"], ["z"]), conv("x", "y")], {"x": IMAGE}, ["z", "y"], constants
    )
    trial = Trial(ingot, model, images(random))
    ingot.call(*trial.command("--int8-io"))
    port = ingot.json("inspect", "int.plan")["outputs"][0]
    got = ingot.run("int.plan", {"x": np.zeros(IMAGE, np.int8)})[0].astype(int)
    np.testing.assert_allclose((got - port["zero_point"]) * port["scale"], [-40, 3, 90], atol=0.3)


def test_a_score_can_be_higher_than_any_sample_made_it(ingot, save_model, random):
    nodes = [("Conv", ["x", "w", "b"], ["a"]), ("Flatten", ["a"], ["f"]), ("Sigmoid", ["f"], ["y"])]
    constants = floats({"w": np.ones((1, 8, 1, 1)), "b": [-6]})
    model = save_model(nodes, {"x": IMAGE}, ["y"], constants)
    trial = Trial(ingot, model, lambda count: random.uniform(-1, 1, (count, *IMAGE)))
    trial.quantise("--no-promotion")
    (scores,) = ingot.run("int.plan", {"x": np.ones(IMAGE, np.float32)})
    np.testing.assert_allclose(scores, 1 / (1 + np.exp(-2)), atol=0.01)


def classifier(save_model, random, tail, outputs):
    nodes = [("MatMul", ["x", "w"], ["scores"]), *tail]
    return save_model(nodes, {"x": [1, 16]}, outputs, floats({"w": random.normal(0, 1, (16, 200))}))


@pytest.mark.parametrize(
    "tail", [("Softmax", ["scores"], ["y"]), ("ArgMax", ["scores"], ["y"], {"axis": 1})]
)
def test_a_classifier_is_told_how_often_it_agrees(ingot, save_model, random, tail):
    model = classifier(save_model, random, [tail], ["y"])
    trial = Trial(ingot, model, lambda count: random.normal(0, 1, (count, 1, 16)), samples=400)
    ingot.call(*trial.command())
    (output,) = ingot.json("inspect", "int.plan")["calibration"]["outputs"]
    assert 0.9 <= output["agreement"] <= 1
    assert output["decibels"] >= 24


@pytest.mark.parametrize(
    ("scale", "count", "words"),
    [(1, 3, "3 samples are too few"), (100, 32, "too large for"), (1e-3, 32, "too small for")],
)
def test_doubtful_samples_are_pointed_out(ingot, save_model, random, scale, count, words):
    constants = floats({"w": random.normal(0, 0.2, (8, 3, 3, 3)), "b": random.normal(0, 0.5, 8)})
    model = save_model([("Conv", ["x", "w", "b"], ["y"])], {"x": [1, 3, 9, 9]}, ["y"], constants)
    trial = Trial(ingot, model, lambda n: random.normal(0, scale, (n, 1, 3, 9, 9)), samples=count)
    trial.quantise()
    assert words in trial.messages
    assert trial.messages.count("warning:") == 1


def test_a_sample_in_another_range_is_named(swamped, random):
    np.save("samples/bytes.npy", np.float32(random.uniform(0, 255, IMAGE)))
    swamped.quantise("--insist")
    assert "one sample reaches 255" in swamped.messages
    assert "leaving out samples/bytes.npy" in swamped.messages


def test_the_plan_does_not_depend_on_the_number_of_cores(swamped):
    swamped.quantise()
    plan = Path("int.plan").read_bytes()
    one_core = {min(os.sched_getaffinity(0))}
    swamped.ingot.call(*swamped.command(), preexec_fn=lambda: os.sched_setaffinity(0, one_core))
    assert Path("int.plan").read_bytes() == plan


def recurrent(save_model, random, kind, bias=0):
    gates, states = {"LSTM": (4, ["h", "c"]), "GRU": (3, ["h"])}[kind]
    biases = np.zeros((1, 2 * gates, 16))
    biases[0, :gates, 0] = bias
    constants = {
        "w": random.normal(0, 0.4, (1, gates * 16, 6)),
        "r": random.normal(0, 0.2, (1, gates * 16, 16)),
        "b": biases.reshape(1, -1),
        "out": random.normal(0, 0.4, (16, 4)),
    }
    nexts = [f"{name}2" for name in states]
    nodes = [
        (kind, ["x", "w", "r", "b", "", *states], ["all", *nexts], {"hidden_size": 16}),
        ("MatMul", ["all", "out"], ["y"]),
    ]
    inputs = {"x": [1, 1, 6]} | {name: [1, 1, 16] for name in states}
    model = save_model(nodes, inputs, ["y", *nexts], floats(constants))
    return model, [f"--state={name}={name}2" for name in states]


def signal(random):
    return lambda count: random.normal(0, 1, (count, 1, 1, 6))


@pytest.mark.parametrize(("kind", "bias"), [("GRU", 0), ("LSTM", 0), ("LSTM", 12)])
def test_state_is_kept_in_16_bits_even_where_a_cell_drifts(ingot, save_model, random, kind, bias):
    model, states = recurrent(save_model, random, kind, bias)
    trial = Trial(ingot, model, signal(random), *states, samples=1200)
    assert trial.quantise() > 32
    assert trial.report["float_macs"] == 0
    assert {port["type"] for port in trial.plan["inputs"][1:] + trial.plan["outputs"][1:]} == {
        "int16"
    }


def test_a_quiet_end_to_the_samples_costs_nothing(ingot, save_model, random):
    model, states = recurrent(save_model, random, "GRU")

    def fading(count):
        return signal(random)(count) * np.repeat([1, 1e-4], count // 2)[:, None, None, None]

    trial = Trial(ingot, model, fading, *states, samples=400)
    assert trial.quantise() > 32
    assert trial.report["float_macs"] == 0


def test_int16_io_leaves_no_float(ingot, save_model, random):
    model, states = recurrent(save_model, random, "LSTM")
    trial = Trial(ingot, model, signal(random), *states, samples=400)
    ingot.call(*trial.command("--int16-io"))
    plan = ingot.json("inspect", "int.plan")
    assert not any(step["float"] for step in plan["steps"])
    given = np.int16(np.rint(trial.feeds["x"] / plan["inputs"][0]["scale"]))
    got = ingot.run("int.plan", {"x": given})[0]
    assert got.dtype == np.int16
    assert decibels(got * plan["outputs"][0]["scale"], trial.expected) > 32


def test_a_running_total_stays_in_float(ingot, save_model, random):
    nodes = [
        ("MatMul", ["x", "w"], ["p"]),
        ("Add", ["p", "total"], ["next"]),
        ("Neg", ["next"], ["y"]),
    ]
    inputs = {"x": [1, 6], "total": [1, 4]}
    model = save_model(nodes, inputs, ["y", "next"], floats({"w": random.uniform(0, 1, (6, 4))}))
    trial = Trial(ingot, model, lambda n: random.uniform(0, 1, (n, 1, 6)), "--state=total=next")
    trial.feeds = {"x": np.tile(trial.feeds["x"], (50, 1, 1))}
    trial.expected = ingot.run("model.plan", trial.feeds)[0]
    assert trial.quantise() > 30
    assert trial.plan["inputs"][1]["type"] == "float32"


def test_attention_and_its_normalisation_are_integer(ingot, save_model, random):
    constants = {name: random.normal(0, 0.25, (16, 16)) for name in ("q", "k", "v", "o")}
    constants |= {"slopes": random.uniform(-0.3, 0.5, 16), "epsilon": 1e-5}
    nodes = [
        *(("MatMul", ["x", name], [name * 2]) for name in "qkv"),
        ("Transpose", ["kk"], ["kt"], {"perm": [0, 2, 1]}),
        ("MatMul", ["qq", "kt"], ["scores"]),
        ("Softmax", ["scores"], ["shares"]),
        ("MatMul", ["shares", "vv"], ["mixed"]),
        ("ReduceMean", ["mixed"], ["mean"], {"axes": [-1]}),
        ("Sub", ["mixed", "mean"], ["centred"]),
        ("Mul", ["centred", "centred"], ["squares"]),
        ("ReduceMean", ["squares"], ["variance"], {"axes": [-1]}),
        ("Add", ["variance", "epsilon"], ["padded"]),
        ("Sqrt", ["padded"], ["deviation"]),
        ("Div", ["centred", "deviation"], ["normal"]),
        ("PRelu", ["normal", "slopes"], ["bent"]),
        ("MatMul", ["bent", "o"], ["y"]),
    ]
    model = save_model(nodes, {"x": [1, 12, 16]}, ["y"], floats(constants))
    trial = Trial(ingot, model, lambda count: random.normal(0, 1, (count, 1, 12, 16)))
    assert trial.quantise("--quality=28") > 27
    in_float = [step["kind"] for step in trial.plan["steps"] if step["float"]]
    assert [kind.removeprefix("Int16") for kind in in_float] == ["Quantise", "Dequantise"]
