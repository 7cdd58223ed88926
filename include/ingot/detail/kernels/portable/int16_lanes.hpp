#pragma once

// Moves runs of Int8 or Int16 through lanes. A tensor's width is asked for each group of vectors,
// so that one loop serves every mix of widths.

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "ingot/detail/kernels/portable/integers.hpp"
#include "ingot/detail/kernels/tuned.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

using IntegerLanes = decltype(integer_lanes(Int8Family()));

template <class Array>
inline constexpr std::size_t vectors_in = std::extent_v<std::remove_reference_t<Array>>;

/// Calls `body` with the widest lanes that so many elements fill.
template <class Body>
INGOT_INLINE void with_lanes(std::size_t elements, Body body) {
  if constexpr (IntegerLanes::count > 1) {
    if (elements < IntegerLanes::count) {
      body(OneLane());
      return;
    }
  }
  body(IntegerLanes());
}

template <class Lanes, std::size_t size, class Integer>
INGOT_INLINE void load_lanes(typename Lanes::Words (&words)[size], const Integer* from) {
  INGOT_UNROLL
  for (std::size_t vector = 0; vector < size; ++vector) {
    words[vector] = Lanes::load(from + vector * Lanes::count);
  }
}

template <class Lanes, std::size_t size>
INGOT_INLINE void load_lanes(typename Lanes::Words (&words)[size], Integers from,
                             std::size_t index) {
  from.at(index, [&](const auto* first) INGOT_LAMBDA { load_lanes<Lanes>(words, first); });
}

template <class Lanes, std::size_t size>
INGOT_INLINE void fill_lanes(typename Lanes::Words (&words)[size], std::int32_t value) {
  INGOT_UNROLL
  for (auto& vector : words) {
    vector = Lanes::repeat(value);
  }
}

/// Goes through a run that fills the lanes at least once. `compute(sums, index)` sets an array of
/// vectors to the sums from that element on, and `keep(sums, index)` stores them. Nothing is stored
/// in an element's place, or after it, until it has been computed for the last time.
template <class Lanes, class Compute, class Keep>
INGOT_INLINE void for_each_group(std::size_t length, Compute compute, Keep keep) {
  constexpr std::size_t step = Lanes::count;
  // A last vector overlaps the one before.
  typename Lanes::Words last[1] = {};
  if (length % step != 0) {
    compute(last, length - step);
  }
  std::size_t index = 0;
  for (; index + Lanes::group * step <= length; index += Lanes::group * step) {
    typename Lanes::Words sums[Lanes::group];
    compute(sums, index);
    keep(sums, index);
  }
  for (; index + step <= length; index += step) {
    typename Lanes::Words sums[1];
    compute(sums, index);
    keep(sums, index);
  }
  if (length % step != 0) {
    keep(last, length - step);
  }
}

/// The same, where the sums are requantised into a run of the output.
template <class Lanes, class Compute>
INGOT_INLINE void produce_run(Integers output, std::size_t length,
                              const typename Lanes::Writer& write, Compute compute) {
  for_each_group<Lanes>(length, compute, [&](auto& sums, std::size_t index) INGOT_LAMBDA {
    output.at(index, [&](auto* first) INGOT_LAMBDA { write(first, sums); });
  });
}

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
