#pragma once

#include <cstdint>

#include "ingot/detail/format/window.hpp"

namespace ingot::INGOT_DETAIL {

/// A sound step's multiply-accumulates. A tiny plan leaves out those of its int8 convolutions.
inline std::uint64_t macs_of(const schema::Step& step) {
  const schema::Int8Conv* conv = step.op_as_Int8Conv();
  if (conv == nullptr || step.macs() != 0) {
    return step.macs();
  }
  const schema::Operand& output = first_output(step);
  return std::uint64_t{output.height()} * output.width() * output.channels() *
         tap_count(*conv->window()) * (first_input(step).channels() / conv->groups());
}

}  // namespace ingot::INGOT_DETAIL
