#include "compiler/compile.hpp"

#include <utility>

#include "compiler/arena/place.hpp"
#include "compiler/lower/lower.hpp"
#include "compiler/optimise/passes.hpp"
#include "compiler/ports.hpp"
#include "compiler/write/write_plan.hpp"

namespace ingot::compiler {

Compiled compile_graph(Graph graph, const Options& options) {
  const Target& target = find_target(options.target);
  shape_ports(graph, options);
  remove_dead_nodes(graph);
  if (options.optimise) {
    optimise(graph, target);
  }
  Program program = lower(graph, {target, false, options.optimise});
  place_buffers(program);
  return {write_plan(std::move(program)), graph.notes};
}

}  // namespace ingot::compiler
