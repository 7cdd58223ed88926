#pragma once

// im2col: finds the patch of input bytes under a convolution's window, a row of the window at a
// time.

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "ingot/detail/kernels/portable/int8_filters.hpp"
#include "ingot/detail/kernels/this_build.hpp"

#if defined(INGOT_HELIUM)
#include <arm_mve.h>
#endif

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {
namespace cortex_m {

/// At any alignment.
template <class Word = std::uint32_t>
INGOT_INLINE Word load_word(const void* from) {
  Word word;
  std::memcpy(&word, from, sizeof word);
  return word;
}

/// Small C libraries copy a byte at a time, so this stands in for memcpy and memset. The step
/// through `from` is 1, or 0 to repeat its first byte.
INGOT_INLINE void copy_bytes(const std::int8_t* from, std::size_t step, std::size_t count,
                             std::uint8_t flip, std::int8_t* to) {
#if defined(INGOT_HELIUM)
  const int8x16_t flips = vdupq_n_s8(static_cast<std::int8_t>(flip));
  for (auto left = static_cast<std::int32_t>(count); left > 0; left -= 16) {
    const mve_pred16_t active = vctp8q(static_cast<std::uint32_t>(left));
    const int8x16_t bytes = step == 0 ? vdupq_n_s8(*from) : vldrbq_z_s8(from, active);
    vstrbq_p_s8(to, veorq_s8(bytes, flips), active);
    from += 16 * step;
    to += 16;
  }
#else
  const std::int8_t* const end = to + count;
#if defined(__ARM_FEATURE_UNALIGNED)
  constexpr std::uint32_t each_byte = 0x01010101;
  for (const std::int8_t* const last = to + count / 4 * 4; to != last; to += 4, from += 4 * step) {
    const std::uint32_t word =
        (step == 0 ? static_cast<std::uint8_t>(*from) * each_byte : load_word(from)) ^
        (flip * each_byte);
    std::memcpy(to, &word, sizeof word);
  }
#endif
  for (; to != end; ++to, from += step) {
    *to = static_cast<std::int8_t>(*from ^ flip);
  }
#endif
}

/// Padding, and the image, for one group of a convolution. Bytes are in the input's own type.
class WindowRows {
 public:
  WindowRows(const Int8Convolution& job, std::uint32_t group)
      : job_(job),
        channels_(job.group_channels()),
        first_channel_(group * channels_),
        length_(job.window.x().size() * channels_) {}

  /// This must come before `unbroken`.
  void find_unbroken() {
    const Axis& across = job_.window.x();
    if (across.size() == 1 || (across.dilation() == 1 && job_.input.pixel_stride == channels_)) {
      unbroken_ = interior(across, job_.input.width, job_.output.width);
    }
  }

  /// The bytes under one row of the window.
  std::uint32_t length() const { return length_; }
  /// The outputs along a row for which those lie together in the image.
  Range unbroken() const { return unbroken_; }
  /// From those of one output to those of the next.
  std::size_t step() const {
    return std::size_t{job_.window.x().stride()} * job_.input.pixel_stride;
  }

  /// The image's row under a row of the window; null in the padding.
  INGOT_INLINE const std::int8_t* row(std::uint32_t y, std::uint32_t tap) const {
    const std::uint32_t source = position(job_.window.y(), y, tap);
    return source < job_.input.height ? job_.input.row<std::int8_t>(source) + first_channel_
                                      : nullptr;
  }

  /// For an output that is `unbroken`.
  INGOT_INLINE const std::int8_t* find(const std::int8_t* row, std::uint32_t x) const {
    return row + std::size_t{position(job_.window.x(), x)} * job_.input.pixel_stride;
  }

  /// For any output.
  INGOT_NOINLINE void assemble(const std::int8_t* row, std::uint32_t x, std::int8_t* to) const {
    const Axis& across = job_.window.x();
    const std::uint32_t width = row == nullptr ? 0 : job_.input.width;
    const std::uint32_t channels = channels_;
    const std::uint32_t dilation = across.dilation();
    const std::size_t pixel_stride = job_.input.pixel_stride;
    std::uint32_t source = position(across, x);
    for (const std::int8_t* end = to + length_; to != end; to += channels, source += dilation) {
      if (source < width) {
        copy_bytes(row + source * pixel_stride, 1, channels, 0, to);
      } else if (job_.border_step == 0) {
        copy_bytes(job_.border, 0, channels, job_.sign_flip(), to);
      } else {
        copy_bytes(job_.border + first_channel_, 1, channels, job_.sign_flip(), to);
      }
    }
  }

 private:
  const Int8Convolution& job_;
  std::uint32_t channels_;
  std::uint32_t first_channel_;
  std::uint32_t length_;
  Range unbroken_;
};

/// Where the results of a group's filters go for a run of pixels, whether bytes or sums.
struct Results {
  Results(const Int8Convolution& job, std::uint32_t group, std::uint32_t y) {
    const std::size_t element = job.requantise == nullptr ? sizeof(Sum) : 1;
    first = job.output.row<std::int8_t>(y) + group * job.group_filters() * element;
    step = job.output.pixel_stride * element;
    bytes = job.group_filters() * element;
  }

  std::int8_t* first;
  std::size_t step;
  std::size_t bytes;
};

/// In place of a boost, this tells an inner loop to store its sums as they are.
inline constexpr std::uint32_t keeps_sums = 32;

}  // namespace cortex_m
}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
