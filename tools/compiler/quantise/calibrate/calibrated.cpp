#include "compiler/quantise/calibrate/calibrated.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "compiler/quantise/calibrate/samples.hpp"
#include "compiler/quantise/passes.hpp"
#include "compiler/quantise/patterns.hpp"

namespace ingot::compiler {
namespace {

/// Copies a graph node by node, and rounds tensors on the way. Every tensor keeps its number.
class Rounder {
 public:
  explicit Rounder(const Graph& source)
      : graph_(source), rounded_(source.tensors.size()), integers_(source.tensors.size()) {
    graph_.nodes.clear();
    std::iota(rounded_.begin(), rounded_.end(), 0);
  }

  void add(Node node) { graph_.nodes.push_back(std::move(node)); }
  /// The tensor itself, unless it has been rounded.
  TensorId rounded(TensorId id) const { return rounded_[id]; }

  void round(TensorId id, Quantisation meaning, const std::string& name) {
    if (!integers_[id] || !(integers_[id]->meaning == meaning)) {
      read(id, {convert(op::Quantise{meaning}, rounded_[id], meaning.type, name), meaning}, name);
    }
  }

  void take_integers(std::size_t input, Quantisation meaning) {
    Port& port = graph_.inputs[input];
    const TensorId real = std::exchange(port.tensor, new_tensor(meaning.type, port.tensor));
    port.quantisation = meaning;
    if (port.initial != nullptr) {
      port.initial = std::make_shared<const Bytes>(
          quantised_array({Type::Float32, graph_[real].shape, *port.initial}, meaning).bytes);
    }
    read(real, {port.tensor, meaning}, port.name);
  }

  void give_integers(std::size_t output, Quantisation meaning) {
    Port& port = graph_.outputs[output];
    const std::optional<Integers>& own = integers_[port.tensor];
    port.tensor =
        own && own->meaning == meaning
            ? own->tensor
            : convert(op::Quantise{meaning}, rounded_[port.tensor], meaning.type, port.name);
    port.quantisation = meaning;
  }

  /// A constant operand of an 8-bit step has 8 bits too.
  TensorId rounded_constant(TensorId id) {
    const Span<const float> exact = view_as<float>(*graph_[id].data);
    const double step = largest_magnitude(exact) / weight_steps;
    std::vector<float> values;
    for (const float value : exact) {
      values.push_back(step == 0 ? 0 : static_cast<float>(std::rint(value / step) * step));
    }
    const TensorId result = new_tensor(Type::Float32, id);
    graph_.tensors[result].data = std::make_shared<const Bytes>(bytes_of(values));
    return result;
  }

  /// Each output gives its tensor as rounded, if the predicate holds for that.
  template <class Predicate>
  Graph finish(const std::vector<TensorId>& watched, Predicate is_rounded) {
    for (const TensorId id : watched) {
      graph_.outputs.push_back({"", id});
    }
    for (Port& output : graph_.outputs) {
      if (output.tensor < rounded_.size() && is_rounded(output.tensor)) {
        output.tensor = rounded_[output.tensor];
      }
    }
    remove_dead_nodes(graph_);
    return std::move(graph_);
  }

 private:
  struct Integers {
    TensorId tensor;
    Quantisation meaning;
  };

  TensorId new_tensor(Type type, TensorId like) {
    graph_.tensors.push_back({type, graph_[like].shape});
    return graph_.tensors.size() - 1;
  }

  TensorId convert(Op op, TensorId from, Type type, const std::string& name) {
    add({std::move(op), {from}, {new_tensor(type, from)}, name});
    return graph_.nodes.back().outputs[0];
  }

  void read(TensorId id, Integers integers, const std::string& name) {
    integers_[id] = integers;
    rounded_[id] = convert(op::Dequantise{integers.meaning}, integers.tensor, Type::Float32, name);
  }

  Graph graph_;
  std::vector<TensorId> rounded_;
  std::vector<std::optional<Integers>> integers_;
};

class GraphRounder {
 public:
  GraphRounder(const Calibrated& model, const Precisions& precisions)
      : model_(model),
        graph_(model.graph),
        roles_(model.roles(precisions)),
        links_(graph_),
        rounder_(graph_),
        holds_integers_(graph_.tensors.size()) {
    for (const Site& site : roles_.sites) {
      meanings_.push_back(model.quantisation(site, model.type_of(site, precisions)));
    }
  }

  Graph round(const std::vector<TensorId>& watched) {
    for (std::size_t index = 0; index < graph_.inputs.size(); ++index) {
      const Port& input = graph_.inputs[index];
      if (roles_.is_integer_state[index] || is_integer(input)) {
        rounder_.take_integers(index,
                               is_integer(input) ? port_meaning(input) : meaning(input.tensor));
        holds_integers_[input.tensor] = true;
      }
    }
    for (std::size_t index = 0; index < graph_.nodes.size(); ++index) {
      add(index);
    }
    for (std::size_t index = 0; index < graph_.inputs.size(); ++index) {
      if (roles_.is_integer_state[index]) {
        rounder_.give_integers(graph_.inputs[index].fed_by, meaning(graph_.inputs[index].tensor));
      }
    }
    for (std::size_t index = 0; index < graph_.outputs.size(); ++index) {
      if (is_integer(graph_.outputs[index])) {
        rounder_.give_integers(index, port_meaning(graph_.outputs[index]));
      }
    }
    return rounder_.finish(watched, [&](TensorId id) -> bool { return holds_integers_[id]; });
  }

