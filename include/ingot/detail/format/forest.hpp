#pragma once

// Reading the tables of a TreeEnsemble step.

#include <cstdint>
#include <type_traits>

#include "ingot/detail/base/ieee.hpp"
#include "ingot/detail/format/schema.hpp"

namespace ingot::INGOT_DETAIL {

/// How a feature can compare with a threshold. A branch's rule is the set that takes its true side.
struct Outcome {
  static constexpr std::uint8_t below = 1;
  static constexpr std::uint8_t same = 2;
  static constexpr std::uint8_t above = 4;
  static constexpr std::uint8_t missing = 8;
  /// Those that a rule takes, below its feature's number.
  static constexpr std::uint32_t bits = 4;
};

/// An integer that orders as the number does, with both zeros alike.
template <class T>
INGOT_INLINE std::make_signed_t<BitsOf<T> > ordered_key(T x) {
  const auto magnitude = static_cast<std::make_signed_t<BitsOf<T> > >(magnitude_bits(x));
  return (same_bits<BitsOf<T> >(x) & sign_bit<T>) != 0 ? -magnitude : magnitude;
}

/// The numbers of a `schema::Indices`, whichever their width.
class IndexList {
 public:
  INGOT_NOINLINE explicit IndexList(const schema::Indices& indices) {
    if (const auto* narrow = indices.narrow(); narrow != nullptr) {
      narrow_ = narrow->data();
      size_ = narrow->size();
    } else if (const auto* wide = indices.wide(); wide != nullptr) {
      wide_ = wide->data();
      size_ = wide->size();
    }
  }

  std::uint32_t size() const { return size_; }
  INGOT_INLINE std::uint32_t operator[](std::uint32_t index) const {
    return narrow_ != nullptr ? narrow_[index] : wide_[index];
  }

 private:
  const std::uint16_t* narrow_ = nullptr;
  const std::uint32_t* wide_ = nullptr;
  std::uint32_t size_ = 0;
};

/// The shape of the trees, without their thresholds and weights.
struct ForestLinks {
  explicit ForestLinks(const schema::Forest& forest)
      : roots(*forest.roots()), branches(*forest.branches()), terms(*forest.terms()) {}

  IndexList roots;
  IndexList branches;
  IndexList terms;

  /// Every link leads onward, so every walk ends. One past the terms is a leaf that has none.
  bool is_sound(std::uint32_t branch_count, std::uint32_t features, std::uint32_t targets) const {
    if (branches.size() != 3 * branch_count) {
      return false;
    }
    for (std::uint32_t branch = 0; branch < branch_count; ++branch) {
      if (branches[3 * branch] >> Outcome::bits >= features || branches[3 * branch + 1] <= branch ||
          branches[3 * branch + 2] <= branch) {
        return false;
      }
    }
    for (std::uint32_t term = 0; term < terms.size(); ++term) {
      if (terms[term] / 2 >= targets) {
        return false;
      }
    }
    return true;
  }
};

}  // namespace ingot::INGOT_DETAIL
