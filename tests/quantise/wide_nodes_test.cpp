// The integer forms of recurrent layers, products of two activations and normalisations, against
// the float nodes that they replace.

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>

#include "compiler/quantise/passes.hpp"
#include "ingot/detail/catalogue/int16_scratch.hpp"
#include "support/sketch.hpp"

namespace ingot::compiler::testing {
namespace {

Quantisation holding(float magnitude, Type type = Type::Int16, std::int32_t zero_point = 0) {
  return {magnitude / (type == Type::Int16 ? 32767.0F : 127.0F), zero_point, type};
}

Value rounded(Value x, Quantisation meaning) {
  return dequantise(quantise(x, meaning), meaning);
}

/// An input from -magnitude to magnitude.
Value rounded_input(Sketch& sketch, const Shape& shape, float magnitude, Type type = Type::Int16,
                    std::int32_t zero_point = 0) {
  return rounded(sketch.input(shape) * magnitude, holding(magnitude, type, zero_point));
}

std::string integer_outline(Graph graph) {
  make_integer(graph);
  return " " + outline(graph) + " ";
}

/// The graph takes the integer form of that kind of node, and each output keeps so many decibels of
/// the float form's.
void check_against_float(const Graph& graph, const std::string& kind, double decibels) {
  const std::string kinds = integer_outline(graph);
  CHECK_MESSAGE(kinds.find(" Int16" + kind + " ") != std::string::npos, kinds);
  CHECK_MESSAGE(kinds.find(" " + kind + " ") == std::string::npos, kinds);
  const Outcome expected = run_plainly(graph);
  const Outcome got = run(graph);
  for (std::size_t index = 0; index < expected.outputs.size(); ++index) {
    const Span<const float> wanted = view_as<float>(expected.outputs[index].bytes);
    const Span<const float> values = view_as<float>(got.outputs[index].bytes);
    double signal = 0;
    double error = 0;
    for (std::size_t at = 0; at < wanted.size(); ++at) {
      signal += std::pow(wanted[at], 2);
      error += std::pow(values[at] - wanted[at], 2);
    }
    CHECK(10 * std::log10(signal / error) >= decibels);
  }
  Options elsewhere;
  elsewhere.target = "cortex-m4";
  CHECK(has_same_bytes(got, run(graph, elsewhere)));
}

struct RecurrentCase {
  op::Recurrent how;
  std::int64_t times = 20;
  std::int64_t size = 24;
  float projected = 4;
  float first_hidden = 1;
  float hidden_range = 1;
  float first_cell = 3;
  float weight_step = 0.002F;
  bool has_constant_states = false;
  bool is_on_grid = true;
  /// If set, the input has this type and five channels, and a dense layer projects it.
  std::optional<Type> unprojected;

  Value projected_input(Sketch& sketch, const Shape& shape) const {
    if (!unprojected) {
      return rounded_input(sketch, shape, projected);
    }
    const Value x = rounded_input(sketch, {shape[0], shape[1], 5}, 1, *unprojected, -3);
    const Value weights = rounded(sketch.noise({shape[2], 1, 1, 5}), holding(1, Type::Int8));
    return rounded(sketch.builder().add(op::Conv{}, {x, weights, sketch.noise({shape[2]})}),
                   holding(projected));
  }

  Values outputs(Sketch& sketch) const {
    constexpr std::int64_t batch = 3;
    const std::int64_t columns = size * catalogue::gates_of(how.cell);
    std::vector<float> weights;
    for (std::int64_t index = 0; index < size * columns; ++index) {
      // One column in seven is all zeros.
      const auto step = weight_step * static_cast<float>(index % columns % 7) / 3;
      weights.push_back(step * static_cast<float>(sketch.pick(-127, 127)));
    }
    const auto state = [&](float magnitude, float range) {
      return has_constant_states ? sketch.noise({batch, size}, magnitude)
                                 : rounded(sketch.input({batch, size}) * magnitude,
                                           holding(std::max(magnitude, range)));
    };
    Values inputs{projected_input(sketch, {times, batch, columns}),
                  is_on_grid ? sketch.builder().constant({size, columns}, weights)
                             : sketch.noise({size, columns}),
                  state(first_hidden, hidden_range)};
    if (how.cell == Cell::Lstm) {
      inputs.push_back(state(first_cell, 0));
    } else if (how.cell == Cell::GruLinearBeforeReset) {
      inputs.push_back(sketch.noise({size}, 2));
    }
    return sketch.builder().add_all(how, inputs);
  }

