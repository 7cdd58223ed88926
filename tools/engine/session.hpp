#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/aligned_bytes.hpp"
#include "compiler/graph/array.hpp"
#include "engine/engine.hpp"

namespace ingot::engine {

/// An error of the interpreter's, as an exception.
class Failure : public std::runtime_error {
 public:
  explicit Failure(const Error& error) : std::runtime_error(error.message()), code_(error.code()) {}
  Failure(ErrorCode code, const std::string& message) : std::runtime_error(message), code_(code) {}
  ErrorCode code() const { return code_; }

 private:
  ErrorCode code_;
};

/// A shape as the interpreter takes it. A size that is too large for that fits no port.
std::vector<std::uint32_t> saturated_sizes(const compiler::Shape& shape);

/// A plan with all that it needs to run on this machine: an arena of exactly `arena_bytes`, and the
/// threads that it was compiled for, which a forked process starts anew. Its members throw
/// `Failure`.
class Session {
 public:
  /// `instruction_set` is one of `instruction_sets()`, or empty for the best.
  explicit Session(compiler::AlignedBytes plan, std::string_view instruction_set = {});
  Session(Session&& other) noexcept;
  ~Session();

  const Plan& plan() const { return plan_; }
  Span<const std::byte> plan_bytes() const { return bytes_; }
  /// The repairs that the compiler made.
  std::vector<std::string_view> notes() const;
  const char* instruction_set() const { return engine_->instruction_set(); }
  bool falls_back(std::size_t step) const { return engine_->falls_back(step); }

  /// Supplies an input to the next run. Values that the plan does not keep in the arena, because
  /// they are external or come in rows, are not copied and must last until that run has ended.
  void set_input(std::string_view name, const TensorView& values);
  void set_input(std::string_view name, const compiler::Array& values);
  void set_input(std::string_view name, Type type, const compiler::Shape& shape,
                 Span<const std::byte> bytes);
  /// Takes back what has been supplied since the last run.
  void forget_inputs();

  /// Every input but state must have been set since the last run, which may have overwritten it.
  void run(Callback<std::size_t> after_step = {});

  /// An output's bytes last until an input is next set; `output` copies them.
  Span<const std::byte> output_bytes(std::size_t index) const {
    return engine_->output_bytes(index);
  }
  /// With the last run's shape, where that depends on the data.
  TensorInfo output_info(std::size_t index) const { return engine_->output_info(index); }
  compiler::Array output(std::size_t index) const;

  void reset_state() { engine_->reset_state(); }

 private:
  struct FreeArena {
    void operator()(std::byte* arena) const;
  };

  class Threads;

  void require_inputs() const;

  compiler::AlignedBytes bytes_;
  Plan plan_;
  std::unique_ptr<std::byte, FreeArena> arena_;
  std::unique_ptr<Engine> engine_;
  /// Started by the first run that needs it.
  std::unique_ptr<Threads> threads_;
  /// For each input that has been set, where the caller had its values.
  std::vector<std::optional<const std::byte*>> supplied_;
};

}  // namespace ingot::engine
