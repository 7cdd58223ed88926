#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "ingot/detail/base/image.hpp"
#include "ingot/detail/kernels/isa.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

/// A matrix product of any type, with `term(a, b)` in place of a x b. Each row of an image is one
/// matrix. Columns go in groups of a size that compilers vectorise.
template <class T, class Term>
void sum_terms(const Image& left, const Image& right, const Image& output, Range rows, Term term) {
  constexpr std::size_t group = 16;
  for (std::uint32_t y = rows.begin; y < rows.end; ++y) {
    for (std::size_t x = 0; x < output.width; ++x) {
      const auto sum_columns = [&](std::size_t first, auto count) INGOT_LAMBDA {
        const T* a = left.pixel<T>(y, x);
        const T* b = right.row<T>(y) + first;
        T sums[decltype(count)::value] = {};
        for (std::size_t depth = 0; depth < left.channels; ++depth) {
          for (std::size_t column = 0; column < count; ++column) {
            sums[column] += term(a[depth], b[depth * right.pixel_stride + column]);
          }
        }
        std::memcpy(output.pixel<T>(y, x) + first, sums, sizeof sums);
      };
      std::size_t first = 0;
      for (; first + group <= output.channels; first += group) {
        sum_columns(first, std::integral_constant<std::size_t, group>());
      }
      for (; first < output.channels; ++first) {
        sum_columns(first, std::integral_constant<std::size_t, 1>());
      }
    }
  }
}

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
