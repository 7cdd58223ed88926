#pragma once

// Chooses how an int8 convolution's filters are packed for a target's kernels, and what those need.

#include <cstdint>
#include <functional>
#include <optional>

#include "compiler/lower/lower.hpp"
#include "compiler/lower/tiling.hpp"

namespace ingot::compiler {

/// A depthwise convolution is one group of filters that have one channel each.
struct Int8ConvShape : ConvShape {
  bool is_depthwise = false;
  /// Whether each output pixel comes from the input pixel in the same place alone.
  bool is_pointwise = false;
  bool reads_unsigned = false;
};

struct Int8Tiling {
  schema::Packing packing;
  std::int64_t scratch_bytes = 0;
  /// Bytes that may be read past the end of each input.
  std::int64_t slack = 0;
  /// The estimated cycles of one call for so many output rows.
  std::function<double(std::int64_t)> cycles;
};

Int8Tiling choose_int8_tiling(const Int8ConvShape& shape, const LowerOptions& options);
/// Nothing unless the target is x86 or has NEON.
std::optional<Int8Tiling> vector_tiling(const Int8ConvShape& shape, const LowerOptions& options);

}  // namespace ingot::compiler
