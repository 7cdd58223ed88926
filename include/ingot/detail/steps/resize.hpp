#pragma once

#include <algorithm>
#include <cstdint>

#include "ingot/detail/kernels/simd/resize.hpp"
#include "ingot/detail/steps/step.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

/// Whether the table has the same number of taps for each output, all within the input.
inline bool is_sound_sampling(const flatbuffers::Vector<std::uint32_t>& sources,
                              std::uint32_t inputs, std::uint32_t outputs) {
  return sources.size() != 0 && sources.size() % outputs == 0 &&
         *std::max_element(sources.data(), sources.data() + sources.size()) < inputs;
}

/// What the steps that resize by tables share.
template <class Parameters>
struct SamplingStep : StepDefaults {
  static bool has_sound_tables(const Operands& operands, bool is_weighted) {
    if (!operands.has(1, 1)) {
      return false;
    }
    const auto& resize = operands.parameters<Parameters>();
    const schema::Operand& input = operands.input(0);
    const schema::Operand& output = operands.output();
    const auto is_sound_axis = [&](const auto& axis, std::uint32_t inputs, std::uint32_t outputs) {
      const std::uint32_t entries = axis.sources()->size();
      return is_sound_sampling(*axis.sources(), inputs, outputs) &&
             (is_weighted ? axis.weights() != nullptr && axis.weights()->size() == entries
                          : entries == outputs);
    };
    return input.channels() == output.channels() &&
           is_sound_axis(*resize.y(), input.height(), output.height()) &&
           is_sound_axis(*resize.x(), input.width(), output.width());
  }

  /// Each integer step brings the `blend_row` for its parameters.
  static bool resize_integers(const StepContext& context, Range rows, bool is_weighted) {
    const auto& resize = context.parameters<Parameters>();
    const Image input = context.input(0);
    const Image output = context.output();
    for (std::uint32_t y = rows.begin; y < rows.end; ++y) {
      if (is_weighted) {
        blend_row(input, output, resize, y);
      } else {
        resize_nearest(input, output, resize.y()->sources()->Get(y), resize.x()->sources()->data(),
                       y);
      }
    }
    return true;
  }
};

template <>
struct Step<schema::Op::Resize> : SamplingStep<schema::Resize> {
  static bool check(const Operands& operands) {
    const bool is_weighted = operands.parameters<schema::Resize>().y()->weights() != nullptr;
    return has_sound_tables(operands, is_weighted) &&
           operands.input(0).type() == operands.output().type() &&
           (!is_weighted || operands.all(is_float32));
  }

  static bool run(const StepContext& context, Range rows) {
    const auto& resize = context.parameters<schema::Resize>();
    const Image input = context.input(0);
    const Image output = context.output();
    const Samples down = samples_of(*resize.y(), output.height);
    const Samples across = samples_of(*resize.x(), output.width);
    for (std::uint32_t y = rows.begin; y < rows.end; ++y) {
      if (down.weights == nullptr) {
        resize_nearest(input, output, down.sources[y], across.sources, y);
      } else if (lanes > 1 && input.channels == 1 && down.taps == 2 && across.taps == 2) {
        resize_plane(input, output, down, across, y);
      } else if (has_narrow_pixels(input, output) && down.taps == 2 && across.taps == 2) {
        resize_colours(input, output, down, across, y);
      } else if (across.taps == 2) {
        resize_weighted<2>(input, output, down, across, y);
      } else {
        resize_weighted<0>(input, output, down, across, y);
      }
    }
    return true;
  }

 private:
  static Samples samples_of(const schema::Sampling& axis, std::uint32_t outputs) {
    return {axis.sources()->data(), axis.weights() == nullptr ? nullptr : axis.weights()->data(),
            axis.sources()->size() / outputs};
  }
};

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
