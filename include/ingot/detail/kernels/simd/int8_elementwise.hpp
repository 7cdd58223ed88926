#pragma once

// The bulk of the int8 kernels that work element by element. Each takes as many whole vectors as
// there are and returns how many elements that was; the portable kernel does the rest.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "ingot/detail/kernels/portable/runs.hpp"
#include "ingot/detail/kernels/simd/floats.hpp"
#include "ingot/detail/kernels/simd/int8_lanes.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

using Reals = float __attribute__((vector_size(4 * lanes)));

/// `words_at(index)` gives a vector of results, and `narrow` makes bytes of four of them.
template <class WordsAt, class Narrow>
INGOT_INLINE std::size_t produce_bytes(std::size_t count, std::int8_t* output, WordsAt words_at,
                                       Narrow narrow) {
  constexpr std::size_t step = lanes;
  std::size_t index = 0;
  for (; index + 4 * step <= count; index += 4 * step) {
    Words words[] = {words_at(index), words_at(index + step), words_at(index + 2 * step),
                     words_at(index + 3 * step)};
    store_vector(output + index, narrow(words));
  }
  for (; index + step <= count; index += step) {
    const Words one = words_at(index);
    Words words[] = {one, one, one, one};
    store_pixels<1, 1>(output + index, step, step, narrow(words));
  }
  return index;
}

template <class SumsAt>
INGOT_INLINE std::size_t requantise_vectors(std::size_t count, const schema::Requantise& rule,
                                            std::int32_t multiplier, std::int8_t* output,
                                            SumsAt sums_at) {
  VectorRequantiser requantiser(rule);
  const Words multipliers = repeated(multiplier);
  return produce_bytes(count, output, sums_at, [&](Words(&sums)[4]) INGOT_LAMBDA {
    return requantiser.bytes(sums,
                             [&](std::size_t /*index*/) INGOT_LAMBDA { return multipliers; })[0];
  });
}

/// Where one of two inputs repeats a short pixel and all else lies side by side, many pixels become
/// one run.
template <class Kernel>
void with_long_runs(AnyInt8 /*family*/, const Runs& runs, Kernel kernel) {
  std::byte repeats[1024];
  const auto is_packed = [&](const Strided& each) {
    return each.run_step == each.element_step * runs.length;
  };
  const std::size_t short_one = is_packed(runs.inputs[0]) ? 1 : 0;
  const std::size_t pixels =
      std::min(runs.count, sizeof repeats / std::max<std::size_t>(runs.length, 1) / lanes * lanes);
  if (pixels < 2 || runs.inputs[short_one].run_step != 0 ||
      runs.inputs[short_one].element_step == 0 || !is_packed(runs.inputs[1 - short_one]) ||
      runs.output.run_step != runs.length) {
    kernel(runs);
    return;
  }
  for (std::size_t pixel = 0; pixel < pixels; ++pixel) {
    std::memcpy(repeats + pixel * runs.length, runs.inputs[short_one].first, runs.length);
  }
  Runs joined = runs;
  joined.count = 1;
  joined.inputs[short_one].first = repeats;
  for (std::size_t run = 0; run < runs.count; run += pixels) {
    joined.length = std::min(pixels, runs.count - run) * runs.length;
    joined.inputs[1 - short_one].first = runs.inputs[1 - short_one].run<std::byte>(run);
    joined.output.first = runs.output.run<std::byte>(run);
    kernel(joined);
  }
}

template <class SumsAt>
INGOT_INLINE std::size_t combine_vectors(AnyInt8 /*family*/, std::size_t count,
                                         const schema::Requantise& rule, std::int32_t multiplier,
                                         std::int8_t* output, SumsAt sums_at) {
  const auto read = [](const std::int8_t* first, std::size_t index, std::size_t step) INGOT_LAMBDA {
    return step == 0 ? repeated(*first) : widen(first + index);
  };
  return requantise_vectors(count, rule, multiplier, output,
                            [=](std::size_t index) INGOT_LAMBDA { return sums_at(read, index); });
}

INGOT_INLINE std::size_t requantise_sum_vectors(AnyInt8 /*family*/, const Sum* sums,
                                                std::size_t count, std::int32_t multiplier,
                                                const schema::Requantise& rule,
                                                std::int8_t* output) {
  return requantise_vectors(count, rule, multiplier, output, [=](std::size_t index) INGOT_LAMBDA {
    return load_vector<Words>(sums + index);
  });
}

class VectorQuantiser {
 public:
  VectorQuantiser(float scale, std::int32_t zero_point, std::int32_t highest = INT8_MAX)
      : scale_(scale),
        lowest_(static_cast<float>(-highest - 1 - zero_point)),
        highest_(static_cast<float>(highest - zero_point)),
        correction_(repeated(zero_point) - same_bits<std::uint32_t>(tie_rounder)) {}

  INGOT_INLINE Words operator()(const float* from) const {
    const Floats steps = divide(load(from), scale_);
    const Floats clamped = minimum(choose(is_smaller(lowest_, steps), steps, lowest_), highest_);
    return bits_of(clamped + Floats(tie_rounder)) + correction_;
  }

 private:
  Floats scale_;
  Floats lowest_;
  Floats highest_;
  Words correction_;
};

inline std::size_t quantise_vectors(AnyInt8 /*family*/, const float* input, std::size_t count,
                                    float scale, std::int32_t zero_point, std::int8_t* output) {
  const VectorQuantiser quantiser(scale, zero_point);
  return produce_bytes(
      count, output, [&](std::size_t index) INGOT_LAMBDA { return quantiser(input + index); },
      [](Words(&words)[4]) INGOT_LAMBDA { return saturate(words); });
}

/// Interleaves rows of three planes into pixels that lie side by side.
inline std::size_t quantise_colours(AnyInt8 /*family*/, const float* red, const float* green,
                                    const float* blue, std::size_t count, float scale,
                                    std::int32_t zero_point, std::int8_t* output) {
  const VectorQuantiser quantiser(scale, zero_point);
  std::size_t index = 0;
  for (; index + lanes <= count; index += lanes) {
    store_triples(output + 3 * index, (quantiser(red + index) & 0xFFU) |
                                          (quantiser(green + index) & 0xFFU) << 8U |
                                          quantiser(blue + index) << 16U);
  }
  return index;
}

inline std::size_t dequantise_vectors(AnyInt8 /*family*/, const std::int8_t* input,
                                      std::size_t count, float scale, std::int32_t zero_point,
                                      float* output) {
  std::size_t index = 0;
  for (; index + lanes <= count; index += lanes) {
    store_vector(
        output + index,
        __builtin_convertvector(as<SignedWords>(widen(input + index)) - zero_point, Reals) * scale);
  }
  return index;
}

inline std::size_t add_weighted_vectors(AnyInt8 /*family*/, const std::int8_t* from,
                                        std::size_t count, Sum weight, Sum correction, Sum* sums) {
  std::size_t index = 0;
  for (; index + lanes <= count; index += lanes) {
    store_vector(sums + index,
                 load_vector<Words>(sums + index) + widen(from + index) * weight - correction);
  }
  return index;
}

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
