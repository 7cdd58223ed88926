#pragma once

// What Gather and Scatter share: indices that pick pixels, or elements, along the width.

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "ingot/detail/base/elements.hpp"
#include "ingot/detail/steps/step.hpp"

namespace ingot::INGOT_DETAIL {

/// `picked` is Gather's output or Scatter's updates.
inline bool are_sound_indices(const schema::Operand& data, const schema::Operand& indices,
                              const schema::Operand& picked) {
  return !is_float(indices.type()) && picked.type() == data.type() &&
         has_shape(picked, data.height(), indices.width(), data.channels()) &&
         (same_shape(indices, picked) || has_shape(indices, 1, picked.width(), 1));
}

/// Calls `visit(in_data, in_picked, elements)` for each index of one row. Returns false at an index
/// that is out of range.
template <class Visit>
bool for_each_index(const Image& data, const Image& indices, const Image& picked, std::uint32_t y,
                    Visit visit) {
  const std::size_t element = size_of(data.type);
  const std::size_t index_bytes = size_of(indices.type);
  const std::size_t elements = indices.channels == 1 ? data.channels : 1;
  auto* data_row = data.row<std::byte>(y);
  auto* picked_row = picked.row<std::byte>(y);
  const std::byte* index_row = indices.row<std::byte>(y);
  for (std::size_t x = 0; x < indices.width; ++x) {
    for (std::size_t channel = 0; channel < indices.channels; ++channel) {
      const std::size_t index = read_index(
          index_row + (x * indices.pixel_stride + channel) * index_bytes, indices.type, data.width);
      if (index == data.width) {
        return false;
      }
      visit(data_row + (index * data.pixel_stride + channel) * element,
            picked_row + (x * picked.pixel_stride + channel) * element, elements);
    }
  }
  return true;
}

inline bool is_sound_scatter(const Operands& operands) {
  if (!operands.has(3, 3)) {
    return false;
  }
  const schema::Operand& data = operands.input(0);
  const schema::Operand& output = operands.output();
  return is_dense(data) && is_dense(output) && same_shape(data, output) &&
         data.type() == output.type() &&
         are_sound_indices(data, operands.input(1), operands.input(2));
}

/// Copies the data to the output, then calls `put(in_output, in_updates, elements)` for each index.
/// In place, it changes nothing unless every index is in range.
template <class Put>
bool scatter_updates(const StepContext& context, Put put) {
  const Image indices = context.input(1);
  const Image updates = context.input(2);
  const Image output = context.output();
  const auto visit_all = [&](auto visit) {
    for (std::uint32_t y = 0; y < output.height; ++y) {
      if (!for_each_index(output, indices, updates, y, visit)) {
        return false;
      }
    }
    return true;
  };
  if (const std::byte* data = context.input(0).base; data != output.base) {
    std::memmove(output.base, data, output.height * output.row_stride);
  } else if (!visit_all([](std::byte*, const std::byte*, std::size_t) {})) {
    return false;
  }
  return visit_all(put);
}

}  // namespace ingot::INGOT_DETAIL
