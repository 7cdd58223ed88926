#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>

#include "steps/integer_layer.hpp"

namespace ingot::testing {
namespace {

using ShortGrid = Grid<std::int16_t>;

/// Now and then only the two extremes, whose sums wrap.
ShortGrid roll_wide_inputs(Dice& dice, std::uint32_t height, std::uint32_t width,
                           std::uint32_t channels) {
  const bool is_extreme = dice.one_in(5);
  return ShortGrid{height, width, channels}.fill([&](auto... /*position*/) {
    return is_extreme ? dice.among({INT16_MIN, INT16_MAX})
                      : static_cast<int>(dice.between(0, UINT16_MAX)) + INT16_MIN;
  });
}

ShortGrid roll_narrow_inputs(Dice& dice, std::uint32_t height, std::uint32_t width,
                             std::uint32_t channels) {
  const ByteGrid bytes = roll_bytes(dice, height, width, channels);
  return {height, width, channels, {bytes.values.begin(), bytes.values.end()}};
}

/// A random convolution from one type to another.
struct Int16Layer : IntegerLayer<std::int16_t> {
  Int16Layer(Dice& dice, const Window& slide, std::uint32_t group_count, std::uint32_t channels,
             std::uint32_t filters, Type from, Type to)
      : IntegerLayer(roll_layer(dice, slide, group_count, channels, filters,
                                from == Type::Int16 ? roll_wide_inputs : roll_narrow_inputs)),
        input(from),
        output(to),
        requantise(roll_rule(dice)) {}

  /// It spreads the usual sums over the output's range, or now and then far beyond.
  schema::Requantise16 roll_rule(Dice& dice) const {
    const int widening = output == Type::Int16 ? 256 : 1;
    const double typical =
        (input == Type::Int16 ? 2e6 : 8000) * std::sqrt(window.taps() * weights.channels);
    const schema::Requantise rule =
        roll_requantise(dice, typical / widening / (dice.one_in(8) ? 64 : 1));
    const auto widened = [&](int value, int rest) {
      return static_cast<std::int16_t>(value * widening + rest % widening);
    };
    const bool is_centred = dice.one_in(2);
    return {rule.boost(), rule.shift(), is_centred ? widened(0, 0) : widened(rule.zero_point(), 77),
            widened(rule.min(), 0), widened(rule.max(), 255)};
  }

  template <class T>
  Grid<T> rounded() const {
    const Grid<std::int32_t> all = sums();
    const int bits = 32 + requantise.shift();
    return Grid<T>{all.height, all.width, all.channels}.fill(
        [&](std::uint32_t y, std::uint32_t x, std::uint32_t filter) {
          const std::int64_t boosted = static_cast<std::int32_t>(
              std::int64_t{all.at(y, x, filter)} * (std::int64_t{1} << requantise.boost()));
          const std::int64_t nearest =
              (boosted * multipliers.values[filter] + (std::int64_t{1} << (bits - 1))) >> bits;
          return std::clamp<std::int64_t>(nearest + requantise.zero_point(), requantise.min(),
                                          requantise.max());
        });
  }

  template <class T>
  Grid<T> image_as(int offset) const {
    return Grid<T>{image.height, image.width, image.channels}.fill(
        [&](auto... position) { return image.at(position...) + offset; });
  }

  /// Adds the operands. The weights are mostly as a family of this processor's takes them, with
  /// from the least scratch to plenty; now and then as any other does, or in a packing that is no
  /// family's.
  schema::Packing fill(Rig& rig, Dice& dice, bool is_depthwise) const {
    input == Type::Int16  ? rig.input(image, roll_gap(dice))
    : input == Type::Int8 ? rig.input(image_as<std::int8_t>(0), roll_gap(dice))
                          : rig.input(image_as<std::uint8_t>(128), roll_gap(dice));
    const catalogue::Family& family = roll_family(dice, Type::Int16);
    const std::uint32_t parts = is_depthwise ? 1 : groups;
    const auto is_identity = [](const Slide& axis) {
      return axis.size == 1 && axis.stride == 1 && axis.pad == 0 && axis.inputs == axis.outputs;
    };
    const catalogue::Layer layer{window.stored(),
                                 parts,
                                 weights.channels,
                                 weights.height / parts,
                                 dice.among({1, 1, 5}),
                                 dice.among({1, 3, 9, 200}),
                                 is_depthwise,
                                 is_identity(window.y) && is_identity(window.x),
                                 false,
                                 input == Type::UInt8,
                                 input != Type::Int16};
    const catalogue::Tiling tiling =
        family.tiling(layer, catalogue::target_for(family.cores.instruction_set), {dice.one_in(3)});
    schema::Packing packing = tiling.packing;
    rig.scratch_bytes = static_cast<std::uint32_t>(tiling.scratch_bytes);
    if (dice.one_in(6)) {
      const std::uint32_t group = dice.among({1U, 2U, 3U, 200U});
      const std::uint32_t segments = dice.among({1U, window.y.size});
      const std::uint32_t length = window.taps() * weights.channels / segments;
      packing = {dice.among({1U, 3U, 16U, 20U}), group, segments, (length / group + 1) * group, 0};
    } else if (dice.one_in(12)) {
      rig.scratch_bytes = 64;
    } else {
      rig.is_tuned_on = [&family](std::string_view build) {
        return &family_of(Type::Int16, build) == &family;
      };
    }
    rig.array(packed(packing, is_depthwise, false));
    output == Type::Int16  ? rig.expect(rounded<std::int16_t>(), roll_gap(dice))
    : output == Type::Int8 ? rig.expect(rounded<std::int8_t>(), roll_gap(dice))
                           : rig.expect(sums(), roll_gap(dice));
    return packing;
  }

