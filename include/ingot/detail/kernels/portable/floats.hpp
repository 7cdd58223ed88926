#pragma once

// `Floats` as one float, which defines what each operation does to a lane.
//
// From `clamp` on, and for `opaque`, `is_equal` and `is_smaller`, a vector form must be IEEE 754's
// whatever the user's flags, as in base/ieee.hpp. Under -ffast-math even intrinsics are swapped for
// estimates, or for instructions that treat NaN otherwise, so it names its one instruction.

#include <cmath>
#include <cstdint>

#include "ingot/detail/base/ieee.hpp"
#include "ingot/detail/kernels/isa.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

using Floats = float;
using FloatRegister = float;

INGOT_INLINE Floats load(const float* from) {
  return *from;
}
INGOT_INLINE void store(float* to, Floats value) {
  *to = value;
}

/// The first `count` lanes, from 1 to all of them; the rest are zero.
INGOT_INLINE Floats load(const float* from, std::uint32_t /*count*/) {
  return *from;
}
INGOT_INLINE void store(float* to, Floats value, std::uint32_t /*count*/) {
  *to = value;
}

INGOT_INLINE Floats minimum(Floats a, Floats b) {
  return b < a ? b : a;
}
INGOT_INLINE Floats maximum(Floats a, Floats b) {
  return a < b ? b : a;
}
INGOT_INLINE Floats absolute(Floats x) {
  return std::fabs(x);
}
INGOT_INLINE Floats choose(bool condition, Floats then, Floats otherwise) {
  return condition ? then : otherwise;
}
INGOT_INLINE Floats multiply_add(Floats a, Floats b, Floats c) {
  return a * b + c;
}

/// Unlike `minimum` and `maximum`, this keeps a NaN on every instruction set.
INGOT_INLINE Floats clamp(Floats x, float low, float high) {
  return can_compare(x, x) ? minimum(maximum(x, low), high) : x;
}

INGOT_INLINE Floats divide(Floats a, Floats b) {
  return quotient(a, b);
}

INGOT_INLINE Floats square_root(Floats x) {
  return opaque(std::sqrt(opaque(x)));
}

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
