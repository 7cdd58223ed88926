#include "compiler/quantise/calibrate/roles.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "compiler/graph/tensor_sets.hpp"
#include "compiler/quantise/passes.hpp"
#include "compiler/quantise/patterns.hpp"

namespace ingot::compiler {
namespace {

bool is_finite(const Tensor& constant) {
  const Span<const float> values = view_as<float>(*constant.data);
  return std::all_of(values.begin(), values.end(), [](float x) { return std::isfinite(x); });
}

bool has_integer_form(const Graph& graph, const Producer& node) {
  const std::vector<TensorId>& inputs = node.node().inputs;
  if (node.output().type() != Type::Float32) {
    return false;
  }
  if (only_moves(node) || node.as<op::Pool>() != nullptr || node.as<op::Resize>() != nullptr ||
      is_function_of_one(node)) {
    return true;
  }
  for (const TensorId id : inputs) {
    if (graph[id].data != nullptr && graph[id].type == Type::Float32 && !is_finite(graph[id])) {
      return false;
    }
  }
  const auto is_stored = [&](TensorId id) { return graph[id].data != nullptr; };
  if (const auto* conv = node.as<op::Conv>()) {
    // Padding must read as some byte of the frame.
    return !conv->window.is_padded() ||
           std::all_of(conv->border.begin(), conv->border.end(),
                       [](float byte) { return byte > -0.5F && byte < 255.5F; });
  }
  if (const auto* recurrent = node.as<op::Recurrent>()) {
    return is_stored(inputs[1]) &&
           (recurrent->cell != Cell::GruLinearBeforeReset || is_stored(inputs[3]));
  }
  if (node.as<op::Normalise>() != nullptr) {
    return std::all_of(inputs.begin() + 1, inputs.end(), is_stored);
  }
  const auto* reduction = node.as<op::Reduce>();
  return (reduction != nullptr &&
          (reduction->reduction == Reduction::Mean || reduction->reduction == Reduction::Sum)) ||
         (node.is(BinaryFunction::Divide) && is_stored(inputs[1])) ||
         node.is(BinaryFunction::Minimum) || node.is(BinaryFunction::Maximum) ||
         (node.as<op::MatMul>() != nullptr && !node.as<op::MatMul>()->is_distance) ||
         (node.as<op::Softmax>() != nullptr && !node.as<op::Softmax>()->log) ||
         node.is(BinaryFunction::Add) || node.is(BinaryFunction::Subtract) ||
         node.is(BinaryFunction::Multiply) || node.is(BinaryFunction::PRelu);
}

class RoleChooser {
 public:
  RoleChooser(const Graph& source, const std::vector<bool>& is_float, Roles& roles)
      : graph_(source),
        builder_(graph_),
        links_(graph_),
        is_inner_(find_inner_tensors(graph_)),
        roles_(roles) {
    for (std::size_t index = 0; index < graph_.nodes.size(); ++index) {
      may_be_integer_.push_back(!is_float[index] && has_integer_form(graph_, node(index)));
    }
  }

  void choose(bool has_integer_ports) {
    // Where a model has nothing but state to give, that is its answer, and keeps its type.
    bool has_answer = false;
    for (std::size_t output = 0; output < graph_.outputs.size(); ++output) {
      has_answer = has_answer || !is_state_output(graph_, output);
    }
    for (const Port& input : graph_.inputs) {
      roles_.is_integer_state.push_back(
          input.source == Source::State && (has_answer || has_integer_ports) &&
          is_activation(graph_, input.tensor) && graph_[input.tensor].count() != 0 &&
          is_activation(graph_, next_of(input)) && !accumulates(input));
    }
    do {
      choose_nodes(has_integer_ports);
      find_sites();
    } while (drop_needless_state());
  }

 private:
  Producer node(std::size_t index) { return {builder_, graph_.nodes[index]}; }
  TensorId next_of(const Port& state) const { return graph_.outputs[state.fed_by].tensor; }

