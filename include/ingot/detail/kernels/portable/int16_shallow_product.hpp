#pragma once

// A product of two matrices whose columns fill vectors and whose depth is small, as in attention.
// Each value of a left row scales a row of the right factor, which is read where it lies. Sums that
// could pass 32 bits are kept in two parts, for the high and the low byte of the left's values.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <type_traits>

#include "ingot/detail/kernels/portable/int16_lanes.hpp"
#include "ingot/detail/kernels/portable/wide_values.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

template <class Lanes>
class ShallowProduct {
 public:
  ShallowProduct(const schema::Int16MatMul& product, const Image& left, const Image& right,
                 const Image& output, Span<std::byte> scratch)
      : left_(left),
        right_(right),
        output_(output),
        scratch_(scratch),
        write_(product.output()->requantise(), product.output()->multiplier()),
        left_zero_(product.left_zero_point()),
        right_zero_(product.right_zero_point()),
        dropped_bits_(product.dropped_bits()),
        most_(narrowing_limit(*product.output())),
        largest_sum_(left.channels * reach(left, left_zero_) * reach(right, right_zero_)) {}

  bool suits() const {
    return output_.channels >= Lanes::count && left_.channels <= most_depth &&
           largest_sum_ >> 8 < INT32_MAX && scratch_.size() >= 2 * sizeof(Sum) * left_.channels;
  }

  void run(std::uint32_t batch) const {
    for (std::uint32_t x = 0; x < output_.width; ++x) {
      Integers(right_, batch, 0).at(0, [&](const auto* right) {
        largest_sum_ <= INT32_MAX ? multiply_row<false>(batch, x, right)
                                  : multiply_row<true>(batch, x, right);
      });
    }
  }

 private:
  using Words = typename Lanes::Words;
  /// A sum of so many products of a low byte fits 32 bits.
  static constexpr std::uint32_t most_depth = 256;

  static std::uint64_t reach(const Image& image, std::int32_t zero_point) {
    return (image.type == Type::Int8 ? -INT8_MIN : -INT16_MIN) + std::abs(zero_point);
  }

  template <bool is_split, class Right>
  INGOT_NOINLINE void multiply_row(std::uint32_t batch, std::uint32_t x, const Right* right) const {
    const std::size_t depth = left_.channels;
    const std::size_t stride = right_.pixel_stride;
    auto* lows = reinterpret_cast<Sum*>(scratch_.data());
    Sum* highs = lows + depth;
    std::int32_t total = 0;
    Integers(left_, batch, x).at(0, [&](const auto* left) INGOT_LAMBDA {
      for (std::size_t index = 0; index < depth; ++index) {
        const std::int32_t value = left[index] - left_zero_;
        total += value;
        lows[index] = static_cast<Sum>(is_split ? value & 0xFF : value);
        if constexpr (is_split) {
          highs[index] = static_cast<Sum>(value >> 8);
        }
      }
    });
    const std::int64_t start = -std::int64_t{total} * right_zero_;
    const auto compute = [&](auto& sums, std::size_t column) INGOT_LAMBDA {
      constexpr std::size_t size = vectors_in<decltype(sums)>;
      Words upper[size];
      fill_lanes<Lanes>(sums, static_cast<std::int32_t>(is_split ? start & 0xFF : start));
      fill_lanes<Lanes>(upper, static_cast<std::int32_t>(start >> 8));
      for (std::size_t index = 0; index < depth; ++index) {
        Words values[size];
        load_lanes<Lanes>(values, right + index * stride + column);
        INGOT_UNROLL
        for (std::size_t vector = 0; vector < size; ++vector) {
          sums[vector] += values[vector] * lows[index];
          if constexpr (is_split) {
            upper[vector] += values[vector] * highs[index];
          }
        }
      }
      INGOT_UNROLL
      for (std::size_t vector = 0; vector < size; ++vector) {
        sums[vector] = within(is_split ? joined(upper[vector], sums[vector])
                                       : shifted_down(sums[vector], dropped_bits_),
                              most_);
      }
    };
    produce_run<Lanes>({output_, batch, x}, output_.channels, write_, compute);
  }

  /// 256 x high + low, less the dropped bits. What would pass 2^30 is only known to do so.
  INGOT_INLINE Words joined(Words high, Words low) const {
    const Words whole = high + shifted_down(low, 8);
    if (dropped_bits_ >= 8) {
      return shifted_down(whole, dropped_bits_ - 8);
    }
    const int kept = 8 - dropped_bits_;
    return (within(whole, (1 << (30 - kept)) + 1) << kept) + ((low & 0xFFU) >> dropped_bits_);
  }

  /// Lanes shift as unsigned numbers, so a signed one is first raised by 2^31.
  static INGOT_INLINE Words shifted_down(Words words, int bits) {
    constexpr Sum half = 0x80000000U;
    bits = std::min(bits, 31);
    return ((words + half) >> bits) - (half >> bits);
  }

  /// Inverting the bits reverses the order.
  static INGOT_INLINE Words within(Words words, std::int32_t most) {
    return ~Lanes::larger(~Lanes::larger(words, Lanes::repeat(-most)), Lanes::repeat(~most));
  }

  const Image& left_;
  const Image& right_;
  const Image& output_;
  Span<std::byte> scratch_;
  typename Lanes::Writer write_;
  std::int32_t left_zero_;
  std::int32_t right_zero_;
  int dropped_bits_;
  std::int32_t most_;
  std::uint64_t largest_sum_;
};

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