  Type input;
  Type output;
  schema::Requantise16 requantise;
};

void check_int16_convolution(Dice& dice, const Window& window, std::uint32_t groups,
                             std::uint32_t channels, std::uint32_t filters) {
  const Type input = dice.among({Type::Int16, Type::Int16, Type::Int16, Type::Int8, Type::UInt8});
  const Type output = dice.among({Type::Int16, Type::Int16, Type::Int16, Type::Int8, Type::Int32});
  const Int16Layer layer(dice, window, groups, channels, filters, input, output);
  INFO(window.text(), "; ", groups, " groups of ", channels, " -> ", filters, "; from ",
       size_of(input), " bytes to ", size_of(output));
  Rig rig;
  const schema::Packing packing = layer.fill(rig, dice, false);
  rig.check([&](Writer& writer) {
    const schema::Window stored = window.stored();
    return schema::CreateInt16ConvDirect(writer, &stored, &packing,
                                         output == Type::Int32 ? nullptr : &layer.requantise,
                                         &layer.border.values, groups);
  });
}

TEST_CASE("int16 convolutions") {
  Dice dice;
  for (int round = 0; round < 360; ++round) {
    const Window window = roll_filter_window(dice, round);
    const std::uint32_t groups = dice.among({1U, 1U, 1U, 2U, 3U});
    const std::uint32_t channels =
        dice.one_in(3) ? dice.among({3U, 16U, 32U}) : dice.between(1, window.taps() == 1 ? 90 : 12);
    check_int16_convolution(
        dice, window, groups, channels,
        dice.one_in(3) ? dice.among({8U, 16U, 32U, 64U}) : dice.between(1, 120 / groups));
  }
}

TEST_CASE("int16 dense layers") {
  Dice dice;
  for (int round = 0; round < 120; ++round) {
    const std::uint32_t pixels = dice.among({1U, 1U, 2U, 3U, 4U, 15U});
    const std::uint32_t channels =
        dice.one_in(2) ? dice.among({128U, 256U, 400U}) : dice.between(1, 700);
    check_int16_convolution(dice, {{}, {1, 1, 1, 0, pixels, pixels}}, 1, channels,
                            dice.between(1, 140));
  }
}

TEST_CASE("int16 depthwise convolutions") {
  Dice dice;
  for (int round = 0; round < 288; ++round) {
    const Window window = round % 8 == 0   ? Window::roll(dice, 7, 1)
                          : round % 8 == 4 ? Window::roll(dice, 5, dice.between(1, 2))
                                           : roll_filter_window(dice, round % 2);
    const std::uint32_t channels =
        dice.one_in(3) ? dice.among({1U, 8U, 16U, 32U, 64U}) : dice.between(1, 120);
    const Type input = dice.one_in(4) ? Type::Int8 : Type::Int16;
    const Type output = dice.one_in(4) ? Type::Int8 : Type::Int16;
    const Int16Layer layer(dice, window, channels, 1, 1, input, output);
    INFO(window.text(), "; ", channels, " channels; from ", size_of(input), " bytes to ",
         size_of(output));
    Rig rig;
    const schema::Packing packing = layer.fill(rig, dice, true);
    rig.check([&](Writer& writer) {
      const schema::Window stored = window.stored();
      return schema::CreateInt16DepthwiseDirect(writer, &stored, &packing, &layer.requantise,
                                                &layer.border.values);
    });
  }
}

}  // namespace
}  // namespace ingot::testing
