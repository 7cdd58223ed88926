// The Int16 steps other than convolutions, in every mix of widths, as plan.fbs words them.

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "ingot/detail/base/arithmetic.hpp"
#include "steps/int8.hpp"
#include "steps/windows.hpp"

namespace ingot::testing {
namespace {

/// Values of either width.
struct Activations : Grid<std::int32_t> {
  bool is_wide = true;

  std::int32_t highest() const { return is_wide ? INT16_MAX : INT8_MAX; }

  template <class Use>
  void narrowed(Use use) const {
    const auto element = [&](auto... position) { return at(position...); };
    is_wide ? use(Grid<std::int16_t>{height, width, channels}.fill(element))
            : use(Grid<std::int8_t>{height, width, channels}.fill(element));
  }
  void feed(Rig& rig, Dice& dice) const {
    narrowed([&](const auto& grid) { rig.input(grid, dice.among({0U, 0U, 5U})); });
  }
};

std::int32_t roll_within(Dice& dice, std::int32_t highest) {
  return static_cast<std::int32_t>(dice.between(0, 2 * highest + 1)) - highest - 1;
}

std::int32_t roll_zero_point(Dice& dice, std::int32_t highest) {
  return dice.one_in(2) ? 0 : roll_within(dice, highest) / 4;
}

/// Now and then only the two extremes.
Activations roll_activations(Dice& dice, std::uint32_t height, std::uint32_t width,
                             std::uint32_t channels, bool is_wide) {
  Activations x{{height, width, channels}, is_wide};
  const bool is_extreme = dice.one_in(5);
  x.fill([&](auto... /*position*/) {
    return is_extreme ? dice.among({-x.highest() - 1, x.highest()})
                      : roll_within(dice, x.highest());
  });
  return x;
}

Activations roll_tensor(Dice& dice, bool is_wide) {
  const std::uint32_t height = dice.between(1, 4);
  const std::uint32_t width = dice.between(1, dice.one_in(4) ? 60 : 9);
  return roll_activations(dice, height, width, dice.between(1, width > 9 ? 24 : 150), is_wide);
}

Activations roll_tensor(Dice& dice) {
  return roll_tensor(dice, !dice.one_in(3));
}

/// It may be broadcast across pixels, across channels, or both.
Activations roll_beside(Dice& dice, const Activations& x) {
  const std::uint32_t form = dice.between(0, 3);
  const bool has_pixels = form % 2 == 0;
  return roll_activations(dice, has_pixels ? x.height : 1, has_pixels ? x.width : 1,
                          form < 2 ? x.channels : 1, !dice.one_in(3));
}

/// A width and a rule for an output, over which it spreads sums of at most that size.
struct Output {
  Output(Dice& dice, double largest_sum)
      : is_wide(!dice.one_in(3)), multiplier(roll_multiplier(dice)) {
    const std::int32_t highest = is_wide ? INT16_MAX : INT8_MAX;
    const int shift = std::ilogb(largest_sum / highest) - static_cast<int>(dice.between(1, 2));
    const bool clamps = dice.one_in(3);
    rule = {static_cast<std::uint8_t>(std::max(1 - shift, 0)),
            static_cast<std::uint8_t>(std::clamp(shift, 1, 22)),
            static_cast<std::int16_t>(roll_zero_point(dice, highest)),
            static_cast<std::int16_t>(clamps ? -highest / 5 : -highest - 1),
            static_cast<std::int16_t>(clamps ? highest / 2 : highest)};
  }

  std::int64_t requantise(std::int64_t sum, std::int64_t divisor = 1) const {
    const int bits = 32 + rule.shift();
    const std::int64_t product = sum * (1 << rule.boost()) * ((multiplier + divisor - 1) / divisor);
    const std::int64_t nearest = (product + (std::int64_t{1} << (bits - 1))) >> bits;
    return std::clamp<std::int64_t>(nearest + rule.zero_point(), rule.min(), rule.max());
  }

  /// Expects the sums that `sum_at` gives for each place of that shape.
  template <class SumAt>
  void expect(Rig& rig, Dice& dice, Grid<std::int32_t> shape, SumAt sum_at) const {
    expect_values(rig, dice, is_wide, std::move(shape),
                  [&](auto... position) { return requantise(sum_at(position...)); });
  }

