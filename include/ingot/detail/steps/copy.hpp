#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "ingot/detail/kernels/simd/copy.hpp"
#include "ingot/detail/steps/step.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

/// For a table with `loops`, `from` and `to`. One of `CountedCopy` has a count for its first loop.
template <class Copy>
struct CopyStep : StepDefaults {
  static constexpr bool has_count = std::is_same_v<Copy, schema::CountedCopy>;
  static constexpr std::uint32_t max_loops = 16;

  static bool check(const Operands& operands) {
    const auto& copy = operands.parameters<Copy>();
    if (!operands.has(has_count ? 2 : 1, has_count ? 2 : 1) || copy.loops()->size() > max_loops) {
      return false;
    }
    const schema::Operand& input = operands.input(0);
    const schema::Operand& output = operands.output();
    std::uint32_t elements = 1;
    for (const schema::Loop* loop : *copy.loops()) {
      elements = checked_product({elements, loop->count()});
    }
    return is_array(input, output.type(), input.channels()) &&
           is_array(output, input.type(), output.channels()) && elements != 0 &&
           elements <= output.channels() &&
           stays_within(copy, copy.from(), &schema::Loop::from_stride, input.channels()) &&
           stays_within(copy, copy.to(), &schema::Loop::to_stride, output.channels());
  }

  /// With a count, the rows are those of the first loop, from its start.
  template <Variants variants = every_variant>
  static bool run(const StepContext& context, Range rows) {
    const auto& copy = context.parameters<Copy>();
    const auto& loops = *copy.loops();
    const Image input = context.input(0);
    const std::size_t element = size_of(input.type);
    std::uint32_t depth = loops.size();
    const auto count_of = [&](std::uint32_t index) {
      return has_count && index == 0 ? rows.end : loops[index]->count();
    };
    std::size_t piece = element;
    if (depth != 0 && loops[depth - 1]->from_stride() == 1 && loops[depth - 1]->to_stride() == 1) {
      piece *= count_of(--depth);
    }
    const auto loop_at = [&](std::uint32_t index) {
      const schema::Loop& loop = *loops[index];
      const auto size = static_cast<std::ptrdiff_t>(loop.count() == 1 ? 0 : element);
      return CopyLoop{static_cast<std::ptrdiff_t>(count_of(index)), loop.from_stride() * size,
                      loop.to_stride() * size};
    };
    CopyBlock block;
    block.bytes = piece;
    for (CopyLoop* loop : {&block.inner, &block.outer, &block.planes}) {
      *loop = depth == 0 ? CopyLoop{} : loop_at(--depth);
    }

    const std::byte* from = input.base + copy.from() * element;
    std::byte* to = context.output().base + copy.to() * element;
    std::ptrdiff_t counters[max_loops] = {};
    for (bool more = true; more;) {
      copy_block<variants>(from, to, block);
      more = false;
      for (std::uint32_t index = depth; index != 0 && !more; --index) {
        const CopyLoop loop = loop_at(index - 1);
        more = counters[index - 1] + 1 < loop.count;
        const std::ptrdiff_t moved = more ? 1 : 1 - loop.count;
        counters[index - 1] += moved;
        from += moved * loop.from_step;
        to += moved * loop.to_step;
      }
    }
    return true;
  }

 private:
  /// The counts' product is known to fit 31 bits, so their sum times any stride fits 63.
  static bool stays_within(const Copy& copy, std::uint32_t first,
                           std::int32_t (schema::Loop::*stride)() const, std::uint32_t elements) {
    std::int64_t lowest = first;
    std::int64_t highest = first;
    for (const schema::Loop* loop : *copy.loops()) {
      const std::int64_t reach = std::int64_t{(loop->*stride)()} * (loop->count() - 1);
      (reach < 0 ? lowest : highest) += reach;
    }
    return lowest >= 0 && highest < std::int64_t{elements};
  }
};

template <>
struct Step<schema::Op::Copy> : CopyStep<schema::Copy> {};

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