  /// A count or a running total outgrows any range that samples could show.
  bool accumulates(const Port& state) {
    std::map<TensorId, bool> is_sum{{state.tensor, false}};
    for (std::size_t index = 0; index < graph_.nodes.size(); ++index) {
      const bool adds =
          node(index).is(BinaryFunction::Add) || node(index).is(BinaryFunction::Subtract);
      for (const TensorId input : graph_.nodes[index].inputs) {
        if (is_sum.count(input) != 0 && (adds || only_moves(node(index)))) {
          bool& result = is_sum[graph_.nodes[index].outputs[0]];
          result = result || adds || is_sum[input];
        }
      }
    }
    return is_sum[next_of(state)];
  }

  void choose_nodes(bool has_integer_ports) {
    std::vector<bool> holds_integers(graph_.tensors.size());
    is_needed_.assign(graph_.tensors.size(), false);
    for (std::size_t index = 0; index < graph_.inputs.size(); ++index) {
      const Port& input = graph_.inputs[index];
      if (roles_.is_integer_state[index]) {
        holds_integers[input.tensor] = is_needed_[input.tensor] = is_needed_[next_of(input)] = true;
      } else if (has_integer_ports && may_become_integer(graph_, input)) {
        holds_integers[input.tensor] = is_needed_[input.tensor] = true;
      }
    }
    for (const Port& output : graph_.outputs) {
      if (has_integer_ports && may_become_integer(graph_, output)) {
        is_needed_[output.tensor] = true;
      }
    }
    std::vector<bool>& is_integer = roles_.is_integer;
    is_integer.clear();
    for (std::size_t index = 0; index < graph_.nodes.size(); ++index) {
      const Node& each = graph_.nodes[index];
      bool reads_integers = false;
      bool reads_floats = false;
      for (const TensorId id : each.inputs) {
        reads_integers = reads_integers || holds_integers[id];
        reads_floats = reads_floats || (is_activation(graph_, id) && !holds_integers[id]);
      }
      is_integer.push_back(
          may_be_integer_[index] &&
          (is_product(each) || (reads_integers && (!reads_floats || only_moves(node(index))))));
      for (const TensorId id : each.outputs) {
        holds_integers[id] = is_integer.back();
      }
    }
    is_integer.push_back(has_integer_ports);
    for (std::size_t index = graph_.nodes.size(); index-- > 0;) {
      const Node& each = graph_.nodes[index];
      is_integer[index] = is_integer[index] && (is_product(each) || is_needed_[each.outputs[0]]);
      for (const TensorId id : each.inputs) {
        is_needed_[id] = is_needed_[id] || (is_integer[index] && is_activation(graph_, id));
      }
    }
  }

  /// A clamp joins the step before it, and functions that follow each other become one table. What
  /// lies within a pattern that has a step of its own is never rounded, and its result always is.
  bool is_merged_with_reader(std::size_t index) {
    const std::vector<std::size_t>& readers = links_.readers[graph_.nodes[index].outputs[0]];
    if (readers.size() != 1 || readers[0] == graph_.nodes.size() ||
        !roles_.is_integer[readers[0]]) {
      return false;
    }
    const Producer maker = node(index);
    const Producer reader = node(readers[0]);
    if (is_inner_[maker.output().id()] || is_inner_[maker.node().inputs.back()]) {
      return is_inner_[maker.output().id()];
    }
    return is_function_of_one(maker) ? is_function_of_one(reader)
                                     : reader.is(UnaryFunction::Clamp) && !only_moves(maker) &&
                                           maker.as<op::Recurrent>() == nullptr;
  }

