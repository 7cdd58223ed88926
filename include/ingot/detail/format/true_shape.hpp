#pragma once

// Outputs whose length depends on the data.

#include <cstddef>
#include <cstdint>

#include "ingot/detail/format/ports.hpp"

namespace ingot::INGOT_DETAIL {

inline int counted_axis(const Ports& outputs, std::size_t index) {
  if (index >= outputs.size()) {
    return -1;
  }
  const schema::Port& port = port_at(outputs, index);
  return static_cast<std::uint32_t>(port.counted_axis()) < port.shape()->size()
             ? port.counted_axis()
             : -1;
}

inline bool has_sound_true_shape(const schema::Port& output, std::uint32_t arena_bytes) {
  const std::uint32_t rank = output.shape()->size();
  return output.counted_axis() == -1 ||
         (static_cast<std::uint32_t>(output.counted_axis()) < rank &&
          output.true_shape() % word_bytes == 0 &&
          fits(output.true_shape(), rank * static_cast<std::uint32_t>(word_bytes), arena_bytes));
}

/// With the shape that the last run left. Where the arena holds none that is within the bounds, as
/// before any run, the output is a vector of no elements.
template <class AddressOf>
TensorInfo true_info_of(const Ports& outputs, std::size_t index, AddressOf address_of) {
  TensorInfo info = info_of(outputs, index);
  const int counted = counted_axis(outputs, index);
  if (counted < 0) {
    return info;
  }
  const std::byte* const sizes = address_of(port_at(outputs, index).true_shape());
  info.bytes = size_of(info.type);
  for (std::size_t axis = 0; axis < info.shape.size(); ++axis) {
    const std::uint32_t size = word_at(sizes + axis * word_bytes);
    if (axis == static_cast<std::size_t>(counted) ? size > info.shape[axis]
                                                  : size != info.shape[axis]) {
      static constexpr std::uint32_t nothing = 0;
      info.shape = {&nothing, 1};
      info.bytes = 0;
      return info;
    }
    info.bytes *= size;
  }
  info.shape = {reinterpret_cast<const std::uint32_t*>(sizes), info.shape.size()};
  return info;
}

}  // namespace ingot::INGOT_DETAIL
