#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "ingot/detail/container.hpp"
#include "ingot/detail/ports.hpp"
#include "ingot/span.hpp"
#include "ingot/status.hpp"
#include "ingot/tensor.hpp"

namespace ingot {

/// The alignment that an arena must have.
inline constexpr std::size_t arena_alignment = 64;
/// The alignment that a plan's bytes must have. At `arena_alignment` wide vectors load faster.
inline constexpr std::size_t plan_alignment = detail::plan_alignment;

/// A plan linked into the program may skip its checksum. All else is verified either way.
enum class Checksum : std::uint8_t { verify, skip };

class Plan;
namespace detail {
inline const schema::Plan& root_of(const Plan& plan);
}

/// A plan's bytes with their structure verified, which tells how large an arena to provide.
/// It copies nothing, so the bytes must outlive it.
class Plan {
 public:
  Plan() = default;

  /// `bytes` may run on past the plan's end, as a flash partition does.
  static Result<Plan> open(Span<const std::byte> bytes, Checksum checksum = Checksum::verify) {
    Error error;
    const auto* root = detail::open_container(bytes, checksum == Checksum::verify, error);
    if (root == nullptr || !detail::verify_ports(*root, error)) {
      return error;
    }
    return Plan(root);
  }

  std::size_t arena_bytes() const { return root_->arena_bytes(); }
  std::size_t threads() const { return root_->threads(); }
  std::string_view target() const { return detail::text_of(root_->target()); }
  std::size_t step_count() const { return root_->steps()->size(); }

  std::size_t input_count() const { return root_->inputs()->size(); }
  std::size_t output_count() const { return root_->outputs()->size(); }
  /// An index past the end gives an empty description.
  TensorInfo input(std::size_t index) const { return detail::info_of(*root_->inputs(), index); }
  TensorInfo output(std::size_t index) const { return detail::info_of(*root_->outputs(), index); }

  /// The index of the tensor of that name. The error lists the names that there are.
  Result<std::size_t> find_input(std::string_view name) const {
    return detail::find_port(*root_->inputs(), "input", name);
  }
  Result<std::size_t> find_output(std::string_view name) const {
    return detail::find_port(*root_->outputs(), "output", name);
  }

 private:
  friend const detail::schema::Plan& detail::root_of(const Plan& plan);

  explicit Plan(const detail::schema::Plan* root) : root_(root) {}

  const detail::schema::Plan* root_ = nullptr;
};

inline const detail::schema::Plan& detail::root_of(const Plan& plan) {
  return *plan.root_;
}

}  // namespace ingot
