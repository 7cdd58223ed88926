#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>

#include "ingot/detail/base/elements.hpp"
#include "ingot/detail/kernels/pruning.hpp"
#include "ingot/detail/kernels/simd/groups.hpp"
#include "ingot/detail/kernels/simd/math.hpp"

namespace ingot::INGOT_DETAIL {

inline bool is_comparison(schema::BinaryFunction function) {
  return function >= schema::BinaryFunction::Equal &&
         function <= schema::BinaryFunction::LessOrEqual;
}

inline bool takes(schema::BinaryFunction function, Type type) {
  const bool is_bitwise =
      function >= schema::BinaryFunction::And && function <= schema::BinaryFunction::ShiftRight;
  return function <= schema::BinaryFunction::MAX &&
         (type == Type::Float32 ? !is_bitwise : !is_float(type));
}

inline std::uint64_t integer_power(std::int64_t base, std::int64_t exponent) {
  if (exponent < 0 && base != 1 && base != -1) {
    return 0;
  }
  std::uint64_t result = 1;
  auto square = static_cast<std::uint64_t>(base);
  for (auto bits = static_cast<std::uint64_t>(exponent); bits != 0; bits >>= 1U) {
    result *= (bits & 1U) != 0 ? square : 1;
    square *= square;
  }
  return result;
}

inline std::uint64_t integer_division(schema::BinaryFunction function, std::int64_t a,
                                      std::int64_t b, Type type) {
  const bool wants_quotient = function == schema::BinaryFunction::Divide;
  const auto top = static_cast<std::uint64_t>(a);
  const auto bottom = static_cast<std::uint64_t>(b);
  if (b == 0) {
    return 0;
  }
  if (type == Type::UInt64) {
    return wants_quotient ? top / bottom : top % bottom;
  }
  if (b == -1) {
    return wants_quotient ? 0 - top : 0;
  }
  const std::int64_t rest = a % b;
  const bool flips =
      function == schema::BinaryFunction::Modulo && rest != 0 && (rest < 0) != (b < 0);
  return static_cast<std::uint64_t>(wants_quotient ? a / b : rest + (flips ? b : 0));
}

/// The result's bits, in two's complement.
inline std::uint64_t combine_integers(schema::BinaryFunction function, std::int64_t a,
                                      std::int64_t b, Type type) {
  using Function = schema::BinaryFunction;
  const auto left = static_cast<std::uint64_t>(a);
  const auto right = static_cast<std::uint64_t>(b);
  switch (function) {
    case Function::Add:
      return left + right;
    case Function::Subtract:
      return left - right;
    case Function::Multiply:
      return left * right;
    case Function::Minimum:
      return is_less(b, a, type) ? right : left;
    case Function::Maximum:
      return is_less(a, b, type) ? right : left;
    case Function::Power:
      return integer_power(a, b);
    case Function::PRelu:
      return is_less(a, 0, type) ? left * right : left;
    case Function::And:
      return left & right;
    case Function::Or:
      return left | right;
    case Function::Xor:
      return left ^ right;
    case Function::ShiftLeft:
      return right < 64 ? left << right : 0;
    case Function::ShiftRight:
      return right < 64 ? left >> right : 0;
    case Function::Equal:
      return static_cast<std::uint64_t>(a == b);
    case Function::Less:
      return static_cast<std::uint64_t>(is_less(a, b, type));
    case Function::LessOrEqual:
      return static_cast<std::uint64_t>(!is_less(b, a, type));
    default:
      return integer_division(function, a, b, type);
  }
}

inline namespace INGOT_ISA {

/// A comparison gives 0 or 1.
template <class T>
T combine(schema::BinaryFunction function, T a, T b) {
  using Function = schema::BinaryFunction;
  switch (function) {
    case Function::Add:
      return a + b;
    case Function::Subtract:
      return a - b;
    case Function::Multiply:
      return a * b;
    case Function::Divide:
      return quotient(a, b);
    case Function::Minimum:
      return is_smaller(a, b) || is_nan(a) ? a : b;
    case Function::Maximum:
      return is_smaller(b, a) || is_nan(a) ? a : b;
    case Function::Power:
      return static_cast<T>(std::pow(static_cast<Real<T>>(a), static_cast<Real<T>>(b)));
    case Function::PRelu:
      return a < 0 ? a * b : a;
    case Function::Equal:
      return static_cast<T>(is_equal(a, b));
    case Function::Less:
      return static_cast<T>(is_smaller(a, b));
    case Function::LessOrEqual:
      return static_cast<T>(is_at_most(a, b));
    default: {
      const T rest = std::fmod(a, b);
      return function == Function::Modulo && rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
    }
  }
}

// These take two elements of one type; `to` has that type too, or is Bool for a comparison.

inline void combine_stored_integers(schema::BinaryFunction function, Type type, const std::byte* a,
                                    const std::byte* b, std::byte* to) {
  const std::uint64_t bits =
      combine_integers(function, read_integer(a, type), read_integer(b, type), type);
  write_integer(to, is_comparison(function) ? Type::Bool : type, static_cast<std::int64_t>(bits));
}

inline void combine_stored_floats(schema::BinaryFunction function, const std::byte* a,
                                  const std::byte* b, std::byte* to) {
  const float result = combine(function, read_as<float>(a), read_as<float>(b));
  is_comparison(function) ? write_as(to, static_cast<std::uint8_t>(result)) : write_as(to, result);
}

template <Variants variants = every_variant>
void combine_elements(schema::BinaryFunction function, Type type, const std::byte* a,
                      const std::byte* b, std::byte* to) {
  with_function<variants>(
      function, type, [&](auto known) { combine_stored_floats(known, a, b, to); },
      [&](auto known) { combine_stored_integers(known, type, a, b, to); });
}

template <class Function>
INGOT_NOINLINE void zip_floats(const Runs& runs, Function function) {
  const Strided left = runs.inputs[0];
  const Strided right = runs.inputs[1];
  const Strided to = runs.output;
  const std::size_t length = runs.length;
  const auto walk = [&](auto read_left, auto read_right) INGOT_LAMBDA {
    for (std::size_t run = 0, count = runs.count; run < count; ++run) {
      const float* a = left.run<float>(run);
      const float* b = right.run<float>(run);
      auto* output = to.run<float>(run);
      for_each_vector(length, [&](std::size_t index, auto used) INGOT_LAMBDA {
        store(output + index, function(read_left(a, index, used), read_right(b, index, used)),
              used);
      });
    }
  };
  const auto varying = [](const float* run, std::size_t index, auto used)
                           INGOT_LAMBDA { return load(run + index, used); };
  const auto fixed = [](const float* run, std::size_t /*index*/, auto /*used*/)
                         INGOT_LAMBDA { return Floats(*run); };
  if (left.element_step == 0 && length != 1) {
    walk(fixed, varying);
  } else if (right.element_step == 0) {
    walk(varying, fixed);
  } else {
    walk(varying, varying);
  }
}

template <class Comparison>
bool compare_floats(const Runs& runs, Comparison holds) {
  if (is_worth_grouping(runs)) {
    // NaN is told by bits that never were floats, since `is_nan` would keep this from vectorising.
    map_elements<std::uint8_t, std::int32_t, std::int32_t>(runs, [=](std::int32_t a,
                                                                     std::int32_t b) {
      constexpr auto largest = static_cast<std::int32_t>(infinity_bits<float>);
      const bool are_numbers = !may_ignore_nan || std::max(a & INT32_MAX, b & INT32_MAX) <= largest;
      const bool result = holds(same_bits<float>(a), same_bits<float>(b));
      return are_numbers && result;
    });
  }
  return is_worth_grouping(runs);
}

/// Returns false, having done nothing, for a function or broadcast that has no vector form.
inline bool binary_floats(const Runs& runs, schema::BinaryFunction function) {
  using Function = schema::BinaryFunction;
  if (runs.inputs[0].element_step == 0 && runs.inputs[1].element_step == 0) {
    return false;
  }
  switch (function) {
    case Function::Add:
      zip_floats(runs, [](Floats a, Floats b) { return a + b; });
      return true;
    case Function::Subtract:
      zip_floats(runs, [](Floats a, Floats b) { return a - b; });
      return true;
    case Function::Multiply:
      zip_floats(runs, [](Floats a, Floats b) { return a * b; });
      return true;
    case Function::Divide:
      zip_floats(runs, [](Floats a, Floats b) { return divide(a, b); });
      return true;
    case Function::Minimum:
      zip_floats(runs, [](Floats a, Floats b) { return least_or_nan(a, b); });
      return true;
    case Function::Maximum:
      zip_floats(runs, [](Floats a, Floats b) { return greatest_or_nan(a, b); });
      return true;
    case Function::PRelu:
      zip_floats(runs, [](Floats a, Floats b) { return parametric_relu(a, b); });
      return true;
    case Function::Equal:
      return compare_floats(runs, [](float a, float b) { return a == b; });
    case Function::Less:
      return compare_floats(runs, [](float a, float b) { return a < b; });
    case Function::LessOrEqual:
      return compare_floats(runs, [](float a, float b) { return a <= b; });
    default:
      return false;
  }
}

/// As `binary_floats`, for masks, indices and the Int32 sums of a dynamically quantised layer.
inline bool binary_integers(const Runs& runs, schema::BinaryFunction function) {
  using Function = schema::BinaryFunction;
  using Word = std::uint32_t;
  using Byte = std::uint8_t;
  const Type type = runs.inputs[0].type;
  if (!is_worth_grouping(runs)) {
    return false;
  }
  if (type == Type::Int32 && function == Function::Add) {
    map_elements<Word, Word, Word>(runs, [](Word a, Word b) { return a + b; });
  } else if (type == Type::Int32 && function == Function::Subtract) {
    map_elements<Word, Word, Word>(runs, [](Word a, Word b) { return a - b; });
  } else if (type == Type::Int32 && function == Function::Multiply) {
    map_elements<Word, Word, Word>(runs, [](Word a, Word b) { return a * b; });
  } else if (type == Type::Int32 && function == Function::Equal) {
    map_elements<Byte, Word, Word>(runs, [](Word a, Word b) { return a == b; });
  } else if (type == Type::Int64 && function == Function::Equal) {
    map_elements<Byte, std::int64_t, std::int64_t>(runs, [](auto a, auto b) { return a == b; });
  } else if (type == Type::Bool && function == Function::And) {
    map_elements<Byte, Byte, Byte>(runs, [](Byte a, Byte b) { return std::min(a, b) != 0; });
  } else {
    return false;
  }
  return true;
}

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
