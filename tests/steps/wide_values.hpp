#pragma once

// The operands and the rules of the steps that compute in more than 16 bits, as plan.fbs words
// them.

#include <algorithm>
#include <cstdint>

#include "steps/integer_layer.hpp"

namespace ingot::testing {

/// A tensor of Int8 or Int16.
struct Integers {
  Type type;
  Grid<std::int32_t> grid;

  std::int32_t highest() const { return type == Type::Int8 ? INT8_MAX : INT16_MAX; }

  /// Now and then only the two extremes.
  static Integers roll(Dice& dice, std::uint32_t height, std::uint32_t width,
                       std::uint32_t channels) {
    Integers rolled{dice.one_in(3) ? Type::Int8 : Type::Int16, {height, width, channels}};
    const bool is_extreme = dice.one_in(5);
    rolled.grid.fill([&](auto... /*position*/) {
      return is_extreme ? dice.among({-rolled.highest() - 1, rolled.highest()})
                        : rolled.roll_value(dice);
    });
    return rolled;
  }

  std::int16_t roll_value(Dice& dice) const {
    return static_cast<std::int16_t>(static_cast<std::int32_t>(dice.between(0, 2 * highest() + 1)) -
                                     highest() - 1);
  }
  std::int16_t roll_zero_point(Dice& dice) const {
    return dice.one_in(2) ? std::int16_t{0} : roll_value(dice);
  }

  /// A rule that spreads values of about 2^bits over this type.
  schema::Narrowing roll_narrowing(Dice& dice, int bits) const {
    const int shift = bits - (type == Type::Int8 ? 8 : 16);
    const auto most = static_cast<std::int16_t>(dice.one_in(4) ? highest() / 2 : highest());
    return {roll_multiplier(dice),
            {static_cast<std::uint8_t>(std::max(1 - shift, 0)),
             static_cast<std::uint8_t>(std::max(shift, 1)),
             static_cast<std::int16_t>(roll_zero_point(dice) / 4),
             static_cast<std::int16_t>(-most - 1), most}};
  }

  void give(Rig& rig, Dice& dice) const {
    const std::uint32_t gap = roll_gap(dice);
    type == Type::Int8 ? rig.input(as<std::int8_t>(), gap) : rig.input(as<std::int16_t>(), gap);
  }
  void expect(Rig& rig, Dice& dice) const {
    const std::uint32_t gap = roll_gap(dice);
    type == Type::Int8 ? rig.expect(as<std::int8_t>(), gap) : rig.expect(as<std::int16_t>(), gap);
  }

  template <class T>
  Grid<T> as() const {
    return Grid<T>{grid.height, grid.width, grid.channels}.fill(
        [&](auto... position) { return grid.at(position...); });
  }
};

inline std::int64_t rounded_shift(std::int64_t value, int bits) {
  return (value + (std::int64_t{1} << (bits - 1))) >> bits;
}

inline std::int64_t widened(std::int64_t value, const schema::Widening& rule) {
  return rounded_shift((value - rule.zero_point()) * (1 << rule.boost()) * rule.multiplier(),
                       32 + rule.shift());
}

inline std::int32_t narrowed(std::int64_t value, const schema::Narrowing& narrowing) {
  const schema::Requantise16& rule = narrowing.requantise();
  const std::int64_t most = 1 << 30 >> rule.boost();
  const std::int64_t scaled = widened(std::clamp(value, -most, most),
                                      {narrowing.multiplier(), 0, rule.boost(), rule.shift()});
  return static_cast<std::int32_t>(
      std::clamp<std::int64_t>(scaled + rule.zero_point(), rule.min(), rule.max()));
}

}  // namespace ingot::testing
