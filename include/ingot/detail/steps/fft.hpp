#pragma once

#include <cstddef>
#include <cstdint>

#include "ingot/detail/kernels/simd/fft.hpp"
#include "ingot/detail/steps/step.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

template <>
struct Step<schema::Op::Fft> : StepDefaults {
  static bool check(const Operands& operands) {
    if (!operands.has(1, 2) || !operands.all(is_float32)) {
      return false;
    }
    const auto& fft = operands.parameters<schema::Fft>();
    const schema::Operand& signal = operands.input(0);
    const schema::Operand& output = operands.output();
    const FftShape shape = shape_of(fft);
    const std::uint64_t samples = std::uint64_t{output.width() - 1} * fft.hop() + fft.size();
    return is_fft_size(fft.size()) && fft.bins() <= fft.size() &&
           samples <= signal.channels() / parts_of(fft) && signal.width() == 1 &&
           signal.height() == output.height() &&
           output.channels() == fft.bins() * (fft.power() ? 1 : 2) &&
           (operands.input_count() == 1 || has_shape(operands.input(1), 1, 1, fft.size())) &&
           fft.twiddles()->size() == shape.twiddles() &&
           scratch_bytes(operands.step) >= shape.scratch_bytes();
  }

  static bool run(const StepContext& context, Range rows) {
    const auto& fft = context.parameters<schema::Fft>();
    const Image signal = context.input(0);
    const Image output = context.output();
    const Transform transform{shape_of(fft),
                              fft.inverse(),
                              fft.power(),
                              fft.twiddles()->data(),
                              context.input(1).row<float>(0),
                              context.scratch<float>()};
    for (std::uint32_t y = rows.begin; y < rows.end; ++y) {
      for (std::size_t frame = 0; frame < output.width; ++frame) {
        transform.run(signal.row<float>(y) + frame * fft.hop() * parts_of(fft),
                      output.pixel<float>(y, frame));
      }
    }
    return true;
  }

 private:
  static FftShape shape_of(const schema::Fft& fft) { return {fft.size(), fft.bins(), fft.real()}; }
  static std::uint32_t parts_of(const schema::Fft& fft) { return fft.real() ? 1 : 2; }
};

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
