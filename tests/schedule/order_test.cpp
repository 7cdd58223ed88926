#include "compiler/schedule/order.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <string>

#include "support/sketch.hpp"

namespace ingot::compiler::testing {
namespace {

/// A step with a name of one letter, over whole buffers.
struct Doing {
  char name;
  std::vector<BufferId> inputs;
  BufferId output;
};

Program program_of(const std::vector<std::int64_t>& sizes, const std::vector<Doing>& doings) {
  Program program;
  for (const std::int64_t bytes : sizes) {
    program.add({schema::Space::Arena, bytes});
  }
  for (const Doing& doing : doings) {
    Step& step = program.steps.emplace_back();
    step.name = {doing.name};
    step.parameters = [](Writer& writer) { return schema::CreateConvert(writer); };
    for (const BufferId input : doing.inputs) {
      step.inputs.emplace_back().buffer = input;
    }
    step.outputs.emplace_back().buffer = doing.output;
  }
  return program;
}

std::string names_once_postponed(const Program& program) {
  std::string names;
  for (const Step& step : with_steps_postponed(program).value_or(Program()).steps) {
    names += step.name;
  }
  return names;
}

TEST_CASE("a step waits for its reader unless its input is the larger to hold") {
  const std::vector<Doing> doings{{'a', {0}, 1}, {'b', {2}, 3}, {'c', {3}, 4}, {'d', {1, 4}, 5}};
  CHECK(names_once_postponed(program_of({10, 40, 9, 8, 7, 1}, doings)) == "bcad");
  CHECK(names_once_postponed(program_of({40, 40, 9, 8, 7, 1}, doings)) == "bcad");
  CHECK_FALSE(with_steps_postponed(program_of({41, 40, 9, 8, 7, 1}, doings)));
}

TEST_CASE("an input that lasts anyway costs nothing to wait with") {
  const Program program =
      program_of({90, 40, 9, 8, 1}, {{'a', {0}, 1}, {'b', {2}, 3}, {'c', {0, 1, 3}, 4}});
  CHECK(names_once_postponed(program) == "bac");
}

TEST_CASE("steps wait together") {
  const Program program = program_of(
      {10, 20, 40, 9, 8, 1}, {{'a', {0}, 1}, {'b', {1}, 2}, {'c', {3}, 4}, {'d', {2, 4}, 5}});
  CHECK(names_once_postponed(program) == "cabd");
}

TEST_CASE("a step does not wait while its input or its output is written again") {
  for (const BufferId written : {0, 1}) {
    const Program program = program_of(
        {10, 40, 9, 8, 7, 6, 1},
        {{'a', {0}, 1}, {'b', {2}, 3}, {'c', {3}, written}, {'d', {4}, 5}, {'e', {0, 1, 5}, 6}});
    CHECK(names_once_postponed(program) == "bacde");
  }
}

TEST_CASE("no step that can fail waits until state has been replaced") {
  Program program = program_of({10, 40, 9, 8, 8}, {{'a', {0}, 1}, {'b', {2}, 3}, {'c', {3}, 4}});
  program.steps[0].may_fail = true;
  program.steps[2].changes_state = true;
  CHECK(names_once_postponed(program) == "bac");
}

TEST_CASE("an upsampling that stands apart from its reader is only a ring") {
  Sketch sketch;
  const Value fine = sketch.conv(sketch.input({1, 32, 32, 3}), 32);
  const Value coarse = sketch.pool(fine, square(2, 2));
  const Value upsampled = sketch.resize(coarse, 32, 32);
  const Value head = transpose(sketch.conv(coarse, 2), {0, 3, 1, 2});
  const Graph graph = sketch.finish({head, sketch.conv(fine + upsampled, 2, square(3))});

  Options options;
  options.goal = Goal::memory;
  const Target& target = find_target("cortex-m4");
  const auto ring_rows = [&] {
    const Program program = placed(graph, target, options);
    const auto resize = std::find_if(program.steps.begin(), program.steps.end(),
                                     [](const Step& s) { return s.kind() == schema::Op::Resize; });
    return program.buffers[resize->outputs[0].buffer].ring_rows;
  };
  CHECK(ring_rows() > 0);
  options.goal = Goal::speed;
  CHECK(ring_rows() == 0);
  options.arena_limit = sizeof(float) * 2 * 32 * 32 * 32 - 1;
  CHECK(ring_rows() > 0);
}

}  // namespace
}  // namespace ingot::compiler::testing
