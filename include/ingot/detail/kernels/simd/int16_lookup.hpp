#pragma once

// Interpolates in a table. Each lane's segment and pair of entries are fetched one by one, and the
// arithmetic between is on vectors. A block goes through each stage in turn, so that nothing waits
// for a load.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>

#include "ingot/detail/format/segments.hpp"
#include "ingot/detail/kernels/simd/int16_elementwise.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

/// Replaces each place with the word that starts at that element.
template <class Element>
INGOT_INLINE void fetch_words(const Element* first, std::uint32_t* places, std::size_t count) {
  for (std::size_t index = 0; index < count; index += 4) {
    std::uint32_t four[4];
    INGOT_UNROLL
    for (std::size_t lane = 0; lane < 4; ++lane) {
      four[lane] = load_vector<std::uint32_t>(first + places[index + lane]);
    }
    INGOT_UNROLL
    for (std::size_t lane = 0; lane < 4; ++lane) {
      places[index + lane] = four[lane];
    }
  }
}

template <class Input, class Output>
std::size_t interpolate_vectors(AnyInt8 /*family*/, const schema::Int16Lookup& table,
                                const Input* input, std::size_t count, Output* output) {
  constexpr std::uint32_t whole_bits = LookupSegment::most_spacing_bits;
  constexpr std::size_t block = 256;
  const std::uint32_t bits = table.segment_bits();
  const std::size_t taken = count / lanes * lanes;
  std::uint32_t fetched[block];
  std::uint32_t fractions[block];
  for (std::size_t first = 0; first < taken; first += block) {
    const std::size_t length = std::min(block, taken - first);
    const auto places_at = [&](std::size_t index) INGOT_LAMBDA {
      return VectorLanes::load(input + first + index) - repeated(std::numeric_limits<Input>::min());
    };
    for (std::size_t index = 0; index < length; index += lanes) {
      store_vector(fetched + index, places_at(index) >> bits);
    }
    fetch_words(table.segments()->data(), fetched, length);
    for (std::size_t index = 0; index < length; index += lanes) {
      const auto segments = load_vector<Words>(fetched + index);
      const Words scaled = (places_at(index) & ((1U << bits) - 1)) << (whole_bits - segments % 16);
      store_vector(fetched + index, segments / 16 + (scaled >> whole_bits));
      store_vector(fractions + index, scaled % (1U << whole_bits));
    }
    fetch_words(table.entries()->data(), fetched, length);
    for (std::size_t index = 0; index < length; index += lanes) {
      const auto pairs = load_vector<Words>(fetched + index);
      const SignedWords low = as<SignedWords>(pairs << 16U) >> 16;
      const SignedWords rise = (as<SignedWords>(pairs) >> 16) - low;
      const SignedWords values =
          low + ((rise * load_vector<SignedWords>(fractions + index) + (1 << (whole_bits - 1))) >>
                 whole_bits);
      if constexpr (sizeof(Output) == 1) {
        const auto steps = as<Words>((values + (1 << byte_entry_bits) / 2) >> byte_entry_bits);
        const ByteVector bytes = saturate({steps, steps, steps, steps});
        std::memcpy(output + first + index, &bytes, lanes);
      } else {
        const Shorts::Vector shorts = Shorts::saturate(as<Words>(values), as<Words>(values));
        std::memcpy(output + first + index, &shorts, sizeof shorts / 2);
      }
    }
  }
  return taken;
}

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
