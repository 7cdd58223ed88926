#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>

#include "steps/rig.hpp"

namespace ingot::testing {
namespace {

TEST_CASE("unary functions") {
  using Function = schema::UnaryFunction;
  struct Case {
    Function function;
    double (*reference)(double);
    double low = -12;
    double high = 12;
  };
  static constexpr float alpha = 0.25F;
  static constexpr float beta = 0.75F;
  const Case cases[] = {
      {Function::Identity, [](double x) { return x; }},
      {Function::Abs, [](double x) { return std::fabs(x); }},
      {Function::Negate, [](double x) { return -x; }},
      {Function::Clamp, [](double x) { return std::clamp<double>(x, alpha, beta); }, -1, 2},
      {Function::LeakyRelu, [](double x) { return x < 0 ? alpha * x : x; }},
      {Function::HardSigmoid, [](double x) { return std::clamp(alpha * x + beta, 0.0, 1.0); }},
      {Function::HardSwish, [](double x) { return x * std::clamp(x + 3, 0.0, 6.0) / 6; }},
      {Function::Sigmoid, logistic},
      {Function::Sigmoid, logistic, -200, 200},
      {Function::Swish, [](double x) { return x * logistic(x); }},
      {Function::Gelu, [](double x) { return x * std::erfc(-x / std::sqrt(2.0)) / 2; }},
      {Function::Tanh, [](double x) { return std::tanh(x); }, -1, 1},
      {Function::Tanh, [](double x) { return std::tanh(x); }, -100, 100},
      {Function::Exp, [](double x) { return std::exp(x); }, -100, 88},
      {Function::Erf, [](double x) { return std::erf(x); }, -4, 4},
      {Function::Sqrt, [](double x) { return std::sqrt(x); }},
      {Function::Reciprocal, [](double x) { return 1 / x; }},
      {Function::Round, [](double x) { return std::nearbyint(x); }},
      {Function::Log, [](double x) { return std::log(x); }, 0.001},
  };
  Dice dice;
  for (const Case& one : cases) {
    for (const std::uint32_t channels : {1U, 3U, 16U, 37U}) {
      INFO(std::string(schema::EnumNameUnaryFunction(one.function)), " of ", channels);
      const Grid<float> input = dice.grid(4, 5, channels, one.low, one.high);
      Rig rig;
      rig.tolerance = 1e-6F;
      rig.input(input, channels == 37 ? 2 : 0);
      rig.expect(Grid<float>(input).fill(
          [&](auto... position) { return one.reference(input.at(position...)); }));
      rig.check(
          [&](Writer& writer) { return schema::CreateUnary(writer, one.function, alpha, beta); });
    }
  }
}

/// Each axis is the output's, or broadcast.
template <class T>
Grid<T> roll_operand(Dice& dice, const Grid<T>& output, double low, double high) {
  const auto size = [&](std::uint32_t whole) { return dice.one_in(3) ? 1 : whole; };
  const std::uint32_t height = size(output.height);
  const std::uint32_t width = size(output.width);
  return dice.grid<T>(height, width, size(output.channels), low, high);
}

template <class T, class Reference>
void check_binary(schema::BinaryFunction function, double low, double high, Reference reference) {
  Dice dice;
  for (int round = 0; round < 30; ++round) {
    INFO(std::string(schema::EnumNameBinaryFunction(function)), ", round ", round);
    Grid<T> output{4, 5, dice.among({1U, 2U, 7U, 16U, 35U})};
    const Grid<T> a = roll_operand(dice, output, -high, high);
    const Grid<T> b = roll_operand(dice, output, low, high);
    Rig rig;
    rig.input(a, dice.among({0U, 0U, 1U}));
    rig.input(b);
    rig.expect(output.fill([&](auto... at) { return reference(a.at(at...), b.at(at...)); }),
               dice.among({0U, 0U, 4U}));
    rig.check([&](Writer& writer) { return schema::CreateBinary(writer, function); });
  }
}

TEST_CASE("binary functions broadcast along every axis") {
  using Function = schema::BinaryFunction;
  check_binary<float>(Function::Add, -2, 2, [](double a, double b) { return a + b; });
  check_binary<float>(Function::Subtract, -2, 2, [](double a, double b) { return a - b; });
  check_binary<float>(Function::Multiply, -2, 2, [](double a, double b) { return a * b; });
  check_binary<float>(Function::Divide, 0.1, 2, [](double a, double b) { return a / b; });
  check_binary<float>(Function::Minimum, -2, 2, [](double a, double b) { return std::min(a, b); });
  check_binary<float>(Function::Maximum, -2, 2, [](double a, double b) { return std::max(a, b); });
  check_binary<float>(Function::PRelu, -2, 2, [](double a, double b) { return a < 0 ? a * b : a; });
  check_binary<std::int32_t>(Function::Divide, -9, 9,
                             [](int a, int b) { return b == 0 ? 0 : a / b; });
  check_binary<std::int64_t>(Function::Modulo, 1, 50,
                             [](std::int64_t a, std::int64_t b) { return (a % b + b) % b; });
}

TEST_CASE("converting floats to integers rounds towards zero") {
  const Grid<float> input = Dice().grid(3, 4, 19, -100, 100);
  Rig rig;
  rig.input(input, 1);
  rig.expect(Grid<std::int32_t>{3, 4, 19}.fill([&](auto... at) { return input.at(at...); }));
  rig.check([](Writer& writer) { return schema::CreateConvert(writer); });
}

}  // namespace
}  // namespace ingot::testing
