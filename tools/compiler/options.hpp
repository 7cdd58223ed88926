#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/graph/array.hpp"
#include "ingot/frame.hpp"

namespace ingot::compiler {

/// The plan makes the image's bytes from a camera's own frame.
struct CameraOptions {
  FrameFormat format;
  /// Clockwise.
  int quarter_turns = 0;
  /// Exchanges left and right, after turning.
  bool mirrors = false;
  vision::Fit fit = vision::Fit::letterbox;
};

/// The image input becomes bytes, 1 x H x W x C, and the model sees (byte - mean) x scale.
struct Frame {
  /// One number, or one per channel in the model's order; empty if not given.
  std::vector<float> mean;
  std::vector<float> scale;
  bool swap_rb = false;
  std::optional<CameraOptions> camera;
};

/// An output that stays in the arena as the next run's input.
struct State {
  std::string input;
  std::string output;
};

/// An input that shrinks from a window to the `hop` newest positions along `axis`, which counts
/// from the end if it is negative.
struct Stream {
  std::string input;
  std::int64_t axis = 0;
  std::int64_t hop = 1;
};

/// A separate block of RAM.
struct Region {
  std::string name;
  std::int64_t bytes = 0;
};

enum class Goal : std::uint8_t { speed, memory };

/// Quantises a float model, from the values that it computes on typical inputs.
struct Calibration {
  /// An input of the plan, other than state, as it would be in float.
  struct Input {
    std::string name;
    Type type = Type::Float32;
    Shape shape;
    std::optional<Camera> camera;
  };
  struct Sample {
    /// Where it came from, for messages.
    std::string origin;
    Array values;
  };
  struct Samples {
    std::size_t count = 0;
    std::function<Sample(std::size_t sample, std::size_t input)> load;
  };

  std::function<Samples(const std::vector<Input>&)> open;
  /// Told the stage, such as "measuring ranges", how much of it is done, and out of how much. The
  /// last call of a stage has the two equal.
  std::function<void(std::string_view, std::size_t, std::size_t)> progress;
  /// The model's nodes that stay in float.
  std::vector<std::string> keep_float;
  /// The decibels of signal over error that each output is to keep; the compiler's choice if unset.
  std::optional<double> quality;
  /// False keeps every tensor in 8 bits, whatever the quality.
  bool promotes = true;
  /// Writes even a plan whose outputs are mostly error.
  bool insists = false;
};

struct Options {
  /// One of `target_names()`; empty for the host's best.
  std::string target;

  std::map<std::string, Shape> shapes;
  /// Inputs to fix. Values are converted to the input's type, and a scalar fills its shape.
  std::map<std::string, Array> constants;
  /// Tensors at which to end the graph; empty for the model's own outputs.
  std::vector<std::string> outputs;
  /// Smaller bounds for lengths that depend on the data, by the name of the node that makes each.
  /// The empty name stands for every other node.
  std::map<std::string, std::int64_t> max_lengths;
  /// Refuse what would otherwise be repaired.
  bool strict = false;
  /// Compute a model's Float64 tensors in Float32.
  bool float32 = false;
  /// Compute in Float16 wherever that keeps the answer and saves time.
  bool float16 = false;

  std::optional<Frame> frame;
  std::vector<std::string> external_inputs;
  /// The frame is asked for a few rows at a time and is never whole in RAM.
  bool camera_rows = false;
  std::vector<State> states;
  std::vector<Stream> streams;

  std::optional<Calibration> int8;
  /// The float inputs and outputs of a quantised model become Int8.
  bool int8_io = false;
  /// They become Int16 instead.
  bool int16_io = false;
  /// False keeps the channels that are provably constant or unused.
  bool removes_channels = true;

  Goal goal = Goal::speed;
  std::optional<std::size_t> arena_limit;
  /// The most that each may hold, fastest first.
  std::vector<Region> regions;
  /// State lies in a region of its own, so that nets may share the others.
  bool state_apart = false;
  /// The most RAM that copies of weights may take at a time.
  std::int64_t staging_bytes = 0;
  /// The most work that the least slice of a run may take.
  std::optional<std::int64_t> slice_work;
  std::size_t threads = 1;

  /// False leaves out every optimising pass and runs layers whole: the baseline for tests.
  bool optimise = true;

  bool limits_ram() const { return arena_limit || !regions.empty(); }
  std::optional<Type> port_type() const {
    return int8_io || int16_io ? std::optional(int8_io ? Type::Int8 : Type::Int16) : std::nullopt;
  }
};

}  // namespace ingot::compiler
