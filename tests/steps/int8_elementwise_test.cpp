#include <doctest/doctest.h>

#include <cmath>
#include <limits>
#include <utility>

#include "ingot/detail/format/softmax.hpp"
#include "steps/int8.hpp"
#include "steps/windows.hpp"

namespace ingot::testing {
namespace {

ByteGrid roll_image(Dice& dice) {
  const std::uint32_t height = dice.between(1, 4);
  const std::uint32_t width = dice.between(1, dice.one_in(4) ? 60 : 9);
  return roll_bytes(dice, height, width, dice.between(1, width > 9 ? 24 : 90));
}

TEST_CASE("int8 sums, products and PRelu") {
  using Function = schema::BinaryFunction;
  Dice dice;
  for (int round = 0; round < 150; ++round) {
    const Function function = dice.among({Function::Add, Function::Multiply, Function::PRelu});
    ByteGrid a = roll_image(dice);
    const ByteGrid whole = a;
    const std::uint32_t form = dice.between(0, 3);
    ByteGrid b = roll_bytes(dice, form % 2 == 0 ? a.height : 1, form % 2 == 0 ? a.width : 1,
                            form < 2 ? a.channels : 1);
    if (dice.one_in(3)) {
      std::swap(a, b);
    }
    const schema::Term first(roll_byte(dice), static_cast<std::int32_t>(dice.between(1, 30000)));
    const std::int32_t second_weight = roll_byte(dice) * (function == Function::Add ? 255 : 2);
    const schema::Term second(roll_byte(dice), second_weight);
    const schema::Requantise rule =
        roll_requantise(dice, function == Function::Multiply ? 1e4 : 3e6);
    const std::int32_t multiplier = roll_multiplier(dice);
    Rig rig;
    rig.input(a, dice.among({0U, 0U, 5U}));
    rig.input(b);
    rig.expect(ByteGrid(whole).fill([&](auto... position) {
      const std::int64_t x = a.at(position...) - first.zero_point();
      const std::int64_t y = b.at(position...) - second.zero_point();
      const std::int64_t sloped = x < 0 ? x * y * second.weight() : x * first.weight();
      const std::int64_t sum = x * first.weight() + y * second.weight();
      return requantised(
          function == Function::Add ? sum : (function == Function::PRelu ? sloped : x * y),
          multiplier, rule);
    }),
               dice.among({0U, 0U, 2U}));
    rig.check([&](Writer& writer) {
      return schema::CreateInt8Binary(writer, function, &first, &second, multiplier, &rule);
    });
  }
}

TEST_CASE("quantising rounds ties to even and saturates, and takes planes") {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  Dice dice;
  for (int round = 0; round < 60; ++round) {
    const bool is_planar = round % 2 == 0;
    const float scale = dice.among({0.25F, 0.037F});
    const std::int8_t zero_point = roll_byte(dice);
    const std::uint32_t channels = is_planar ? dice.among({1U, 3U, 3U, 4U}) : dice.between(1, 9);
    const Grid<float> reals =
        Grid<float>{3, dice.between(1, 70), channels}.fill([&](auto... /*position*/) {
          return dice.one_in(20) ? dice.among({infinity, -infinity, NAN, 1e30F, -0.0F})
                                 : scale * (static_cast<float>(dice.between(0, 1200)) / 2 - 300);
        });
    Rig rig;
    rig.input(!is_planar ? reals
                         : Grid<float>{3 * channels, reals.width, 1}.fill(
                               [&](auto y, auto x, auto /*channel*/) {
                                 return reals.at(y % 3, x, y / 3);
                               }));
    rig.expect(ByteGrid{3, reals.width, channels}.fill([&](auto... position) {
      const float steps =
          std::nearbyint(reals.at(position...) / scale) + static_cast<float>(zero_point);
      return std::isnan(steps) ? -128.0F : std::clamp(steps, -128.0F, 127.0F);
    }),
               dice.among({0U, 0U, 1U}));
    rig.check([&](Writer& writer) {
      return schema::CreateQuantise(writer, scale, zero_point, is_planar);
    });
  }
}

TEST_CASE("dequantising and looking up") {
  Dice dice;
  for (int round = 0; round < 30; ++round) {
    const ByteGrid bytes = roll_image(dice);
    const std::int8_t zero_point = roll_byte(dice);
    Rig reals;
    reals.tolerance = 0;
    reals.input(bytes, dice.among({0U, 3U}));
    reals.expect(Grid<float>{bytes.height, bytes.width, bytes.channels}.fill([&](auto... position) {
      return static_cast<float>(bytes.at(position...) - zero_point) * 0.3F;
    }));
    reals.check([&](Writer& writer) { return schema::CreateDequantise(writer, 0.3F, zero_point); });

    const Grid<std::uint8_t> table = dice.grid<std::uint8_t>(1, 1, 256, 0, 256);
    Rig entries;
    entries.input(bytes, dice.among({0U, 3U}));
    entries.expect(
        Grid<std::uint8_t>{bytes.height, bytes.width, bytes.channels}.fill([&](auto... position) {
          return table.values[static_cast<std::uint8_t>(bytes.at(position...))];
        }));
    entries.check(
        [&](Writer& writer) { return schema::CreateLookupDirect(writer, &table.values); });
  }
}

TEST_CASE("int8 pooling") {
  using schema::Pooling;
  Dice dice;
  for (int round = 0; round < 150; ++round) {
    const std::uint32_t size = dice.between(2, 3);
    const Window window = round % 2 == 0 ? Window::roll_any(dice) : Window::roll(dice, size, 2);
    const Pooling pooling =
        dice.among({Pooling::Maximum, Pooling::Maximum, Pooling::Average, Pooling::PaddedAverage});
    const ByteGrid image = roll_bytes(dice, window.y.inputs, window.x.inputs, dice.between(1, 90));
    const std::int8_t zero_point = roll_byte(dice);
    const std::int32_t multiplier = roll_multiplier(dice);
    const schema::Averaging averaging(zero_point, multiplier, roll_requantise(dice, 128));
    const auto pool = [&](std::uint32_t y, std::uint32_t x, std::uint32_t channel) {
      std::int8_t largest = INT8_MIN;
      std::int64_t sum = 0;
      std::int64_t inside = 0;
      window.for_each_tap(y, x, [&](std::uint32_t /*tap*/, std::int64_t row, std::int64_t column) {
        if (row >= 0) {
          largest = std::max(largest, image.at(row, column, channel));
          sum += image.at(row, column, channel) - zero_point;
          ++inside;
        }
      });
      const std::int64_t count =
          pooling == Pooling::Average ? std::max<std::int64_t>(inside, 1) : window.taps();
      return pooling == Pooling::Maximum
                 ? largest
                 : requantised(sum, (multiplier + count - 1) / count, averaging.requantise());
    };
    INFO(window.text(), "; ", std::string(schema::EnumNamePooling(pooling)));
    Rig rig;
    rig.input(image, dice.among({0U, 5U}));
    rig.expect(ByteGrid{window.y.outputs, window.x.outputs, image.channels}.fill(pool),
               dice.among({0U, 2U}));
    rig.check([&](Writer& writer) {
      const schema::Window stored = window.stored();
      return schema::CreateInt8Pool(writer, &stored, pooling, &averaging);
    });
  }
}

TEST_CASE("int8 resizing") {
  Dice dice;
  for (int round = 0; round < 60; ++round) {
    const ByteGrid image = roll_image(dice);
    const Int8Taps down(dice, image.height, dice.among({1U, 2U, 2U, 2U, 4U}));
    const Int8Taps across(dice, image.width, dice.among({1U, 2U, 2U, 2U, 4U}));
    const std::int8_t zero_point = roll_byte(dice);
    const std::int32_t multiplier = roll_multiplier(dice);
    const schema::Averaging averaging(zero_point, multiplier, roll_requantise(dice, 2e8));
    const auto blend = [&](std::uint32_t y, std::uint32_t x, std::uint32_t channel) {
      std::int64_t sum = 0;
      for (std::uint32_t row = 0; row < down.taps; ++row) {
        for (std::uint32_t tap = 0; tap < across.taps; ++tap) {
          sum += std::int64_t{down.weights.at(0, y, row)} * across.weights.at(0, x, tap) *
                 (image.at(down.sources.at(0, y, row), across.sources.at(0, x, tap), channel) -
                  zero_point);
        }
      }
      return requantised(sum, multiplier, averaging.requantise());
    };
    Rig rig;
    rig.input(image, dice.among({0U, 5U}));
    rig.expect(ByteGrid{down.outputs, across.outputs, image.channels}.fill(blend),
               dice.among({0U, 2U}));
    rig.check([&](Writer& writer) {
      const auto rows = down.write(writer);
      return schema::CreateInt8Resize(writer, rows, across.write(writer), &averaging);
    });
  }
}

TEST_CASE("int8 softmax") {
  constexpr std::uint64_t unit = std::uint64_t{256} << 40U;
  std::vector<std::uint32_t> exponentials(100);
  for (std::size_t below = 0; below < exponentials.size(); ++below) {
    exponentials[below] =
        static_cast<std::uint32_t>(std::exp(-0.1 * static_cast<double>(below)) * 0x1p24);
  }
  Dice dice;
  for (int round = 0; round < 20; ++round) {
    const ByteGrid image = roll_image(dice);
    const auto share = [&](std::uint32_t y, std::uint32_t x, std::uint32_t channel) {
      const std::int8_t* pixel = &image.values[image.index(y, x, 0)];
      const std::int8_t largest = *std::max_element(pixel, pixel + image.channels);
      const auto weight = [&](std::uint32_t index) -> std::uint64_t {
        const auto below = static_cast<std::size_t>(largest - pixel[index]);
        return below < exponentials.size() ? exponentials[below] : 0;
      };
      std::uint64_t total = 0;
      for (std::uint32_t index = 0; index < image.channels; ++index) {
        total += weight(index);
      }
      const std::uint64_t scaled = weight(channel) * (unit / total);
      return std::min(std::floor(static_cast<double>(scaled) * 0x1p-40 + 0.5) + INT8_MIN, 127.0);
    };
    Rig rig;
    rig.input(image, dice.among({0U, 5U}));
    rig.expect(ByteGrid(image).fill(share), dice.among({0U, 2U}));
    rig.check([&](Writer& writer) {
      return schema::CreateInt8SoftmaxDirect(writer, &exponentials, unit, INT8_MIN);
    });
  }
}

TEST_CASE("a softmax's weights are the powers of its ratio") {
  for (const double scale : {1e-6, 0.004, 0.1, 3.0, 20.0}) {
    const auto ratio = static_cast<std::uint32_t>(std::exp(-scale) * 0x1p32);
    for (std::uint32_t below = 0; below <= UINT8_MAX; ++below) {
      const double exact = std::exp(-scale * below) * 0x1p24;
      CHECK(std::abs(detail::softmax_weight(ratio, below) - exact) <= 3);
    }
  }
}

TEST_CASE("Int8DenseByRows") {
  Dice dice;
  for (int round = 0; round < 20; ++round) {
    const ByteGrid rows =
        dice.grid<std::int8_t>(dice.between(1, 9), 1, dice.between(1, 40), -128, 127);
    const std::uint32_t filters = dice.between(1, 9);
    const std::uint32_t panels = (filters + 3) / 4;
    const ByteGrid weights =
        dice.grid<std::int8_t>(rows.height * panels, rows.channels, 4, -128, 127);
    const auto bias = dice.grid<std::int32_t>(1, 1, filters, -9999, 9999);
    const auto multipliers =
        Grid<std::int32_t>{1, 1, filters}.fill([&](auto...) { return roll_multiplier(dice); });
    const schema::Requantise requantise = roll_requantise(dice, 1e5);
    const auto sums =
        Grid<std::int32_t>{1, 1, 4 * panels}.fill([&](auto, auto, std::uint32_t filter) {
          std::int32_t sum = 0;
          for (std::uint32_t index = 0; index < rows.values.size(); ++index) {
            sum += rows.values[index] * weights.at(index / rows.channels * panels + filter / 4,
                                                   index % rows.channels, filter % 4);
          }
          return sum;
        });
    Rig rig;
    rig.input(rows, dice.among({0U, 5U}));
    rig.array(weights.values);
    rig.input(bias);
    rig.input(multipliers);
    rig.expect(ByteGrid{1, 1, filters}.fill([&](auto... position) {
      return requantised(sums.at(position...) + bias.at(position...), multipliers.at(position...),
                         requantise);
    }));
    rig.expect(sums);
    rig.check([&](Writer& writer) { return schema::CreateInt8DenseByRows(writer, &requantise); });
  }
}

TEST_CASE("int8 global averages") {
  Dice dice;
  for (int round = 0; round < 30; ++round) {
    const ByteGrid image = roll_image(dice);
    const std::int8_t zero_point = roll_byte(dice);
    const std::int32_t multiplier = roll_multiplier(dice);
    const schema::Averaging averaging(zero_point, multiplier,
                                      roll_requantise(dice, 128.0 * image.height * image.width));
    Grid<std::int32_t> sums{1, 1, image.channels};
    for (std::size_t index = 0; index < image.values.size(); ++index) {
      sums.values[index % image.channels] += image.values[index] - zero_point;
    }
    Rig rig;
    rig.input(image, dice.among({0U, 5U}));
    rig.expect(ByteGrid{1, 1, image.channels}.fill([&](auto... position) {
      return requantised(sums.at(position...), multiplier, averaging.requantise());
    }));
    rig.expect(sums);
    rig.check([&](Writer& writer) { return schema::CreateInt8GlobalAverage(writer, &averaging); });
  }
}

}  // namespace
}  // namespace ingot::testing
