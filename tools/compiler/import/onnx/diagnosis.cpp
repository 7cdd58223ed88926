#include "compiler/import/onnx/diagnosis.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <unordered_set>

#include "compiler/import/common/wording.hpp"
#include "compiler/import/onnx/registry.hpp"
#include "compiler/import/onnx/walker.hpp"

namespace ingot::compiler::importer {
namespace {

using Nodes = std::vector<const NodeDef*>;

/// Finds every unsupported node, in subgraphs and functions too.
class Survey {
 public:
  Survey(const Model& model, const Nodes& order) : model_(model) {
    for (const NodeDef* node : order) {
      const std::size_t before = found_.size();
      pending_.emplace_back(node, &model.opsets);
      while (!pending_.empty()) {
        const auto [next, opsets] = pending_.back();
        pending_.pop_back();
        check(*next, *opsets);
      }
      if (found_.size() != before) {
        blocked_.insert(node);
      }
    }
  }

  bool has(const NodeDef* node) const { return found_.count(node) != 0; }
  /// The nodes of the main graph that are, or hold, one of them.
  const std::set<const NodeDef*>& blocked() const { return blocked_; }

  /// One line for each operator and reason.
  std::string text() const {
    std::vector<std::string> lines;
    for (const auto& [kind, nodes] : groups_) {
      std::vector<std::string> names{nodes.front()->label()};
      for (std::size_t index = 1; index < nodes.size(); ++index) {
        names.push_back(nodes[index]->name.empty() ? nodes[index]->label()
                                                   : quote(nodes[index]->name));
      }
      lines.push_back(listing(names, ", ") + ": " + kind.second);
    }
    if (found_.size() <= 1) {
      return listing(lines, "");
    }
    return fmt::format("{} nodes are not supported:\n  {}", found_.size(), listing(lines, "\n  "));
  }

 private:
  void check(const NodeDef& node, const Opsets& opsets) {
    if (const FunctionDef* function = model_.function_for(node)) {
      if (visited_.insert(function).second) {
        enqueue(function->body, function->opsets);
      }
    } else if (const std::string reason = why_unsupported(node, opsets); !reason.empty()) {
      found_.insert(&node);
      // A fault of the whole file would otherwise be listed once per operator.
      const bool is_shared = reason.find("opset") != std::string::npos;
      groups_[{is_shared ? "" : node.qualified_type(), reason}].push_back(&node);
    }
    for (const Attribute& attribute : node.attributes) {
      if (attribute.graph) {
        enqueue(*attribute.graph, opsets);
      }
    }
  }

  void enqueue(const GraphDef& graph, const Opsets& opsets) {
    for (auto node = graph.nodes.rbegin(); node != graph.nodes.rend(); ++node) {
      pending_.emplace_back(&*node, &opsets);
    }
  }