 private:
  bool is_integer(const Port& port) const {
    return model_.port_type && may_become_integer(graph_, port);
  }
  Quantisation meaning(TensorId id) const { return meanings_[*roles_.site_of[id]]; }
  Quantisation port_meaning(const Port& port) const {
    return meaning(port.tensor).type == model_.port_type
               ? meaning(port.tensor)
               : model_.quantisation({{port.tensor}, {port.tensor}}, *model_.port_type);
  }

  /// Whether the node is a Binary that becomes a step of its own, with 8 bits all round.
  bool is_narrow_binary(const Node& node) const {
    TensorId result = node.outputs[0];
    if (!roles_.site_of[result]) {
      result = graph_.nodes[links_.readers[result].front()].outputs[0];
    }
    const auto is_narrow = [&](TensorId id) {
      return graph_[id].data != nullptr || (roles_.site_of[id] && meaning(id).type == Type::Int8);
    };
    const auto* binary = node.as<op::Binary>();
    return binary != nullptr && binary->function != BinaryFunction::Divide && is_narrow(result) &&
           std::all_of(node.inputs.begin(), node.inputs.end(), is_narrow);
  }

  void add(std::size_t index) {
    Node node = graph_.nodes[index];
    const bool is_integer = roles_.is_integer[index];
    const bool rounds_constants = is_integer && node.outputs.size() == 1 && is_narrow_binary(node);
    if (is_integer && model_.weights[index]) {
      node.inputs = model_.weights[index]->inputs;
    }
    for (TensorId& id : node.inputs) {
      if (graph_[id].data != nullptr) {
        id = rounds_constants ? rounder_.rounded_constant(id) : id;
      } else if (is_integer && roles_.site_of[id]) {
        rounder_.round(id, meaning(id), node.name);
        id = rounder_.rounded(id);
      } else if (holds_integers_[id]) {
        id = rounder_.rounded(id);
      }
    }
    if (auto* conv = std::get_if<op::Conv>(&node.op); conv != nullptr && is_integer) {
      for (float& byte : conv->border) {
        byte = std::rint(byte);
      }
    }
    rounder_.add(node);
    for (const TensorId id : node.outputs) {
      if (is_integer && roles_.site_of[id]) {
        rounder_.round(id, meaning(id), node.name);
        holds_integers_[id] = true;
      }
    }
  }

  const Calibrated& model_;
  const Graph& graph_;
  Roles roles_;
  Links links_;
  Rounder rounder_;
  /// For each site.
  std::vector<Quantisation> meanings_;
  /// The tensors that have no float form left.
  std::vector<bool> holds_integers_;
};

}  // namespace

Type Calibrated::type_of(const Site& site, const Precisions& precisions) const {
  const bool is_wide = site.needs_16_bits || (site.is_port && port_type == Type::Int16) ||
                       std::any_of(site.tensors.begin(), site.tensors.end(),
                                   [&](TensorId id) { return precisions.has_16_bits[id]; });
  return is_wide ? Type::Int16 : Type::Int8;
}

Quantisation Calibrated::quantisation(const Site& site, Type type) const {
  Interval range;
  for (const TensorId id : type == Type::Int8 ? site.tensors : site.origins) {
    range.add(type == Type::Int8 ? ranges[id].narrow : ranges[id].extremes);
  }
  return quantisation_of(range, type);
}

Graph Calibrated::rounded(const Precisions& precisions,
                          const std::vector<TensorId>& watched) const {
  return GraphRounder(*this, precisions).round(watched);
}

Graph Calibrated::probed(const Probe& probe, const std::vector<TensorId>& watched) const {
  Rounder rounder(graph);
  const auto round = [&](TensorId id) {
    if (const auto found = probe.tensors.find(id); found != probe.tensors.end()) {
      rounder.round(id, found->second, {});
    }
  };
  for (const Port& input : graph.inputs) {
    round(input.tensor);
  }
  for (std::size_t index = 0; index < graph.nodes.size(); ++index) {
    Node node = graph.nodes[index];
    if (probe.nodes.count(index) != 0) {
      node.inputs = weights[index]->inputs;
    }
    for (TensorId& id : node.inputs) {
      id = rounder.rounded(id);
    }
    rounder.add(node);
    std::for_each(node.outputs.begin(), node.outputs.end(), round);
  }
  return rounder.finish(watched, [](TensorId /*id*/) { return true; });
}

}  // namespace ingot::compiler
