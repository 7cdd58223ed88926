// Reads from a plan how it wants its image.
//
//     using namespace ingot::vision;
//     ingot::Result<InputFormat> format_of(const ingot::TensorInfo& input) {
//       InputFormat as_trained{};
//       as_trained.colours = Colours::bgr;
//       as_trained.mean = {104, 117, 123};
//       return input_format(input, as_trained);
//     }
#pragma once

#include "ingot/detail/config/prologue.hpp"
#if defined(INGOT_CXX17)

#include <cstddef>
#include <cstdint>

#include "ingot/status.hpp"
#include "ingot/tensor.hpp"
#include "ingot/vision/resample.hpp"

namespace ingot::vision {

/// How to fill a plan's input, given the colours, mean and scale that its model was trained with.
/// The size and layout are the plan's, and what `--frame` does in the plan is not done again.
/// It fails unless the input is one image of float32 or uint8, with the model's number of channels.
INGOT_PER_BUILD inline Result<InputFormat> input_format(const TensorInfo& input,
                                                        const InputFormat& model) {
  using ingot::detail::operator<<;
  const Shape shape = input.shape;
  const auto channels = static_cast<std::uint32_t>(channel_count(model.colours));
  const auto refusal = [&](const char* cause) {
    Error error(ErrorCode::wrong_tensor);
    return error << "input '" << input.name << "' " << cause;
  };
  if (input.camera) {
    return refusal("takes a camera's own frame; give it one with set_frame");
  }
  if (shape.size() != 4 || shape[0] != 1 || input.bytes == 0 ||
      (shape[1] != channels && shape[3] != channels)) {
    return refusal(channels == 1 ? "has the wrong shape; a grey image is needed"
                                 : "has the wrong shape; a colour image is needed");
  }
  const bool is_quantised = input.scale != 0 && (input.scale != 1 || input.zero_point != 0);
  if (input.type != Type::Float32 && (input.type != Type::UInt8 || is_quantised)) {
    return refusal("takes neither float32 nor an image's bytes; compile with --frame");
  }

  const bool channels_last = shape[3] == channels;
  const std::size_t height_axis = channels_last ? 1 : 2;
  InputFormat format{
      {static_cast<int>(shape[height_axis + 1]), static_cast<int>(shape[height_axis])},
      model.colours,
      channels_last ? Layout::channels_last : Layout::channels_first};
  if (input.type == Type::Float32) {
    format.mean = model.mean;
    format.scale = model.scale;
  } else if (channels == 3 && input.swap_rb) {
    format.colours = model.colours == Colours::bgr ? Colours::rgb : Colours::bgr;
  } else if (channels == 3 && channels_last && !input.frame) {
    // A frame in a plan from Ingot 0.1, which does not record --swap-rb, is RGB.
    format.colours = Colours::rgb;
  }
  return format;
}

}  // namespace ingot::vision

#endif
#include "ingot/detail/config/epilogue.hpp"
