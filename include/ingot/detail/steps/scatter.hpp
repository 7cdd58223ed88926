#pragma once

#include <cstddef>

#include "ingot/detail/kernels/simd/binary.hpp"
#include "ingot/detail/steps/indexed.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

template <>
struct Step<schema::Op::Scatter> : StepDefaults {
  static bool check(const Operands& operands) {
    const auto& scatter = operands.parameters<schema::Scatter>();
    return is_sound_scatter(operands) &&
           (!scatter.combine() || (takes(scatter.function(), operands.output().type()) &&
                                   !is_comparison(scatter.function())));
  }

  template <Variants variants>
  static bool run(const StepContext& context, Range /*rows*/) {
    const auto& scatter = context.parameters<schema::Scatter>();
    const Type type = context.output().type;
    const std::size_t element = size_of(type);
    return scatter_updates(
        context, [&](std::byte* to, const std::byte* from, std::size_t elements) {
          if (!scatter.combine()) {
            move_bytes(to, from, elements * element);
            return;
          }
          for (std::size_t at = 0; at < elements * element; at += element) {
            combine_elements<variants>(scatter.function(), type, to + at, from + at, to + at);
          }
        });
  }
};

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
