#include "compiler/import/onnx/walker.hpp"

#include <algorithm>
#include <tuple>

#include "compiler/import/common/canonical_order.hpp"
#include "compiler/import/onnx/call.hpp"
#include "compiler/import/onnx/lengths/dispatch.hpp"
#include "compiler/import/onnx/registry.hpp"
#include "compiler/limits.hpp"

namespace ingot::compiler::importer {
namespace {

/// A reference to an attribute that the function's caller did not give is no attribute at all.
Attributes resolve_attributes(const NodeDef& node, const Attributes* arguments) {
  Attributes attributes;
  for (const Attribute& attribute : node.attributes) {
    if (attribute.reference.empty()) {
      attributes[attribute.name] = &attribute;
    } else if (arguments == nullptr) {
      refuse("its attribute {} refers to a function's, outside any function",
             quote(attribute.name));
    } else if (const auto found = arguments->find(attribute.reference); found != arguments->end()) {
      attributes[attribute.name] = found->second;
    }
  }
  return attributes;
}

/// Merging graphs can leave an initializer twice.
void check_initializers(const GraphDef& graph, Notes& notes) {
  std::unordered_map<std::string_view, const Array*> seen;
  for (const auto& tensor : graph.initializers) {
    const auto [entry, is_new] = seen.emplace(tensor->name, &tensor->array);
    if (is_new || tensor->name.empty()) {
      continue;
    }
    const Array& first = *entry->second;
    if (std::tie(first.type, first.shape, first.bytes) !=
        std::tie(tensor->array.type, tensor->array.shape, tensor->array.bytes)) {
      refuse("two different initializers have the name {}; duplicate names are ambiguous",
             quote(tensor->name));
    }
    notes.repair("used one copy of each initializer that the file stores twice");
  }
}

/// Whether the nodes from `first` on do arithmetic in the model's own Float64.
bool computes_in_float64(const Graph& graph, std::size_t first, const Items& inputs) {
  const auto is_wide = [](const Item& x) { return x.value && x.value.type() == Type::Float64; };
  const auto computes = [&](const Node& node) {
    return graph[node.inputs[0]].type == Type::Float64 &&
           (node.as<op::Unary>() != nullptr || node.as<op::Binary>() != nullptr ||
            node.as<op::Reduce>() != nullptr || node.as<op::MatMul>() != nullptr);
  };
  return std::any_of(inputs.begin(), inputs.end(), is_wide) &&
         std::any_of(graph.nodes.begin() + static_cast<std::ptrdiff_t>(first), graph.nodes.end(),
                     computes);
}

}  // namespace

Walker::Walker(const Model& model, Builder& builder, Notes& notes)
    : model_(model), builder_(builder), notes_(notes) {}

Items Walker::run(const GraphDef& graph, const Items& inputs, const Scope* outer) {
  if (inputs.size() != graph.inputs.size()) {
    refuse("its subgraph takes {} inputs, but {} are given", graph.inputs.size(), inputs.size());
  }
  return run_body(graph, inputs,
                  outer != nullptr ? Scope{outer, outer->opsets, outer->arguments}
                                   : Scope{nullptr, &model_.opsets});
}

Items Walker::run_body(const GraphDef& graph, const Items& inputs, Scope scope) {
  if (trail_.size() > limits::nesting) {
    refuse("subgraphs and functions are recursive, or nest deeper than the limit of {}",
           limits::nesting);
  }
  spend_steps(static_cast<std::int64_t>(1 + graph.initializers.size() + inputs.size() +
                                        graph.outputs.size()));
  for (const auto& initializer : graph.initializers) {
    scope.stored[initializer->name] = initializer.get();
  }
  for (std::size_t index = 0; index < inputs.size(); ++index) {
    scope.items[graph.inputs[index].tensor_name()] = inputs[index];
  }
  for (const NodeDef* node : order_of(graph).nodes) {
    run_node(*node, scope);
  }
  Items outputs;
  for (const PortDef& output : graph.outputs) {
    outputs.push_back(look_up(output.tensor_name(), scope));
  }
  return outputs;
}

void Walker::run_node(const NodeDef& node, Scope& scope) {
  Visit& visit = trail_.emplace_back(Visit{&node, {}});
  constexpr std::size_t names_per_step = 4;
  spend_steps(static_cast<std::int64_t>(
      1 + (node.inputs.size() + node.outputs.size() + node.attributes.size()) / names_per_step));
  for (const std::string& name : node.inputs) {
    visit.inputs.push_back(name.empty() ? Item() : look_up(name, scope));
  }
  const Attributes attributes = resolve_attributes(node, scope.arguments);
  const FunctionDef* function = model_.function_for(node);
  Items results = function != nullptr ? run_function(*function, visit.inputs, attributes)
                                      : run_operator(visit, attributes, scope);
  results.resize(node.outputs.size());
  for (std::size_t index = 0; index < results.size(); ++index) {
    if (results[index].value) {
      check_shape(results[index].value.shape());
    }
    scope.items[node.outputs[index]] = results[index];
  }
  trail_.pop_back();
}

int Walker::checked_opset(const NodeDef& node, const Operator& entry, const Scope& scope) {
  const int opset = opset_for(node, *scope.opsets);
  if (opset < entry.opsets.first) {
    notes_.repair(fmt::format("read it as opset {} defines it; the file's opset {} lacks it",
                              entry.opsets.first, opset),
                  node.subject());
  } else if (opset > entry.opsets.last) {
    notes_.repair("read it as it was defined before ONNX withdrew it", node.subject());
  }
  return std::clamp(opset, entry.opsets.first, entry.opsets.last);
}

void Walker::dispatch(Call& call, const Operator& entry) {
  if (run_with_lengths(call, entry)) {
    has_lengths_ = true;
  } else {
    run_handler(call, entry);
  }
  if (has_lengths_) {
    fix_proved_outputs(call);
  }
}

Items Walker::run_operator(const Visit& visit, const Attributes& attributes, const Scope& scope) {
  const NodeDef& node = *visit.node;
  if (const std::string reason = why_unsupported(node, *scope.opsets); !reason.empty()) {
    refuse("{}", reason);
  }
  const Operator* entry = node.foreign ? nullptr : find_operator(node);
  const int opset = entry != nullptr ? checked_opset(node, *entry, scope) : newest_opset;
  builder_.set_name(node.name.empty() && !node.outputs.empty() ? node.outputs.front() : node.name);
  const std::size_t first_new_node = builder_.graph().nodes.size();
  Call call(*this, visit, attributes, scope, opset);
  if (entry != nullptr) {
    dispatch(call, *entry);
  } else {
    node.foreign->handler(call);
  }
  const bool has_subgraph = std::any_of(attributes.begin(), attributes.end(), [](const auto& each) {
    return each.second->graph != nullptr;
  });
  if (!has_subgraph) {
    std::vector<TensorId> results = tensors_of(call.outputs());
    const std::vector<TensorId> assigned = variables.take_assigned();
    results.insert(results.end(), assigned.begin(), assigned.end());
    order_new_nodes(builder_.graph(), first_new_node, results);
    builder_.symbols().forget_nodes(first_new_node);
  }
  if (computes_in_float64(builder_.graph(), first_new_node, visit.inputs)) {
    notes_.add("float64 is computed in full, without SIMD; --float32 is faster, to about 7 digits");
  }
  return call.outputs();
}

Items Walker::run_function(const FunctionDef& function, Items inputs, Attributes arguments) {
  if (inputs.size() > function.body.inputs.size()) {
    refuse("it has {} inputs, but its function takes {}", inputs.size(),
           function.body.inputs.size());
  }
  inputs.resize(function.body.inputs.size());
  spend_steps(static_cast<std::int64_t>(function.defaults.size()));
  for (const Attribute& attribute : function.defaults) {
    arguments.emplace(attribute.name, &attribute);
  }
  return run_body(function.body, inputs, Scope{nullptr, &function.opsets, &arguments});
}

Item Walker::look_up(std::string_view name, const Scope& scope) {
  for (const Scope* level = &scope; level != nullptr; level = level->outer) {
    if (const auto found = level->items.find(name); found != level->items.end()) {
      return found->second;
    }
    if (const auto found = level->stored.find(name); found != level->stored.end()) {
      return load(*found->second);
    }
  }
  refuse("the tensor {} is missing: it is no input, no initializer and no node's output",
         quote(name));
}

Item Walker::load(StoredTensor& tensor) {
  if (tensor.is_text) {
    throw OutOfReach(
        fmt::format("tensor {} has the type string, which a plan cannot hold", quote(tensor.name)));
  }
  if (!tensor.fault.empty()) {
    refuse("tensor {}: {}", quote(tensor.name), tensor.fault);
  }
  Item& item = loaded_[&tensor];
  if (!item) {
    builder_.folder().allow(tensor.stored_bytes);
    item = Item::of(builder_.constant(std::move(tensor.array)));
    item.narrow_bits = tensor.narrow_bits;
  }
  return item;
}

const NodeOrder& Walker::order_of(const GraphDef& graph) {
  auto found = orders_.find(&graph);
  if (found == orders_.end()) {
    check_initializers(graph, notes_);
    found = orders_.emplace(&graph, order_nodes(graph)).first;
    if (found->second.sorted) {
      notes_.repair("sorted the nodes, which the file stores in an order that cannot run");
    }
  }
  return found->second;
}

void Walker::spend_steps(std::int64_t count) {
  const std::int64_t limit = limits::expansion + limits::expansion_per_stored_node *
                                                     static_cast<std::int64_t>(model_.parts);
  steps_ += std::min(count, limit);
  if (steps_ + static_cast<std::int64_t>(builder_.graph().tensors.size()) > limit) {
    refuse(
        "unrolling loops, functions and operators passes the limit of {} steps for a file of this "
        "size",
        limit);
  }
}

void Walker::spend_table_entries(std::int64_t count) {
  if (count > limits::table_entries - table_entries_) {
    refuse("it needs a table of {} entries, which passes the limit of {} for a model", count,
           limits::table_entries);
  }
  table_entries_ += count;
}

void Walker::unwind_to(const NodeDef& node) {
  while (trail_.back().node != &node) {
    trail_.pop_back();
  }
}

}  // namespace ingot::compiler::importer