  Graph graph() const {
    Sketch sketch;
    Values results = outputs(sketch);
    results[0] =
        rounded(results[0], holding(catalogue::gates_of(how.cell) == 3 ? first_hidden : 1));
    if (results.size() == 2) {
      results[1] = rounded(results[1], holding(first_cell));
    }
    return sketch.finish(results);
  }
};

TEST_CASE("every recurrent cell becomes integer, and keeps 60 dB") {
  for (const Cell cell : {Cell::Rnn, Cell::Gru, Cell::GruLinearBeforeReset, Cell::Lstm}) {
    for (const bool is_reversed : {false, true}) {
      INFO(std::string(EnumNameCell(cell)));
      RecurrentCase layer{{cell, is_reversed}};
      check_against_float(layer.graph(), "Recurrent", 60);
      layer.has_constant_states = true;
      layer.times = is_reversed ? 1 : 300;
      check_against_float(layer.graph(), "Recurrent", 60);
    }
  }
}

TEST_CASE("for the least arena, a recurrent layer keeps only its input for all times") {
  for (const Cell cell : {Cell::Rnn, Cell::Gru, Cell::GruLinearBeforeReset, Cell::Lstm}) {
    for (const int variant : {0, 1, 2, 3}) {
      INFO(std::string(EnumNameCell(cell)), variant);
      RecurrentCase layer{{cell, variant % 2 == 1}, 100};
      layer.unprojected = variant < 2 ? Type::Int8 : Type::Int16;
      layer.has_constant_states = true;
      Sketch sketch;
      Values results = layer.outputs(sketch);
      for (Value& result : results) {
        result = rounded(result, holding(layer.first_cell));
      }
      const Value part = slice(results[0], 0, variant < 2 ? layer.times - 1 : 0, 1);
      results[0] = rounded(part, holding(layer.first_cell));
      const Graph graph = sketch.finish(results);
      Options least;
      least.goal = Goal::memory;
      least.target = variant < 2 ? "cortex-m0" : "avx2";
      const Outcome got = run(graph, least);
      CHECK(has_same_bytes(got, run(graph)));
      const bool takes_last = (variant < 2) != layer.how.reverse;
      CHECK(got.arena_bytes < (takes_last ? 12'000 : 26'000));
    }
  }
}

TEST_CASE("for the least arena, a dense layer sums an image's rows as they come") {
  for (const std::int64_t filters : {4, 7}) {
    Sketch sketch;
    const auto layer = [&](Value x, const Shape& shape, Window window, float range) {
      const Value weights = rounded(sketch.noise(shape), holding(1, Type::Int8));
      return rounded(sketch.builder().add(op::Conv{window}, {x, weights, sketch.noise({shape[0]})}),
                     holding(range, Type::Int8, 5));
    };
    const Value x = dequantise(sketch.input({1, 30, 21, 1}, Type::Int8), holding(1, Type::Int8));
    const Value map = layer(x, {8, 3, 3, 1}, square(3), 4);
    const Graph graph = sketch.finish(
        {layer(reshape(map, {1, map.count()}), {filters, 1, 1, map.count()}, {}, 150)});
    Options least;
    least.goal = Goal::memory;
    least.target = filters == 4 ? "cortex-m4" : "cortex-m0";
    const Outcome got = run(graph, least);
    CHECK(has_same_bytes(got, run(graph)));
    CHECK(got.arena_bytes < 2000);
  }
}

TEST_CASE("large states and inputs keep 50 dB") {
  for (const Cell cell : {Cell::Rnn, Cell::Gru, Cell::GruLinearBeforeReset, Cell::Lstm}) {
    INFO(std::string(EnumNameCell(cell)));
    RecurrentCase layer{{cell}, 3};
    layer.first_hidden = 900;
    layer.first_cell = 900;
    check_against_float(layer.graph(), "Recurrent", 50);
    layer.projected = 2000;
    check_against_float(layer.graph(), "Recurrent", 50);
  }
}

TEST_CASE("a first hidden state that shares a wide range costs the later ones nothing") {
  RecurrentCase layer;
  layer.first_hidden = 0.5F;
  layer.hidden_range = 3000;
  check_against_float(layer.graph(), "Recurrent", 60);
}

TEST_CASE("the outputs of an LSTM may be unread, or be read in several ways") {
  Sketch sketch;
  const Values results = RecurrentCase().outputs(sketch);
  Values outputs;
  SUBCASE("the hidden states alone") {
    outputs = {rounded(results[0], holding(1, Type::Int8, 5))};
  }
  SUBCASE("the cell alone, which saturates") {
    outputs = {rounded(results[1], holding(0.01F))};
  }
  SUBCASE("both widths") {
    outputs = {rounded(results[0], holding(0.5F, Type::Int8)), rounded(results[0], holding(1))};
  }
  check_against_float(sketch.finish(outputs), "Recurrent", 50);
}

TEST_CASE("a recurrent layer stays float where integers would not be right") {
  RecurrentCase layer;
  SUBCASE("weights that lie on no grid") {
    layer.is_on_grid = false;
  }
  SUBCASE("products that could overflow") {
    layer.weight_step = 10;
  }
  SUBCASE("a cell state beyond the step's range") {
    layer.first_cell = 50000;
  }
  CHECK(integer_outline(layer.graph()).find(" Recurrent ") != std::string::npos);
}

TEST_CASE("a product of two activations becomes integer in any mix of widths") {
  const std::pair<Shape, Shape> shapes[] = {
      {{5, 1}, {1, 70}}, {{2, 1, 3, 40}, {3, 40, 9}}, {{4, 6, 1000}, {1000, 5}}};
  for (const auto& pair : shapes) {
    const Shape& left = pair.first;
    const Shape& right = pair.second;
    for (int widths = 0; widths < 8; ++widths) {
      INFO(to_string(left), " in mix ", widths);
      const auto type = [widths](int bit) {
        return (widths >> bit) % 2 == 0 ? Type::Int8 : Type::Int16;
      };
      Sketch sketch;
      // An input's values depend on its place, and compilers take arguments in different orders.
      const Value columns = rounded_input(sketch, right, 3, type(1), 11);
      const Value product = matmul(rounded_input(sketch, left, 2, type(0), -7), columns);
      const Quantisation to = holding(5 * std::sqrt(static_cast<float>(left.back())), type(2), 3);
      check_against_float(sketch.finish({rounded(relu(product), to)}), "MatMul", 80);
    }
  }
}

TEST_CASE("a normalisation becomes integer") {
  for (const std::int64_t channels : {3, 96, 70000}) {
    for (int variant = 0; variant < 12; ++variant) {
      INFO(channels, " channels, variant ", variant);
      const bool is_flat = variant % 2 == 0;
      Sketch sketch;
      // A flat row spreads over a few steps, where epsilon matters as much as its variance.
      const Value x = sketch.input({2, channels});
      Values inputs{is_flat ? rounded(x * 0.002 + 0.01, holding(30, Type::Int16, 20000))
                            : rounded(x, holding(1, Type::Int8, -9))};
      while (static_cast<int>(inputs.size()) <= variant % 3) {
        inputs.push_back(sketch.noise({channels}, 2));
      }
      const Value y = sketch.builder().add(op::Normalise{1e-6F, variant < 6}, inputs);
      check_against_float(sketch.finish({rounded(y, holding(5, Type::Int16, 100))}), "Normalise",
                          70);
    }
  }
}

TEST_CASE("a normalisation whose scale is an activation stays float") {
  Sketch sketch;
  const Value y = sketch.builder().add(
      op::Normalise{}, {rounded_input(sketch, {2, 8}, 1), rounded_input(sketch, {8}, 1)});
  CHECK(integer_outline(sketch.finish({rounded(y, holding(5))})).find(" Normalise ") !=
        std::string::npos);
}

}  // namespace
}  // namespace ingot::compiler::testing
