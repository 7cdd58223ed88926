// Times each kernel family that this processor runs on a few typical layers, beside the estimate in
// its description.

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <limits>
#include <string>
#include <vector>

#include "compiler/compile.hpp"
#include "compiler/graph/builder.hpp"
#include "compiler/lower/lower.hpp"
#include "engine/session.hpp"
#include "ingot/detail/catalogue/lookup.hpp"

namespace ingot::compiler {
namespace {

struct Trial {
  std::string_view name;
  /// Of the square input and the square window.
  std::int64_t side;
  std::int64_t size;
  std::int64_t stride;
  std::int64_t channels;
  std::int64_t filters;
  std::int64_t groups;
};

constexpr Trial trials[] = {
    {"first layer", 160, 3, 2, 3, 16, 1},      {"1x1, 64 to 64", 40, 1, 1, 64, 64, 1},
    {"3x3, 32 to 32", 40, 3, 1, 32, 32, 1},    {"depthwise 3x3", 40, 3, 1, 64, 64, 64},
    {"depthwise 3x3/2", 80, 3, 2, 32, 32, 32}, {"depthwise 5x5", 20, 5, 1, 96, 96, 96},
    {"dense", 1, 1, 1, 512, 256, 1},
};

/// No two neighbours are equal, so that no channel is removed.
template <class T>
Array varied(const Shape& shape) {
  std::vector<T> values(element_count(shape));
  for (std::size_t index = 0; index < values.size(); ++index) {
    values[index] = static_cast<T>(static_cast<int>(index * 7 % 23) - 11);
  }
  return Array::of(shape, values);
}

Graph graph_of(const Trial& trial, const Array& image) {
  Graph graph;
  Builder builder(graph);
  const WindowAxis axis{trial.size, trial.stride, 1, trial.size / 2, trial.size / 2};
  const Shape weights{trial.filters, trial.size, trial.size, trial.channels / trial.groups};
  const Value x = builder.input("x", image.type, image.shape);
  Requantisation output{std::vector<double>(trial.filters, 0.01)};
  if (image.type == Type::Int16) {
    output = {output.factors, 0, INT16_MIN, INT16_MAX, Type::Int16};
  }
  builder.output("y", image.type == Type::Float32
                          ? builder.add(op::Conv{{axis, axis}, trial.groups},
                                        {x, builder.constant(varied<float>(weights)),
                                         builder.constant(varied<float>({trial.filters}))})
                          : builder.add(op::Int8Conv{{axis, axis}, trial.groups, {0}, output},
                                        {x, builder.constant(varied<std::int8_t>(weights)),
                                         builder.constant(varied<std::int32_t>({trial.filters}))}));
  return graph;
}

double least_nanoseconds(engine::Session& session, const Array& image) {
  using Clock = std::chrono::steady_clock;
  std::chrono::duration<double, std::nano> least(std::numeric_limits<double>::infinity());
  for (const auto end = Clock::now() + std::chrono::milliseconds(100); Clock::now() < end;) {
    session.set_input("x", image);
    const auto start = Clock::now();
    session.run();
    least = std::min<decltype(least)>(least, Clock::now() - start);
  }
  return least.count();
}

void time_family(const catalogue::Family& family, const std::string& build) {
  const Target& target = catalogue::target_for(build);
  Options options;
  options.target = target.name;
  for (const Trial& trial : trials) {
    const Shape shape{1, trial.side, trial.side, trial.channels};
    const Array image = family.type == Type::Float32 ? varied<float>(shape)
                        : family.type == Type::Int16 ? varied<std::int16_t>(shape)
                                                     : varied<std::int8_t>(shape);
    const Graph graph = graph_of(trial, image);
    const Step step = lower(graph, target, options).preferred.steps.front();
    engine::Session session(compile_graph(graph, options).plan, build);
    const auto macs = static_cast<double>(step.macs);
    fmt::print("{:20}{:17}{:15}{:10.1f}{:18.1f}\n", family.name, trial.name,
               EnumNameOp(step.kind()), macs / least_nanoseconds(session, image),
               macs / step.cycles(step.rows()));
  }
}

}  // namespace
}  // namespace ingot::compiler

int main() {
  namespace catalogue = ingot::detail::catalogue;
  fmt::print("{:20}{:17}{:15}{:>10}{:>18}\n", "family", "layer", "step", "MACs/ns",
             "estimated/cycle");
  const std::vector<std::string> builds = ingot::engine::instruction_sets();
  for (const catalogue::Family& family : catalogue::families) {
    const auto build = std::find(builds.begin(), builds.end(), family.cores.instruction_set);
    // A lone layer is a first layer, which never computes in float16.
    if (build != builds.end() && family.type != ingot::Type::Float16) {
      ingot::compiler::time_family(family, *build);
    }
  }
}
