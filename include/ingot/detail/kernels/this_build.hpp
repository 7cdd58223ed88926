#pragma once

// The families whose kernels this translation unit has.

#include <cstdint>
#include <tuple>
#include <type_traits>

#include "ingot/detail/catalogue/families.hpp"
#include "ingot/detail/kernels/isa.hpp"
#include "ingot/detail/kernels/pruning.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

using catalogue::AnyFamily;
using catalogue::AnyFloat;
using catalogue::AnyHalf;
using catalogue::AnyInt16;
using catalogue::AnyInt8;

template <Type type>
using FamilyOf =
    std::tuple_element_t<catalogue::index_of_family(type, INGOT_ISA_NAME, INGOT_BEST_TARGET),
                         catalogue::Descriptions>;

using FloatFamily = FamilyOf<Type::Float32>;
using Int8Family = FamilyOf<Type::Int8>;
using Int16Family = FamilyOf<Type::Int16>;
#if defined(INGOT_FP16)
using HalfFamily = FamilyOf<Type::Float16>;
#else
using HalfFamily = catalogue::EmulatedHalf;
#endif

/// For elements of `float` or `Half`.
template <class T>
using FamilyFor = std::conditional_t<std::is_same_v<T, float>, FloatFamily, HalfFamily>;

/// Floats in a vector.
inline constexpr std::uint32_t lanes = FloatFamily::lanes();

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
