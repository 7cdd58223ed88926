#include "compiler/compile.hpp"

#include "compiler/optimise/passes.hpp"
#include "compiler/ports.hpp"
#include "compiler/schedule/schedule.hpp"
#include "compiler/write/write_plan.hpp"
#include "ingot/detail/ports.hpp"

namespace ingot::compiler {

Compiled compile_graph(Graph graph, const Options& options) {
  const Target& target = find_target(options.target);
  if (options.threads == 0 || options.threads > detail::max_threads) {
    refuse("--threads must be from 1 to {}", detail::max_threads);
  }
  shape_ports(graph, options);
  remove_dead_nodes(graph);
  if (options.optimise) {
    optimise(graph, target);
  }
  return {write_plan(schedule(graph, target, options)), graph.notes};
}

}  // namespace ingot::compiler
