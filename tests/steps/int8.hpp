#pragma once

// The arithmetic of int8 steps as plan.fbs words it, in 64 bits and apart from the kernels' own.

#include <algorithm>
#include <cstdint>

#include "steps/rig.hpp"

namespace ingot::testing {

using ByteGrid = Grid<std::int8_t>;

inline std::int8_t roll_byte(Dice& dice) {
  return static_cast<std::int8_t>(static_cast<int>(dice.between(0, 255)) + INT8_MIN);
}

/// Now and then only the two extremes, which is where narrow arithmetic saturates or wraps.
inline ByteGrid roll_bytes(Dice& dice, std::uint32_t height, std::uint32_t width,
                           std::uint32_t channels) {
  const bool is_extreme = dice.one_in(5);
  return ByteGrid{height, width, channels}.fill([&](auto... /*position*/) {
    return is_extreme ? dice.among({INT8_MIN, INT8_MAX}) : roll_byte(dice);
  });
}

/// A rule that spreads sums of about that size over the bytes.
inline schema::Requantise roll_requantise(Dice& dice, double typical_sum) {
  int shift = -7;
  for (; typical_sum > 1; typical_sum /= 2) {
    ++shift;
  }
  shift -= static_cast<int>(dice.between(1, 2));
  const bool clamps = dice.one_in(3);
  return {static_cast<std::uint8_t>(std::max(1 - shift, 0)),
          static_cast<std::uint8_t>(std::max(shift, 1)),
          static_cast<std::int8_t>(roll_byte(dice) / (dice.one_in(4) ? 1 : 4)),
          static_cast<std::int8_t>(clamps ? -20 : INT8_MIN),
          static_cast<std::int8_t>(clamps ? 90 : INT8_MAX)};
}

/// A power of two makes many ties.
inline std::int32_t roll_multiplier(Dice& dice) {
  return dice.one_in(4) ? 1 << 30 : static_cast<std::int32_t>(dice.between(1 << 29, INT32_MAX));
}

inline std::int8_t requantised(std::int64_t sum, std::int64_t multiplier,
                               const schema::Requantise& rule) {
  const int bits = 32 + rule.shift();
  const std::int64_t nearest =
      (sum * (1 << rule.boost()) * multiplier + (std::int64_t{1} << (bits - 1))) >> bits;
  return static_cast<std::int8_t>(
      std::clamp<std::int64_t>(nearest + rule.zero_point(), rule.min(), rule.max()));
}

/// One axis of a resizing with whole weights.
struct Int8Taps {
  Int8Taps(Dice& dice, std::uint32_t inputs, std::uint32_t tap_count, double size = 1)
      : taps(tap_count),
        outputs(dice.between(1, 9)),
        sources(dice.grid<std::uint32_t>(1, outputs, taps, 0, inputs)),
        weights(dice.grid<std::int16_t>(1, outputs, taps, -100 * size, 900 * size)) {}

  auto write(Writer& writer) const {
    return schema::CreateInt8SamplingDirect(writer, &sources.values, &weights.values);
  }

  std::uint32_t taps;
  std::uint32_t outputs;
  Grid<std::uint32_t> sources;
  Grid<std::int16_t> weights;
};

}  // namespace ingot::testing
