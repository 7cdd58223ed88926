// The int8 kernels of x86 and NEON share one packing, and take any scratch above a least.

#include <algorithm>
#include <array>
#include <string_view>

#include "compiler/lower/int8_tiling.hpp"
#include "compiler/lower/lowering.hpp"
#include "ingot/kernels/int8/vector/layout.hpp"

namespace ingot::compiler {
namespace {

struct VectorKernels {
  std::string_view target;
  std::int32_t input_offset;
  /// Of a staged input: the most that any of the target's builds takes.
  std::int64_t staged_bytes;
  double macs_per_cycle;
  /// Those of rescaling, staging and storing.
  double cycles_per_output;
};

constexpr std::array vector_kernels{
    VectorKernels{"sse2", 128, 2, 10, 1.2},   VectorKernels{"avx2", 128, 2, 24, 0.5},
    VectorKernels{"avx512", 128, 2, 60, 0.3}, VectorKernels{"armv7", 0, 1, 4, 2.5},
    VectorKernels{"aarch64", 0, 1, 7, 1.5},   VectorKernels{"aarch64-dotprod", 0, 1, 24, 1},
};

/// A patch shares the nearest cache with the weights. Those of a large layer come from further
/// away for each patch, so its patches are larger.
std::int64_t wanted_scratch(std::int64_t weight_bytes, bool is_frugal) {
  constexpr std::int64_t kib = 1024;
  return is_frugal ? 2 * kib : std::clamp(weight_bytes / 8, 12 * kib, 128 * kib);
}

}  // namespace

std::optional<Int8Tiling> vector_tiling(const Int8ConvShape& shape, const LowerOptions& options) {
  const auto* kernels =
      std::find_if(vector_kernels.begin(), vector_kernels.end(),
                   [&](const VectorKernels& each) { return each.target == options.target.name; });
  if (kernels == vector_kernels.end()) {
    return std::nullopt;
  }
  const schema::Window window = stored(shape.window);
  const auto channels =
      static_cast<std::uint32_t>(shape.is_depthwise ? shape.filters : shape.channels);
  const schema::Packing packing =
      detail::vector_packing(window, channels, shape.is_depthwise, kernels->input_offset);
  const detail::Staging staging(window, channels, shape.is_depthwise);
  const std::int64_t filters = round_up(shape.filters, detail::vector_tile);
  const std::int64_t depth = std::int64_t{packing.segments()} * packing.segment_depth();

  const std::int64_t tile_pixels =
      std::min<std::int64_t>(4, shape.width * (shape.is_pointwise ? shape.height : 1));
  const std::int64_t least = staging.row_values(tile_pixels) * kernels->staged_bytes;
  const std::int64_t all = shape.height * staging.row_values(shape.width) * kernels->staged_bytes;
  const std::int64_t scratch =
      std::max(least, std::min(all, wanted_scratch(filters * depth, options.is_frugal)));
  const double row_cycles =
      static_cast<double>(shape.width * shape.groups * filters) *
      (static_cast<double>(depth) / kernels->macs_per_cycle + kernels->cycles_per_output);
  const double weight_cycles = static_cast<double>(shape.groups * filters * depth) / 32;
  return Int8Tiling{packing, scratch + detail::Staging::spare_values * kernels->staged_bytes, 0,
                    [=](std::int64_t rows) {
                      return 2 * call_cycles + weight_cycles +
                             row_cycles * static_cast<double>(rows);
                    }};
}

}  // namespace ingot::compiler
