#pragma once

#include <cstdint>

#include "ingot/kernels/product.hpp"
#include "ingot/steps/step.hpp"

namespace ingot::detail {
inline namespace INGOT_ISA {

template <>
struct Step<schema::Op::MatMul> : StepDefaults {
  static bool check(const Operands& operands) {
    if (!operands.has(2, 2) || !operands.all(is_float32)) {
      return false;
    }
    const schema::Operand& left = operands.input(0);
    const schema::Operand& right = operands.input(1);
    const schema::Operand& output = operands.output();
    return (left.height() == 1 || left.height() == output.height()) &&
           (right.height() == 1 || right.height() == output.height()) &&
           left.width() == output.width() && left.channels() == right.width() &&
           right.channels() == output.channels();
  }

  static bool run(const Call& call, Range rows) {
    const Image left = call.input(0);
    const Image right = call.input(1);
    const Image output = call.output();
    Product job;
    job.input_stride = left.pixel_stride;
    job.depth = left.channels;
    job.weight_stride = right.pixel_stride;
    job.output_stride = output.pixel_stride;
    job.pixels = output.width;
    job.columns = output.channels;
    for (std::uint32_t batch = rows.begin; batch < rows.end; ++batch) {
      // The single row of a broadcast operand is a ring of one.
      job.input = left.row<float>(batch);
      job.weights = right.row<float>(batch);
      job.output = output.row<float>(batch);
      multiply_unpadded(job);
    }
    return true;
  }
};

}  // namespace INGOT_ISA
}  // namespace ingot::detail
