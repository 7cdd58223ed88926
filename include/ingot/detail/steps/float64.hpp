#pragma once

#include <cstddef>
#include <cstdint>

#include "ingot/detail/kernels/simd/float64.hpp"
#include "ingot/detail/kernels/simd/reduce.hpp"
#include "ingot/detail/steps/elementwise.hpp"
#include "ingot/detail/steps/indexed.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

template <>
struct Step<schema::Op::Float64Unary> : StepDefaults {
  static bool check(const Operands& operands) {
    using Function = schema::UnaryFunction;
    const Function function = operands.parameters<schema::Float64Unary>().function();
    return is_one_to_one(operands) && operands.all(is_float64) && function != Function::Not &&
           function <= Function::MAX;
  }

  static bool run(const StepContext& context, Range rows) {
    const auto& unary = context.parameters<schema::Float64Unary>();
    return for_each_runs(context, rows, [&](const Runs& runs) {
      runs.each([&](std::size_t run, std::size_t element) {
        write_as(runs.output.at(run, element),
                 float64_function(
                     unary.function(), read_as<double>(runs.inputs[0].at(run, element)),
                     static_cast<double>(unary.alpha()), static_cast<double>(unary.beta())));
      });
    });
  }
};

template <>
struct Step<schema::Op::Float64Binary> : StepDefaults {
  static bool check(const Operands& operands) {
    const schema::BinaryFunction function = operands.parameters<schema::Float64Binary>().function();
    return is_elementwise(operands, 2) && takes(function, Type::Float32) &&
           is_float64(operands.input(0)) && is_float64(operands.input(1)) &&
           operands.output().type() == (is_comparison(function) ? Type::Bool : Type::Float64);
  }

  static bool run(const StepContext& context, Range rows) {
    const schema::BinaryFunction function = context.parameters<schema::Float64Binary>().function();
    return for_each_runs(context, rows, [&](const Runs& runs) {
      runs.each([&](std::size_t run, std::size_t element) {
        const double result = combine(function, read_as<double>(runs.inputs[0].at(run, element)),
                                      read_as<double>(runs.inputs[1].at(run, element)));
        std::byte* to = runs.output.at(run, element);
        is_comparison(function) ? write_as(to, static_cast<std::uint8_t>(result))
                                : write_as(to, result);
      });
    });
  }
};

template <>
struct Step<schema::Op::Float64Reduce> : StepDefaults {
  static bool check(const Operands& operands) {
    if (!operands.has(1, 1) || !operands.all(is_float64)) {
      return false;
    }
    const auto& reduce = operands.parameters<schema::Float64Reduce>();
    const schema::Operand& input = operands.input(0);
    return reduce.reduction() <= schema::Reduction::Maximum &&
           has_shape(operands.output(), input.height(), reduce.cumulative() ? input.width() : 1,
                     input.channels());
  }

  static bool run(const StepContext& context, Range rows) {
    const auto& reduce = context.parameters<schema::Float64Reduce>();
    const schema::BinaryFunction merger = merger_of(reduce.reduction());
    const std::size_t output_step = reduce.cumulative() ? 1 : 0;
    const Image input = context.input(0);
    const Image output = context.output();
    for (std::uint32_t y = rows.begin; y < rows.end; ++y) {
      for (std::size_t channel = 0; channel < input.channels; ++channel) {
        double result = 0;
        for (std::size_t x = 0; x < input.width; ++x) {
          const double value = input.pixel<double>(y, x)[channel];
          result = x == 0 ? value : combine(merger, result, value);
          output.pixel<double>(y, x * output_step)[channel] = result;
        }
      }
    }
    return true;
  }
};

template <>
struct Step<schema::Op::Float64Scatter> : StepDefaults {
  static bool check(const Operands& operands) {
    const schema::BinaryFunction function =
        operands.parameters<schema::Float64Scatter>().function();
    return is_sound_scatter(operands) && is_float64(operands.output()) &&
           takes(function, Type::Float32) && !is_comparison(function);
  }

  static bool run(const StepContext& context, Range /*rows*/) {
    const schema::BinaryFunction function = context.parameters<schema::Float64Scatter>().function();
    return scatter_updates(context, [&](std::byte* to, const std::byte* from,
                                        std::size_t elements) {
      for (std::size_t at = 0; at < elements * sizeof(double); at += sizeof(double)) {
        write_as(to + at, combine(function, read_as<double>(to + at), read_as<double>(from + at)));
      }
    });
  }
};

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
