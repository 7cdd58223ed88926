#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "ingot/detail/kernels/portable/int16_dot.hpp"
#include "ingot/detail/kernels/portable/int16_shallow_product.hpp"
#include "ingot/detail/kernels/portable/wide_values.hpp"
#include "ingot/detail/steps/mat_mul.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

/// A product of two matrices, through the lines of `catalogue::ProductLines`. Values less their
/// zero point would not fit 16 bits, so the lines' totals account for the zero points afterwards.
class Int16Product {
 public:
  explicit Int16Product(const StepContext& context)
      : product_(context.parameters<schema::Int16MatMul>()),
        left_(context.input(0)),
        right_(context.input(1)),
        output_(context.output()),
        length_(catalogue::ProductLines::length(left_.channels)),
        stride_(catalogue::ProductLines::bytes(left_.channels) / sizeof(std::int16_t)),
        scratch_(context.whole_scratch()),
        row_(context.scratch<std::int16_t>()),
        block_(scratch_bytes(context.step) / catalogue::ProductLines::bytes(left_.channels) - 1) {}

  void run(std::uint32_t batch) const {
    if constexpr (IntegerLanes::count > 1) {
      const ShallowProduct<IntegerLanes> shallow(product_, left_, right_, output_, scratch_);
      if (shallow.suits()) {
        shallow.run(batch);
        return;
      }
    }
    const std::int32_t left_zero = product_.left_zero_point();
    const std::int32_t right_zero = product_.right_zero_point();
    const bool has_bytes = left_.type == Type::Int8 || right_.type == Type::Int8;
    for (std::uint32_t first = 0; first < output_.channels; first += block_) {
      const Range columns{first, std::min(first + block_, output_.channels)};
      std::int16_t* line = row_;
      for (std::uint32_t column = columns.begin; column < columns.end; ++column) {
        line += stride_;
        Integers(right_, batch, 0).at(0, [&](const auto* from) INGOT_LAMBDA {
          copy(from + column, right_.pixel_stride, right_zero, left_zero, line);
        });
      }
      for (std::uint32_t x = 0; x < output_.width; ++x) {
        Integers(left_, batch, x).at(0, [&](const auto* from) INGOT_LAMBDA {
          copy(from, 1, 0, right_zero, row_);
        });
        has_bytes ? multiply<true>(batch, x, columns) : multiply<false>(batch, x, columns);
      }
    }
  }

 private:
  /// The line's total is that of its values less `zero_point`, times the other factor's.
  template <class Integer>
  INGOT_INLINE void copy(const Integer* from, std::size_t step, std::int32_t zero_point,
                         std::int32_t other_zero_point, std::int16_t* line) const {
    const std::size_t depth = left_.channels;
    for (std::size_t index = 0; index < depth; ++index) {
      line[index] = from[index * step];
    }
    std::fill(line + depth, line + length_, std::int16_t{0});
    std::int64_t total = 0;
    for (std::size_t index = 0; other_zero_point != 0 && index < depth; ++index) {
      total += line[index] - zero_point;
    }
    total *= other_zero_point;
    std::memcpy(line + length_, &total, sizeof total);
  }

  /// It is unsigned so that the sums of a damaged plan only wrap.
  INGOT_INLINE std::uint64_t total_of(const std::int16_t* line) const {
    std::uint64_t total = 0;
    std::memcpy(&total, line + length_, sizeof total);
    return total;
  }

  template <bool has_bytes>
  INGOT_NOINLINE void multiply(std::uint32_t batch, std::uint32_t x, Range columns) const {
    const Narrower narrower(*product_.output());
    const int dropped_bits = product_.dropped_bits();
    const std::uint64_t row_total = total_of(row_);
    const Integers output(output_, batch, x);
    const std::int16_t* line = row_;
    for (std::size_t column = columns.begin; column < columns.end; ++column) {
      line += stride_;
      const auto products =
          static_cast<std::uint64_t>(dot_product<has_bytes>(Int16Family(), row_, line, length_));
      const auto sum = static_cast<std::int64_t>(products - row_total - total_of(line));
      output.at(column, [&](auto* to) INGOT_LAMBDA { narrower.store(sum >> dropped_bits, *to); });
    }
  }

  const schema::Int16MatMul& product_;
  Image left_;
  Image right_;
  Image output_;
  std::size_t length_;
  std::size_t stride_;
  Span<std::byte> scratch_;
  std::int16_t* row_;
  std::uint32_t block_;
};

template <>
struct Step<schema::Op::Int16MatMul> : StepDefaults {
  static bool check(const Operands& operands) {
    const auto& product = operands.parameters<schema::Int16MatMul>();
    return has_matrix_shapes(operands) && operands.all(is_int8_or_int16) &&
           product.dropped_bits() < 64 &&
           is_sound(product.output()->requantise(), operands.output().type()) &&
           catalogue::ProductLines::bytes(operands.input(0).channels()) <=
               scratch_bytes(operands.step) / 2;
  }

  static bool run(const StepContext& context, Range rows) {
    const Int16Product product(context);
    for (std::uint32_t batch = rows.begin; batch < rows.end; ++batch) {
      product.run(batch);
    }
    return true;
  }
};

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
