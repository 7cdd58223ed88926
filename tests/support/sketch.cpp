#include "support/sketch.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "compiler/arena/place.hpp"
#include "compiler/lower/lower.hpp"
#include "compiler/schedule/schedule.hpp"
#include "engine/session.hpp"

namespace ingot::compiler::testing {
namespace {

std::vector<float> uniform(std::minstd_rand& random, std::int64_t count, float size) {
  std::vector<float> values(count);
  for (float& value : values) {
    value = size * (static_cast<float>(random() % 2001) / 1000 - 1);
  }
  return values;
}

Sampling sampling(std::int64_t inputs, std::int64_t outputs, bool is_linear) {
  Sampling axis{is_linear ? 2 : 1};
  for (std::int64_t output = 0; output < outputs; ++output) {
    const std::int64_t source = output * inputs / outputs;
    axis.sources.push_back(source);
    if (is_linear) {
      const float part =
          static_cast<float>(output * inputs % outputs) / static_cast<float>(outputs);
      axis.sources.push_back(std::min(source + 1, inputs - 1));
      axis.weights.insert(axis.weights.end(), {1 - part, part});
    }
  }
  return axis;
}

Array seeded(const TensorInfo& info, std::minstd_rand& random) {
  Array array{info.type, Shape(info.shape.begin(), info.shape.end()), Bytes(info.bytes)};
  if (info.type == Type::Float32) {
    array.bytes = bytes_of(uniform(random, element_count(array.shape), 1));
  } else {
    std::generate(array.bytes.begin(), array.bytes.end(),
                  [&] { return static_cast<std::byte>(random() >> 8U); });
  }
  return array;
}

}  // namespace

std::int64_t Sketch::pick(std::int64_t low, std::int64_t high) {
  return low + static_cast<std::int64_t>(random_() >> 4U) % (high - low + 1);
}

Value Sketch::input(Shape shape, Type type) {
  return builder_.input("x" + std::to_string(graph_.inputs.size()), type, std::move(shape));
}

Value Sketch::noise(Shape shape, float size) {
  const std::int64_t count = element_count(shape);
  return builder_.constant(std::move(shape), uniform(random_, count, size));
}

Value Sketch::conv(Value x, std::int64_t filters, Window window, std::int64_t groups) {
  const Shape shape{filters, window.y.size, window.x.size, x.size(-1) / groups};
  const Value weights = noise(shape, 2 / std::sqrt(static_cast<float>(element_count(shape, 1, 4))));
  builder_.set_name("conv" + std::to_string(graph_.nodes.size()));
  return builder_.add(op::Conv{window, groups}, {x, weights, noise({filters}, 0.5F)});
}

Value Sketch::pool(Value x, Window window, Pooling pooling) {
  return builder_.add(op::Pool{window, pooling}, {x});
}

Value Sketch::resize(Value x, std::int64_t height, std::int64_t width, bool is_linear) {
  return builder_.add(
      op::Resize{sampling(x.size(1), height, is_linear), sampling(x.size(2), width, is_linear)},
      {x});
}

Graph Sketch::finish(const Values& outputs) {
  for (const Value output : outputs) {
    builder_.output("y" + std::to_string(graph_.outputs.size()), output);
  }
  remove_dead_nodes(graph_);
  return graph_;
}

Window square(std::int64_t size, std::int64_t stride) {
  const WindowAxis axis{size, stride, 1, (size - 1) / 2, (size - 1) / 2};
  return {axis, axis};
}

Value relu(Value x) {
  return unary(UnaryFunction::Clamp, x, 0, std::numeric_limits<float>::infinity());
}

std::string outline(const Graph& graph) {
  std::string text;
  for (const Node& node : graph.nodes) {
    const std::string type = std::visit(
        [](const auto& op) {
          return std::string(doctest::toString<std::decay_t<decltype(op)>>().c_str());
        },
        node.op);
    text += (text.empty() ? "" : " ") + type.substr(type.rfind(':') + 1);
  }
  return text;
}

Program placed(const Graph& graph, const Target& target, const Options& options) {
  Program program = schedule(lower(graph, target, options), options, arena_size);
  place(program);
  return program;
}

Outcome run(const Graph& graph, const Options& options, std::string_view instruction_set) {
  engine::Session session(compile_graph(graph, options).plan, instruction_set);
  const Plan& plan = session.plan();
  std::minstd_rand random;  // NOLINT(cert-msc51-cpp)
  std::vector<Array> inputs(plan.input_count());
  for (std::size_t index = 0; index < inputs.size(); ++index) {
    inputs[index] = seeded(plan.input(index), random);
    session.set_input(plan.input(index).name, inputs[index]);
  }
  session.run();
  Outcome outcome{{}, plan.arena_bytes()};
  for (std::size_t index = 0; index < plan.output_count(); ++index) {
    outcome.outputs.push_back(session.output(index));
  }
  return outcome;
}

Outcome run_plainly(const Graph& graph, Options options) {
  options.optimise = false;
  return run(graph, options);
}

double difference(const Outcome& got, const Outcome& expected) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  double worst = 0;
  for (std::size_t index = 0; index < expected.outputs.size(); ++index) {
    if (got.outputs.at(index).shape != expected.outputs[index].shape) {
      return infinity;
    }
    const Span<const float> ours = view_as<float>(got.outputs[index].bytes);
    const Span<const float> right = view_as<float>(expected.outputs[index].bytes);
    double largest = 1;
    double error = 0;
    for (std::size_t at = 0; at < right.size(); ++at) {
      const double gap = std::fabs(ours[at] - right[at]);
      largest = std::max<double>(largest, std::fabs(right[at]));
      error = std::max(error, std::isnan(gap) ? infinity : gap);
    }
    worst = std::max(worst, error / largest);
  }
  return worst;
}

bool has_same_bytes(const Outcome& a, const Outcome& b) {
  return std::equal(
      a.outputs.begin(), a.outputs.end(), b.outputs.begin(), b.outputs.end(),
      [](const Array& left, const Array& right) { return left.bytes == right.bytes; });
}

}  // namespace ingot::compiler::testing
