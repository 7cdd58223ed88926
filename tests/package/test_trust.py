"""Only the plan that is linked in is trusted, and updates get the room that export left."""

from pathlib import Path

import numpy as np
import pytest
from onnx import TensorProto

PROGRAM = """
#include <cstdio>
#include <cstring>

#include "model.cpp"
#include "other.hpp"

alignas(64) std::byte arena[4096], update[4096];
using Net = ingot::Interpreter<model::Kernels>;

void say(const ingot::Status& status) {
  std::printf("%d %s\\n", static_cast<int>(status.error().code()), status.error().message());
}

int main(int, char** words) {
  say(Net::open(model::plan, {arena, model::arena_bytes - 1}));
  say(Net::open(model::plan, {arena + 4, model::arena_bytes}));
  auto net = Net::open(model::plan, arena);
  say(net->run());
  const std::int64_t places[] = {0, 7};
  say(net->bind_input("x", {reinterpret_cast<const std::byte*>(places), sizeof places}));
  say(net->run());
  say(Net::open(other::plan, arena));

  std::memcpy(update, model::plan.data(), model::plan.size());
  update[model::plan.size() - 9] ^= std::byte{1};
  say(Net::open(update, arena));

  static ingot_net updated;
  std::fread(update, 1, sizeof update, std::fopen(words[1], "rb"));
  const std::int64_t second[] = {1, 1};
  if (model_open_plan(&updated, update, sizeof update, arena, sizeof arena) != INGOT_OK) {
    return std::puts(updated.error) < 0;
  }
  model_bind_input(&updated, 0, second, sizeof second, 0);
  return model_run(&updated, nullptr) != INGOT_OK ||
         std::printf("%d\\n", int(*(std::int64_t*)model_output(&updated, 0).data)) < 0;
}
"""


@pytest.fixture
def plan(ingot, save_model):
    """Compiles y = operator(table[x]) to a file of that name."""

    def compile_to(name, operator, *operands):
        nodes = [("Gather", ["table", "x"], ["found"]), (operator, ["found", *operands], ["y"])]
        table = {"table": np.int64([5, -6, 7])}
        model = save_model(nodes, {"x": [2]}, ["y"], table, kind=TensorProto.INT64)
        return Path(ingot.compile(model, "--target=portable", "--external-input=x")).rename(name)

    return compile_to


def build(ingot, shell, plan, *room):
    ingot.call("export", plan("own", "Neg"), "-o", "out", "--name=model", *room)
    ingot.call("export", plan("max", "ReduceMax"), "-o", "out", "--name=other", "--model-only")
    Path("main.cpp").write_text(PROGRAM)
    shell("c++", "-std=c++17", "-DINGOT_PORTABLE", "-Iout", "main.cpp")


def test_mistakes_still_fail_and_other_bytes_are_verified(ingot, shell, plan):
    build(ingot, shell, plan)
    *mistakes, answer = shell("./a.out", plan("update", "Abs")).splitlines()
    causes = [
        "4 the arena has",
        "4 the arena must be aligned",
        "6 input 'x': bind_input() was not called",
        "0 ",
        "7 step 1 ('found') met an index that is out of range",
        "3 this build lacks the kernel Reduce",
        "1 the plan is damaged: its checksum",
    ]
    assert [line[: len(cause)] for line, cause in zip(mistakes, causes, strict=True)] == causes
    # The linked plan does not take this variant of its kernel.
    assert answer == "6"
    refusal = shell("./a.out", plan("update", "Mul", "found")).splitlines()[-1]
    assert "lacks the kernel Binary" in refusal and "--extra-kernels" in refusal


def test_export_leaves_room_by_name_and_by_plan(ingot, shell, plan):
    square = plan("square", "Mul", "found")
    build(ingot, shell, plan, "--kernels-of", square, "--extra-kernels=Reduce,Lookup")
    lines = shell("./a.out", square).splitlines()
    assert lines[5] == "0 " and lines[-1] == "36"
    said = ingot.call("export", square, "-o", "new", "--extra-kernels=Int8Poll", status=2).stderr
    assert "'Int8Poll'" in said and not Path("new").exists()


def test_export_verifies_what_it_embeds(ingot, plan, reseal):
    contents = plan("own", "Neg").read_bytes()
    # The table's operand: three pixels of one channel, which become three million.
    sizes = np.uint32([1, 3, 1, 1, 1]).tobytes()
    assert contents.count(sizes) == 1
    wider = contents.replace(sizes, np.uint32([1, 3_000_000, 1, 1, 1]).tobytes())
    Path("own").write_bytes(reseal(wider))
    assert "does not fit its operands" in ingot.refusal("export", "own", "-o", "out")
