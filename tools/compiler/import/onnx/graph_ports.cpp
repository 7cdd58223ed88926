#include "compiler/import/onnx/graph_ports.hpp"

#include <algorithm>

#include "compiler/graph/lengths/expressions.hpp"
#include "compiler/import/common/ports.hpp"
#include "compiler/import/common/wording.hpp"
#include "compiler/refusal.hpp"

namespace ingot::compiler::importer {

namespace {

bool is_initializer(const GraphDef& graph, const std::string& name) {
  return std::any_of(graph.initializers.begin(), graph.initializers.end(),
                     [&](const auto& tensor) { return tensor->name == name; });
}

/// The flags that keep only the outputs that are tensors.
std::string flags_for_tensors(const GraphDef& graph, const Items& results) {
  std::vector<std::string> flags;
  for (std::size_t index = 0; index < results.size(); ++index) {
    if (results[index].value) {
      flags.push_back("--output " + shell_word(graph.outputs[index].name));
    }
  }
  return flags.empty() ? "--output with the tensors that you need" : listing(flags, " ");
}

/// Whatever shape the file declares, the data decides.
void add_counted_output(PortDef output, const Item& result, const Options& options, Notes& notes) {
  const bool is_real =
      output.type && detail::is_float(*output.type) && detail::is_float(result.type);
  const Type type = is_real ? *output.type : result.type;
  Builder& builder = result.value.builder();
  builder.set_name(output.name);
  output.shape.reset();
  add_output(output, as_output(lengths::converted(result.bounded(), type)), type, options, notes);
  builder.graph().outputs.back().counted_axis = result.counted_axis;
}

}  // namespace

void choose_outputs(GraphDef& graph, const std::vector<std::string>& names) {
  std::vector<PortDef> outputs;
  for (const std::string& name : names) {
    const auto writes = [&](const NodeDef& node) {
      return !name.empty() && std::count(node.outputs.begin(), node.outputs.end(), name) != 0;
    };
    if (std::none_of(graph.nodes.begin(), graph.nodes.end(), writes) &&
        find_port(graph.outputs, name) == nullptr && find_port(graph.inputs, name) == nullptr &&
        !is_initializer(graph, name)) {
      for (const NodeDef& node : graph.nodes) {
        if (node.name == name && !node.outputs.empty()) {
          refuse("--output names {}, which is a node and not a tensor\n  try: --output {}",
                 quote(name), shell_word(node.outputs.front()));
        }
      }
      refuse("--output names {}, which is no tensor of the model; its own outputs are {}",
             quote(name), list_names(graph.outputs));
    }
    if (find_port(outputs, name) != nullptr) {
      refuse("--output names {} twice", quote(name));
    }
    const PortDef* declared = find_port(graph.outputs, name);
    outputs.push_back(declared != nullptr ? *declared : PortDef{name});
  }
  if (!outputs.empty()) {
    graph.outputs = std::move(outputs);
  }
  if (graph.outputs.empty()) {
    refuse("the model has no outputs\n  try: --output NAME");
  }
}

Items add_graph_inputs(const GraphDef& graph, const Options& options, Builder& builder,
                       Notes& notes) {
  const auto is_weight = [&](const std::string& name) { return is_initializer(graph, name); };
  Items items;
  for (const Value input : add_inputs(graph.inputs, is_weight, options, builder, notes)) {
    items.push_back({input, nullptr, graph.inputs[items.size()].type.value()});
  }
  return items;
}

void add_graph_outputs(const GraphDef& graph, const Items& results, const Options& options,
                       Notes& notes) {
  for (std::size_t index = 0; index < results.size(); ++index) {
    const PortDef& output = graph.outputs[index];
    const Item& result = results[index];
    if (!result.value) {
      refuse("output {} is {}; a plan gives only tensors of numbers\n  try: {}", quote(output.name),
             result.sequence ? "a sequence" : "text, or has no value in inference",
             flags_for_tensors(graph, results));
    }
    if (result.narrow_bits != 0) {
      notes.add(fmt::format("output {}: each of its {}-bit integers takes a whole {}",
                            quote(output.name), result.narrow_bits, name_of(result.type)));
    }
    if (result.is_counted()) {
      add_counted_output(output, result, options, notes);
    } else {
      add_output(output, result.value, result.type, options, notes);
    }
  }
}

}  // namespace ingot::compiler::importer
