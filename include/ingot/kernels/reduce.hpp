#pragma once

#include <cstddef>
#include <cstdint>

#include "ingot/detail/image.hpp"
#include "ingot/kernels/binary.hpp"

namespace ingot::detail {
inline namespace INGOT_ISA {

inline bool finds_index(schema::Reduction reduction) {
  return reduction >= schema::Reduction::ArgMin;
}

/// The function that merges one more element into a reduction that is not an Arg one.
inline schema::BinaryFunction merger_of(schema::Reduction reduction) {
  switch (reduction) {
    case schema::Reduction::Product:
      return schema::BinaryFunction::Multiply;
    case schema::Reduction::Minimum:
      return schema::BinaryFunction::Minimum;
    case schema::Reduction::Maximum:
      return schema::BinaryFunction::Maximum;
    default:
      return schema::BinaryFunction::Add;
  }
}

/// Orders two elements; NaN is above every number.
inline bool is_below(const std::byte* a, const std::byte* b, Type type) {
  if (type != Type::Float32) {
    return is_less(read_integer(a, type), read_integer(b, type), type);
  }
  const auto left = read_as<float>(a);
  return !std::isnan(left) && !(left >= read_as<float>(b));
}

/// The Sum or Mean along one row.
inline void sum_floats(const Image& input, const Image& output, std::uint32_t y, bool is_mean) {
  const float* from = input.row<float>(y);
  auto* to = output.row<float>(y);
  const float divisor = is_mean ? static_cast<float>(input.width) : 1;
  if (input.pixel_stride == 1) {
    *to = sum_of(from, input.width) / divisor;
    return;
  }
  for_each_vector(input.channels, [&](std::size_t channel, auto used) INGOT_LAMBDA {
    Floats sum(0.0F);
    for (std::size_t x = 0; x < input.width; ++x) {
      sum += load(from + x * input.pixel_stride + channel, used);
    }
    store(to + channel, divide(sum, Floats(divisor)), used);
  });
}

/// Elements of one type, evenly spaced.
struct Line {
  std::byte* first;
  std::size_t step;

  std::byte* operator[](std::size_t index) const { return first + index * step; }
};

inline std::int64_t find_extreme(schema::Reduction reduction, Line line, std::uint32_t count,
                                 Type type) {
  using Reduction = schema::Reduction;
  const bool wants_largest = reduction == Reduction::ArgMax || reduction == Reduction::ArgMaxLast;
  const bool wants_last = reduction >= Reduction::ArgMinLast;
  const auto beats = [&](std::uint32_t a, std::uint32_t b) {
    return wants_largest ? is_below(line[b], line[a], type) : is_below(line[a], line[b], type);
  };
  std::uint32_t best = 0;
  for (std::uint32_t index = 1; index < count; ++index) {
    if (wants_last ? !beats(best, index) : beats(index, best)) {
      best = index;
    }
  }
  return best;
}

/// Writes each partial result to `to`, whose step is 0 if only the last is wanted.
inline void merge_line(schema::Reduction reduction, Line from, Line to, std::uint32_t count,
                       Type type) {
  const schema::BinaryFunction merger = merger_of(reduction);
  if (type == Type::Float32) {
    auto result = read_as<float>(from[0]);
    write_as(to[0], result);
    for (std::uint32_t index = 1; index < count; ++index) {
      result = combine(merger, result, read_as<float>(from[index]));
      write_as(to[index], result);
    }
    return;
  }
  std::int64_t result = read_integer(from[0], type);
  write_integer(to[0], type, result);
  for (std::uint32_t index = 1; index < count; ++index) {
    result =
        static_cast<std::int64_t>(combine(merger, result, read_integer(from[index], type), type));
    write_integer(to[index], type, result);
  }
  if (reduction == schema::Reduction::Mean) {
    write_integer(to[0], type, result / std::int64_t{count});
  }
}

}  // namespace INGOT_ISA
}  // namespace ingot::detail