  void find_sites() {
    std::vector<bool> is_rounded = is_needed_;
    std::vector<bool> needs_16_bits(graph_.tensors.size());
    std::vector<bool> is_copy(graph_.tensors.size());
    TensorSets sets(graph_);
    const auto is_real_constant = [&](TensorId id) {
      return graph_[id].type == Type::Float32 && graph_[id].data != nullptr;
    };
    for (std::size_t index = 0; index < graph_.nodes.size(); ++index) {
      const Node& each = graph_.nodes[index];
      if (!roles_.is_integer[index]) {
        continue;
      }
      const bool is_recurrent = each.as<op::Recurrent>() != nullptr;
      for (const TensorId id : each.outputs) {
        is_rounded[id] = !links_.readers[id].empty() && !is_merged_with_reader(index);
        needs_16_bits[id] = is_recurrent && id != each.outputs[0];
      }
      is_copy[each.outputs[0]] =
          only_moves(node(index)) &&
          std::none_of(each.inputs.begin(), each.inputs.end(), is_real_constant);
      for (const TensorId id : each.inputs) {
        needs_16_bits[id] = needs_16_bits[id] || is_recurrent;
        if (only_moves(node(index)) && is_activation(graph_, id)) {
          sets.join(each.outputs[0], id);
        }
      }
    }
    for (std::size_t index = 0; index < graph_.inputs.size(); ++index) {
      if (const Port& input = graph_.inputs[index]; roles_.is_integer_state[index]) {
        sets.join(input.tensor, next_of(input));
        needs_16_bits[input.tensor] = true;
        // First values of its own may lie beyond all later ones.
        is_copy[input.tensor] = input.initial == nullptr;
      }
    }
    roles_.sites.clear();
    roles_.site_of.assign(graph_.tensors.size(), std::nullopt);
    std::map<TensorId, std::size_t> places;
    for (TensorId id = 0; id < is_rounded.size(); ++id) {
      if (is_rounded[id]) {
        roles_.site_of[id] = places.try_emplace(sets.leader(id), places.size()).first->second;
        roles_.sites.resize(places.size());
        Site& site = roles_.sites[*roles_.site_of[id]];
        site.tensors.push_back(id);
        if (!is_copy[id]) {
          site.origins.push_back(id);
        }
        site.needs_16_bits = site.needs_16_bits || needs_16_bits[id];
      }
    }
    for (const auto* ports : {&graph_.inputs, &graph_.outputs}) {
      for (const Port& port : *ports) {
        if (roles_.is_integer.back() && may_become_integer(graph_, port)) {
          roles_.sites[*roles_.site_of[port.tensor]].is_port = true;
        }
      }
    }
  }

  /// State that no integer node computes with would be rounded for nothing.
  bool drop_needless_state() {
    std::vector<bool> is_computed_with(roles_.sites.size());
    for (std::size_t index = 0; index < graph_.nodes.size(); ++index) {
      for (const auto* ids : {&graph_.nodes[index].inputs, &graph_.nodes[index].outputs}) {
        for (const TensorId id : *ids) {
          if (roles_.is_integer[index] && roles_.site_of[id] && !only_moves(node(index))) {
            is_computed_with[*roles_.site_of[id]] = true;
          }
        }
      }
    }
    const std::vector<bool> before = roles_.is_integer_state;
    for (std::size_t index = 0; index < before.size(); ++index) {
      roles_.is_integer_state[index] =
          before[index] && is_computed_with[*roles_.site_of[graph_.inputs[index].tensor]];
    }
    return roles_.is_integer_state != before;
  }

  Graph graph_;
  Builder builder_;
  Links links_;
  std::vector<bool> is_inner_;
  Roles& roles_;
  std::vector<bool> may_be_integer_;
  /// The tensors that something wants as integers.
  std::vector<bool> is_needed_;
};

}  // namespace

Links::Links(const Graph& graph) : makers(graph.tensors.size()), readers(graph.tensors.size()) {
  for (std::size_t index = 0; index < graph.nodes.size(); ++index) {
    for (const TensorId input : graph.nodes[index].inputs) {
      readers[input].push_back(index);
    }
    for (const TensorId output : graph.nodes[index].outputs) {
      makers[output] = index;
    }
  }
  for (const Port& output : graph.outputs) {
    readers[output.tensor].push_back(graph.nodes.size());
  }
}

bool is_product(const Node& node) {
  return node.as<op::Conv>() != nullptr || node.as<op::Recurrent>() != nullptr ||
         node.as<op::MatMul>() != nullptr;
}

bool is_activation(const Graph& graph, TensorId id) {
  return graph[id].type == Type::Float32 && graph[id].data == nullptr;
}

bool is_state_output(const Graph& graph, std::size_t output) {
  return std::any_of(graph.inputs.begin(), graph.inputs.end(), [&](const Port& input) {
    return input.source == Source::State && input.fed_by == output;
  });
}

Roles::Roles(const Graph& source, const std::vector<bool>& is_float, bool has_integer_ports) {
  RoleChooser(source, is_float, *this).choose(has_integer_ports);
}

}  // namespace ingot::compiler
