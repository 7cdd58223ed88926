#pragma once

#include <cstdint>

#include "ingot/detail/kernels/portable/sum_terms.hpp"
#include "ingot/detail/kernels/simd/gemm.hpp"
#include "ingot/detail/steps/step.hpp"

namespace ingot::INGOT_DETAIL {

inline bool has_matrix_shapes(const Operands& operands) {
  if (!operands.has(2, 2)) {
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

inline bool is_matrix_product(const Operands& operands) {
  return has_matrix_shapes(operands) && operands.input(0).type() == operands.output().type() &&
         operands.input(1).type() == operands.output().type();
}

inline namespace INGOT_ISA {

template <>
struct Step<schema::Op::MatMul> : StepDefaults {
  static bool check(const Operands& operands) {
    return is_matrix_product(operands) && is_float32(operands.output());
  }

  template <Variants variants>
  static bool run(const StepContext& context, Range rows) {
    const Image left = context.input(0);
    const Image right = context.input(1);
    const Image output = context.output();
    Gemm job;
    job.input_stride = left.pixel_stride;
    job.depth = left.channels;
    job.weight_stride = right.pixel_stride;
    job.output_stride = output.pixel_stride;
    job.pixels = output.width;
    job.columns = output.channels;
    job.pipeline = context.plan.pipeline();
    for (std::uint32_t batch = rows.begin; batch < rows.end; ++batch) {
      // The single row of a broadcast operand is a ring of one.
      job.input = left.row<float>(batch);
      job.weights = right.row<float>(batch);
      job.output = output.row<float>(batch);
      gemm_unpadded<variants>(job);
    }
    return true;
  }
};

template <>
struct Step<schema::Op::ScalarMatMul> : StepDefaults {
  static bool check(const Operands& operands) {
    return is_matrix_product(operands) && !is_float32(operands.output()) &&
           size_of(operands.output().type()) >= sizeof(std::uint32_t);
  }

  static bool run(const StepContext& context, Range rows) {
    const Image left = context.input(0);
    const Image right = context.input(1);
    const Image output = context.output();
    const auto times = [](auto a, auto b) { return a * b; };
    if (output.type == Type::Float64) {
      sum_terms<double>(left, right, output, rows, times);
    } else if (size_of(output.type) == sizeof(std::uint64_t)) {
      sum_terms<std::uint64_t>(left, right, output, rows, times);
    } else {
      sum_terms<std::uint32_t>(left, right, output, rows, times);
    }
    return true;
  }
};

template <>
struct Step<schema::Op::SquaredDistance> : StepDefaults {
  static bool check(const Operands& operands) {
    return is_matrix_product(operands) &&
           (is_float32(operands.output()) || is_float64(operands.output()));
  }

  static bool run(const StepContext& context, Range rows) {
    const Image left = context.input(0);
    const Image right = context.input(1);
    const Image output = context.output();
    const auto squared_difference = [](auto a, auto b) { return (a - b) * (a - b); };
    if (output.type == Type::Float64) {
      sum_terms<double>(left, right, output, rows, squared_difference);
    } else {
      sum_terms<float>(left, right, output, rows, squared_difference);
    }
    return true;
  }
};

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
