#pragma once

// What tuned.hpp falls back on. Two more serve `float` and `Half` alike: `gemm` in
// simd/gemm_tile.hpp, and `depthwise` in simd/depthwise.hpp.

#include <cstddef>
#include <cstdint>

#include "ingot/detail/kernels/portable/int16_conv.hpp"
#include "ingot/detail/kernels/portable/int8_conv.hpp"
#include "ingot/detail/kernels/portable/one_lane.hpp"
#include "ingot/detail/kernels/portable/runs.hpp"
#include "ingot/detail/kernels/this_build.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

// The family has accepted the step.

inline void convolve(AnyFamily /*family*/, const Int8Convolution& job, Range rows) {
  convolve_portably(job, rows);
}

inline void convolve_depthwise(AnyFamily /*family*/, const Int8Convolution& job, Range rows) {
  depthwise_portably(job, rows);
}

inline void convolve(AnyFamily /*family*/, const Int16Convolution& job, Range rows) {
  convolve_portably(job, rows);
}

inline void convolve_depthwise(AnyFamily /*family*/, const Int16Convolution& job, Range rows) {
  depthwise_portably(job, rows);
}

// Each of these may do the leading part of a plain loop's work, and returns how many elements that
// was. The loop, in the file that calls it, defines the results.

INGOT_INLINE std::size_t interleave_vectors(AnyFamily /*family*/, const float* /*from*/,
                                            std::size_t /*plane_stride*/, std::size_t /*planes*/,
                                            std::size_t /*pixels*/, float* /*to*/) {
  return 0;
}

template <class Integer>
INGOT_INLINE std::size_t quantise_vectors(AnyFamily /*family*/, const float* /*input*/,
                                          std::size_t /*count*/, float /*scale*/,
                                          std::int32_t /*zero_point*/, Integer* /*output*/) {
  return 0;
}

INGOT_INLINE std::size_t quantise_colours(AnyFamily /*family*/, const float* /*red*/,
                                          const float* /*green*/, const float* /*blue*/,
                                          std::size_t /*count*/, float /*scale*/,
                                          std::int32_t /*zero_point*/, std::int8_t* /*output*/) {
  return 0;
}

template <class Integer>
INGOT_INLINE std::size_t dequantise_vectors(AnyFamily /*family*/, const Integer* /*input*/,
                                            std::size_t /*count*/, float /*scale*/,
                                            std::int32_t /*zero_point*/, float* /*output*/) {
  return 0;
}

INGOT_INLINE std::size_t look_up_vectors(AnyFamily /*family*/, const std::uint8_t* /*entries*/,
                                         const std::uint8_t* /*input*/, std::size_t /*count*/,
                                         std::uint8_t* /*output*/) {
  return 0;
}

template <class Input, class Output>
INGOT_INLINE std::size_t interpolate_vectors(AnyFamily /*family*/,
                                             const schema::Int16Lookup& /*table*/,
                                             const Input* /*input*/, std::size_t /*count*/,
                                             Output* /*output*/) {
  return 0;
}

INGOT_INLINE std::size_t add_weighted_vectors(AnyFamily /*family*/, const std::int8_t* /*from*/,
                                              std::size_t /*count*/, Sum /*weight*/,
                                              Sum /*correction*/, Sum* /*sums*/) {
  return 0;
}

/// Adds each channel of every pixel of row `y` to its sum.
INGOT_INLINE std::size_t add_pixel_vectors(AnyFamily /*family*/, const Image& /*input*/,
                                           std::uint32_t /*y*/, Sum* /*sums*/) {
  return 0;
}

INGOT_INLINE std::size_t requantise_sum_vectors(AnyFamily /*family*/, const Sum* /*sums*/,
                                                std::size_t /*count*/, std::int32_t /*multiplier*/,
                                                const schema::Requantise& /*rule*/,
                                                std::int8_t* /*output*/) {
  return 0;
}

/// `sums_at(widen, index)` gives the sums from that index on, as a vector of the kernel's choosing.
/// It reads its inputs with `widen(first, index, step)`, where a step of 0 repeats the first byte.
template <class SumsAt>
INGOT_INLINE std::size_t combine_vectors(AnyFamily /*family*/, std::size_t /*count*/,
                                         const schema::Requantise& /*rule*/,
                                         std::int32_t /*multiplier*/, std::int8_t* /*output*/,
                                         SumsAt /*sums_at*/) {
  return 0;
}

/// The same where no step is 0.
template <class SumsAt>
INGOT_INLINE std::size_t combine_whole_vectors(AnyFamily /*family*/, std::size_t /*count*/,
                                               const schema::Requantise& /*rule*/,
                                               std::int32_t /*multiplier*/, std::int8_t* /*output*/,
                                               SumsAt /*sums_at*/) {
  return 0;
}

/// Returns whether it has computed the runs of an Add.
INGOT_INLINE bool add_runs(AnyFamily /*family*/, const Runs& /*runs*/,
                           const schema::Int8Binary& /*add*/) {
  return false;
}

/// Returns the pixels of row `y` that it has computed.
INGOT_INLINE Range pool_largest_vectors(AnyFamily /*family*/, const Image& /*input*/,
                                        const Image& /*output*/, const schema::Window& /*window*/,
                                        std::uint32_t /*y*/) {
  return {};
}

/// The same for Int16.
INGOT_INLINE Range pool_largest_int16_vectors(AnyFamily /*family*/, const Image& /*input*/,
                                              const Image& /*output*/,
                                              const schema::Window& /*window*/,
                                              std::uint32_t /*y*/) {
  return {};
}

/// Returns whether it has computed row `y`.
INGOT_INLINE bool blend_vectors(AnyFamily /*family*/, const Image& /*input*/,
                                const Image& /*output*/, const schema::Int8Resize& /*resize*/,
                                std::uint32_t /*y*/) {
  return false;
}

/// Names the lanes in which the Int16 steps compute.
OneLane integer_lanes(AnyFamily family);

/// Calls `kernel` with runs that cover the same bytes, and may be longer.
template <class Kernel>
INGOT_INLINE void with_long_runs(AnyFamily /*family*/, const Runs& runs, Kernel kernel) {
  kernel(runs);
}

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
