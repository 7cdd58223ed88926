#include <algorithm>
#include <map>

#include "compiler/graph/expressions.hpp"
#include "compiler/graph/tensor_sets.hpp"
#include "compiler/quantise/calibrate/stages.hpp"
#include "compiler/quantise/patterns.hpp"

namespace ingot::compiler {
namespace {

/// Beyond where a function is flat, its input need not be told apart.
void narrow_for(const Producer& reader, Observation& range) {
  const auto narrow = [&](double low, double high) {
    range.low = std::max(range.low, std::min(low, 0.0));
    range.high = std::min(range.high, std::max(high, 0.0));
  };
  const auto* function = reader.as<op::Unary>();
  if (reader.is(UnaryFunction::HardSwish)) {
    narrow(-3, INFINITY);
  } else if (reader.is(UnaryFunction::Swish)) {
    narrow(-10, INFINITY);
  } else if (reader.is(UnaryFunction::Sigmoid)) {
    narrow(-10, 10);
  } else if (reader.is(UnaryFunction::Tanh)) {
    narrow(-5, 5);
  } else if (reader.is(UnaryFunction::HardSigmoid) && function->alpha > 0) {
    narrow(-function->beta / function->alpha, (1 - function->beta) / function->alpha);
  }
}

Value rounded_constant(Value constant) {
  std::vector<float> values = constant.floats();
  const double step = largest_magnitude(values) / weight_steps;
  for (float& value : values) {
    value = step == 0 ? 0 : static_cast<float>(std::rint(value / step) * step);
  }
  return constant.builder().constant(constant.shape(), values);
}

/// What varies within a channel, unless nothing does.
double signal_in(const std::vector<Observation>& channels) {
  double variance = 0;
  for (const Observation& channel : channels) {
    variance += channel.variance() / static_cast<double>(channels.size());
  }
  return variance > 0 ? variance : pooled(channels).mean_square();
}

class Rounder {
 public:
  Rounder(Graph& graph, const std::vector<bool>& is_integer, const Observations& seen)
      : graph_(graph),
        is_integer_(is_integer),
        seen_(seen),
        readers_(find_readers(graph)),
        sets_(graph),
        ranges_(graph.tensors.size()),
        makers_(graph.tensors.size()) {
    Builder builder(graph_);
    for (std::size_t index = 0; index < graph_.nodes.size(); ++index) {
      const Producer node(builder, graph_.nodes[index]);
      makers_[node.output().id()] = index;
      for (std::size_t input = 0;
           is_integer[index] && only_moves(node) && input < data_inputs(node); ++input) {
        if (!node.input(input).is_constant()) {
          sets_.join(node.output().id(), node.input(input).id());
        }
      }
      if (is_integer[index] &&
          (node.as<op::Softmax>() != nullptr || node.is(UnaryFunction::Sigmoid))) {
        // A probability may be higher than any sample made it.
        ranges_[node.output().id()].high = 1;
      }
    }
    for (TensorId id = 0; id < seen.size(); ++id) {
      Observation range = pooled(seen[id]);
      narrow_for(sole_reader(builder, id), range);
      range.add(ranges_[id]);
      ranges_[sets_.leader(id)].add(range);
    }
  }

  Value rebuild(const Producer& node) {
    const TensorId output = node.output().id();
    if (!is_integer_[*makers_[output]]) {
      return {};
    }
    const Node& original = graph_.nodes[*makers_[output]];
    Op op = original.op;
    Values inputs = node.inputs();
    Energies energies{signal_in(seen_[output])};
    if (auto* conv = std::get_if<op::Conv>(&op)) {
      energies.error = round_filters(original, inputs[1], inputs[2]);
      if (inputs[0].type() == Type::Float32) {
        // Sparing either layer alone leaves the tensor between them rounded.
        const double heard = image_error(original);
        energies.error += heard;
        account_to_maker(original.inputs[0], {energies.signal, heard});
      }
      for (float& byte : conv->border) {
        byte = std::rint(byte);
      }
      const std::optional<std::size_t> maker = makers_[original.inputs[0]];
      if (inputs[0].type() == Type::Float32 && !(maker && is_integer_[*maker])) {
        inputs[0] = rounded(inputs[0], original.inputs[0]);
      }
    } else if (node.as<op::Binary>() != nullptr && !is_function_of_one(node)) {
      for (Value& input : inputs) {
        input = input.is_constant() ? rounded_constant(input) : input;
      }
    }
    const Value result = node.output().builder().add(op, inputs);
    const bool leaves_rounding = is_merged_with_reader(node);
    const double step = leaves_rounding || only_moves(node) ? 0 : meaning(output).scale;
    energies.error += step * step / 12;
    account(original.name, energies);
    return leaves_rounding ? result : rounded(result, output);
  }

