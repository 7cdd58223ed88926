#pragma once

// A plan in the making: steps over buffers. `lower` writes it, `schedule` joins its steps in chains
// and shrinks buffers to rings, `place` gives them offsets, and `write_plan` stores it.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "compiler/graph/graph.hpp"
#include "compiler/options.hpp"
#include "compiler/program/parameters.hpp"
#include "compiler/target.hpp"
#include "ingot/detail/catalogue/family.hpp"
#include "ingot/detail/format/ports.hpp"

namespace ingot::compiler {

using catalogue::divide_up;
using catalogue::round_up;

using BufferId = std::size_t;

struct Buffer {
  schema::Space space = schema::Space::Arena;
  std::int64_t bytes = 0;
  /// For Space::Constants.
  std::shared_ptr<const Bytes> data;
  /// In the arena or the constants; for Space::External, the input's index.
  std::int64_t offset = 0;
  /// Not 0 for a ring.
  std::int64_t ring_rows = 0;
  /// Whether a ring's rows are all used up within the turn that writes them.
  bool is_transient = false;
};

/// The sizes by which a step sees a tensor.
struct Extent {
  std::int64_t height = 1;
  std::int64_t width = 1;
  std::int64_t channels = 1;
};

/// An operand: some channels of the pixels that start at `origin` in a buffer.
struct Access : Extent {
  BufferId buffer = 0;
  Type type = Type::Float32;
  /// In bytes.
  std::int64_t origin = 0;
  /// In elements.
  std::int64_t first_channel = 0;
  std::int64_t pixel_stride = 1;
  std::uint16_t link = 0;

  std::int64_t element_bytes() const { return static_cast<std::int64_t>(size_of(type)); }
  std::int64_t row_bytes() const { return width * pixel_stride * element_bytes(); }
  std::int64_t end() const { return origin + height * row_bytes(); }
  /// Those of its own channels.
  std::int64_t bytes() const { return height * width * channels * element_bytes(); }
};

struct Fraction {
  std::int64_t top = 1;
  std::int64_t bottom = 1;
};

struct Step {
  Parameters parameters;
  std::vector<Access> inputs;
  std::vector<Access> outputs;
  std::string name;
  std::int64_t macs = 0;
  /// For each thread.
  std::int64_t scratch_bytes = 0;
  /// For all threads; it is live only while the step computes.
  std::optional<BufferId> scratch;

  /// Own rows per row of the first input.
  Fraction scale;
  /// Ranges start at multiples of this.
  std::int64_t row_multiple = 1;
  /// The oldest format that has the fields which it sets.
  std::uint32_t least_version = 1;
  /// The estimated cycles of one call for so many rows.
  std::function<double(std::int64_t)> cycles;
  /// Whether the output may be in the very place of an input of its size.
  bool works_in_place = false;
  /// If not 0, the last input is no operand but a count out of this many, and only that share of
  /// the rows is computed. Such a step joins no chain.
  std::int64_t bound = 0;
  /// Set in a program with state. A step of the first kind stays before all of the second, so that
  /// a run that fails leaves the state as it was.
  bool may_fail = false;
  bool changes_state = false;

  // Set by scheduling.
  std::optional<schema::Schedule> schedule;
  std::optional<schema::Chain> chain;
  std::int64_t grain = 0;

  schema::Op kind() const { return parameters.kind(); }
  Sweep sweep() const {
    return bound != 0 || parameters.sweep() == Sweep::time ? Sweep::whole : parameters.sweep();
  }
  /// Such a step should open a chain, so that its output is never whole.
  bool takes_frame() const {
    return kind() == schema::Op::ReadRows || kind() == schema::Op::Camera ||
           kind() == schema::Op::CameraRows;
  }
  std::int64_t rows() const {
    return sweep() == Sweep::whole ? 1
                                   : (sweep() == Sweep::input_rows ? inputs : outputs)[0].height;
  }
  Range reads(std::size_t input, Range range) const {
    return parameters.reads(input, inputs[input].height, outputs[0].height, range);
  }
};

struct ProgramPort : Port {
  Shape shape;
  /// Its place. For a source outside the arena, the rows in which it comes.
  Access access;
  /// Whether the input keeps its bytes through a run.
  bool is_preserved = false;

  /// With a counted axis, how many bytes after its start the true shape lies.
  static std::int64_t true_shape_offset(std::int64_t bytes) { return round_up(bytes, 4); }
};

/// Although both are live, `lower` may start `gap` or more bytes before `upper`, because it is
/// written no faster than `upper` is used up.
struct Overlap {
  BufferId lower = 0;
  BufferId upper = 0;
  std::int64_t gap = 0;
};

struct Program {
  const Target* target = nullptr;
  std::int64_t threads = 1;
  std::vector<Buffer> buffers;
  std::vector<Step> steps;
  std::vector<ProgramPort> inputs;
  std::vector<ProgramPort> outputs;
  std::vector<Overlap> overlaps;
  /// If set, each of two threads should keep to its own bytes, where that fits an arena of this
  /// size.
  std::optional<std::int64_t> room_for_halves;
  /// With the bytes that each has room for; once placed, with those that it takes.
  std::vector<Region> regions;
  /// Placing then adds the region of the state.
  bool keeps_state_apart = false;
  std::int64_t staging_bytes = 0;
  std::int64_t arena_bytes = 0;
  /// The scheduler's estimate for one run.
  double cycles = 0;
  std::vector<std::string> notes;

  std::int64_t scratch_alignment() const {
    return std::max<std::int64_t>(target->memory.alignment, detail::scratch_alignment);
  }

  /// Whether it is for a Cortex-M, with so few weights that all else is much of its flash.
  bool is_tiny() const {
    constexpr std::int64_t tiny_bytes = 2048;
    if (!target->is_microcontroller() || target->instruction_set == "portable") {
      return false;
    }
    std::int64_t bytes = 0;
    for (auto buffer = buffers.begin(); buffer != buffers.end() && bytes < tiny_bytes; ++buffer) {
      bytes += buffer->space == schema::Space::Constants ? buffer->bytes : 0;
    }
    return bytes < tiny_bytes;
  }

  BufferId add(Buffer buffer) {
    buffers.push_back(std::move(buffer));
    return buffers.size() - 1;
  }
};

/// One graph, lowered in each way that scheduling may need.
struct Candidates {
  Program preferred;
  /// With the least scratch, in case the other cannot meet an arena limit.
  std::optional<Program> frugal;
};

}  // namespace ingot::compiler
