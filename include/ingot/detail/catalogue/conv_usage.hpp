#pragma once

// Which variants a step with packed weights takes in a family. Each answer errs towards more.

#include <cstdint>

#include "ingot/detail/catalogue/families.hpp"
#include "ingot/detail/catalogue/variants.hpp"

namespace ingot::INGOT_DETAIL::catalogue {

/// Of the scalar GEMM, for jobs of so many pixels at most and of exactly so many columns.
inline Variants gemm_variants(std::uint32_t pixels, std::uint32_t columns) {
  static_assert(ScalarFloat::tiles.best_vectors == max_vectors);
  return only_if(pixels > 1, variant::several_pixels) |
         only_if(columns >= max_vectors, variant::columns(max_vectors)) |
         only_if(columns % max_vectors != 0, variant::columns(columns % max_vectors));
}

inline std::uint32_t pixels_of(const schema::Operand& image) {
  return image.height() * image.width();
}

inline Image sizes_of(const schema::Operand& image) {
  return {nullptr,           0,
          image.height(),    image.width(),
          image.channels(),  image.pixel_stride(),
          image.rows_held(), image.type()};
}

/// For a family that accepts the step, but whose kernels are not pruned.
template <class Parameters>
Variants tuned_variants(AnyFamily /*family*/, const Parameters& /*parameters*/,
                        const schema::Step& /*step*/) {
  return variant::tuned;
}

inline Variants tuned_variants(ScalarFloat /*family*/, const schema::Conv& conv,
                               const schema::Step& step) {
  using Activation = schema::ActivationKind;
  const ConvMethod method = ScalarFloat::method(conv, step);
  const Activation activation = conv.activation()->kind();
  const std::uint32_t pixels = pixels_of(first_output(step));
  const std::uint32_t filters = first_output(step).channels() / conv.groups();
  return only_if(method == ConvMethod::pointwise, variant::pointwise) |
         only_if(method == ConvMethod::windowed, variant::windowed) |
         only_if(method == ConvMethod::widened, variant::widened) |
         only_if(conv.joined() != 1, variant::joined) |
         only_if(step.inputs()->size() > 2, variant::residual) |
         only_if(activation == Activation::Clamp, variant::clamp) |
         only_if(activation == Activation::PRelu, variant::prelu) |
         only_if(activation == Activation::HardSwish, variant::hard_swish) |
         only_if(filters >= conv.tile(), gemm_variants(pixels, conv.tile())) |
         gemm_variants(pixels, filters % conv.tile());
}

inline Variants tuned_variants(ScalarFloat /*family*/, const schema::Depthwise& conv,
                               const schema::Step& step) {
  const schema::Window& window = *conv.window();
  if (fits_strips(window, sizes_of(first_input(step)), sizes_of(first_output(step)))) {
    return variant::window_3x3;
  }
  return variant::any_window | only_if(window.x().size() == 5, variant::window_5x5);
}

template <class Family>
Variants tuned_variants(CortexMInt8<Family> /*family*/, const schema::Int8Conv& conv,
                        const schema::Step& step) {
  return (reads_in_place(is_pointwise(conv, step), first_input(step).type() == Type::UInt8)
              ? variant::pointwise
              : variant::windowed) |
         only_if(conv.requantise() == nullptr, variant::sums) |
         only_if(conv.groups() != 1, variant::groups);
}

template <class Family>
Variants tuned_variants(CortexMInt8<Family> /*family*/, const schema::Int8Depthwise& conv,
                        const schema::Step& step) {
  const bool is_3x3 = conv.window()->y().size() == 3 && conv.window()->x().size() == 3;
  return only_if(is_3x3, variant::window_3x3) |
         only_if(!is_3x3 || first_output(step).channels() % strip_lanes != 0, variant::any_window);
}

inline Variants tuned_variants(DspInt8 /*family*/, const schema::Int8Conv& conv,
                               const schema::Step& step) {
  const std::uint32_t channels = first_input(step).channels();
  const schema::Operand& output = first_output(step);
  return (conv.paired_bias() ? variant::dense : variant::one_pixel) |
         only_if(!conv.paired_bias() && pixels_of(output) >= DspInt8::pixels,
                 variant::several_pixels) |
         only_if(!is_pointwise(conv, step), variant::windowed) |
         only_if(DspInt8::suits_winograd(*conv.window(), channels, output.width()) &&
                     DspInt8::winograd_tiles(channels, scratch_bytes(step)) != 0,
                 variant::winograd);
}

inline Variants tuned_variants(DspInt8 /*family*/, const schema::Int8Depthwise& conv,
                               const schema::Step& step) {
  if (DspInt8::reads_lines(*conv.window(), sizes_of(first_input(step)),
                           sizes_of(first_output(step)))) {
    return variant::line;
  }
  // A strip has at most a column for every 32 bytes of scratch, so from here on its row fits too.
  constexpr std::uint32_t scratch_for_a_row = 256;
  const Axis& across = conv.window()->x();
  const schema::Operand& output = first_output(step);
  const bool streams = DspInt8::can_stream(*conv.window()) && conv.requantise()->boost() == 0;
  const bool meets_the_image =
      across.dilation() == 1 && !taps_inside(across, 0, first_input(step).width()).empty() &&
      !taps_inside(across, output.width() - 1, first_input(step).width()).empty();
  const bool leaves_nothing = streams && meets_the_image && output.channels() % strip_lanes == 0 &&
                              scratch_bytes(step) >= scratch_for_a_row;
  return only_if(streams, variant::window_3x3) | only_if(!leaves_nothing, variant::any_window);
}

inline Variants tuned_variants(AnyInt16 /*family*/, const schema::Int16Recurrent& layer,
                               const schema::Step& /*step*/) {
  // The family has accepted only the first of its packings.
  return variant::of(layer.cell()) | only_if(layer.projection() != nullptr, variant::pointwise) |
         only_if(layer.cell() == schema::Cell::Gru &&
                     !same_packing(*layer.packing(), *layer.candidate_packing()),
                 variant::portable);
}

}  // namespace ingot::INGOT_DETAIL::catalogue
