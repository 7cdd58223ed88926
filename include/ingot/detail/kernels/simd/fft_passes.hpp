#pragma once

// A complex FFT by Stockham's method. Each pass goes from one buffer to the other and leaves its
// results in order, so no bits are reversed, and neighbouring points fill a vector.

#include <cstddef>
#include <cstdint>
#include <utility>

#include "ingot/detail/format/fft.hpp"
#include "ingot/detail/kernels/simd/floats.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

struct Phasors {
  Floats real;
  Floats imaginary;

  INGOT_INLINE Phasors operator+(Phasors b) const {
    return {real + b.real, imaginary + b.imaginary};
  }
  INGOT_INLINE Phasors operator-(Phasors b) const {
    return {real - b.real, imaginary - b.imaginary};
  }
  INGOT_INLINE Phasors operator*(Phasors b) const {
    return {real * b.real - imaginary * b.imaginary, real * b.imaginary + imaginary * b.real};
  }
  INGOT_INLINE Phasors operator*(float b) const {
    return {real * Floats(b), imaginary * Floats(b)};
  }
  /// Times -i.
  INGOT_INLINE Phasors turned() const { return {imaginary, -real}; }
};

/// How so many complex points lie in a buffer. Vectors want all the real parts first; without them,
/// pairs need half as many pointers.
struct PointLayout {
  std::size_t count;

  /// From a point to the next, in floats.
  static constexpr std::size_t step = lanes == 1 ? 2 : 1;
  /// From a real part to its imaginary one.
  INGOT_INLINE std::size_t gap() const { return lanes == 1 ? 1 : count; }
};

INGOT_INLINE void butterfly(Phasors (&x)[2]) {
  const Phasors sum = x[0] + x[1];
  x[1] = x[0] - x[1];
  x[0] = sum;
}

INGOT_INLINE void butterfly(Phasors (&x)[3]) {
  const Phasors sum = x[1] + x[2];
  const Phasors even = x[0] - sum * 0.5F;
  const Phasors odd = ((x[1] - x[2]) * 0.866025404F).turned();
  x[0] = x[0] + sum;
  x[1] = even + odd;
  x[2] = even - odd;
}

INGOT_INLINE void butterfly(Phasors (&x)[4]) {
  const Phasors sums[] = {x[0] + x[2], x[1] + x[3]};
  const Phasors even = x[0] - x[2];
  const Phasors odd = (x[1] - x[3]).turned();
  x[0] = sums[0] + sums[1];
  x[1] = even + odd;
  x[2] = sums[0] - sums[1];
  x[3] = even - odd;
}

INGOT_INLINE void butterfly(Phasors (&x)[5]) {
  // Of one fifth of a turn, and of two.
  constexpr float cosines[] = {0.309016994F, -0.809016994F};
  constexpr float sines[] = {0.951056516F, 0.587785252F};
  const Phasors sums[] = {x[1] + x[4], x[2] + x[3]};
  const Phasors differences[] = {x[1] - x[4], x[2] - x[3]};
  const Phasors even[] = {x[0] + sums[0] * cosines[0] + sums[1] * cosines[1],
                          x[0] + sums[0] * cosines[1] + sums[1] * cosines[0]};
  const Phasors odd[] = {(differences[0] * sines[0] + differences[1] * sines[1]).turned(),
                         (differences[0] * sines[1] - differences[1] * sines[0]).turned()};
  x[0] = x[0] + sums[0] + sums[1];
  x[1] = even[0] + odd[0];
  x[2] = even[1] + odd[1];
  x[3] = even[1] - odd[1];
  x[4] = even[0] - odd[0];
}

/// Splits each of `stride` interleaved transforms into `radix` shorter ones.
struct FftPass {
  const float* from;
  float* to;
  const float* twiddles;
  PointLayout layout;
  std::size_t stride;
};

