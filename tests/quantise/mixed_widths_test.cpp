// Nodes between quantisers of 8 and 16 bits, held to the float nodes that they replace.

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "compiler/quantise/passes.hpp"
#include "compiler/quantise/patterns.hpp"
#include "engine/engine.hpp"
#include "ingot/detail/base/elements.hpp"
#include "support/sketch.hpp"

namespace ingot::compiler::testing {
namespace {

/// Chooses each tensor's width and zero point at random.
class MixedSketch : public Sketch {
 public:
  using Sketch::Sketch;

  /// It holds at least the values from -size to size.
  Quantisation meaning(float size, Type type) {
    const Quantisation range{1, 0, type};
    const std::int64_t most = pick(0, 2) == 0 ? range.highest() / 2 : 0;
    const auto zero_point = static_cast<std::int32_t>(pick(-most, most));
    const float stretch = 1 + static_cast<float>(pick(0, 100)) / 256;
    return {size * stretch / static_cast<float>(range.highest() - std::abs(zero_point)), zero_point,
            type};
  }
  Type width() { return pick(0, 2) == 0 ? Type::Int8 : Type::Int16; }

  /// An input that takes every value of its type.
  Value real(Shape shape, float size) { return real(std::move(shape), meaning(size, width())); }
  Value real(Shape shape, Quantisation from) {
    return dequantise(input(std::move(shape), from.type), from);
  }
  Value rounded(Value x, float size) {
    const Quantisation to = meaning(size, width());
    return dequantise(quantise(x, to), to);
  }
  Value gains(std::int64_t channels) { return unary(UnaryFunction::Exp, noise({channels}, 2)); }
};

Value gated_swish(Value x, Value gains) {
  return x * unary(UnaryFunction::HardSigmoid, x * gains, 1.0F / 6, 0.5F);
}

bool computes_in_float(const Graph& graph) {
  return std::any_of(graph.nodes.begin(), graph.nodes.end(), [&](const Node& node) {
    return graph[node.outputs[0]].type == Type::Float32;
  });
}

Graph made_integer(Graph graph) {
  make_integer(graph);
  return graph;
}

/// For each element of the first output, in its steps.
std::vector<double> gaps(const Outcome& got, const Outcome& expected) {
  const Array& ours = got.outputs.front();
  const Array& right = expected.outputs.front();
  std::vector<double> each;
  for (std::size_t at = 0; at < right.bytes.size(); at += size_of(right.type)) {
    each.push_back(std::abs(detail::read_real(&ours.bytes.at(at), ours.type) -
                            detail::read_real(&right.bytes[at], right.type)));
  }
  return each;
}

double largest_gap(const Graph& graph) {
  const std::vector<double> each = gaps(run(graph), run_plainly(graph));
  return *std::max_element(each.begin(), each.end());
}

const Shape image{1, 9, 11, 21};

/// A function of inputs within ±4 or so, whose results mostly lie within ±size.
struct Form {
  const char* name;
  float size;
  double most_steps;
  std::function<Value(MixedSketch&, Value)> build;
};

Form function_form(const char* name, float size, UnaryFunction function, float alpha = 0,
                   float beta = 0) {
  return {name, size, 1,
          [=](MixedSketch& /*sketch*/, Value x) { return unary(function, x, alpha, beta); }};
}

Form binary_form(const char* name, float size, BinaryFunction function) {
  return {name, size, 1, [=](MixedSketch& sketch, Value x) {
            const Shape shapes[] = {image, {21}, {1, 9, 11, 1}, {1, 9, 1, 21}};
            return binary(function, x, sketch.real(shapes[sketch.pick(0, 3)], 3));
          }};
}

std::vector<Form> forms() {
  using Unary = UnaryFunction;
  return {
      binary_form("sum", 7, BinaryFunction::Add),
      binary_form("difference", 7, BinaryFunction::Subtract),
      binary_form("product", 12, BinaryFunction::Multiply),
      binary_form("minimum", 4, BinaryFunction::Minimum),
      binary_form("maximum", 4, BinaryFunction::Maximum),
      function_form("clamp", 4, Unary::Clamp, -1, 2.5F),
      function_form("hard sigmoid", 1, Unary::HardSigmoid, 0.2F, 0.5F),
      function_form("sigmoid", 1, Unary::Sigmoid),
      function_form("tanh", 1, Unary::Tanh),
      function_form("swish", 4, Unary::Swish),
      function_form("root", 2, Unary::Sqrt),
      function_form("logarithm", 10, Unary::Log),
      function_form("size", 4, Unary::Abs),
      {"leaky", 4, 2, [](auto& /*sketch*/, Value x) { return unary(Unary::LeakyRelu, x, 0.1F); }},
      {"hard swish", 4, 2, [](auto& /*sketch*/, Value x) { return unary(Unary::HardSwish, x); }},
      {"gated swish", 4, 2, [](auto& sketch, Value x) { return gated_swish(x, sketch.gains(21)); }},
      {"change of scale", 3, 1, [](auto& /*sketch*/, Value x) { return x; }},
      {"line", 9, 1,
       [](auto& /*sketch*/, Value x) { return scalar_like(x, 1) - relu(x * 2 + 0.3); }},
      {"chain", 3, 1, [](auto& /*sketch*/, Value x) { return unary(Unary::Log, x * x + 0.1); }},
      {"clamped sum", 7, 1, [](auto& sketch, Value x) { return relu(x + sketch.real(image, 3)); }},
      {"magnitude", 6, 1,
       [](auto& sketch, Value x) {
         const Value y = sketch.real(image, 4);
         const Value squares = x * x + y * y;
         return unary(Unary::Sqrt, sketch.pick(0, 1) == 0 ? squares : squares + 0.01);
       }},
      {"max pool", 4, 1, [](auto& sketch, Value x) { return sketch.pool(x, square(3, 2)); }},
      {"average", 3, 1,
       [](auto& sketch, Value x) { return sketch.pool(x, square(3), Pooling::Average); }},
      {"padded average", 3, 1,
       [](auto& sketch, Value x) { return sketch.pool(x, square(3), Pooling::PaddedAverage); }},
      {"global average", 2, 1,
       [](auto& /*sketch*/, Value x) {
         return reduce(Reduction::Mean, x, {1, 2});
       }},
      {"mean of channels", 2, 1,
       [](auto& /*sketch*/, Value x) { return reduce(Reduction::Mean, x, {3}); }},
      {"sum along rows", 30, 1,
       [](auto& /*sketch*/, Value x) { return reduce(Reduction::Sum, x, {2}); }},
      {"nearest", 4, 1, [](auto& sketch, Value x) { return sketch.resize(x, 13, 20); }},
      {"linear", 4, 4, [](auto& sketch, Value x) { return sketch.resize(x, 13, 20, true); }},
      {"softmax", 1, 1, [](auto& /*sketch*/, Value x) { return softmax(x, -1); }},
      {"movement", 4, 1,
       [](auto& sketch, Value x) {
         const Value joined = concat({slice(x, 3, 2, 16), sketch.real(image, 3)}, 3);
         return channels_first(pad(joined, {0, 1, 0, 0}, {0, 0, 2, 0}, scalar_like(x, 0)));
       }},
      {"scatter", 4, 1,
       [](auto& sketch, Value x) {
         const Value places = sketch.builder().constant({3}, Shape{7, 0, -3});
         return sketch.builder().add(op::Scatter{1}, {x, places, sketch.real({1, 3, 11, 21}, 3)});
       }},
  };
}

TEST_CASE("each node is integer and near the float one, whatever the widths") {
  for (const Form& form : forms()) {
    for (std::uint32_t seed = 1; seed <= 16; ++seed) {
      MixedSketch sketch(seed * 7919);
      const Value y = form.build(sketch, sketch.real(image, 4));
      const Graph graph = sketch.finish({quantise(y, sketch.meaning(form.size, sketch.width()))});
      const Graph integer = made_integer(graph);
      INFO(std::string(form.name), ", seed ", seed, ": ", outline(integer));
      CHECK_FALSE(computes_in_float(integer));
      CHECK(largest_gap(graph) <= form.most_steps);
    }
  }
}

const Quantisation narrow{4.0F / INT8_MAX};
const Quantisation wide{4.0F / INT16_MAX, 0, Type::Int16};

TEST_CASE("a constant beside 16 bits need not lie on a grid") {
  for (const BinaryFunction function : {BinaryFunction::Add, BinaryFunction::Multiply,
                                        BinaryFunction::Divide, BinaryFunction::PRelu}) {
    for (const auto& [from, to] : {std::pair(wide, wide), {narrow, wide}, {wide, narrow}}) {
      MixedSketch sketch;
      const Value constant =
          function == BinaryFunction::Divide ? sketch.noise({21}) + 2 : sketch.noise({21});
      const Graph graph =
          sketch.finish({quantise(binary(function, sketch.real(image, from), constant), to)});
      CHECK(outline(made_integer(graph)) == "Int16Binary");
      CHECK(largest_gap(graph) <= 1);
    }
  }
}

TEST_CASE("the cheapest step that serves is chosen") {
  const auto steps_for = [](Quantisation from, Quantisation to, const auto& function) {
    MixedSketch sketch;
    return outline(made_integer(sketch.finish({quantise(function(sketch.real(image, from)), to)})));
  };
  const auto swish = [](Value x) { return unary(UnaryFunction::HardSwish, x); };
  const auto gated = [](Value x) {
    return gated_swish(
        x, x.builder().constant({11, 1}, std::vector<float>{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 64}));
  };
  const auto loose = [](Value x) { return unary(UnaryFunction::Clamp, x, -5, 5); };
  const auto mean = [](Value x) {
    return x.builder().add(op::Pool{square(3), Pooling::Average}, {x});
  };
  CHECK(steps_for(narrow, narrow, swish) == "Lookup");
  CHECK(steps_for(narrow, wide, swish) == "Int16HardSwish");
  CHECK(steps_for(narrow, narrow, gated) == "Int16HardSwish");
  CHECK(steps_for(wide, wide, relu) == "Int16Rescale");
  CHECK(steps_for(wide, wide, loose).empty());
  CHECK(steps_for(narrow, narrow, mean) == "Int8Pool");
  CHECK(steps_for(wide, narrow, mean) == "Int16Pool");
}

TEST_CASE("a table is within a step for every input, and small where the function is smooth") {
  const Quantisation from{8.0F / INT16_MAX, 0, Type::Int16};
  std::vector<std::int16_t> every;
  for (int value = INT16_MIN; value <= INT16_MAX; ++value) {
    every.push_back(static_cast<std::int16_t>(value));
  }
  struct Case {
    UnaryFunction function;
    float size;
    std::size_t most_bytes;
  };
  for (const Case each : {Case{UnaryFunction::Sigmoid, 1, 1024},
                          {UnaryFunction::Tanh, 1, 1280},
                          {UnaryFunction::Sqrt, 3, 3072},
                          {UnaryFunction::Log, 9, 2560}}) {
    MixedSketch sketch;
    const Quantisation to{each.size / INT16_MAX, 0, Type::Int16};
    const auto function = [&](Value x) { return quantise(unary(each.function, x), to); };
    const Graph graph = made_integer(sketch.finish({function(sketch.real({4}, from))}));
    REQUIRE(outline(graph) == "Int16Lookup");
    const op::Int16Lookup& table = *graph.nodes[0].as<op::Int16Lookup>();
    CHECK(4 * table.segments.size() + 2 * table.entries.size() <= each.most_bytes);
    const Value inputs = sketch.builder().constant({1 << 16}, every);
    const Value gap = convert(sketch.builder().add(table, {inputs}), Type::Float32) -
                      convert(function(dequantise(inputs, from)), Type::Float32);
    CHECK(largest_magnitude(gap.floats()) <= 1);
  }
}

TEST_CASE("a function that no small table follows stays in float") {
  MixedSketch sketch;
  const Value y = unary(UnaryFunction::Sin, sketch.real(image, wide) * 1000) * 4;
  const Graph graph = sketch.finish({quantise(y, wide)});
  CHECK(computes_in_float(made_integer(graph)));
}

TEST_CASE("sums that could overflow take a coarser input") {
  const Quantisation lopsided{4.0F / UINT16_MAX, INT16_MIN, Type::Int16};
  MixedSketch means;
  const Graph mean = means.finish(
      {quantise(reduce(Reduction::Mean, means.real({1, 400, 400, 2}, lopsided), {1, 2}), wide)});
  CHECK(outline(made_integer(mean)) == "Int16Rescale Int16Pool");
  CHECK(largest_gap(mean) <= 1);

  MixedSketch products;
  const Value product = products.real(image, lopsided) * products.real(image, lopsided);
  const Graph graph = products.finish({quantise(product, {16.0F / INT16_MAX, 0, Type::Int16})});
  CHECK(outline(made_integer(graph)) == "Int16Rescale Int16Binary");
  CHECK(largest_gap(graph) <= 1);
}

TEST_CASE("the inner tensors of a pattern are found unless something else reads them") {
  for (const bool is_shared : {false, true}) {
    MixedSketch sketch;
    const Value x = sketch.input(image);
    const Value y = gated_swish(x, sketch.gains(21));
    const Value square = y * y;
    const Value root = unary(UnaryFunction::Sqrt, square + x * x + 1e-6);
    const std::vector<bool> is_inner =
        find_inner_tensors(sketch.finish({root, is_shared ? square : root}));
    CHECK(std::count(is_inner.begin(), is_inner.end(), true) == (is_shared ? 2 : 6));
    CHECK_FALSE(is_inner[y.id()]);
  }
}

/// Each node reads earlier results of one shape, all of which stay within ±4.
Graph mixed_graph(std::uint32_t seed) {
  MixedSketch sketch(seed * 7919);
  const Shape shape{1, 2 * sketch.pick(2, 12), 2 * sketch.pick(2, 9), 2 * sketch.pick(1, 20)};
  const std::int64_t channels = shape[3];
  Values results{sketch.real(shape, 4)};
  for (int count = 0; count < 8; ++count) {
    const Value x = results.back();
    const Value other = results[sketch.pick(0, count)];
    const std::function<Value()> choices[] = {
        [&] { return x + other; },
        [&] { return binary(BinaryFunction::Maximum, x, other); },
        [&] { return x * sketch.rounded(unary(UnaryFunction::Sigmoid, other), 1); },
        [&] {
          return x + sketch.rounded(reduce(Reduction::Mean, other, {1, 2}), 4);
        },
        [&] { return gated_swish(x, sketch.gains(channels)); },
        [&] { return unary(UnaryFunction::Tanh, x) * 3; },
        [&] { return unary(UnaryFunction::Sqrt, x * x + other * other); },
        [&] { return unary(UnaryFunction::LeakyRelu, x, -0.3F); },
        [&] { return sketch.pool(x, square(3), Pooling::Average); },
        [&] {
          const Value small = sketch.rounded(sketch.pool(x, square(2, 2)), 4);
          return sketch.resize(small, shape[1], shape[2], sketch.pick(0, 1) == 0);
        },
        [&] {
          return concat({slice(x, 3, 0, channels / 2), slice(other, 3, 0, channels / 2)}, 3);
        },
    };
    results.push_back(sketch.rounded(choices[sketch.pick(0, std::size(choices) - 1)](), 4));
  }
  return sketch.finish({quantise(results.back(), wide)});
}

TEST_CASE("a graph of mixed widths gives the same bytes on every target, build and schedule") {
  const std::vector<std::string> targets = target_names();
  for (std::uint32_t seed = 1; seed <= 60; ++seed) {
    const Graph graph = mixed_graph(seed);
    INFO("seed ", seed, ": ", outline(made_integer(graph)));
    CHECK_FALSE(computes_in_float(made_integer(graph)));
    Options options;
    options.target = "portable";
    const Outcome expected = run(graph, options, "portable");
    // Now and then a byte rounds the other way, which is 256 steps of the output.
    const std::vector<double> each = gaps(expected, run_plainly(graph));
    CHECK(std::accumulate(each.begin(), each.end(), 0.0) / static_cast<double>(each.size()) < 64);

    for (const std::string& build : engine::instruction_sets()) {
      CHECK_MESSAGE(has_same_bytes(run(graph, {}, build), expected), build);
    }
    options.target = targets[seed % targets.size()];
    options.goal = Goal::memory;
    CHECK(has_same_bytes(run(graph, options), expected));
    options = {};
    options.threads = 2 + seed % 2;
    CHECK(has_same_bytes(run(graph, options), expected));
  }
}

}  // namespace
}  // namespace ingot::compiler::testing
