#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>

#include "ingot/detail/format/segments.hpp"
#include "ingot/detail/kernels/portable/int16_lanes.hpp"
#include "ingot/detail/steps/elementwise.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

template <>
struct Step<schema::Op::Int16Lookup> : StepDefaults {
  static bool check(const Operands& operands) {
    if (!is_one_to_one(operands) || !operands.all(is_int8_or_int16)) {
      return false;
    }
    const auto& table = operands.parameters<schema::Int16Lookup>();
    const std::uint32_t input_bits = is_int8(operands.input(0)) ? 8 : 16;
    const std::uint32_t bits = table.segment_bits();
    return bits <= input_bits && table.segments()->size() == 1U << (input_bits - bits) &&
           std::all_of(table.segments()->begin(), table.segments()->end(), [&](std::uint32_t word) {
             const LookupSegment segment = LookupSegment::of(word);
             return segment.spacing_bits <= bits &&
                    segment.first + (1U << (bits - segment.spacing_bits)) < table.entries()->size();
           });
  }

  static bool run(const StepContext& context, Range rows) {
    const auto& table = context.parameters<schema::Int16Lookup>();
    return for_each_runs(context, rows, [&](const Runs& runs) {
      for (std::size_t run = 0; run < runs.count; ++run) {
        Integers(runs.inputs[0].at(run, 0), runs.inputs[0].type).at(0, [&](const auto* input) {
          Integers(runs.output.at(run, 0), runs.output.type).at(0, [&](auto* output) {
            run_along(table, input, runs.length, output);
          });
        });
      }
    });
  }

 private:
  template <class Input, class Output>
  static void run_along(const schema::Int16Lookup& table, const Input* input, std::size_t count,
                        Output* output) {
    constexpr int fraction_bits = sizeof(Output) == 1 ? byte_entry_bits : 0;
    const std::uint32_t* segments = table.segments()->data();
    const std::int16_t* entries = table.entries()->data();
    const std::uint32_t bits = table.segment_bits();
    const std::size_t done = interpolate_vectors(Int8Family(), table, input, count, output);
    if (done == count) {
      return;
    }
    const Input* const end = input + count;
    input += done;
    output += done;
    do {
      const auto place = static_cast<std::uint32_t>(*input++ - std::numeric_limits<Input>::min());
      const std::int32_t value = LookupSegment::of(segments[place >> bits])
                                     .interpolate(entries, place & ((1U << bits) - 1));
      *output++ = static_cast<Output>((value + (1 << fraction_bits) / 2) >> fraction_bits);
    } while (input != end);
  }
};

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
