#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "ingot/detail/catalogue/rows.hpp"
#include "ingot/detail/format/requantise.hpp"
#include "ingot/detail/steps/step.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

template <>
struct Step<schema::Op::Int8DenseByRows> : StepDefaults {
  static bool check(const Operands& operands) {
    if (!operands.has(4, 4, 2)) {
      return false;
    }
    const schema::Operand& image = operands.input(0);
    const std::uint32_t filters = operands.output().channels();
    const std::uint32_t padded = padded_to(filters, tile);
    return is_int8(image) && image.width() == 1 &&
           is_array(operands.output(0), Type::Int8, filters) &&
           is_array(operands.output(1), Type::Int32, padded) &&
           is_array(operands.input(1), Type::Int8,
                    checked_product({image.height(), image.channels(), padded})) &&
           is_array(operands.input(2), Type::Int32, filters) &&
           is_array(operands.input(3), Type::Int32, filters) &&
           is_sound(*operands.parameters<schema::Int8DenseByRows>().requantise());
  }

  static bool run(const StepContext& context, Range rows) {
    const Image image = context.input(0);
    const Image output = context.output();
    const Image totals = context.output(1);
    auto* sums = totals.row<Sum>(0);
    if (rows.begin == 0) {
      std::fill_n(sums, totals.channels, 0);
    }
    const std::size_t depth = image.channels;
    const auto* weights =
        context.input(1).row<std::int8_t>(0) + rows.begin * depth * totals.channels;
    for (std::uint32_t y = rows.begin; y < rows.end; ++y) {
      for (std::size_t first = 0; first < totals.channels; first += tile, weights += tile * depth) {
        add_row(image.row<std::int8_t>(y), depth, weights, sums + first);
      }
    }
    if (rows.end == image.height) {
      const Requantiser rule(*context.parameters<schema::Int8DenseByRows>().requantise());
      const auto* bias = context.input(2).row<Sum>(0);
      const auto* multipliers = context.input(3).row<std::int32_t>(0);
      auto* results = output.row<std::int8_t>(0);
      for (std::size_t filter = 0; filter < output.channels; ++filter) {
        results[filter] = rule(sums[filter] + bias[filter], multipliers[filter]);
      }
    }
    return true;
  }

 private:
  static constexpr std::uint32_t tile = catalogue::dense_by_rows_tile;

  /// Written out, since a build for size would unroll no loop.
  static INGOT_NOINLINE void add_row(const std::int8_t* inputs, std::size_t depth,
                                     const std::int8_t* weights, Sum* sums) {
    Sum totals[tile] = {sums[0], sums[1], sums[2], sums[3]};
    const std::int8_t* const end = inputs + depth;
    do {
      const std::int8_t input = *inputs++;
      totals[0] += times(weights[0], input);
      totals[1] += times(weights[1], input);
      totals[2] += times(weights[2], input);
      totals[3] += times(weights[3], input);
      weights += tile;
    } while (inputs != end);
    std::copy_n(totals, tile, sums);
  }
};

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
