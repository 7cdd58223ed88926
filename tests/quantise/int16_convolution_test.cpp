// Convolutions with 16 bits on either side, against their sums in real numbers.

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "compiler/evaluate.hpp"
#include "compiler/quantise/passes.hpp"
#include "support/sketch.hpp"

namespace ingot::compiler::testing {
namespace {

constexpr float weight_step = 1.0F / 128;

/// Dense filters over rows of inputs.
struct DenseLayer {
  Quantisation from;
  Quantisation to;
  std::int64_t depth;
  std::vector<float> bias;
  /// In steps.
  std::function<int(std::int64_t filter, std::int64_t index)> weight;

  std::int64_t filters() const { return static_cast<std::int64_t>(bias.size()); }

  Graph integer_graph(std::int64_t rows) const {
    Sketch sketch;
    std::vector<float> weights;
    for (std::int64_t index = 0; index < filters() * depth; ++index) {
      weights.push_back(static_cast<float>(weight(index / depth, index % depth)) * weight_step);
    }
    Builder& builder = sketch.builder();
    const Value x = dequantise(sketch.input({rows, depth}, from.type), from);
    const Value y = builder.add(op::Conv{}, {x, builder.constant({filters(), 1, 1, depth}, weights),
                                             builder.constant({filters()}, bias)});
    Graph graph = sketch.finish({quantise(y, to)});
    make_integer(graph);
    return graph;
  }

  /// In steps of the output, over noise and the inputs that drive each filter furthest each way.
  double largest_error() const {
    Sketch dice;
    const std::int64_t rows = 3 * filters();
    std::vector<std::int16_t> inputs;
    for (std::int64_t index = 0; index < rows * depth; ++index) {
      const std::int64_t row = index / depth;
      const bool is_high = (weight(row / 3, index % depth) > 0) == (row % 3 == 0);
      const std::int32_t extreme = is_high ? from.highest() : from.lowest();
      inputs.push_back(static_cast<std::int16_t>(
          row % 3 == 2 ? dice.pick(from.lowest(), from.highest()) : extreme));
    }
    const Array image =
        from.type == Type::Int16
            ? Array::of({rows, depth}, inputs)
            : Array::of({rows, depth}, std::vector<std::int8_t>(inputs.begin(), inputs.end()));
    const Array got = Evaluator(integer_graph(rows)).run({image}).front();
    double largest = 0;
    for (std::int64_t index = 0; index < rows * filters(); ++index) {
      double sum = bias[index % filters()];
      for (std::int64_t at = 0; at < depth; ++at) {
        sum += double{from.scale} * weight_step * weight(index % filters(), at) *
               (inputs[index / filters() * depth + at] - from.zero_point);
      }
      const double expected =
          std::clamp<double>(sum / to.scale + to.zero_point, to.lowest(), to.highest());
      const double value = to.type == Type::Int16 ? view_as<std::int16_t>(got.bytes)[index]
                                                  : view_as<std::int8_t>(got.bytes)[index];
      largest = std::max(largest, std::abs(value - expected));
    }
    return largest;
  }

  /// By how much the input is divided on its way to the integer convolution.
  double narrowing() const {
    const Graph graph = integer_graph(1);
    const auto* conv = graph.nodes.back().as<op::Int8Conv>();
    REQUIRE(conv != nullptr);
    return conv->output.factors[0] * to.scale / weight_step / from.scale;
  }
};

int mixed_weight(std::int64_t filter, std::int64_t index) {
  return index == 0 ? 127 : static_cast<int>((filter * 31 + index * 77) % 255) - 127;
}

TEST_CASE("a convolution of any two widths is integer, and within a step of the real one") {
  for (const Quantisation from : {Quantisation{0.02F, -7, Type::Int8},
                                  {1e-4F, 0, Type::Int16},
                                  {1e-4F, INT16_MIN, Type::Int16}}) {
    for (const Quantisation to : {Quantisation{0.5F, 9, Type::Int8},
                                  {2e-3F, 0, Type::Int16},
                                  {1e-3F, -20000, Type::Int16}}) {
      INFO("from ", from.scale, " and ", from.zero_point, " to ", to.scale);
      const DenseLayer layer{from, to, 37, {0.3F, -11.7F, 0, 5.123F}, mixed_weight};
      CHECK(outline(layer.integer_graph(1)) == "Int8Conv");
      CHECK(layer.largest_error() < 0.6);
    }
  }
}

TEST_CASE("a wide input loses the fewest bits that keep every sum from overflowing") {
  const auto layer = [](std::int64_t depth, std::int32_t zero_point, int odd_weight) {
    return DenseLayer{{0x1p-15F, zero_point, Type::Int16},
                      {static_cast<float>(depth) * 0x1p-14F, 0, Type::Int16},
                      depth,
                      {0},
                      [=](std::int64_t /*filter*/, std::int64_t index) {
                        return index % 2 == 0 ? 127 : odd_weight;
                      }};
  };
  // 516 x 127 x 32768 is just below 2^31. An input that is never negative moves a sum one way only.
  const std::pair<DenseLayer, double> cases[] = {
      {layer(516, 0, 127), 1},         {layer(518, 0, 127), 2},
      {layer(4000, 0, -127), 8},       {layer(516, INT16_MIN, -127), 1},
      {layer(516, INT16_MIN, 127), 2}, {layer(2000, INT16_MIN, -127), 4}};
  for (const auto& each : cases) {
    INFO("depth ", each.first.depth, ", zero point ", each.first.from.zero_point);
    CHECK(each.first.narrowing() == doctest::Approx(each.second));
    CHECK(each.first.largest_error() < 1 + each.second / 4);
  }
}

TEST_CASE("a bias that dwarfs its weights keeps its value in 16 bits") {
  const DenseLayer layer{{1e-8F, 0, Type::Int16},
                         {1e-3F, 0, Type::Int16},
                         16,
                         {0.0123F, 30.0004F, -1e9F},
                         mixed_weight};
  CHECK(outline(layer.integer_graph(1)) == "Int8Conv");
  // Its weights are rounded again, each by less than half a step of the output at full input.
  CHECK(layer.largest_error() < 16 / 2);
}

TEST_CASE("dead channels of 16 bits are removed, and the outputs keep their bytes") {
  Sketch sketch;
  Builder& builder = sketch.builder();
  const Quantisation wide{1e-3F, 100, Type::Int16};
  const auto layer = [&](Value x, std::int64_t filters, std::int64_t live) {
    std::vector<float> weights;
    for (std::int64_t index = 0; index < filters * x.size(-1); ++index) {
      const int steps = mixed_weight(index / x.size(-1), index % x.size(-1));
      weights.push_back(index < live * x.size(-1) ? static_cast<float>(steps) / 512 : 0);
    }
    return quantise(builder.add(op::Conv{}, {dequantise(x, wide),
                                             builder.constant({filters, 1, 1, x.size(-1)}, weights),
                                             sketch.noise({filters}, 9)}),
                    wide);
  };
  const Graph graph = sketch.finish({layer(layer(sketch.input({5, 6}, Type::Int16), 64, 4), 7, 7)});
  Options plain;
  plain.removes_channels = false;
  CHECK(has_same_bytes(run(graph), run(graph, plain)));
  CHECK(compile_graph(graph, {}).plan.size() < compile_graph(graph, plain).plan.size());
}

}  // namespace
}  // namespace ingot::compiler::testing
