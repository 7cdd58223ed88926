#pragma once

// The one rule that turns a frame's samples into bytes of colour, on every target.

#include <cstdint>

#include "ingot/detail/config/attributes.hpp"
#include "ingot/frame.hpp"

namespace ingot::INGOT_DETAIL {

/// The weights that blend samples add up to 2^7.
inline constexpr int blend_bits = 7;
inline constexpr int blend_one = 1 << blend_bits;

/// A blend is a sum of weighted samples that starts at this, so that 128 becomes 0.
inline constexpr int blend_start = -128 * blend_one;

/// A lone sample as a blend.
constexpr int blend_of(int sample) {
  return blend_start + sample * blend_one;
}

INGOT_INLINE constexpr std::uint8_t byte_of_blend(int blend) {
  return static_cast<std::uint8_t>((blend - blend_start + blend_one / 2) >> blend_bits);
}

/// A colour is a bias plus terms, with so many bits of fraction. Any such sum fits 16 bits.
inline constexpr int colour_bits = 5;

constexpr std::int16_t colour_factor(double factor) {
  return static_cast<std::int16_t>(factor * 8192 + (factor < 0 ? -0.5 : 0.5));
}

INGOT_INLINE constexpr int colour_term(int blend, int factor) {
  return blend * factor >> 15;
}

/// For a colour that has this level where its blends are 0. It rounds the sum and its terms.
constexpr std::int16_t colour_bias(double level) {
  return static_cast<std::int16_t>((level + 0.5) * (1 << colour_bits) + 1);
}

INGOT_INLINE constexpr std::uint8_t byte_of_colour(int sum) {
  const int level = sum >> colour_bits;
  const int floored = level < 0 ? 0 : level;
  return static_cast<std::uint8_t>(floored > 255 ? 255 : floored);
}

struct YuvFactors {
  std::int16_t bias;
  std::int16_t luma;
  std::int16_t red_of_v;
  std::int16_t green_of_u;
  std::int16_t green_of_v;
  std::int16_t blue_of_u;
};

/// The shares that red and blue have in luma, for each `YuvMatrix`.
struct LumaShares {
  double red;
  double blue;
};
inline constexpr LumaShares luma_shares[] = {{0.299, 0.114}, {0.2126, 0.0722}};

constexpr YuvFactors yuv_factors(LumaShares shares, bool full_range) {
  const auto [red, blue] = shares;
  const double luma = full_range ? 1 : 255.0 / 219;
  const double chroma = full_range ? 2 : 255.0 / 112;
  const double green = 1 - red - blue;
  return {colour_bias(full_range ? 128 : (128 - 16) * luma),
          colour_factor(luma),
          colour_factor(chroma * (1 - red)),
          colour_factor(-chroma * (1 - blue) * blue / green),
          colour_factor(-chroma * (1 - red) * red / green),
          colour_factor(chroma * (1 - blue))};
}

inline constexpr YuvFactors all_yuv_factors[2][2] = {
    {yuv_factors(luma_shares[0], false), yuv_factors(luma_shares[0], true)},
    {yuv_factors(luma_shares[1], false), yuv_factors(luma_shares[1], true)}};

constexpr const YuvFactors& yuv_factors(const FrameFormat& format) {
  return all_yuv_factors[format.matrix == YuvMatrix::bt709 ? 1 : 0][format.full_range ? 1 : 0];
}

struct Rgb {
  std::uint8_t red;
  std::uint8_t green;
  std::uint8_t blue;
};

/// Each of these takes blends.
INGOT_INLINE constexpr Rgb rgb_of_yuv(const YuvFactors& factors, int y, int u, int v) {
  const int grey = factors.bias + colour_term(y, factors.luma);
  return {byte_of_colour(grey + colour_term(v, factors.red_of_v)),
          byte_of_colour(grey + colour_term(u, factors.green_of_u) +
                         colour_term(v, factors.green_of_v)),
          byte_of_colour(grey + colour_term(u, factors.blue_of_u))};
}

INGOT_INLINE constexpr std::uint8_t grey_of_luma(const YuvFactors& factors, int y) {
  return byte_of_colour(factors.bias + colour_term(y, factors.luma));
}

/// Luma as in BT.601.
inline constexpr std::int16_t grey_bias = colour_bias(128);
inline constexpr std::int16_t grey_factors[3] = {colour_factor(0.299), colour_factor(0.587),
                                                 colour_factor(0.114)};

INGOT_INLINE constexpr std::uint8_t grey_of_rgb(int red, int green, int blue) {
  return byte_of_colour(grey_bias + colour_term(red, grey_factors[0]) +
                        colour_term(green, grey_factors[1]) + colour_term(blue, grey_factors[2]));
}

/// Stretches a weighted sum of 5-bit or 6-bit fields to a byte. For one field, this repeats its top
/// bits below it.
template <int bits>
constexpr std::uint32_t byte_of_fields(std::uint32_t sum) {
  return (sum + (sum >> bits)) >> (bits - 1);
}

}  // namespace ingot::INGOT_DETAIL
