#pragma once

// Chooses how a float convolution is cut into tiles and blocks, and estimates what that costs.

#include <cstdint>

#include "compiler/graph/ops.hpp"
#include "compiler/lower/program.hpp"

namespace ingot::compiler {

struct ConvShape {
  Window window;
  std::int64_t groups = 1;
  /// Per group.
  std::int64_t channels = 1;
  std::int64_t filters = 1;
  /// Of the output.
  std::int64_t height = 1;
  std::int64_t width = 1;

  std::int64_t depth() const { return window.y.size * window.x.size * channels; }
};

struct Tiling {
  /// Filters per panel.
  std::int64_t tile = 1;
  /// Pixels, or patches, per register tile and per block.
  std::int64_t tile_pixels = 1;
  std::int64_t block = 1;
  /// The side of a Winograd patch; 0 for a direct convolution.
  std::int64_t patch = 0;
};

/// Whether Winograd's method may be used, is the one choice here that changes results; so it does
/// not depend on `is_frugal`.
Tiling choose_tiling(const ConvShape& shape, const Target& target, bool is_frugal,
                     bool allows_winograd);

/// The same convolution, with `pixels` neighbouring outputs seen as one of that many more filters.
ConvShape with_joined_pixels(ConvShape shape, std::int64_t pixels);

/// How many pixels to join, so that a convolution of few filters fills its vectors; or 1.
std::int64_t choose_joined_pixels(const ConvShape& shape, const Target& target);

/// The estimated cycles of one call for so many output rows.
double convolution_cycles(const ConvShape& shape, const Tiling& tiling, const Target& target,
                          std::int64_t rows);

}  // namespace ingot::compiler
