#pragma once

// What the tests of int8 and int16 convolutions share.

#include <cstdint>
#include <vector>

#include "steps/int8.hpp"
#include "steps/windows.hpp"

namespace ingot::testing {

inline const catalogue::Family& roll_family(Dice& dice, Type type) {
  // Beside others, the portable family needs no turn of its own, since it reads every packing.
  std::vector<const catalogue::Family*> choices = families_here(type);
  choices.erase(choices.begin(), choices.begin() + (choices.size() > 1 ? 1 : 0));
  if (choices.empty() || dice.one_in(6)) {
    choices.clear();
    for (const catalogue::Family& family : catalogue::families) {
      if (family.type == type) {
        choices.push_back(&family);
      }
    }
  }
  return *choices[dice.between(0, static_cast<std::uint32_t>(choices.size()) - 1)];
}

inline std::uint32_t roll_gap(Dice& dice) {
  return dice.among({0U, 0U, 0U, 3U, 16U});
}

inline Window roll_filter_window(Dice& dice, int round) {
  if (round % 3 == 0) {
    return Window::roll_any(dice);
  }
  return round % 3 == 1 ? Window::roll(dice, 3, dice.between(1, 2)) : Window::pointwise(dice);
}

/// A convolution and its naive sums. Weights are [filter][tap][channel].
template <class Value>
struct IntegerLayer {
  Grid<std::int32_t> sums() const {
    return Grid<std::int32_t>{window.y.outputs, window.x.outputs, weights.height}.fill(
        [&](std::uint32_t y, std::uint32_t x, std::uint32_t filter) {
          const std::uint32_t first = filter / (weights.height / groups) * weights.channels;
          std::int64_t sum = bias.values[filter];
          window.for_each_tap(y, x, [&](std::uint32_t tap, std::int64_t row, std::int64_t column) {
            const std::int8_t* taps = &weights.values[weights.index(filter, tap, 0)];
            const Value* pixel = row < 0 ? nullptr : &image.values[image.index(row, column, first)];
            for (std::uint32_t channel = 0; channel < weights.channels; ++channel) {
              sum += std::int64_t{taps[channel]} *
                     (row < 0 ? border.at(0, 0, first + channel) : pixel[channel]);
            }
          });
          return sum;
        });
  }

  std::vector<std::int32_t> packed(const schema::Packing& packing, bool is_depthwise,
                                   bool is_paired) const {
    const std::size_t tile = packing.tile();
    const std::size_t group = packing.depth_group();
    const std::size_t depth = std::size_t{weights.width} * weights.channels;
    const std::size_t length = depth / packing.segments();
    const std::size_t part_filters = weights.height / (is_depthwise ? 1 : groups);
    const std::size_t panels = (part_filters + tile - 1) / tile;
    const std::size_t words =
        2 * tile + (tile * packing.segments() * packing.segment_depth() + 3) / 4;
    std::vector<std::int32_t> all(weights.height / part_filters * panels * words);
    for (std::size_t filter = 0; filter < weights.height; ++filter) {
      std::int32_t* panel =
          &all[(filter / part_filters * panels + filter % part_filters / tile) * words];
      const std::size_t column = filter % part_filters % tile;
      panel[column] = bias.values[filter];
      panel[tile + column] = multipliers.values[filter];
      for (std::size_t index = 0; index < depth; ++index) {
        const std::size_t source =
            is_depthwise ? index % window.y.size * window.x.size + index / window.y.size : index;
        const std::int8_t weight = weights.values[filter * depth + source];
        const std::size_t place = index / length * packing.segment_depth() + index % length;
        reinterpret_cast<std::int8_t*>(
            panel + 2 * tile)[(place / group * tile + column) * group + place % group] = weight;
        panel[column] -= weight * packing.input_offset();
        if (is_paired && place % 2 == 1) {
          panel[column] -= weight * weights.values[filter * depth + source - 1];
        }
      }
    }
    return all;
  }

  Window window;
  std::uint32_t groups;
  Grid<Value> image;
  ByteGrid weights;
  Grid<Value> border;
  Grid<std::int32_t> bias;
  Grid<std::int32_t> multipliers;
};

template <class Value>
IntegerLayer<Value> roll_layer(Dice& dice, const Window& window, std::uint32_t groups,
                               std::uint32_t channels, std::uint32_t filters,
                               Grid<Value> (*roll)(Dice&, std::uint32_t, std::uint32_t,
                                                   std::uint32_t)) {
  return {window,
          groups,
          roll(dice, window.y.inputs, window.x.inputs, groups * channels),
          roll_bytes(dice, groups * filters, window.taps(), channels),
          roll(dice, 1, 1, dice.one_in(3) ? groups * channels : 1),
          dice.grid<std::int32_t>(1, 1, groups * filters, -9000, 9000),
          Grid<std::int32_t>{1, 1, groups * filters}.fill(
              [&](auto... /*position*/) { return roll_multiplier(dice); })};
}

}  // namespace ingot::testing
