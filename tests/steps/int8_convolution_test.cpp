#include <doctest/doctest.h>

#include <cmath>
#include <cstring>

#include "steps/integer_layer.hpp"

namespace ingot::testing {
namespace {

/// A random int8 convolution.
struct Int8Layer : IntegerLayer<std::int8_t> {
  Int8Layer(Dice& dice, const Window& slide, std::uint32_t group_count, std::uint32_t channels,
            std::uint32_t filters)
      : IntegerLayer(roll_layer(dice, slide, group_count, channels, filters, roll_bytes)),
        requantise(roll_requantise(
            dice, dice.one_in(8) ? 100 : 8000 * std::sqrt(window.taps() * channels))),
        is_symmetric(!dice.one_in(3)) {
    if (is_symmetric) {
      std::replace(weights.values.begin(), weights.values.end(), INT8_MIN, INT8_MIN + 1);
    }
  }

  ByteGrid bytes() const {
    const Grid<std::int32_t> all = sums();
    return ByteGrid{all.height, all.width, all.channels}.fill(
        [&](std::uint32_t y, std::uint32_t x, std::uint32_t filter) {
          return requantised(all.at(y, x, filter), multipliers.values[filter], requantise);
        });
  }

  /// Adds the weights: mostly as a family of this processor's takes them, with from the least
  /// scratch to plenty; now and then as any other does, or in some packing that is no family's.
  /// A family that does not know of a paired bias must leave it to the portable kernel.
  catalogue::Tiling pack_into(Rig& rig, Dice& dice, bool is_depthwise) const {
    const catalogue::Family& family = roll_family(dice, Type::Int8);
    const std::uint32_t parts = is_depthwise ? 1 : groups;
    const catalogue::Layer layer{window.stored(),
                                 parts,
                                 weights.channels,
                                 weights.height / parts,
                                 1,
                                 dice.among({1, 3, 9, 200}),
                                 is_depthwise};
    catalogue::Tiling tiling =
        family.tiling(layer, catalogue::target_for(family.cores.instruction_set), {});
    schema::Packing& packing = tiling.packing;
    rig.scratch_bytes = static_cast<std::uint32_t>(tiling.scratch_bytes);
    if (dice.one_in(6)) {
      const std::uint32_t group = dice.among({1U, 2U, 4U});
      const std::uint32_t segments = dice.among({1U, window.y.size});
      const std::uint32_t length = window.taps() * weights.channels / segments;
      packing = {dice.among({1U, 3U, 16U, 20U}), group, segments, (length / group + 1) * group,
                 dice.among({0, 128})};
    } else if (dice.one_in(12)) {
      rig.scratch_bytes = 64;
    } else if (!is_depthwise && packing.depth_group() % 2 == 0 && dice.one_in(8)) {
      tiling.has_paired_bias = true;
    } else {
      rig.is_tuned_on = [&family](std::string_view build) {
        return &family_of(Type::Int8, build) == &family;
      };
    }
    rig.array(packed(packing, is_depthwise, tiling.has_paired_bias));
    return tiling;
  }

  schema::Requantise requantise;
  bool is_symmetric;
};

TEST_CASE("int8 convolutions") {
  Dice dice;
  for (int round = 0; round < 360; ++round) {
    const Window window = roll_filter_window(dice, round);
    const std::uint32_t groups = dice.among({1U, 1U, 1U, 2U, 3U});
    const std::uint32_t channels =
        dice.one_in(3) ? dice.among({3U, 16U, 32U}) : dice.between(1, window.taps() == 1 ? 90 : 12);
    const std::uint32_t filters =
        dice.one_in(3) ? dice.among({8U, 16U, 32U, 64U}) : dice.between(1, 120 / groups);
    const Int8Layer layer(dice, window, groups, channels, filters);
    INFO(window.text(), "; ", groups, " groups of ", channels, " -> ", filters);
    Rig rig;
    if (dice.one_in(4)) {
      rig.input(Grid<std::uint8_t>{window.y.inputs, window.x.inputs, layer.image.channels}.fill(
                    [&](auto... position) { return layer.image.at(position...) + 128; }),
                roll_gap(dice));
    } else {
      rig.input(layer.image, roll_gap(dice));
    }
    const catalogue::Tiling tiling = layer.pack_into(rig, dice, false);
    const bool requantises = !dice.one_in(8);
    requantises ? rig.expect(layer.bytes(), roll_gap(dice))
                : rig.expect(layer.sums(), roll_gap(dice));
    rig.check([&](Writer& writer) {
      const schema::Window stored = window.stored();
      return schema::CreateInt8ConvDirect(
          writer, &stored, &tiling.packing, requantises ? &layer.requantise : nullptr,
          &layer.border.values, groups, layer.is_symmetric, tiling.has_paired_bias);
    });
  }
}

TEST_CASE("int8 depthwise convolutions") {
  Dice dice;
  for (int round = 0; round < 288; ++round) {
    const Window window = round % 8 == 0   ? Window::roll(dice, 7, 1)
                          : round % 8 == 4 ? Window::roll(dice, 5, dice.between(1, 2))
                                           : roll_filter_window(dice, round % 2);
    const std::uint32_t channels =
        dice.one_in(3) ? dice.among({1U, 8U, 16U, 32U, 64U}) : dice.between(1, 120);
    const Int8Layer layer(dice, window, channels, 1, 1);
    INFO(window.text(), "; ", channels, " channels");
    Rig rig;
    rig.input(layer.image, roll_gap(dice));
    const schema::Packing packing = layer.pack_into(rig, dice, true).packing;
    rig.expect(layer.bytes(), roll_gap(dice));
    rig.check([&](Writer& writer) {
      const schema::Window stored = window.stored();
      return schema::CreateInt8DepthwiseDirect(writer, &stored, &packing, &layer.requantise,
                                               &layer.border.values);
    });
  }
}

}  // namespace
}  // namespace ingot::testing
