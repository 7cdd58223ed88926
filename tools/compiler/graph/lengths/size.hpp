#pragma once

#include <cstdint>
#include <optional>

#include "compiler/graph/lengths/symbols.hpp"

namespace ingot::compiler {

using detail::schema::LengthCheck;

/// An Int64 of rank 0, such as a length or an offset, which may depend on the data. Arithmetic
/// leaves out what can be proved.
class Size {
 public:
  /// Of one element, of any type.
  explicit Size(Value x);
  Size(Builder& builder, std::int64_t number);

  Value value() const { return value_; }
  Size like(std::int64_t number) const { return {value_.builder(), number}; }
  std::optional<std::int64_t> known() const;
  Form form() const;
  Extremes extremes() const;
  /// The least of `limit` and of what it can be, but not below 0.
  std::int64_t at_most(std::int64_t limit) const;

 private:
  Value value_;
};

Size operator+(Size a, Size b);
Size operator-(Size a, Size b);
Size operator*(Size a, Size b);
/// Rounds towards zero.
Size operator/(Size a, std::int64_t divisor);
inline Size operator+(Size a, std::int64_t b) {
  return a + a.like(b);
}
inline Size operator*(Size a, std::int64_t b) {
  return a * a.like(b);
}
Size smaller(Size a, Size b);
Size larger(Size a, Size b);
/// The condition is a Bool of rank 0.
Size either_size(Value condition, Size then, Size otherwise);

// Each of these gives a count. A run that computes it fails if the condition does not hold, unless
// a guard is false, under which the count is 0.

/// The length is from 0 to `bound`.
Size checked(Size length, std::int64_t bound, LengthCheck check = LengthCheck::Bound);
/// `holds` is true too. Nothing is proved of the result, so whatever uses it keeps the check.
Value required(Value holds, Size length, std::int64_t bound);
/// The two are equal.
Size matched(Size a, Size b);
/// Has no condition; for the count of indices, which must not fail a run that ignores them.
Value unless_guarded(Value count);

}  // namespace ingot::compiler
