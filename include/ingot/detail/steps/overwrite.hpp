#pragma once

#include <cstddef>

#include "ingot/detail/steps/indexed.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

template <>
struct Step<schema::Op::Overwrite> : StepDefaults {
  static bool check(const Operands& operands) { return is_sound_scatter(operands); }

  static bool run(const StepContext& context, Range /*rows*/) {
    const std::size_t element = size_of(context.output().type);
    return scatter_updates(context,
                           [&](std::byte* to, const std::byte* from, std::size_t elements) {
                             move_bytes(to, from, elements * element);
                           });
  }
};

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
