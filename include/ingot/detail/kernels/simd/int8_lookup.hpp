#pragma once

#include <cstddef>
#include <cstdint>

#include "ingot/detail/kernels/simd/int8_words.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

/// A `Table` is made from 256 entries, and looks up a vector of bytes. Returns how many are done.
template <class Table>
INGOT_INLINE std::size_t look_up_with(const std::uint8_t* entries, const std::uint8_t* input,
                                      std::size_t count, std::uint8_t* output) {
  if (count < sizeof(ByteVector)) {
    return 0;
  }
  const Table table(entries);
  // The last vector overlaps the one before, and is read first since the output may be the input.
  const std::size_t last = count - sizeof(ByteVector);
  const auto ending = load_vector<ByteVector>(input + last);
  for (std::size_t index = 0; index < last; index += sizeof(ByteVector)) {
    store_vector(output + index, table(load_vector<ByteVector>(input + index)));
  }
  store_vector(output + last, table(ending));
  return count;
}

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
