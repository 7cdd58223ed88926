#pragma once

// Integer max pooling where the whole width of the window lies in the image. The window's taps are
// taken two at a time along a whole row of outputs, which keeps the inner loop in few registers.

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "ingot/detail/format/window.hpp"
#include "ingot/detail/kernels/this_build.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {
namespace cortex_m {

/// Takes two taps into the outputs' maxima, or if `is_first`, starts those from them.
template <class Vector, class Integer = typename Vector::Integer>
INGOT_NOINLINE void take_taps(const Integer* a, const Integer* b, std::size_t input_step,
                              bool is_first, const Image& image, Integer* output,
                              std::uint32_t pixels) {
  const std::size_t output_step = image.pixel_stride;
  const std::size_t so_far_step = is_first ? input_step : output_step;
  for (std::uint32_t next = 0; next < image.channels; next += Vector::count) {
    // The last channels overlap those before.
    const std::uint32_t channel = std::min(next, image.channels - Vector::count);
    const Integer* so_far = (is_first ? a : output) + channel;
    const Integer* first = a + channel;
    const Integer* second = b + channel;
    Integer* to = output + channel;
    std::uint32_t left = pixels;
    do {
      Vector::store_largest(first, second, so_far, to);
      first += input_step;
      second += input_step;
      so_far += so_far_step;
      to += output_step;
    } while (--left != 0);
  }
}

/// `Vector` stores the largest of three runs of `count` integers. Returns the pixels of row `y`
/// that it has computed.
template <class Vector, class Integer = typename Vector::Integer>
Range pool_largest(const Image& input, const Image& output, const schema::Window& window,
                   std::uint32_t y) {
  const Axis& across = window.x();
  const Range taps = taps_inside(window.y(), y, input.height);
  const Range columns = interior(across, input.width, output.width);
  if (taps.empty() || columns.empty() || output.channels < Vector::count) {
    return {};
  }
  for (std::uint32_t down = taps.begin; down < taps.end; ++down) {
    const auto find = [&](std::uint32_t tap) {
      return input.pixel<Integer>(
          position(window.y(), y, down),
          position(across, columns.begin, std::min(tap, across.size() - 1)));
    };
    for (std::uint32_t tap = 0; tap < across.size(); tap += 2) {
      take_taps<Vector>(find(tap), find(tap + 1), std::size_t{across.stride()} * input.pixel_stride,
                        down == taps.begin && tap == 0, output,
                        output.pixel<Integer>(y, columns.begin), columns.size());
    }
  }
  return columns;
}

}  // namespace cortex_m
}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
