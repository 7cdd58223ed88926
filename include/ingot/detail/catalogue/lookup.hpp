#pragma once

// The list of families as values, for a program that learns its target only when it runs.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <tuple>

#include "ingot/detail/catalogue/families.hpp"

namespace ingot::INGOT_DETAIL::catalogue {

struct Family {
  std::string_view name;
  Cores cores;
  Type type;
  std::uint32_t lanes;
  /// Whether it packs the weights of that kind of step.
  bool (*packs)(schema::Op kind);
  /// True of any step that it does not pack.
  bool (*accepts)(const schema::Step& step);
  Tiling (*tiling)(const Layer& layer, const Target& target, Preferences preferences);
  /// Of one call for so many output rows.
  double (*cycles)(const Layer& layer, const Target& target, const Tiling& tiling,
                   std::int64_t rows);
};

template <class Description, class... Parameters>
constexpr Family family_of(Kinds<Parameters...> /*steps*/) {
  return {
      Description::name,
      Description::cores,
      Description::type,
      Description::lanes(),
      [](schema::Op kind) { return ((kind == schema::OpTraits<Parameters>::enum_value) || ...); },
      [](const schema::Step& step) {
        return ((step.op_type() != schema::OpTraits<Parameters>::enum_value ||
                 Description::accepts(parameters_of<Parameters>(step), step)) &&
                ...);
      },
      &Description::tiling,
      &Description::cycles};
}

template <class... Description>
constexpr auto families_of(const std::tuple<Description...>* /*list*/) {
  return std::array{family_of<Description>(typename Description::Steps())...};
}

inline constexpr auto families = families_of(static_cast<const Descriptions*>(nullptr));

/// The family that computes in that type, in a build of that instruction set for that target. Null
/// if there is none.
constexpr const Family* find_family(Type type, std::string_view instruction_set,
                                    const Target& target) {
  const std::size_t index = index_of_family(type, instruction_set, target.name);
  return index == families.size() ? nullptr : &families[index];
}

/// For a type that the target computes in, as all do in Float32, Int8 and Int16.
constexpr const Family& family_for(Type type, const Target& target) {
  return *find_family(type, target.instruction_set, target);
}

inline bool has_packed_weights(const schema::Step& step) {
  return std::any_of(families.begin(), families.end(),
                     [&](const Family& family) { return family.packs(step.op_type()); });
}

/// Whether a verified step runs on a tuned kernel, if there is one, in such a build.
inline bool is_tuned(const schema::Step& step, std::string_view instruction_set,
                     const Target& target) {
  return std::all_of(families.begin(), families.end(), [&](const Family& family) {
    const Family* own = find_family(family.type, instruction_set, target);
    return !family.packs(step.op_type()) || (own != nullptr && own->accepts(step));
  });
}

}  // namespace ingot::INGOT_DETAIL::catalogue
