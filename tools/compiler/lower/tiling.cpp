#include "compiler/lower/tiling.hpp"

#include <algorithm>

#include "compiler/lower/lowering.hpp"

namespace ingot::compiler {
namespace {

constexpr std::int64_t float_bytes = sizeof(float);
constexpr std::int64_t first_level_cache = 32 * std::int64_t{1024};

std::int64_t points_of(std::int64_t patch) {
  return (patch + 2) * (patch + 2);
}

std::int64_t units_in(const ConvShape& shape, std::int64_t patch, std::int64_t rows) {
  return patch == 0 ? rows * shape.width : divide_up(rows, patch) * divide_up(shape.width, patch);
}

std::int64_t weight_bytes(const ConvShape& shape, const Tiling& tiling) {
  const std::int64_t depth =
      tiling.patch == 0 ? shape.depth() : points_of(tiling.patch) * shape.channels;
  return shape.groups * round_up(shape.filters, tiling.tile) * depth * float_bytes;
}

std::int64_t choose_vectors(const ConvShape& shape, const Target& target, std::int64_t pixels) {
  constexpr std::int64_t widest = 4;
  const std::int64_t vectors = divide_up(shape.filters, target.lanes);
  const std::int64_t best = pixels <= 2 ? widest : target.best_vectors;
  if (vectors <= std::max<std::int64_t>(best, 3)) {
    return vectors;
  }
  // A last panel of one vector would be slow, for it loads an input for every multiplication.
  return vectors % best == 1 && vectors % 3 != 1 ? 3 : best;
}

/// A block's inputs stay in the cache while the panels pass over them. Where the weights outgrow
/// the cache, larger blocks fetch them fewer times.
std::int64_t choose_block(const ConvShape& shape, const Tiling& tiling, const Target& target,
                          bool is_frugal) {
  const bool is_pointwise = shape.window.is_pointwise();
  const std::int64_t unit_bytes =
      (tiling.patch == 0 ? shape.depth() : points_of(tiling.patch) * shape.channels) * float_bytes;
  std::int64_t tiles = 2;
  if (is_pointwise && (shape.filters <= tiling.tile || target.is_microcontroller())) {
    tiles = 1024;
  } else if (!is_pointwise && (is_frugal || target.is_microcontroller())) {
    tiles = 1;
  } else if (weight_bytes(shape, tiling) > target.cache_bytes / (tiling.patch == 0 ? 4 : 1)) {
    const std::int64_t least = weight_bytes(shape, tiling) > 4 * target.cache_bytes ? 9 : 4;
    tiles = std::max(least, target.cache_bytes / 3 / unit_bytes / tiling.tile_pixels);
  } else if (is_pointwise) {
    tiles = std::max<std::int64_t>(4, first_level_cache / 2 / unit_bytes / tiling.tile_pixels);
  }
  return std::min(tiles * tiling.tile_pixels, units_in(shape, tiling.patch, shape.height));
}

Tiling tiling_for(const ConvShape& shape, const Target& target, bool is_frugal,
                  std::int64_t patch) {
  const std::int64_t vectors = choose_vectors(shape, target, units_in(shape, patch, shape.height));
  Tiling tiling{vectors * target.lanes, target.tile_pixels[vectors - 1], 1, patch};
  tiling.block = choose_block(shape, tiling, target, is_frugal);
  return tiling;
}

bool suits_winograd(const ConvShape& shape) {
  constexpr std::int64_t fewest_channels = 8;
  const auto is_plain = [](const WindowAxis& axis) {
    return axis.size == 3 && axis.stride == 1 && axis.dilation == 1;
  };
  return is_plain(shape.window.y) && is_plain(shape.window.x) && shape.groups == 1 &&
         shape.channels >= fewest_channels;
}

}  // namespace

double convolution_cycles(const ConvShape& shape, const Tiling& tiling, const Target& target,
                          std::int64_t rows) {
  const std::int64_t units = units_in(shape, tiling.patch, rows);
  const std::int64_t computed = units == 1 ? 1 : round_up(units, divide_up(tiling.tile_pixels, 2));
  const std::int64_t filters = round_up(shape.filters, target.lanes);
  // Starting and finishing a tile costs about as much as four more steps in depth.
  const std::int64_t depth =
      tiling.patch == 0 ? shape.depth() + 4 : points_of(tiling.patch) * (shape.channels + 4);
  double work = static_cast<double>(computed * shape.groups) * static_cast<double>(filters * depth);
  if (tiling.patch != 0) {
    constexpr std::int64_t macs_per_point = 7;
    work += static_cast<double>(units * points_of(tiling.patch) * macs_per_point *
                                (round_up(shape.channels, target.lanes) + filters));
  }
  const double cycles = work / target.peak_macs;
  // Weights that come from main memory arrive at a few bytes a cycle, however few pixels use them.
  const std::int64_t bytes = weight_bytes(shape, tiling);
  const bool is_far = !target.is_microcontroller() && bytes > 2 * target.cache_bytes;
  const double fetching =
      is_far ? static_cast<double>(bytes * divide_up(units, tiling.block)) / 4 : 0;
  return call_cycles + std::max(cycles, fetching) + std::min(cycles, fetching) / 4;
}

Tiling choose_tiling(const ConvShape& shape, const Target& target, bool is_frugal,
                     bool allows_winograd) {
  std::int64_t best_patch = 0;
  if (allows_winograd && !target.is_microcontroller() && suits_winograd(shape)) {
    const auto cycles = [&](std::int64_t patch) {
      return convolution_cycles(shape, tiling_for(shape, target, false, patch), target,
                                shape.height);
    };
    for (const std::int64_t patch : {2, 4}) {
      best_patch = cycles(patch) < 0.9 * cycles(best_patch) ? patch : best_patch;
    }
  }
  return tiling_for(shape, target, is_frugal, best_patch);
}

ConvShape with_joined_pixels(ConvShape shape, std::int64_t pixels) {
  shape.window.x.size += (pixels - 1) * shape.window.x.stride;
  shape.window.x.stride *= pixels;
  shape.filters *= pixels;
  shape.width /= pixels;
  return shape;
}

std::int64_t choose_joined_pixels(const ConvShape& shape, const Target& target) {
  if (shape.groups != 1 || shape.window.x.dilation != 1 || shape.window.x.size == 1) {
    return 1;
  }
  const auto cycles = [&](std::int64_t pixels) {
    const ConvShape joined = with_joined_pixels(shape, pixels);
    return convolution_cycles(joined, choose_tiling(joined, target, false, true), target,
                              shape.height);
  };
  std::int64_t best = 1;
  for (std::int64_t pixels = 2; pixels * shape.filters <= target.lanes; ++pixels) {
    best = shape.width % pixels == 0 && cycles(pixels) < 0.85 * cycles(best) ? pixels : best;
  }
  return best;
}

}  // namespace ingot::compiler
