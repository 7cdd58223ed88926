#pragma once

// The way in and out of the steps that compute in more than 16 bits.

#include <cstdint>

#include "ingot/detail/kernels/portable/long_products.hpp"

namespace ingot::INGOT_DETAIL {

inline bool is_sound(const schema::Widening& widening) {
  return widening.boost() < 32 && widening.shift() >= 1 && widening.shift() <= max_requantise_shift;
}

/// The rounding rule with no zero point and no bounds. Its results are within 2^29 + 1 of zero.
INGOT_INLINE Requantiser16 unbounded_rule(const schema::Widening& widening) {
  Requantiser16 rule({widening.boost(), widening.shift(), 0, 0, 0});
  rule.min = INT32_MIN;
  rule.max = INT32_MAX;
  return rule;
}

inline std::int32_t narrowing_limit(const schema::Narrowing& narrowing) {
  return std::int32_t{1} << 30 >> narrowing.requantise().boost();
}

/// Applies a `schema::Narrowing`.
class Narrower {
 public:
  explicit Narrower(const schema::Narrowing& narrowing)
      : rule_(narrowing.requantise()),
        multiplier_(narrowing.multiplier()),
        most_(narrowing_limit(narrowing)) {}

  template <class Wide, class Integer>
  INGOT_INLINE void store(Wide value, Integer& to) const {
    const auto sum = static_cast<Sum>(bounded<Wide>(value, -most_, most_));
    to = static_cast<Integer>(requantised_sum(sum, multiplier_, rule_));
  }

 private:
  Requantiser16 rule_;
  std::int32_t multiplier_;
  std::int32_t most_;
};

}  // namespace ingot::INGOT_DETAIL
