// A compiled model, before it has an arena.
//
//     std::size_t ram_for(ingot::Span<const std::byte> file) {
//       const ingot::Result<ingot::Plan> plan = ingot::Plan::open(file);
//       return plan ? plan->arena_bytes() : 0;
//     }
//
// Any bytes may be opened: what is no sound plan is refused. They must be aligned to
// `plan_alignment`, and stay unchanged while the plan is in use. A `Plan` is one pointer, and any
// number of threads and interpreters may share it. plan.fbs defines the format.
#pragma once

#include "ingot/detail/config/prologue.hpp"
#if defined(INGOT_CXX17)

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "ingot/detail/format/camera.hpp"
#include "ingot/detail/format/container.hpp"
#include "ingot/detail/format/ports.hpp"
#include "ingot/detail/format/regions.hpp"
#include "ingot/detail/format/true_shape.hpp"
#include "ingot/region.hpp"
#include "ingot/span.hpp"
#include "ingot/status.hpp"
#include "ingot/tensor.hpp"

namespace ingot {

/// The alignment that an arena must have.
inline constexpr std::size_t arena_alignment = 64;
/// The alignment that a plan's bytes must have. At `arena_alignment` wide vectors load faster.
inline constexpr std::size_t plan_alignment = detail::plan_alignment;

/// All else is verified either way.
enum class Checksum : std::uint8_t {
  verify,  ///< Read every byte, to find damage in storage or on the way.
  skip,    ///< For a plan that is linked into the program.
};

class Plan;
namespace INGOT_DETAIL {
inline const schema::Plan& root_of(const Plan& plan);
inline Plan trusted_plan(const std::byte* bytes);
inline Result<Plan> open_plan(Span<const std::byte> bytes, Checksum checksum,
                              VerifyParameters verify_step);
}  // namespace INGOT_DETAIL

/// A plan's bytes with their structure verified. `Interpreter::open` verifies its steps.
class Plan {
 public:
  /// Only to assign to: any other use stops the program.
  INGOT_PER_BUILD Plan() = default;

  /// `bytes` may run on past the plan's end, as a flash partition does.
  INGOT_PER_BUILD static Result<Plan> open(Span<const std::byte> bytes,
                                           Checksum checksum = Checksum::verify) {
    return detail::open_plan(bytes, checksum, detail::verify_any_parameters);
  }

  /// All the RAM that a run needs, beside the stack. One byte less is refused.
  INGOT_PER_BUILD std::size_t arena_bytes() const { return root().arena_bytes(); }
  /// The regions that can stand in for the arena, if it was compiled for any. Their sizes add up to
  /// `arena_bytes`. An index past the end gives an empty description.
  INGOT_PER_BUILD std::size_t region_count() const { return detail::region_count(root()); }
  INGOT_PER_BUILD RegionInfo region(std::size_t index) const {
    return detail::region_at(root(), index);
  }
  /// The --threads and --target that it was compiled with. It runs on any build, and on one thread.
  INGOT_PER_BUILD std::size_t threads() const { return root().threads(); }
  INGOT_PER_BUILD std::string_view target() const { return detail::text_of(root().target()); }
  INGOT_PER_BUILD std::size_t step_count() const { return root().steps()->size(); }

  INGOT_PER_BUILD std::size_t input_count() const { return root().inputs()->size(); }
  INGOT_PER_BUILD std::size_t output_count() const { return root().outputs()->size(); }
  /// An index past the end gives an empty description.
  INGOT_PER_BUILD TensorInfo input(std::size_t index) const {
    return detail::info_of(*root().inputs(), index);
  }
  INGOT_PER_BUILD TensorInfo output(std::size_t index) const {
    return detail::info_of(*root().outputs(), index);
  }

  /// What --camera made of an input. It fails for any other input.
  INGOT_PER_BUILD Result<Camera> camera(std::size_t input = 0) const {
    return detail::camera_at(root(), input);
  }

  /// The axis of an output whose length depends on the data, or -1. `output` gives its bound, and
  /// `Interpreter::output_info` what a run made of it.
  INGOT_PER_BUILD int counted_axis(std::size_t output) const {
    return detail::counted_axis(*root().outputs(), output);
  }

  /// The index of the tensor of that name. The error lists the names that there are.
  INGOT_PER_BUILD Result<std::size_t> find_input(std::string_view name) const {
    return detail::find_port(*root().inputs(), "input", name);
  }
  INGOT_PER_BUILD Result<std::size_t> find_output(std::string_view name) const {
    return detail::find_port(*root().outputs(), "output", name);
  }

 private:
  INGOT_PER_BUILD const detail::schema::Plan& root() const { return detail::root_of(*this); }
  friend const detail::schema::Plan& detail::root_of(const Plan& plan);
  friend Plan detail::trusted_plan(const std::byte* bytes);
  friend Result<Plan> detail::open_plan(Span<const std::byte> bytes, Checksum checksum,
                                        detail::VerifyParameters verify_step);

  INGOT_PER_BUILD explicit Plan(const void* root) : root_(root) {}

  const void* root_ = nullptr;
};

inline const detail::schema::Plan& detail::root_of(const Plan& plan) {
  trap_unless(plan.root_ != nullptr);
  return *static_cast<const schema::Plan*>(plan.root_);
}

/// Of bytes that `ingot export` has verified.
inline Plan detail::trusted_plan(const std::byte* bytes) {
  return Plan(schema::GetSizePrefixedPlan(bytes));
}

inline Result<Plan> detail::open_plan(Span<const std::byte> bytes, Checksum checksum,
                                      VerifyParameters verify_step) {
  Error error;
  const auto* root = open_container(bytes, checksum == Checksum::verify, verify_step, error);
  if (root == nullptr || !verify_ports(*root, error)) {
    return error;
  }
  return Plan(root);
}

}  // namespace ingot

#endif
#include "ingot/detail/config/epilogue.hpp"