/// Butterflies of as many neighbouring points as a vector holds.
template <std::size_t radix, class Used>
INGOT_INLINE void load_butterflies(Phasors (&x)[radix], const float* from, PointLayout layout,
                                   Used used) {
  INGOT_UNROLL
  for (std::size_t leg = 0; leg < radix; ++leg) {
    const float* point = from + leg * (layout.count / radix * PointLayout::step);
    x[leg] = {load(point, used), load(point + layout.gap(), used)};
  }
  butterfly(x);
}

/// Vectors run across the transforms, which share their twiddles.
template <std::size_t radix>
INGOT_NOINLINE void fft_pass(const FftPass& given) {
  const FftPass pass = given;
  const std::size_t length = pass.layout.count / radix / pass.stride;
  const std::size_t spacing = pass.stride * PointLayout::step;
  const float* from = pass.from;
  float* to = pass.to;
  for (std::size_t place = 0; place < length; ++place, from += spacing, to += radix * spacing) {
    Phasors twiddles[radix - 1];
    INGOT_UNROLL
    for (std::size_t leg = 0; leg + 1 < radix; ++leg) {
      const float* twiddle = pass.twiddles + 2 * leg * length + place;
      twiddles[leg] = {Floats(twiddle[0]), Floats(twiddle[length])};
    }
    for_each_vector(spacing / PointLayout::step, [&](std::size_t index, auto used) INGOT_LAMBDA {
      Phasors x[radix];
      load_butterflies(x, from + index * PointLayout::step, pass.layout, used);
      if (place != 0) {
        INGOT_UNROLL
        for (std::size_t leg = 1; leg < radix; ++leg) {
          x[leg] = x[leg] * twiddles[leg - 1];
        }
      }
      INGOT_UNROLL
      for (std::size_t leg = 0; leg < radix; ++leg) {
        float* point = to + index * PointLayout::step + leg * spacing;
        store(point, x[leg].real, used);
        store(point + pass.layout.gap(), x[leg].imaginary, used);
      }
    });
  }
}

/// The first pass has one transform, so vectors run along it, and their lanes are stored singly.
template <std::size_t radix>
INGOT_NOINLINE void first_fft_pass(const FftPass& given) {
  const FftPass pass = given;
  const std::size_t length = pass.layout.count / radix;
  for_each_vector(length, [&](std::size_t place, auto used) INGOT_LAMBDA {
    Phasors x[radix];
    load_butterflies(x, pass.from + place, pass.layout, used);
    float parts[2][radix][lanes];
    INGOT_UNROLL
    for (std::size_t leg = 0; leg < radix; ++leg) {
      if (leg != 0) {
        const float* twiddle = pass.twiddles + 2 * (leg - 1) * length + place;
        x[leg] = x[leg] * Phasors{load(twiddle, used), load(twiddle + length, used)};
      }
      store(parts[0][leg], x[leg].real);
      store(parts[1][leg], x[leg].imaginary);
    }
    for (std::size_t lane = 0; lane < lanes && place + lane < length; ++lane) {
      float* point = pass.to + (place + lane) * radix;
      INGOT_UNROLL
      for (std::size_t leg = 0; leg < radix; ++leg) {
        point[leg] = parts[0][leg][lane];
        point[leg + pass.layout.gap()] = parts[1][leg][lane];
      }
    }
  });
}

/// Transforms `points`, with `spare` as the other buffer. Returns the one that holds the result.
inline const float* complex_fft(float* points, float* spare, std::uint32_t count,
                                const float* twiddles) {
  for (std::uint32_t stride = 1; stride < count; std::swap(points, spare)) {
    const std::uint32_t remaining = count / stride;
    const std::uint32_t radix = next_radix(remaining);
    const FftPass pass{points, spare, twiddles, {count}, stride};
    if (lanes > 1 && stride == 1 && radix == 4) {
      first_fft_pass<4>(pass);
    } else if (radix == 4) {
      fft_pass<4>(pass);
    } else if (radix == 2) {
      fft_pass<2>(pass);
    } else if (radix == 3) {
      fft_pass<3>(pass);
    } else {
      fft_pass<5>(pass);
    }
    twiddles += std::size_t{2} * (remaining - remaining / radix);
    stride *= radix;
  }
  return points;
}

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
