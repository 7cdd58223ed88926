#include <algorithm>

#include "compiler/import/onnx/operators/matrix.hpp"
#include "compiler/import/tflite/layers/filter.hpp"
#include "compiler/import/tflite/layers/lstm.hpp"
#include "compiler/import/tflite/registry.hpp"

namespace ingot::compiler::importer::tflite {
namespace {

/// From [time, batch, inputs] to every hidden state.
Value simple_recurrence(const Layer& layer, Value x, schema::Activation activation) {
  constexpr std::size_t state = 4;
  const Value weights = layer.input(1, 2, 2);
  const Value recurrence = swap_last_axes(layer.input(2, 2, 2));
  const Value projected = dense(x, weights, layer.bias(3, weights.size(0), 0, 1));
  Value hidden = layer.recall(state, {x.size(1), weights.size(0)});
  Value all;
  if (activation == schema::Activation::TANH) {
    all = layer.builder().add(op::Recurrent{Cell::Rnn}, {projected, recurrence, hidden});
  } else {
    Values steps(static_cast<std::size_t>(layer.call().reserve_steps(x.size(0))));
    for (std::int64_t time = 0; time < x.size(0); ++time) {
      const Value sums = element(projected, 0, time) + matmul(hidden, recurrence);
      steps[time] = hidden = activated(layer, sums, activation).value;
    }
    all = stack(steps, 0);
  }
  layer.remember(state, element(all, 0, x.size(0) - 1));
  return all;
}

Results single_step_rnn(const Layer& layer) {
  const Value x = unsqueeze(layer.input(0, 2, 2), 0);
  return element(simple_recurrence(layer, x, layer.options<schema::RNNOptions>().activation()), 0,
                 0);
}

Results sequence_rnn(const Layer& layer) {
  const auto& options = layer.options<schema::SequenceRNNOptions>();
  const Value x = time_first(layer.input(0, 3, 3), options.time_major());
  return time_first(simple_recurrence(layer, x, options.activation()), options.time_major());
}

/// Integer convolutions have weights of 8 bits, so those of 16 make a matrix product for each unit.
/// Its bias, of 32 bits, becomes the weights of a few constant inputs.
Value wide_sums_over_time(Value window, Value taps, Value bias, float unit) {
  const std::int64_t units = bounded(bias.count(), 1, "the size of its bias");
  const std::int64_t depth = taps.count() / units;
  const std::vector<std::int16_t> constants{INT16_MAX, INT16_MAX, INT16_MAX, 1};
  Values weights{as_float(reshape(taps, {units, depth}))};
  Value rest = convert(reshape(bias, {units, 1}), Type::Int64);
  for (const double constant : constants) {
    weights.push_back(clamp(as_float(rest / constant), -INT16_MAX, INT16_MAX));
    rest = rest - convert(weights.back(), Type::Int64) * constant;
  }
  const Shape rows{window.size(0), units, 1};
  const Value ends = expand(window.builder().constant({length(constants)}, constants),
                            joined(rows, {length(constants)}));
  const Value x = concat({reshape(move_axis(window, 3, 1), joined(rows, {depth})), ends}, 3);
  return matmul(dequantise(x, {unit, 0, Type::Int16}), unsqueeze(concat(weights, 1), 2));
}

/// A dense layer gives each filter a new feature. Each unit then weighs the last few features of
/// its `rank` filters, which is a grouped convolution over time.
Results svdf(const Layer& layer) {
  enum Input : std::uint8_t { signal, feature_weights, time_weights, biases, history };
  const auto& options = layer.options<schema::SVDFOptions>();
  const Value x = layer.input(signal, 2, 2);
  const Value weights = layer.input(feature_weights, 2, 2);
  const std::int64_t filters = bounded(weights.size(0), 1, "the number of filters");
  const std::int64_t rank = bounded(options.rank(), 1, "its rank");
  const std::int64_t units = bounded(filters / rank, 1, "the number of units");
  const std::int64_t memory = bounded(layer.input(time_weights, 2, 2).size(1), 1, "its memory");

  const Value features = dense(x, weights, filled(layer.builder(), Type::Float32, {filters}, 0));
  const Value newest = layer.encoded(Item::of(features), layer.declared(history)).value;
  const Value past = layer.recall(history, {x.size(0), memory - 1, 1, filters});
  const Value window = concat({past, regroup(newest, 1, 1, {1, 1})}, 1);
  layer.remember(history, slice(window, 1, memory > 1 ? 1 : 0, memory - 1));

  const bool is_integer = static_cast<bool>(layer.encoding(signal));
  const Value taps = reshape(layer.input(time_weights), {units, rank, memory, 1});
  const Value bias = layer.bias(biases, units, history, time_weights);
  const Encoding held = layer.encoding(history);
  const Encoding weighing = layer.encoding(time_weights);
  Value sums;
  if (window.type() == Type::Int16 && held.zero_points == Shape{0} &&
      weighing.zero_points == Shape{0} && layer.stored(time_weights).type == Type::Int16) {
    sums = wide_sums_over_time(window, layer.stored(time_weights).value,
                               layer.has(biases) ? layer.stored(biases).value : bias,
                               held.scales[0] * weighing.scales[0]);
  } else {
    sums = layer.builder().add(
        op::Conv{{{memory}, {}}, units},
        {layer.dequantised(Item::of(window), history).value, move_axis(taps, 1, 3), bias});
  }
  // The integer kernel leaves its activation to the output's range.
  return activated(layer, reshape(sums, {x.size(0), units}),
                   is_integer ? schema::Activation::NONE : options.activation());
}

}  // namespace

Table recurrent_layers() {
  constexpr std::string_view as_lstm = "As LSTM";
  return {
      "Recurrent layers",
      {
          {"BIDIRECTIONAL_SEQUENCE_LSTM", bidirectional_lstm, "As LSTM. No auxiliary input"},
          {"LSTM", single_step_lstm,
           "Unrolled, and in float, if it has peepholes, a projection, layer normalisation or "
           "an activation other than tanh"},
          {"RNN", single_step_rnn},
          {"SVDF", svdf},
          {"UNIDIRECTIONAL_SEQUENCE_LSTM", sequence_lstm, as_lstm},
          {"UNIDIRECTIONAL_SEQUENCE_RNN", sequence_rnn, "Unrolled unless its activation is tanh"},
      }};
}

}  // namespace ingot::compiler::importer::tflite
