#pragma once

#include <cstdint>

#include "ingot/detail/kernels/simd/conv.hpp"
#include "ingot/detail/kernels/simd/conv_joined.hpp"
#include "ingot/detail/kernels/simd/small_groups.hpp"
#include "ingot/detail/steps/filters.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

template <>
struct Step<schema::Op::Conv> : PackedStep<FloatFamily, schema::Conv> {
  static bool check(const Operands& operands) {
    const auto& conv = operands.parameters<schema::Conv>();
    if (!operands.has(2, 3) || conv.groups() == 0) {
      return false;
    }
    const schema::Operand& image = operands.input(0);
    const std::uint32_t channels = channels_of(conv, image);
    const bool has_planes =
        conv.planes() == 0 || (image.channels() == 1 && image.rows_held() == image.height() &&
                               image.height() % conv.planes() == 0);
    return (is_float32(image) || image.type() == Type::UInt8) && has_planes &&
           channels % conv.groups() == 0 && operands.output().channels() % conv.groups() == 0 &&
           (conv.border() == nullptr || conv.border()->size() == channels) &&
           (conv.joined() == 1 || can_be_joined(conv, image, operands.output())) &&
           has_sound_filters<schema::Conv>(operands, conv.groups(), depth_of(conv, channels));
  }

  template <Variants variants>
  static bool run(const StepContext& context, Range rows) {
    const auto& conv = context.parameters<schema::Conv>();
    Image input = context.input(0);
    std::size_t channel_stride = 1;
    if (conv.planes() != 0) {
      input.channels = conv.planes();
      input.rows_held = input.height /= conv.planes();
      channel_stride = input.height * input.row_stride / size_of(input.type);
    }
    const DenseConvolution job{
        convolution_of<schema::Conv>(context, input, depth_of(conv, input.channels)), conv.groups(),
        channel_stride, conv.border() == nullptr ? nullptr : conv.border()->data()};
    if (convolve_small_groups(job, rows)) {
      return true;
    }
    TiledConvolution<float> tiled(job, conv.block(), context.scratch<float>(),
                                  [](const Gemm& product) { gemm_within<variants>(product); });
    constexpr Variants all_but_pointwise = variant::windowed | variant::widened | variant::portable;
    const Method method = has_any(variants, all_but_pointwise)
                              ? FloatFamily::method(conv, context.step)
                              : Method::pointwise;
    if (chooses<variants, variant::pointwise>(method == Method::pointwise)) {
      tiled.pointwise(rows);
    } else if (chooses<variants, variant::windowed>(method == Method::windowed)) {
      tiled.windowed(rows);
    } else if (chooses<variants, variant::widened>(method == Method::widened)) {
      tiled.widened(rows);
    } else if (has_any(variants, variant::portable)) {
      convolve_portably(job, rows);
    }
    if (chooses<variants, variant::joined>(conv.joined() != 1)) {
      JoinedConvolution(job, conv.joined()).mend(rows);
    }
    return true;
  }

 private:
  using Method = catalogue::ConvMethod;

  static bool can_be_joined(const schema::Conv& conv, const schema::Operand& image,
                            const schema::Operand& output) {
    const Axis& x = conv.window()->x();
    return is_float32(image) && conv.planes() == 0 && conv.groups() == 1 && conv.joined() != 0 &&
           output.channels() % conv.joined() == 0 && x.stride() % conv.joined() == 0 &&
           x.size() > x.stride() - x.stride() / conv.joined();
  }

  static std::uint32_t channels_of(const schema::Conv& conv, const schema::Operand& image) {
    return conv.planes() != 0 ? conv.planes() : image.channels();
  }

  static std::uint32_t depth_of(const schema::Conv& conv, std::uint32_t channels) {
    return checked_product({tap_count(*conv.window()), channels / conv.groups()});
  }
};

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