  const Model& model_;
  std::vector<std::pair<const NodeDef*, const Opsets*>> pending_;
  std::set<const FunctionDef*> visited_;
  std::set<const NodeDef*> found_;
  std::set<const NodeDef*> blocked_;
  std::map<std::pair<std::string, std::string>, Nodes> groups_;
};

/// The flags that keep all that can be computed without the blocked nodes and what follows them.
std::string cut_before(const GraphDef& graph, const Nodes& order,
                       const std::set<const NodeDef*>& blocked) {
  std::unordered_set<std::string_view> inputs;
  for (const PortDef& input : graph.inputs) {
    inputs.insert(input.tensor_name());
  }
  std::unordered_set<std::string_view> computed;
  std::unordered_set<std::string_view> lost;
  std::vector<std::string> flags;
  const auto keep = [&](std::string_view name) {
    if (computed.erase(name) != 0) {
      inputs.insert(name);
      flags.push_back("--output " + shell_word(name));
    }
  };
  for (const NodeDef* node : order) {
    const std::vector<std::string_view> names = names_read(*node);
    const auto reads = [&](const std::unordered_set<std::string_view>& set) {
      return std::any_of(names.begin(), names.end(),
                         [&](std::string_view name) { return set.count(name) != 0; });
    };
    if (blocked.count(node) != 0 || reads(lost)) {
      lost.insert(node->outputs.begin(), node->outputs.end());
      std::for_each(names.begin(), names.end(), keep);
    } else if ((reads(inputs) || reads(computed)) && node->type != "Shape" &&
               node->type != "Size" && node->type != "SHAPE") {
      computed.insert(node->outputs.begin(), node->outputs.end());
    }
  }
  for (const PortDef& output : graph.outputs) {
    keep(output.tensor_name());
  }
  return flags.empty() ? ""
                       : fmt::format(
                             "\n  try: {}\n  which ends the graph just before, and leaves the rest "
                             "to your own code",
                             listing(flags, " "));
}

/// The flags that would make a tensor known, if it hangs only on inputs small enough to be
/// settings.
std::string fix_inputs_of(const Graph& graph, TensorId tensor) {
  constexpr std::int64_t largest_setting = 16;
  std::unordered_set<TensorId> needed{tensor};
  for (auto node = graph.nodes.rbegin(); node != graph.nodes.rend(); ++node) {
    if (std::any_of(node->outputs.begin(), node->outputs.end(),
                    [&](TensorId id) { return needed.count(id) != 0; })) {
      needed.insert(node->inputs.begin(), node->inputs.end());
    }
  }
  std::vector<std::string> flags;
  for (const Port& input : graph.inputs) {
    if (needed.count(input.tensor) != 0) {
      const Tensor& value = graph[input.tensor];
      if (value.count() > largest_setting || value.shape.size() > 1) {
        return "";
      }
      flags.push_back("--constant " +
                      shell_word(input.name + (value.count() == 1 ? "=VALUE" : "=FILE.npy")));
    }
  }
  return flags.empty() ? "" : "\n  try: " + listing(flags, " ");
}

/// A size that may change is often stored as 1, which few layers can work with.
std::string doubt_default_shapes(const GraphDef& graph, const Options& options) {
  std::string advice;
  for (const PortDef& input : graph.inputs) {
    if (input.has_default_size() && options.shapes.count(input.name) == 0) {
      advice += fmt::format("\n  try: --shape {}, since the file's {} is only a default",
                            shell_word(input.name + "=SIZExSIZE"), input.shape_text());
    }
  }
  return advice;
}

std::string describe_inputs(const Visit& visit) {
  std::vector<std::string> inputs;
  for (std::size_t index = 0; index < visit.inputs.size(); ++index) {
    if (const Item& item = visit.inputs[index]; item.value) {
      inputs.push_back(
          fmt::format("{} {} {}", quote(visit.node->inputs[index]), name_of(item.type),
                      (item.is_counted() ? "up to " : "") + to_string(item.bounded().bounds())));
    }
  }
  return inputs.empty() ? "" : "\n  its inputs: " + listing(inputs, ", ");
}

/// "Conv 'stem' in If 'choice': ...".
std::string locate(const std::deque<Visit>& trail, const Refusal& refusal) {
  if (trail.empty()) {
    return refusal.what();
  }
  return fmt::format("{}{}: {}{}", trail.back().node->label(),
                     trail.size() > 1 ? " in " + trail.front().node->label() : "", refusal.what(),
                     describe_inputs(trail.back()));
}

}  // namespace

std::string diagnose(const Model& model, const Walker& walker, const Options& options,
                     const Refusal& refusal) {
  const Nodes order = order_nodes(model.graph).nodes;
  const Survey survey(model, order);
  const std::deque<Visit>& trail = walker.trail();
  std::set<const NodeDef*> blocked = survey.blocked();

  std::string message;
  if (trail.empty() || !survey.has(trail.back().node)) {
    message = locate(trail, refusal);
    if (const auto* dependent = dynamic_cast<const DataDependent*>(&refusal)) {
      message += fix_inputs_of(walker.builder().graph(), dependent->tensor());
    } else if (!trail.empty()) {
      message += doubt_default_shapes(model.graph, options);
    }
    if (!trail.empty() && dynamic_cast<const OutOfReach*>(&refusal) != nullptr) {
      blocked.insert(trail.front().node);
    }
    message += survey.blocked().empty() ? "" : "\nalso, ";
  }
  message += survey.text();
  return blocked.empty() ? message : message + cut_before(model.graph, order, blocked);
}

}  // namespace ingot::compiler::importer
