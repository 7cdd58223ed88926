#pragma once

#include <cstddef>
#include <cstdint>

#include "ingot/detail/kernels/simd/softmax.hpp"
#include "ingot/detail/steps/elementwise.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

template <>
struct Step<schema::Op::Softmax> : StepDefaults {
  static bool check(const Operands& operands) {
    return is_one_to_one(operands) && operands.all(is_float32);
  }

  template <Variants variants>
  static bool run(const StepContext& context, Range rows) {
    const bool is_log = chooses<variants, variant::logarithms, variant::shares>(
        context.parameters<schema::Softmax>().log());
    const Image input = context.input(0);
    const Image output = context.output();
    const bool joins_pixels = !is_log && output.pixel_stride == output.channels;
    while (!rows.empty()) {
      const Range run = input.unbroken(output.unbroken(rows));
      const std::size_t pixels = std::size_t{run.size()} * input.width;
      if (chooses<variants, variant::two_classes>(joins_pixels && input.channels == 2)) {
        softmax_of_pairs(input.row<float>(run.begin), input.pixel_stride,
                         output.row<float>(run.begin), pixels);
      } else if (joins_pixels && lanes > 1 && input.channels < lanes) {
        narrow_softmax(input.row<float>(run.begin), input.pixel_stride,
                       output.row<float>(run.begin), pixels, input.channels);
      } else {
        for (std::size_t pixel = 0; pixel < pixels; ++pixel) {
          (is_log ? log_softmax : softmax)(input.pixel<float>(run.begin, pixel),
                                           output.pixel<float>(run.begin, pixel), input.channels);
        }
      }
      rows.begin = run.end;
    }
    return true;
  }
};

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
