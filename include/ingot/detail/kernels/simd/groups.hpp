#pragma once

// Element-by-element work in groups of a fixed size, which compilers vectorise.

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <utility>

#include "ingot/detail/kernels/isa.hpp"
#include "ingot/detail/kernels/portable/runs.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

/// Neighbouring elements of a run, few enough for the stack and enough for compilers to vectorise.
template <class T>
struct Group {
  static constexpr std::size_t size = 32;
  T values[size];

  INGOT_INLINE Group(const Strided& from, std::size_t run, std::size_t first, std::size_t count) {
    const T* source = reinterpret_cast<const T*>(from.at(run, first));
    if (from.element_step == 0 || count != size) {
      std::fill_n(values, size, *source);
    }
    if (from.element_step != 0) {
      std::memcpy(values, source, count * sizeof(T));
    }
  }
};

template <class To, class Function, class... From>
INGOT_INLINE void map_group(std::byte* to, std::size_t count, Function function,
                            const Group<From>&... groups) {
  To results[Group<To>::size];
  for (std::size_t index = 0; index < Group<To>::size; ++index) {
    results[index] = function(groups.values[index]...);
  }
  std::memcpy(to, results, count * sizeof(To));
}

template <class To, class... From, class Function, std::size_t... input>
INGOT_INLINE void map_groups(const Runs& runs, Function function,
                             std::index_sequence<input...> /*inputs*/) {
  constexpr std::size_t size = Group<To>::size;
  for (std::size_t run = 0; run < runs.count; ++run) {
    const auto map = [&](std::size_t first, std::size_t count) INGOT_LAMBDA {
      map_group<To>(runs.output.at(run, first), count, function,
                    Group<From>(runs.inputs[input], run, first, count)...);
    };
    std::size_t first = 0;
    for (; first + size <= runs.length; first += size) {
      map(first, size);
    }
    if (first != runs.length) {
      map(first, runs.length - first);
    }
  }
}

/// Whether `map_elements` would beat a loop over single elements.
inline bool is_worth_grouping([[maybe_unused]] const Runs& runs) {
#if defined(INGOT_XSIMD)
  return runs.length >= Group<float>::size / 4;
#else
  return false;
#endif
}

/// Sets each output to a function of the inputs, which may be of different types.
template <class To, class... From, class Function>
INGOT_NOINLINE void map_elements(const Runs runs, Function function) {
  map_groups<To, From...>(runs, function, std::index_sequence_for<From...>());
}

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
