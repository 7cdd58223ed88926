#pragma once

// How a kernel leaves out the variants that its plan does not take. Given `every_variant`, each of
// these is the plain code that it stands for.

#include <type_traits>

#include "ingot/detail/catalogue/variants.hpp"
#include "ingot/detail/config/attributes.hpp"
#include "ingot/type.hpp"

namespace ingot::INGOT_DETAIL {

/// A family, for a kernel that can be pruned to deduce the variants from. Others take its bases.
template <class Family, Variants variants>
struct Pruned : Family {};

/// Those that matter to a kernel, so that plans which agree on them share its code.
constexpr Variants only_of(Variants set, Variants that_matter) {
  return set == every_variant ? set : set & that_matter;
}

/// A condition that holds only for a step with one of the variants `if_true`, and fails only for a
/// step with one of `if_false`. It is a constant where the set lacks either.
template <Variants set, Variants if_true, Variants if_false = every_variant>
INGOT_INLINE constexpr bool chooses(bool condition) {
  return has_any(set, if_true) && (!has_any(set, if_false) || condition);
}

/// Whether a step's function, pooling or cell is one of those wanted. The set has no other variants
/// in the bits that such values take.
template <Variants set, auto... wanted, class Enum>
INGOT_INLINE constexpr bool is_one_of(Enum value) {
  constexpr Variants all = (variant::of(Enum::MAX) << 1U) - 1;
  constexpr Variants those = (variant::of(wanted) | ...);
  return chooses<set, those, all & ~those>(((value == wanted) || ...));
}

/// Inlines all that `body` calls, so that the constant reaches every `switch` on it.
template <auto value, class Body>
__attribute__((flatten)) void call_with_constant(const Body& body) {
  body(std::integral_constant<decltype(value), value>());
}

/// Calls `body(value)`, which is compiled by itself for each value whose `variant::of` is in the
/// set.
template <Variants set, class Enum, class Body>
INGOT_INLINE void with_constant([[maybe_unused]] Enum value, [[maybe_unused]] const Body& body) {
  if constexpr (set == every_variant) {
    body(value);
  } else if constexpr (set != 0) {
    constexpr auto first = static_cast<Enum>(__builtin_ctzll(set));
    constexpr Variants others = set & (set - 1);
    if (others == 0 || value == first) {
      call_with_constant<first>(body);
    } else {
      with_constant<others>(value, body);
    }
  }
}

/// The same for a function that has one form for Float32 and another for integers.
template <Variants set, class Function, class OfFloats, class OfIntegers>
INGOT_INLINE void with_function(Function function, Type type, const OfFloats& of_floats,
                                const OfIntegers& of_integers) {
  constexpr Variants floats = variant::first_choices(set);
  constexpr Variants integers = variant::second_choices(set);
  if (floats != 0 && (integers == 0 || type == Type::Float32)) {
    with_constant<floats>(function, of_floats);
  } else {
    with_constant<integers>(function, of_integers);
  }
}

}  // namespace ingot::INGOT_DETAIL
