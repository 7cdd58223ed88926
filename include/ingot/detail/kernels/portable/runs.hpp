#pragma once

// Walks the operands of an element-by-element step in the longest runs that they allow.

#include <cstddef>
#include <cstdint>

#include "ingot/detail/base/image.hpp"

namespace ingot::INGOT_DETAIL {

/// One operand's part in a `Runs`. Steps are in bytes, and 0 where it is broadcast.
struct Strided {
  std::byte* first = nullptr;
  std::size_t run_step = 0;
  std::size_t element_step = 0;
  Type type = Type::Float32;

  std::byte* at(std::size_t run, std::size_t element) const {
    return first + run * run_step + element * element_step;
  }
  template <class T>
  T* run(std::size_t index) const {
    return reinterpret_cast<T*>(at(index, 0));
  }
};

/// `count` runs of `length` elements. Within a run, an operand is contiguous or broadcast, and the
/// output is contiguous. The output may be an input, or lie before it.
struct Runs {
  static constexpr std::size_t max_inputs = 3;
  std::size_t count = 0;
  std::size_t length = 0;
  Strided inputs[max_inputs];
  Strided output;

  /// Calls `body(run, element)` for each element.
  template <class Body>
  void each(Body body) const {
    for (std::size_t run = 0; run < count; ++run) {
      for (std::size_t element = 0; element < length; ++element) {
        body(run, element);
      }
    }
  }
};

/// The runs that cover the first of `rows`, and as many more as lie evenly after it. `rows` is
/// advanced past them. Absent inputs are skipped.
inline Runs next_runs(const Image (&inputs)[Runs::max_inputs], const Image& output, Range& rows) {
  Range taken = output.unbroken(rows);
  for (const Image& input : inputs) {
    if (input && (input.height != 1 || input.width != 1)) {
      const bool spans = input.height == output.height && input.width == output.width;
      taken = spans ? input.unbroken(taken) : Range{taken.begin, taken.begin + 1};
    }
  }
  rows.begin = taken.end;

  Runs runs;
  runs.count = std::size_t{taken.size()} * output.width;
  runs.length = output.channels;
  bool is_one_run = true;
  const auto describe = [&](const Image& image) {
    const std::size_t element = size_of(image.type);
    const bool varies = image.width != 1 || (image.height != 1 && taken.size() != 1);
    const Strided strided{image.row<std::byte>(image.height == 1 ? 0 : taken.begin),
                          varies ? image.pixel_stride * element : 0,
                          image.channels != 1 || (runs.length == 1 && varies) ? element : 0,
                          image.type};
    is_one_run = is_one_run && strided.run_step == strided.element_step * runs.length;
    return strided;
  };
  for (std::size_t index = 0; index < Runs::max_inputs && inputs[index]; ++index) {
    runs.inputs[index] = describe(inputs[index]);
  }
  runs.output = describe(output);
  if (is_one_run) {
    runs.length *= runs.count;
    runs.count = 1;
  }
  return runs;
}

}  // namespace ingot::INGOT_DETAIL
