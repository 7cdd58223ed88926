#include "compiler/import/import.hpp"

#include "compiler/import/common/canonical_order.hpp"
#include "compiler/import/common/ports.hpp"
#include "compiler/import/onnx/diagnosis.hpp"
#include "compiler/import/onnx/graph_ports.hpp"
#include "compiler/import/onnx/walker.hpp"
#include "compiler/import/read_model.hpp"

namespace ingot::compiler {

using namespace importer;

Graph import_model(Model model, const Options& options) {
  choose_outputs(model.graph, options.outputs);
  Graph graph;
  Builder builder(graph);
  if (options.float32) {
    builder.narrow_float64();
  }
  Notes notes(options.strict);
  drop_repeated_inputs(model.graph.inputs, notes);
  Walker walker(model, builder, notes);
  walker.max_lengths = MaxLengths(options.max_lengths);
  try {
    const Items inputs = add_graph_inputs(model.graph, options, builder, notes);
    add_graph_outputs(model.graph, walker.run(model.graph, inputs, nullptr), options, notes);
  } catch (const Refusal& refusal) {
    refuse("{}", diagnose(model, walker, options, refusal));
  }
  walker.variables.keep_for_next_run();
  walker.max_lengths.require_used(notes);
  remove_dead_nodes(graph);
  walker.max_lengths.advise(graph, notes);
  graph.notes = notes.lines();
  renumber_tensors(graph);
  return graph;
}

namespace {

std::vector<PortDescription> describe_ports(const std::vector<PortDef>& ports) {
  std::vector<PortDescription> descriptions;
  descriptions.reserve(ports.size());
  for (const PortDef& port : ports) {
    descriptions.push_back(
        {port.name, port.type_name.empty() ? "unknown" : port.type_name, port.shape_text()});
  }
  return descriptions;
}

void count_operators(const GraphDef& outermost, std::map<std::string, std::size_t>& counts) {
  for (const GraphDef* graph : with_subgraphs(outermost)) {
    for (const NodeDef& node : graph->nodes) {
      ++counts[node.qualified_type()];
    }
  }
}

}  // namespace

Graph import_file(const std::filesystem::path& model, const Options& options) {
  return import_model(read_model_file(model).model, options);
}

Graph import_bytes(std::string_view model, const Options& options) {
  return import_model(read_model_bytes(model).model, options);
}

ModelDescription describe_model(const std::filesystem::path& model, const Options& options) {
  Model read = read_model_file(model).model;
  ModelDescription description{read.producer,
                               {read.opsets.begin(), read.opsets.end()},
                               describe_ports(read.graph.inputs),
                               describe_ports(read.graph.outputs)};
  count_operators(read.graph, description.operators);
  for (const auto& function : read.functions) {
    count_operators(function.second.body, description.operators);
  }
  try {
    description.notes = import_model(std::move(read), options).notes;
  } catch (const Refusal& refusal) {
    description.obstacles = refusal.what();
  }
  return description;
}

}  // namespace ingot::compiler
