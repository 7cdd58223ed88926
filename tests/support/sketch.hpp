#pragma once

// Builds, compiles and runs small graphs with seeded values.

#include <cstdint>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/compile.hpp"
#include "compiler/graph/expressions.hpp"
#include "compiler/program/program.hpp"

namespace ingot::compiler::testing {

class Sketch {
 public:
  explicit Sketch(std::uint32_t seed = 1) : random_(seed) {}

  Builder& builder() { return builder_; }
  /// From `low` to `high`, inclusive.
  std::int64_t pick(std::int64_t low, std::int64_t high);

  /// Inputs are named x0, x1 and so on, and outputs y0, y1.
  Value input(Shape shape, Type type = Type::Float32);
  /// A constant with values from -size to size.
  Value noise(Shape shape, float size = 1);
  Value conv(Value x, std::int64_t filters, Window window = {}, std::int64_t groups = 1);
  Value depthwise(Value x, Window window) { return conv(x, x.size(-1), window, x.size(-1)); }
  Value pool(Value x, Window window, Pooling pooling = Pooling::Maximum);
  /// Nearest neighbour, or linear.
  Value resize(Value x, std::int64_t height, std::int64_t width, bool is_linear = false);

  Graph finish(const Values& outputs);

 private:
  Graph graph_;
  Builder builder_{graph_};
  std::minstd_rand random_;
};

/// A square window, padded to keep the size at stride 1.
Window square(std::int64_t size, std::int64_t stride = 1);
Value relu(Value x);
inline Value channels_last(Value x) {
  return transpose(x, {0, 2, 3, 1});
}
inline Value channels_first(Value x) {
  return transpose(x, {0, 3, 1, 2});
}

/// The kinds of the nodes, in order, such as "Conv Unary".
std::string outline(const Graph& graph);

/// Lowers, schedules and places the graph as it stands.
Program placed(const Graph& graph, const Target& target, const Options& options);

struct Outcome {
  std::vector<Array> outputs;
  std::size_t arena_bytes = 0;
};

/// Runs on inputs that depend only on their types and sizes.
Outcome run(const Graph& graph, const Options& options = {}, std::string_view instruction_set = {});
/// The same with no passes and no schedule.
Outcome run_plainly(const Graph& graph, Options options = {});

/// The largest difference between Float32 outputs, as a part of the largest expected value or of 1.
double difference(const Outcome& got, const Outcome& expected);
bool has_same_bytes(const Outcome& a, const Outcome& b);

}  // namespace ingot::compiler::testing
