#pragma once

// The plan that an exported header holds, and the kernels that run it. `ingot export` has verified
// it and knows which variants it takes, so an image links no more than those.

#include <array>
#include <cstddef>
#include <string_view>

#include "ingot/detail/kernels/this_build.hpp"
#include "ingot/detail/run/kernel_list.hpp"

namespace ingot::internal {

/// A string literal seen as bytes. Compilers read a literal far faster than a list of numbers.
class LiteralBytes {
 public:
  template <std::size_t length>
  INGOT_PER_BUILD constexpr explicit LiteralBytes(const char (&literal)[length])
      : literal_(literal), size_(length - 1) {}

  INGOT_PER_BUILD const std::byte* data() const {
    return reinterpret_cast<const std::byte*>(literal_);
  }
  INGOT_PER_BUILD constexpr std::size_t size() const { return size_; }

 private:
  const char* literal_;
  std::size_t size_;
};

/// By its type, an interpreter tells the one plan that it may trust. No two plans share an `Owner`.
template <class Owner>
struct LinkedPlan : LiteralBytes {
  template <std::size_t length>
  INGOT_PER_BUILD constexpr explicit LinkedPlan(const char (&literal)[length])
      : LiteralBytes(literal) {}
};

}  // namespace ingot::internal

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

/// Whether this build has the kernels from which a plan for that target takes its variants.
constexpr bool is_build_for(std::string_view target, std::string_view instruction_set) {
  for (const Type type : {Type::Float32, Type::Int8, Type::Int16}) {
    if (catalogue::index_of_family(type, instruction_set, target) !=
        catalogue::index_of_family(type, INGOT_ISA_NAME, INGOT_BEST_TARGET)) {
      return false;
    }
  }
  return instruction_set == INGOT_ISA_NAME;
}

/// Runs one plan. In a build for another target its steps may take any variant, so all are kept.
template <bool is_own_build, Variants features, class... Uses>
struct LinkedKernels;

template <bool is_own_build, Variants features, schema::Op... kinds, Variants... variants>
struct LinkedKernels<is_own_build, features, Use<kinds, variants>...> {
  static constexpr bool may_fall_back =
      !is_own_build || (has_any(variants, variant::portable) || ...);

  static KernelTable table() {
    static constexpr std::array<KernelEntry, sizeof...(kinds)> entries{
        Use<kinds, (is_own_build ? variants : every_variant)>::entry_to_run()...};
    return entries;
  }

  INGOT_INLINE static const internal::Runner& runner() {
    return RunnerOf<LinkedKernels, features>::runner;
  }
  static const char* instruction_set() { return INGOT_ISA_NAME; }
};

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
