#include "compiler/compile.hpp"

#include "compiler/optimise/passes.hpp"
#include "compiler/ports.hpp"
#include "compiler/quantise/passes.hpp"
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
  describe_quantised_ports(graph);
  if (options.optimise) {
    // What is merged for one target's vectors would round differently from what another keeps
    // apart.
    const bool is_integer = is_quantised(graph);
    optimise(graph, is_integer ? find_target("portable") : target);
    if (is_integer) {
      make_integer(graph);
    }
    if (options.removes_channels) {
      remove_channels(graph);
    }
  }
  return {write_plan(schedule(graph, target, options)), graph.notes};
}

}  // namespace ingot::compiler
