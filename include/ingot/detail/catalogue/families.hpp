#pragma once

// The one list of kernel families. The compiler packs by it, the interpreter dispatches by it, and
// tests and benchmarks go through it.

#include <cstddef>
#include <string_view>
#include <tuple>

#include "ingot/detail/catalogue/avx2_int8.hpp"
#include "ingot/detail/catalogue/dot_product_int8.hpp"
#include "ingot/detail/catalogue/dsp_int8.hpp"
#include "ingot/detail/catalogue/float_gemm.hpp"
#include "ingot/detail/catalogue/half_gemm.hpp"
#include "ingot/detail/catalogue/helium_int8.hpp"
#include "ingot/detail/catalogue/int16_family.hpp"
#include "ingot/detail/catalogue/portable_int8.hpp"
#include "ingot/detail/catalogue/thumb_int8.hpp"
#include "ingot/detail/catalogue/tuned_int16.hpp"

namespace ingot::INGOT_DETAIL::catalogue {

// clang-format off
/// A family for one core goes before the one for all cores of its instruction set.
using Descriptions = std::tuple<
    ScalarFloat,
    Sse2Float,
    Avx2Float,
    Avx512Float,
    Armv7Float,
    Aarch64Float,

    Aarch64Half,

    PortableInt8,
    Sse2Int8,
    Avx2Int8,
    Avx512Int8,
    Avx512VnniInt8,
    Armv7Int8,
    Aarch64Int8,
    Aarch64SdotInt8,
    ThumbInt8,
    DspInt8,
    HeliumInt8,

    PortableInt16,
    Sse2Int16,
    Avx2Int16,
    Avx512Int16,
    Armv7Int16,
    Aarch64Int16,
    Aarch64SdotInt16,
    ThumbInt16,
    DspInt16,
    HeliumInt16>;
// clang-format on

template <class... Description>
constexpr std::size_t index_of_family(const std::tuple<Description...>* /*list*/, Type type,
                                      std::string_view instruction_set, std::string_view target) {
  constexpr Type types[] = {Description::type...};
  constexpr Cores cores[] = {Description::cores...};
  for (; !instruction_set.empty(); instruction_set = base_of(instruction_set)) {
    for (std::size_t index = 0; index < sizeof...(Description); ++index) {
      if (types[index] == type && cores[index].instruction_set == instruction_set &&
          (cores[index].target.empty() || cores[index].target == target)) {
        return index;
      }
    }
  }
  return sizeof...(Description);
}

/// Of the first family of that type that suits the target with that instruction set, or else with
/// its base, and so on. The size of the list if there is none.
constexpr std::size_t index_of_family(Type type, std::string_view instruction_set,
                                      std::string_view target) {
  return index_of_family(static_cast<const Descriptions*>(nullptr), type, instruction_set, target);
}

}  // namespace ingot::INGOT_DETAIL::catalogue
