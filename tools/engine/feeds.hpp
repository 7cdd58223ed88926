#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "compiler/graph/array.hpp"
#include "engine/session.hpp"

namespace ingot::engine {

/// Values for a plan's inputs: for one run, or for a sequence of runs that lie along one more
/// leading axis. In a sequence, state without that axis is where the first run starts, and any
/// other input without it is the same in every run. Its members throw `Failure`.
class Feeds {
 public:
  /// The plan's bytes must outlast this.
  explicit Feeds(const Plan& plan) : plan_(plan), feeds_(plan.input_count()) {}

  /// Checks the values against the input. Float64 serves for Float32, and either for state that is
  /// quantised.
  void add(std::string_view name, compiler::Array values);
  bool has(std::string_view name) const;

  /// How many runs the sequence has, which is never 0; nothing unless an input is stacked.
  std::optional<std::size_t> length() const { return length_; }
  /// The inputs of a sequence that are the same in every run.
  std::vector<std::string_view> repeated() const;

  /// What the run of that index is to be given for an input; nothing if its state is carried.
  std::optional<Span<const std::byte>> values(std::size_t input, std::size_t run) const;

  /// Sets the inputs for the run of that index. This must last until that run has ended.
  void supply(Session& session, std::size_t run) const;

  /// Does every run, and gives the outputs, which a sequence stacks along a new first axis.
  std::vector<compiler::Array> run(Session& session) const;

 private:
  struct Feed {
    compiler::Bytes bytes;
    bool is_stacked = false;
  };

  std::size_t index_of(std::string_view name) const;
  void take_length(const TensorInfo& input, std::size_t length);

  Plan plan_;
  /// By the input's index.
  std::vector<std::optional<Feed>> feeds_;
  std::optional<std::size_t> length_;
  /// The input that set the length.
  std::string_view first_stacked_;
};

}  // namespace ingot::engine
