"""An exported model whose output's length depends on the data, from C and C++ on a Cortex-M4."""

from pathlib import Path

import numpy as np
import pytest
from cases import run_firmware

IN_C = """
#include <string.h>
#include "finder.h"

static _Alignas(INGOT_ARENA_ALIGNMENT) unsigned char arena[FINDER_ARENA_BYTES];
static ingot_net net;

#define CHECK(condition) if (!(condition)) return 1

static ingot_status run(float a, float b, float c, float d) {
  const float scores[] = {a, b, c, d};
  memcpy(finder_input(&net, 0).data, scores, sizeof scores);
  return finder_run(&net, NULL);
}

int main(void) {
  memset(arena, 0xA5, sizeof arena);
  CHECK(finder_open(&net, arena, sizeof arena) == INGOT_OK);
  CHECK(finder_output(&net, 0).bytes == 0);
  CHECK(run(0.6f, 0.9f, 0.1f, 0.7f) == INGOT_OK);
  ingot_tensor kept = finder_output(&net, 0);
  CHECK(kept.rank == 1 && kept.shape[0] == 2 && kept.bytes == 2 * sizeof(float));
  CHECK(((float*)kept.data)[0] == 0.9f && ((float*)kept.data)[1] == 0.7f);
  CHECK(run(0, 0, 0, 0) == INGOT_OK);
  kept = finder_output(&net, 0);
  CHECK(kept.rank == 1 && kept.shape[0] == 0 && kept.bytes == 0);
  CHECK(run(1, 1, 1, 1) == INGOT_BAD_LENGTH && strstr(net.error, "--max-length"));
  return 0;
}
"""
IN_CPP = """
#include <algorithm>
#include "finder.hpp"

alignas(ingot::arena_alignment) static std::byte arena[finder::arena_bytes];

int main() {
  auto net = ingot::Interpreter<finder::Kernels>::open(finder::plan, arena);
  const float scores[] = {0.1f, 0.2f, 0.8f, 0.3f};
  std::copy_n(scores, 4, net->input(finder::scores).begin());
  const bool is_right = net->run() && net->plan().counted_axis(0) == 0 &&
                        net->plan().output(0).shape[0] == 2 && net->output_info(0).shape[0] == 1 &&
                        net->output(finder::kept).size() == 1 &&
                        net->output(finder::kept)[0] == 0.8f;
  return is_right ? 0 : 1;
}
"""


@pytest.mark.parametrize(("language", "program"), [("c", IN_C), ("c++", IN_CPP)], ids=["c", "cpp"])
def test_an_output_has_its_true_length(ingot, save_model, language, program):
    nodes = [
        ("NonMaxSuppression", ["boxes", "scores", "most", "overlap", "least"], ["selected"]),
        ("GatherND", ["scores", "selected"], ["kept"]),
    ]
    # The first two boxes overlap.
    boxes = np.float32([[[0, x, 1, x + 1] for x in (0, 0.1, 2, 4)]])
    half = np.float32([0.5])
    constants = {"boxes": boxes, "most": np.int64([2**62]), "overlap": half, "least": half}
    model = save_model(nodes, {"scores": [1, 1, 4]}, ["kept"], constants)
    plan = ingot.compile(model, "--target=cortex-m4", "--max-length=2")
    ingot.call("export", plan, "-o", "out", "--name", "finder")
    Path("main").write_text(program)
    run_firmware("out/finder.cpp", "-x", language, "main")
