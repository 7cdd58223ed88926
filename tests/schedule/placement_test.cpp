// Checks the arena without the planner's notions of lifetime and overlap: it plays a schedule
// through, marks every byte with what was last written there, and looks at each byte that is read.

#include <doctest/doctest.h>

#include <algorithm>

#include "compiler/optimise/passes.hpp"
#include "ingot/detail/format/schedule.hpp"
#include "support/random_graph.hpp"
#include "support/sketch.hpp"

namespace ingot::compiler::testing {
namespace {

class Replay {
 public:
  explicit Replay(const Program& program) : program_(program), marks_(program.arena_bytes, -1) {}

  /// Whether every read found what it should.
  bool run() {
    for (const ProgramPort& input : program_.inputs) {
      write(input.access, all_rows(input.access));
    }
    for (auto first = program_.steps.begin(); first != program_.steps.end();) {
      const schema::Chain chain = first->chain.value_or(schema::Chain(1, 1));
      for (std::uint32_t turn = 0; turn < chain.turns(); ++turn) {
        std::for_each(first, first + chain.steps(), [&](const Step& step) { play(step, turn); });
      }
      first += chain.steps();
    }
    for (const ProgramPort& output : program_.outputs) {
      read(output.access, all_rows(output.access));
    }
    return is_sound_;
  }

 private:
  static Range all_rows(const Access& access) {
    return {0, static_cast<std::uint32_t>(access.height)};
  }

  /// Calls `visit(mark in the arena, mark of this byte of the tensor)`.
  template <class Visit>
  void for_each_byte(const Access& access, Range rows, Visit visit) {
    const Buffer& buffer = program_.buffers[access.buffer];
    for (std::int64_t y = rows.begin; y < rows.end && buffer.space == schema::Space::Arena; ++y) {
      const std::int64_t slot = buffer.ring_rows == 0 ? y : y % buffer.ring_rows;
      for (std::int64_t x = 0; x < access.width; ++x) {
        const std::int64_t first =
            access.origin +
            (x * access.pixel_stride + access.first_channel) * access.element_bytes();
        for (std::int64_t at = first; at < first + access.channels * access.element_bytes(); ++at) {
          visit(marks_.at(buffer.offset + slot * access.row_bytes() + at),
                static_cast<std::int64_t>(access.buffer << 32U) + y * access.row_bytes() + at);
        }
      }
    }
  }

  void write(const Access& access, Range rows) {
    for_each_byte(access, rows, [](std::int64_t& held, std::int64_t mark) { held = mark; });
  }

  void read(const Access& access, Range rows) {
    for_each_byte(access, rows,
                  [&](std::int64_t held, std::int64_t mark) { is_sound_ &= held == mark; });
  }

  void play(const Step& step, std::uint32_t turn) {
    const auto count = static_cast<std::uint32_t>(step.rows());
    const Range rows =
        step.schedule ? detail::rows_in_turn(*step.schedule, turn, count) : Range{0, count};
    if (rows.empty()) {
      return;
    }
    // A Copy's operands are whole buffers, of which it may touch only a part.
    const auto read_inputs = [&] {
      for (std::size_t index = 0; index < step.inputs.size() && step.kind() != schema::Op::Copy;
           ++index) {
        const Access& input = step.inputs[index];
        read(input, step.sweep() == Sweep::whole ? all_rows(input) : step.reads(index, rows));
      }
    };
    read_inputs();
    if (step.scratch) {
      const Buffer& scratch = program_.buffers[*step.scratch];
      std::fill_n(marks_.begin() + scratch.offset, scratch.bytes, -1);
    }
    for (const Access& output : step.outputs) {
      write(output, step.sweep() == Sweep::output_rows ? rows : all_rows(output));
    }
    if (!step.works_in_place) {
      read_inputs();
    }
  }

  const Program& program_;
  std::vector<std::int64_t> marks_;
  bool is_sound_ = true;
};

TEST_CASE("nothing in the arena is overwritten while it is needed") {
  for (std::uint32_t seed = 0; seed < 60; ++seed) {
    Graph graph = random_graph(seed);
    INFO("seed ", seed);
    Options options;
    options.goal = seed % 4 == 0 ? Goal::speed : Goal::memory;
    options.threads = seed % 8 == 0 ? 2 : 1;
    const Target& target = find_target(seed % 2 == 0 ? "avx2" : "cortex-m4");
    optimise(graph, target);
    Program program = placed(graph, target, options);
    CHECK(Replay(program).run());

    // The replay itself must notice a clash.
    for (Buffer& buffer : program.buffers) {
      buffer.offset = 0;
    }
    if (std::any_of(program.steps.begin(), program.steps.end(),
                    [](const Step& step) { return step.scratch.has_value(); })) {
      CHECK_FALSE(Replay(program).run());
    }
  }
}

}  // namespace
}  // namespace ingot::compiler::testing
