#pragma once

// Conversions in vectors. Each type has a loop to and from Int32 or Float32, and any other pair
// goes through those, a part of a run at a time. Values that Int32 cannot hold go one by one.

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "ingot/detail/base/elements.hpp"
#include "ingot/detail/kernels/simd/groups.hpp"
#include "ingot/detail/kernels/this_build.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

inline void convert_singly(const Runs& runs, Type from, Type to) {
  runs.each([&](std::size_t run, std::size_t element) {
    convert_element(runs.inputs[0].at(run, element), from, runs.output.at(run, element), to);
  });
}

template <class To, class From>
void cast_elements(const Runs& runs) {
  map_elements<To, From>(runs, [](From x) { return static_cast<To>(x); });
}

/// Of one run. `excess` gives bits that are all zero for a value that is wanted.
template <class Bits, class Excess>
bool has_no_excess(const Runs& runs, Excess excess) {
  Groups<Bits> input(runs.inputs[0], 0);
  Bits found[group_size] = {};
  for_each_group(runs.length, [&](std::size_t first, std::size_t count) INGOT_LAMBDA {
    input.move_to(first, count);
    for (std::size_t index = 0; index < group_size; ++index) {
      found[index] |= excess(input[index]);
    }
  });
  Bits any = 0;
  for (const Bits bits : found) {
    any |= bits;
  }
  return any == 0;
}

// These three take one run, and return false, having done nothing, where they have no loop.

inline bool convert_to_int32(const Runs& runs) {
  using Word = std::int32_t;
  switch (runs.inputs[0].type) {
    case Type::Bool:
      map_elements<Word, std::uint8_t>(runs, [](int x) { return std::min(x, 1); });
      return true;
    case Type::UInt8:
      cast_elements<Word, std::uint8_t>(runs);
      return true;
    case Type::Int8:
      cast_elements<Word, std::int8_t>(runs);
      return true;
    case Type::UInt16:
      cast_elements<Word, std::uint16_t>(runs);
      return true;
    case Type::Int16:
      cast_elements<Word, std::int16_t>(runs);
      return true;
    case Type::Int64:
      if (!has_no_excess<std::uint64_t>(runs,
                                        [](std::uint64_t x) { return (x + 0x80000000U) >> 32U; })) {
        return false;
      }
      cast_elements<Word, std::int64_t>(runs);
      return true;
    case Type::Float32:
      // From 2^31, whose bits are 0x4F000000, the sum reaches the sign.
      if (!has_no_excess<std::uint32_t>(
              runs, [](std::uint32_t x) { return ((x & 0x7FFFFFFFU) + 0x31000000U) >> 31U; })) {
        return false;
      }
      cast_elements<Word, float>(runs);
      return true;
    default:
      return false;
  }
}

inline bool convert_from_int32(const Runs& runs) {
  using Word = std::int32_t;
  const Type type = runs.output.type;
  if (type == Type::Float16) {
    map_elements<std::uint16_t, Word>(runs, [](Word x) { return to_half(static_cast<float>(x)); });
  } else if (type == Type::Float32) {
    cast_elements<float, Word>(runs);
  } else if (type == Type::Float64) {
    cast_elements<double, Word>(runs);
  } else if (type == Type::Bool) {
    map_elements<std::uint8_t, Word>(runs, [](Word x) { return x != 0; });
  } else if (size_of(type) == 1) {
    cast_elements<std::uint8_t, Word>(runs);
  } else if (size_of(type) == 2) {
    cast_elements<std::uint16_t, Word>(runs);
  } else if (size_of(type) == 4) {
    cast_elements<std::uint32_t, Word>(runs);
  } else {
    cast_elements<std::int64_t, Word>(runs);
  }
  return true;
}

inline bool convert_floats(const Runs& runs) {
  const auto is = [&](Type from, Type to) {
    return runs.inputs[0].type == from && runs.output.type == to;
  };
  if (is(Type::Float16, Type::Float32)) {
    map_elements<float, std::uint16_t>(runs, [](std::uint16_t x) { return from_half(x); });
  } else if (is(Type::Float32, Type::Float16)) {
    map_elements<std::uint16_t, float>(runs, [](float x) { return to_half(x); });
  } else if (is(Type::Float64, Type::Float32)) {
    cast_elements<float, double>(runs);
  } else if (is(Type::Float32, Type::Float64)) {
    cast_elements<double, float>(runs);
  } else if (is(Type::Float32, Type::Bool)) {
    map_elements<std::uint8_t, std::uint32_t>(runs, [](std::uint32_t x) { return x << 1U != 0; });
  } else {
    return false;
  }
  return true;
}

/// The elements that go through Int32 at once.
inline constexpr std::size_t convert_part = 16 * group_size;

inline bool convert_through_int32(const Runs& part) {
  if (part.inputs[0].type == Type::Int32) {
    return convert_from_int32(part);
  }
  if (part.output.type == Type::Int32) {
    return convert_to_int32(part);
  }
  std::int32_t words[convert_part];
  Runs first = part;
  Runs second = part;
  first.output =
      second.inputs[0] = {reinterpret_cast<std::byte*>(words), 0, sizeof *words, Type::Int32};
  return convert_to_int32(first) && convert_from_int32(second);
}

/// Sound comes so.
INGOT_NOINLINE inline void shorts_to_floats(const std::int16_t* from, std::size_t count,
                                            float* to) {
  constexpr std::size_t group = 4;
  for (; count >= group; count -= group, from += group, to += group) {
    INGOT_UNROLL
    for (std::size_t index = 0; index < group; ++index) {
      to[index] = from[index];
    }
  }
  std::copy_n(from, count, to);
}

/// The types are those of the runs.
inline void convert(const Runs& runs, Type from, Type to) {
  const Strided& input = runs.inputs[0];
  if (from == Type::UInt8 && to == Type::Float32) {
    for (std::size_t run = 0; run < runs.count; ++run) {
      bytes_to_floats(input.run<std::uint8_t>(run), runs.length, runs.output.run<float>(run));
    }
    return;
  }
  if (!is_worth_grouping(runs) && from == Type::Int16 && to == Type::Float32) {
    for (std::size_t run = 0; run < runs.count; ++run) {
      shorts_to_floats(input.run<std::int16_t>(run), runs.length, runs.output.run<float>(run));
    }
    return;
  }
  if (!is_worth_grouping(runs)) {
    convert_singly(runs, from, to);
    return;
  }
  const bool keeps_fractions = is_float(from) && (is_float(to) || to == Type::Bool);
  Runs part = runs;
  part.count = 1;
  for (std::size_t run = 0; run < runs.count; ++run) {
    for (std::size_t first = 0; first < runs.length; first += convert_part) {
      part.length = std::min(convert_part, runs.length - first);
      part.inputs[0].first = input.at(run, first);
      part.output.first = runs.output.at(run, first);
      if (!(keeps_fractions ? convert_floats(part) : convert_through_int32(part))) {
        convert_singly(part, from, to);
      }
    }
  }
}

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
