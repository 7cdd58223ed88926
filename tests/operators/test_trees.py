"""Random forests with every kind of branch give what a plain walk does."""

import operator
import struct
from pathlib import Path

import numpy as np
import pytest
from sketch import Model, check, given, ml

MODES = {
    "BRANCH_LEQ": operator.le,
    "BRANCH_LT": operator.lt,
    "BRANCH_GTE": operator.ge,
    "BRANCH_GT": operator.gt,
    "BRANCH_EQ": operator.eq,
    "BRANCH_NEQ": operator.ne,
}
NUMBERS = [-np.inf, -2.5, -1e-45, -0.0, 0.0, 1e-45, 1.0, 2.5, np.inf, np.nan]


class Forest:
    """Full trees, in which node n has the children 2n + 1 and 2n + 2."""

    def __init__(self, trees=5, depth=4, features=6, targets=3, kind=np.float32):
        random = np.random.default_rng(depth)
        self.branches = 2**depth - 1
        shape = trees, 2 * self.branches + 1
        self.modes = random.choice(list(MODES), shape)
        self.modes[:, self.branches :] = "LEAF"
        self.features = random.integers(features, size=shape)
        self.values = random.choice(NUMBERS, shape).astype(np.float32)
        self.tracks = random.integers(2, size=shape)
        self.weights = random.integers(-8, 9, (trees, self.branches + 1, targets)) / 8
        self.x = random.choice(NUMBERS, (40, features)).astype(kind)

    def attributes(self, prefix):
        trees, nodes = np.indices(self.modes.shape)
        leaf_trees, leaves, targets = np.indices(self.weights.shape)
        lists = {
            "nodes_treeids": trees,
            "nodes_nodeids": nodes,
            "nodes_modes": self.modes,
            "nodes_featureids": self.features,
            "nodes_values": self.values,
            "nodes_missing_value_tracks_true": self.tracks,
            "nodes_truenodeids": (2 * nodes + 1) * (nodes < self.branches),
            "nodes_falsenodeids": (2 * nodes + 2) * (nodes < self.branches),
            f"{prefix}_treeids": leaf_trees,
            f"{prefix}_nodeids": leaves + self.branches,
            f"{prefix}_ids": targets,
            f"{prefix}_weights": self.weights,
        }
        return {name: values.ravel().tolist() for name, values in lists.items()}

    def leaf(self, sample, tree):
        node = 0
        while node < self.branches:
            value = sample[self.features[tree, node]]
            is_true = MODES[self.modes[tree, node]](value, self.values[tree, node])
            node = 2 * node + (1 if is_true or (np.isnan(value) and self.tracks[tree, node]) else 2)
        return self.weights[tree, node - self.branches]

    def leaves(self):
        """[samples, trees, targets]."""
        return np.float32([[self.leaf(x, tree) for tree in range(len(self.modes))] for x in self.x])


@pytest.mark.parametrize("kind", [np.float32, np.float64])
@pytest.mark.parametrize(
    ("name", "merge"), [("SUM", np.sum), ("AVERAGE", np.mean), ("MIN", np.min), ("MAX", np.max)]
)
def test_a_regressor(ingot, name, merge, kind):
    forest, bases = Forest(kind=kind), [1.0, -2.0, 0.5]
    how = {"aggregate_function": name, "base_values": bases, "n_targets": 3}
    y = ml.TreeEnsembleRegressor(given(forest.x), **forest.attributes("target"), **how)
    check(ingot, y, merge(forest.leaves(), 1) + bases)


def test_numbers_that_pass_16_bits(ingot):
    forest = Forest(features=5000, targets=1)
    y = ml.TreeEnsembleRegressor(given(forest.x), **forest.attributes("target"))
    check(ingot, y, forest.leaves().sum(1))


@pytest.mark.parametrize("form", ["classes", "margin", "probability"])
def test_a_classifier_is_one_step(ingot, form):
    forest = Forest(targets=3 if form == "classes" else 1)
    forest.weights = np.abs(forest.weights) / 4 if form == "probability" else forest.weights
    scores = forest.leaves().sum(1)
    if form != "classes":
        scores = np.hstack([(form == "probability") - scores, scores])
    labels = [7, -3, 2**40][: scores.shape[1]]
    attributes = {**forest.attributes("class"), "classlabels_int64s": labels}
    model = Model(*ml.TreeEnsembleClassifier(given(forest.x), **attributes, outputs=2))
    check(ingot, model, (np.take(labels, scores.argmax(1)), scores))
    steps = ingot.json("inspect", ingot.compile(model.save()))["steps"]
    assert [step["kind"] for step in steps] == ["TreeEnsemble"]


def test_membership_of_sets(ingot):
    def in_opset_5(model):
        next(each for each in model.opset_import if each.domain == "ai.onnx.ml").version = 5

    x = np.float32([[1], [2], [3], [4], [5], [np.nan]])
    y = ml.TreeEnsemble(
        given(x),
        tree_roots=[0],
        nodes_modes=np.uint8([6, 6]),
        membership_values=np.float32([1, 4, np.nan, 5, np.nan]),
        nodes_missing_value_tracks_true=[0, 1],
        nodes_featureids=[0, 0],
        nodes_splits=np.float32([0, 0]),
        nodes_trueleafs=[1, 1],
        nodes_truenodeids=[0, 1],
        nodes_falseleafs=[0, 1],
        nodes_falsenodeids=[1, 2],
        leaf_targetids=[0, 0, 0],
        leaf_weights=np.float32([10, 20, 0]),
    )
    check(ingot, Model(y, edit=in_opset_5), np.float32([[10], [0], [0], [10], [20], [20]]))


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("nodes_truenodeids", 0, "leads back to itself"),
        ("nodes_truenodeids", 99, "tree 0 has no node 99"),
        ("nodes_featureids", 6, "reads feature 6, but its input has 6"),
        ("target_ids", 3, "adds to target 3 of 3"),
    ],
)
def test_an_unsound_tree_is_refused(ingot, name, value, cause):
    forest = Forest()
    attributes = forest.attributes("target")
    attributes[name][1] = value
    y = ml.TreeEnsembleRegressor(given(forest.x), **attributes, n_targets=3)
    assert cause in Model(y).refusal(ingot)


@pytest.mark.parametrize("damage", [(16 * 6 + 1, 1, 2), (1, 0, 2), (1, 1, 0)])
def test_a_plan_whose_walk_could_stray_or_never_end_is_refused(ingot, reseal, damage):
    forest = Forest(trees=1, depth=1, targets=1)
    forest.modes[0, 0], forest.features[0, 0], forest.values[0, 0] = "BRANCH_LT", 0, 1
    forest.tracks[0, 0], forest.weights[0, :, 0] = 0, [1, 2]
    y = ml.TreeEnsembleRegressor(given(forest.x), **forest.attributes("target"))
    plan = Path(ingot.compile(Model(y).save()))
    # The list's length, its one test, and the links to two leaves.
    branch = struct.pack("<IHHH", 3, 1, 1, 2)
    assert plan.read_bytes().count(branch) == 1
    plan.write_bytes(reseal(plan.read_bytes().replace(branch, struct.pack("<IHHH", 3, *damage))))
    assert "does not fit its operands" in ingot.refusal("inspect", plan)