  template <class ValueAt>
  static void expect_values(Rig& rig, Dice& dice, bool is_wide, Grid<std::int32_t> shape,
                            ValueAt value_at) {
    Activations{shape.fill(value_at), is_wide}.narrowed([&](const auto& grid) {
      rig.expect(grid, dice.among({0U, 0U, 2U}));
    });
  }

  bool is_wide;
  std::int32_t multiplier;
  schema::Requantise16 rule;
};

/// Its weight brings the values to about 2^29.
schema::Term roll_term(Dice& dice, const Activations& x) {
  const auto most = static_cast<std::uint32_t>((1 << 29) / x.highest());
  return {roll_zero_point(dice, x.highest()),
          static_cast<std::int32_t>(dice.between(most / 4, most)) * dice.among({1, 1, -1})};
}

TEST_CASE("arithmetic of two tensors of either width") {
  using Function = schema::BinaryFunction;
  Dice dice;
  for (int round = 0; round < 400; ++round) {
    const Function function = dice.among(
        {Function::Add, Function::Multiply, Function::PRelu, Function::Minimum, Function::Maximum});
    const Activations whole = roll_tensor(dice);
    Activations a = whole;
    Activations b = roll_beside(dice, a);
    if (dice.one_in(3)) {
      std::swap(a, b);
    }
    const bool multiplies = function == Function::Multiply || function == Function::PRelu;
    const schema::Term first = multiplies
                                   ? schema::Term(roll_zero_point(dice, a.highest()), b.highest())
                                   : roll_term(dice, a);
    const schema::Term second = roll_term(dice, b);
    const Output output(dice, multiplies ? 1.0 * a.highest() * b.highest() : 0x1p29);
    Rig rig;
    a.feed(rig, dice);
    b.feed(rig, dice);
    output.expect(rig, dice, whole, [&](auto... position) {
      const std::int64_t x = a.at(position...) - first.zero_point();
      const std::int64_t y = b.at(position...) - second.zero_point();
      if (multiplies) {
        return x * (function == Function::Multiply || x < 0 ? y : first.weight());
      }
      const auto [low, high] = std::minmax({x * first.weight(), y * second.weight()});
      return function == Function::Add ? low + high : (function == Function::Minimum ? low : high);
    });
    rig.check([&](Writer& writer) {
      return schema::CreateInt16Binary(writer, function, &first, &second, output.multiplier,
                                       &output.rule);
    });
  }
}

std::uint64_t root_by_bits(std::uint64_t square) {
  std::uint64_t root = 0;
  for (std::uint64_t bit = std::uint64_t{1} << 31U; bit != 0; bit /= 2) {
    root += (root + bit) * (root + bit) <= square ? bit : 0;
  }
  return root;
}

TEST_CASE("a whole root is rounded down, at and beside every size of square") {
  Dice dice;
  int wrong = 0;
  for (std::uint32_t leading = 0; leading <= UINT16_MAX; ++leading) {
    const std::uint64_t root = leading << 16U | dice.among({0U, 0xFFFFU, dice.between(0, 0xFFFF)});
    for (const std::uint64_t each : {root, root >> dice.between(1, 31)}) {
      for (const std::uint64_t square : {each * each - 1, each * each, each * each + 2 * each}) {
        wrong += detail::whole_root(square) == root_by_bits(square) ? 0 : 1;
      }
    }
  }
  CHECK(wrong == 0);
}

TEST_CASE("magnitudes") {
  Dice dice;
  for (int round = 0; round < 40; ++round) {
    const Activations a = roll_tensor(dice);
    const Activations b = roll_beside(dice, a);
    const schema::Term first = roll_term(dice, a);
    const schema::Term second = roll_term(dice, b);
    const std::uint64_t constant = std::uint64_t{dice.between(0, 3)} << dice.between(0, 56);
    const Output output(dice, 0x1p29);
    Rig rig;
    a.feed(rig, dice);
    b.feed(rig, dice);
    output.expect(rig, dice, a, [&](auto... position) {
      const auto x = std::int64_t{a.at(position...) - first.zero_point()} * first.weight();
      const auto y = std::int64_t{b.at(position...) - second.zero_point()} * second.weight();
      return static_cast<std::int64_t>(root_by_bits(x * x + y * y + constant));
    });
    rig.check([&](Writer& writer) {
      return schema::CreateInt16Magnitude(writer, &first, &second, constant, output.multiplier,
                                          &output.rule);
    });
  }
}

TEST_CASE("rescaling, and copying pixels of 16 bits") {
  Dice dice;
  for (int round = 0; round < 80; ++round) {
    const Activations x = roll_tensor(dice);
    const std::int32_t weight = dice.one_in(3) ? 1 : roll_term(dice, x).weight();
    const std::int32_t constant = roll_zero_point(dice, x.highest()) * weight;
    const Output output(dice, std::abs(1.0 * weight * x.highest()));
    Rig rig;
    x.feed(rig, dice);
    output.expect(rig, dice, x,
                  [&](auto... position) { return x.at(position...) * weight + constant; });
    rig.check([&](Writer& writer) {
      return schema::CreateInt16Rescale(writer, weight, constant, output.multiplier, &output.rule);
    });

    const bool repeats = x.channels > 1 && dice.one_in(3);
    const Activations pixels =
        roll_activations(dice, repeats ? 1 : x.height, repeats ? 1 : x.width, x.channels, true);
    Rig copy;
    pixels.feed(copy, dice);
    Output::expect_values(copy, dice, true, x,
                          [&](auto... position) { return pixels.at(position...); });
    copy.check([](Writer& writer) { return schema::CreateInt16Rescale(writer); });
  }
}

TEST_CASE("hard-swish with slopes") {
  Dice dice;
  for (int round = 0; round < 120; ++round) {
    const Activations x = roll_tensor(dice);
    const std::int32_t zero_point = roll_zero_point(dice, x.highest());
    const auto slopes = dice.grid<std::int32_t>(1, 1, dice.one_in(3) ? 1 : x.channels, 0,
                                                dice.one_in(8) ? 0x1p31 : 0x1p34 / x.highest());
    const Output output(dice, 0x1p15 * x.highest());
    Rig rig;
    x.feed(rig, dice);
    rig.input(slopes);
    output.expect(rig, dice, x, [&](auto... position) {
      const std::int64_t value = x.at(position...) - zero_point;
      return value *
             std::clamp<std::int64_t>((value * slopes.at(position...) >> 17) + 16384, 0, 32767);
    });
    const schema::Scaling scaling(zero_point, output.multiplier, output.rule);
    rig.check([&](Writer& writer) { return schema::CreateInt16HardSwish(writer, &scaling); });
  }
}

TEST_CASE("interpolating in a table") {
  Dice dice;
  for (int round = 0; round < 40; ++round) {
    const Activations x = roll_tensor(dice);
    const bool gives_wide = !dice.one_in(3);
    const std::uint32_t bits = (x.is_wide ? 16 : 8) - dice.between(0, 6);
    std::vector<std::uint32_t> segments;
    std::uint32_t count = 0;
    while (segments.size() << bits < 2U * x.highest()) {
      const std::uint32_t spacing = std::min(bits - dice.between(0, std::min(bits, 7U)), 15U);
      segments.push_back(16 * count + spacing);
      count += 1U << (bits - spacing);
    }
    const auto entries =
        dice.grid<std::int16_t>(1, 1, count + 1, INT16_MIN, gives_wide ? 32768 : 32512).values;
    Rig rig;
    x.feed(rig, dice);
    Output::expect_values(rig, dice, gives_wide, x, [&](auto... position) {
      const auto place = static_cast<std::uint32_t>(x.at(position...) + x.highest() + 1);
      const std::uint32_t segment = segments[place >> bits];
      const double along = std::ldexp(place % (1U << bits), -static_cast<int>(segment % 16));
      const std::int16_t* pair = &entries[segment / 16 + static_cast<std::size_t>(along)];
      const double value =
          std::floor(pair[0] + (pair[1] - pair[0]) * (along - std::floor(along)) + 0.5);
      return gives_wide ? value : std::floor(value / 256 + 0.5);
    });
    rig.check([&](Writer& writer) {
      return schema::CreateInt16LookupDirect(writer, static_cast<std::uint8_t>(bits), &segments,
                                             &entries);
    });
  }
}

TEST_CASE("quantising to 16 bits and back") {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  Dice dice;
  for (int round = 0; round < 40; ++round) {
    const Activations x = roll_tensor(dice, true);
    const float scale = dice.among({0.25F, 0.037F});
    const auto zero_point = static_cast<std::int16_t>(roll_zero_point(dice, INT16_MAX));
    const Grid<float> reals =
        Grid<float>{x.height, x.width, x.channels}.fill([&](auto... position) {
          return dice.one_in(20) ? dice.among({infinity, -infinity, NAN, 1e30F, -0.0F})
                                 : scale * 1.5F * static_cast<float>(x.at(position...));
        });
    Rig rounding;
    rounding.input(reals, dice.among({0U, 3U}));
    Output::expect_values(rounding, dice, true, x, [&](auto... position) {
      const float steps =
          std::nearbyint(reals.at(position...) / scale) + static_cast<float>(zero_point);
      return std::isnan(steps) ? -32768.0F : std::clamp(steps, -32768.0F, 32767.0F);
    });
    rounding.check(
        [&](Writer& writer) { return schema::CreateInt16Quantise(writer, scale, zero_point); });

    Rig reading;
    reading.tolerance = 0;
    x.feed(reading, dice);
    reading.expect(Grid<float>(reals).fill([&](auto... position) {
      return static_cast<float>(x.at(position...) - zero_point) * scale;
    }));
    reading.check(
        [&](Writer& writer) { return schema::CreateInt16Dequantise(writer, scale, zero_point); });
  }
}

TEST_CASE("pooling of either width") {
  using schema::Pooling;
  Dice dice;
  for (int round = 0; round < 150; ++round) {
    const std::uint32_t size = dice.between(2, 3);
    const Window window = round % 2 == 0 ? Window::roll_any(dice) : Window::roll(dice, size, 2);
    const Pooling pooling =
        dice.among({Pooling::Maximum, Pooling::Average, Pooling::PaddedAverage});
    const bool picks = pooling == Pooling::Maximum;
    const std::uint32_t channels = dice.between(1, dice.one_in(3) ? 9 : 90);
    const Activations x = roll_activations(dice, window.y.inputs, window.x.inputs, channels,
                                           picks || !dice.one_in(3));
    const std::int32_t zero_point = roll_zero_point(dice, x.highest());
    const Output output(dice,
                        1.0 * x.highest() * (pooling == Pooling::Average ? 1 : window.taps()));
    const auto pool = [&](std::uint32_t down, std::uint32_t across, std::uint32_t channel) {
      std::int64_t largest = INT16_MIN;
      std::int64_t sum = 0;
      std::int64_t inside = 0;
      window.for_each_tap(down, across,
                          [&](std::uint32_t /*tap*/, std::int64_t row, std::int64_t column) {
                            if (row >= 0) {
                              largest = std::max<std::int64_t>(largest, x.at(row, column, channel));
                              sum += x.at(row, column, channel) - zero_point;
                              ++inside;
                            }
                          });
      return picks
                 ? largest
                 : output.requantise(sum, pooling == Pooling::Average && inside != 0 ? inside : 1);
    };
    INFO(window.text(), "; ", std::string(schema::EnumNamePooling(pooling)));
    Rig rig;
    x.feed(rig, dice);
    Output::expect_values(rig, dice, picks || output.is_wide,
                          {window.y.outputs, window.x.outputs, channels}, pool);
    const schema::Scaling scaling(zero_point, output.multiplier, output.rule);
    rig.check([&](Writer& writer) {
      const schema::Window stored = window.stored();
      return schema::CreateInt16Pool(writer, &stored, pooling, picks ? nullptr : &scaling);
    });
  }
}

TEST_CASE("global averages of either width") {
  Dice dice;
  for (int round = 0; round < 40; ++round) {
    const Activations x = roll_tensor(dice);
    const std::int32_t zero_point = roll_zero_point(dice, x.highest());
    const Output output(dice, 1.0 * x.highest() * x.height * x.width);
    Grid<std::int32_t> sums{1, 1, x.channels};
    for (std::size_t index = 0; index < x.values.size(); ++index) {
      sums.values[index % x.channels] += x.values[index] - zero_point;
    }
    Rig rig;
    x.feed(rig, dice);
    output.expect(rig, dice, sums, [&](auto... position) { return sums.at(position...); });
    rig.expect(sums);
    const schema::Scaling scaling(zero_point, output.multiplier, output.rule);
    rig.check([&](Writer& writer) { return schema::CreateInt16GlobalAverage(writer, &scaling); });
  }
}

TEST_CASE("resizing of either width") {
  Dice dice;
  for (int round = 0; round < 80; ++round) {
    const bool copies = dice.one_in(4);
    const Activations x = roll_tensor(dice, copies || !dice.one_in(3));
    const Int8Taps down(dice, x.height, copies ? 1 : dice.among({1U, 2U, 2U, 4U}), 10);
    const Int8Taps across(dice, x.width, copies ? 1 : dice.among({1U, 2U, 2U, 4U}), 10);
    const std::int32_t zero_point = roll_zero_point(dice, x.highest());
    const Output output(dice, 0x1p11 * x.highest());
    const auto blend = [&](std::uint32_t y, std::uint32_t column, std::uint32_t channel) {
      const auto sample = [&](std::uint32_t row, std::uint32_t tap) -> std::int64_t {
        return x.at(down.sources.at(0, y, row), across.sources.at(0, column, tap), channel);
      };
      std::int64_t sum = 0;
      for (std::uint32_t row = 0; row < down.taps; ++row) {
        std::int64_t along = 0;
        for (std::uint32_t tap = 0; tap < across.taps; ++tap) {
          along += (sample(row, tap) - zero_point) * across.weights.at(0, column, tap);
        }
        sum += along * down.weights.at(0, y, row) >> 16;
      }
      return copies ? sample(0, 0) : output.requantise(sum);
    };
    Rig rig;
    x.feed(rig, dice);
    Output::expect_values(rig, dice, copies || output.is_wide,
                          {down.outputs, across.outputs, x.channels}, blend);
    const schema::Scaling scaling(zero_point, output.multiplier, output.rule);
    rig.check([&](Writer& writer) {
      const auto rows = down.write(writer);
      return schema::CreateInt16Resize(writer, rows, across.write(writer),
                                       copies ? nullptr : &scaling);
    });
  }
}

TEST_CASE("softmax of either width") {
  Dice dice;
  for (int round = 0; round < 20; ++round) {
    const Activations x = roll_tensor(dice);
    const Output output(dice, 1e5);
    const std::uint32_t fine_bits = x.is_wide ? 8 : 3;
    const auto coarse = dice.grid<std::uint32_t>(1, 1, x.is_wide ? 100 : 20, 0x1p20, 0x1p31).values;
    const auto fine = dice.grid<std::uint32_t>(1, 1, 1U << fine_bits, 0x1p30, 0x1p31).values;
    const std::uint64_t unit = std::uint64_t{output.is_wide ? 40000U : 256U} << 40U;
    const auto share = [&](std::uint32_t y, std::uint32_t column, std::uint32_t channel) {
      const std::int32_t* pixel = &x.values[x.index(y, column, 0)];
      const std::int32_t largest = *std::max_element(pixel, pixel + x.channels);
      const auto weight = [&](std::uint32_t index) -> std::uint64_t {
        const auto below = static_cast<std::size_t>(largest - pixel[index]);
        return below / fine.size() < coarse.size()
                   ? std::uint64_t{coarse[below / fine.size()]} * fine[below % fine.size()] >> 32U
                   : 0;
      };
      std::uint64_t total = 0;
      for (std::uint32_t index = 0; index < x.channels; ++index) {
        total += weight(index);
      }
      const auto halves = static_cast<std::int64_t>(weight(channel) * (unit / total) >> 39U);
      return std::clamp<std::int64_t>((halves + 1) / 2 + output.rule.zero_point(),
                                      output.rule.min(), output.rule.max());
    };
    Rig rig;
    x.feed(rig, dice);
    Output::expect_values(rig, dice, output.is_wide, x, share);
    rig.check([&](Writer& writer) {
      return schema::CreateInt16SoftmaxDirect(writer, static_cast<std::uint8_t>(fine_bits), &coarse,
                                              &fine, unit, output.rule.zero_point(),
                                              output.rule.min(), output.rule.max());
    });
  }
}

TEST_CASE("overwriting pixels at indices") {
  Dice dice;
  const auto data = dice.grid<std::int16_t>(2, 7, 5, -30000, 30000);
  const auto updates = dice.grid<std::int16_t>(2, 2, 5, -30000, 30000);
  Rig rig;
  rig.bands = {0};
  rig.input(data);
  rig.input(Grid<std::int32_t>{1, 2, 1, {-2, 1}});
  rig.input(updates, 3);
  rig.expect(Grid<std::int16_t>(data).fill([&](auto y, auto x, auto channel) {
    return x == 5 || x == 1 ? updates.at(y, x == 5 ? 0 : 1, channel) : data.at(y, x, channel);
  }));
  rig.check([](Writer& writer) { return schema::CreateOverwrite(writer); });
}

}  // namespace
}  // namespace ingot::testing