  /// Rounds `x`, which stands for that tensor of the original graph, unless that is done already.
  Value rounded(Value x, TensorId original) {
    Value& result = rounded_[x.id()];
    if (!result) {
      result = dequantise(quantise(x, meaning(original)), meaning(original));
      rounded_[result.id()] = result;
    }
    return result;
  }

  std::vector<Fidelity> layers;

 private:
  Quantisation meaning(TensorId id) { return quantisation_of(ranges_[sets_.leader(id)]); }

  /// If it is an integer node.
  Producer sole_reader(Builder& builder, TensorId id) const {
    const std::vector<std::size_t>& readers = readers_[id];
    return readers.size() == 1 && is_integer_[readers[0]]
               ? Producer(builder, graph_.nodes[readers[0]])
               : Producer();
  }

  /// A clamp joins the step before it, and functions that follow each other become one table.
  bool is_merged_with_reader(const Producer& node) {
    Builder builder(graph_);
    const Producer reader = sole_reader(builder, node.output().id());
    return is_function_of_one(node) ? reader && is_function_of_one(reader)
                                    : reader.is(UnaryFunction::Clamp) && !only_moves(node);
  }

  /// Gives each filter its own step, and takes the mean of its error out of its bias. Returns the
  /// mean square of the error that is left.
  double round_filters(const Node& conv, Value& weights, Value& bias) const {
    std::vector<float> values = weights.floats();
    std::vector<float> biases = bias.floats();
    const std::size_t depth = values.size() / biases.size();
    std::vector<double> steps;
    for (std::size_t filter = 0; filter < biases.size(); ++filter) {
      steps.push_back(largest_magnitude({&values[filter * depth], depth}) / weight_steps);
    }
    const std::vector<Observation>& channels = seen_[conv.inputs[0]];
    std::vector<double> drifts(biases.size());
    double variance = 0;
    for_each_weight(
        graph_, conv, values, [&](float& weight, std::int64_t filter, std::int64_t channel) {
          const double step = steps[filter];
          const double error = (step < 0x1p-100 ? 0 : std::rint(weight / step) * step) - weight;
          const double mean = channels[channel].mean();
          weight = static_cast<float>(weight + error);
          drifts[filter] += error * mean;
          variance += error * error * channels[channel].variance();
        });
    for (std::size_t filter = 0; filter < biases.size(); ++filter) {
      biases[filter] -= static_cast<float>(drifts[filter]);
    }
    weights = weights.builder().constant(weights.shape(), values);
    bias = bias.builder().constant(bias.shape(), biases);
    return variance / static_cast<double>(biases.size());
  }

  /// The mean square of what a convolution makes of the rounding of its image.
  double image_error(const Node& conv) {
    const Tensor& weights = graph_[conv.inputs[1]];
    double gain = 0;
    for (const double weight : view_as<float>(*weights.data)) {
      gain += weight * weight / static_cast<double>(weights.shape[0]);
    }
    const double step = meaning(conv.inputs[0]).scale;
    return gain * step * step / 12;
  }

  /// That is the layer before any movement or activation, since those follow it into float.
  void account_to_maker(TensorId id, const Energies& energies) {
    Builder builder(graph_);
    while (makers_[id] && is_integer_[*makers_[id]]) {
      const Node& maker = graph_.nodes[*makers_[id]];
      const Producer node(builder, maker);
      if (!only_moves(node) && !is_function_of_one(node)) {
        account(maker.name, energies);
        return;
      }
      id = node.input().is_constant() ? maker.inputs.back() : maker.inputs.front();
    }
  }

  /// The nodes of one layer share its name, and the worst speaks for all.
  void account(const std::string& name, const Energies& energies) {
    if (energies.error == 0) {
      return;
    }
    const auto [place, is_new] = places_.try_emplace(name, layers.size());
    if (is_new) {
      layers.push_back({name, INFINITY});
    }
    double& decibels = layers[place->second].decibels;
    decibels = std::min(decibels, energies.decibels());
  }

  /// As it was.
  Graph graph_;
  const std::vector<bool>& is_integer_;
  const Observations& seen_;
  std::vector<std::vector<std::size_t>> readers_;
  /// Tensors between which elements only move share one scale.
  TensorSets sets_;
  std::vector<Observation> ranges_;
  std::vector<std::optional<std::size_t>> makers_;
  std::map<TensorId, Value> rounded_;
  /// In `layers`.
  std::map<std::string, std::size_t> places_;
};

}  // namespace

std::vector<Fidelity> insert_rounding(Graph& graph, const std::vector<bool>& is_integer,
                                      const Observations& seen) {
  Rounder rounder(graph, is_integer, seen);
  Rewriter::apply(
      graph, [&](Rewriter& /*rewriter*/, const Producer& node) { return rounder.rebuild(node); });
  return rounder.layers;
}

}  // namespace ingot::compiler
