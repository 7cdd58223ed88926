#pragma once

// Opening a plan, and what the commands say about one.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/session.hpp"

namespace ingot::cli {

/// Verifies a plan that was read from `path`. A refusal names that file.
engine::Session open_plan(const std::string& path, compiler::AlignedBytes bytes,
                          std::string_view instruction_set);

compiler::Shape shape_of(const TensorInfo& info);

/// "arena", "external", "rows" or "state".
std::string_view name_of(Source source);
/// "nv12 1280x720 (BT.601, limited range)".
std::string describe(const Camera& camera);

/// Whether a run may reuse this input's bytes, so that it must be filled before each.
bool is_overwritten(const TensorInfo& input);

/// Whether a run leaves anything for the next.
bool has_state(const Plan& plan);

/// Those by which a step is said to fall back: the ones of the processor that the plan was compiled
/// for, or the ones that run it here.
enum class Kernels : std::uint8_t { of_target, in_use };

struct StepSummary {
  std::string_view kind;
  /// What tells steps of one kind apart, such as "3x3/2 Clamp" or "Add".
  std::string detail;
  std::string_view name;
  std::vector<detail::schema::Operand> inputs;
  std::vector<detail::schema::Operand> outputs;
  std::uint64_t macs = 0;
  /// The index of the first step of this one's chain.
  std::optional<std::size_t> chain;
  bool falls_back = false;

  /// Whether it reads or writes any float.
  bool uses_float() const;
  /// Whether it uses no float, and an activation that it reads or writes has 16 bits.
  bool uses_16_bits() const;
};

/// Whether any step computes on quantised values.
bool is_quantised(const std::vector<StepSummary>& steps);

/// The summaries refer to the session's plan.
std::vector<StepSummary> summarise_steps(const engine::Session& session, Kernels kernels);
std::uint64_t total_macs(const Plan& plan);

}  // namespace ingot::cli
