#include "compiler/graph/lengths/size.hpp"

#include <algorithm>

#include "compiler/graph/expressions.hpp"
#include "compiler/limits.hpp"
#include "compiler/refusal.hpp"

namespace ingot::compiler {
namespace {

/// One of the operands, if the result is proved to equal it.
Size simplified(Value result, Size a, Size b) {
  const Size size(result);
  if (size.known()) {
    return size;
  }
  return size.form() == a.form() ? a : (size.form() == b.form() ? b : size);
}

Size combine(BinaryFunction function, Size a, Size b) {
  return simplified(binary(function, a.value(), b.value()), a, b);
}

Value add_length(Value length, std::int64_t bound, LengthCheck check) {
  return length.builder().add(op::Length{bound, check}, {unless_guarded(length)});
}

}  // namespace

Size::Size(Value x) {
  if (x.count() != 1) {
    refuse("one value is needed, but shape {} came", to_string(x.shape()));
  }
  value_ = x.builder().symbols().proved(convert(reshape(x, {}), Type::Int64));
}

Size::Size(Builder& builder, std::int64_t number) : value_(builder.constant({}, Shape{number})) {}

std::optional<std::int64_t> Size::known() const {
  return value_.is_constant() ? std::optional(value_.integers().front()) : std::nullopt;
}

Form Size::form() const {
  return value_.builder().symbols().form_of(value_).value();
}

Extremes Size::extremes() const {
  return value_.builder().symbols().extremes_of(form());
}

std::int64_t Size::at_most(std::int64_t limit) const {
  return static_cast<std::int64_t>(std::clamp(extremes().most, 0.0, static_cast<double>(limit)));
}

Size operator+(Size a, Size b) {
  return combine(BinaryFunction::Add, a, b);
}

Size operator-(Size a, Size b) {
  return combine(BinaryFunction::Subtract, a, b);
}

Size operator*(Size a, Size b) {
  return combine(BinaryFunction::Multiply, a, b);
}

Size operator/(Size a, std::int64_t divisor) {
  return combine(BinaryFunction::Divide, a, a.like(divisor));
}

Size smaller(Size a, Size b) {
  return combine(BinaryFunction::Minimum, a, b);
}

Size larger(Size a, Size b) {
  return combine(BinaryFunction::Maximum, a, b);
}

Size either_size(Value condition, Size then, Size otherwise) {
  return simplified(select(condition, then.value(), otherwise.value()), then, otherwise);
}

Value unless_guarded(Value count) {
  const Value guard = count.builder().guard();
  return guard ? select(guard, count, scalar_like(count, 0)) : count;
}

Size checked(Size length, std::int64_t bound, LengthCheck check) {
  Builder& builder = length.value().builder();
  const Extremes range = length.extremes();
  const bool is_cut = range.most > static_cast<double>(bound);
  if (range.least >= 0 && !is_cut && (length.known() || !builder.is_guarded())) {
    return length;
  }
  if (length.known()) {
    refuse("a length of {} lies outside 0 to {}", *length.known(), bound);
  }
  const Value count = add_length(length.value(), bound, check);
  if (!count.is_constant()) {
    Symbols& symbols = builder.symbols();
    symbols.define(count,
                   is_cut ? symbols.unknown({0, static_cast<double>(bound)}) : length.form());
  }
  return Size(count);
}

Value required(Value holds, Size length, std::int64_t bound) {
  holds = holds.builder().symbols().proved(holds);
  if (holds.is_constant() && holds.integers().front() != 0) {
    return unless_guarded(checked(length, bound).value());
  }
  if (holds.is_constant() && !holds.builder().is_guarded()) {
    refuse("a length that depends on the data can never fit the shape beside it");
  }
  return add_length(select(holds, length.value(), length.like(-1).value()), bound,
                    LengthCheck::Match);
}

Size matched(Size a, Size b) {
  if (a.form() == b.form()) {
    return a;
  }
  if (a.known()) {
    std::swap(a, b);
  }
  const Value count = required(binary(BinaryFunction::Equal, a.value(), b.value()), a,
                               b.at_most(a.at_most(limits::extent)));
  if (!count.is_constant()) {
    count.builder().symbols().define(count, a.form());
  }
  return Size(count);
}

}  // namespace ingot::compiler
