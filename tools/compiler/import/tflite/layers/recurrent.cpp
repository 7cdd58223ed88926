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

/// Integer steps have weights of 8 bits. Wider ones, which seldom use more than 10, are shared out
/// along the second axis among repeats of what they multiply.
Value shared_among_repeats(Value weights) {
  constexpr std::int64_t most_repeats = 8;
  Value rest = as_float(weights);
  const auto largest = reduce(Reduction::Maximum, absolute(rest), identity_perm(rest.rank()));
  const std::int64_t repeats = ceil_divide(largest.integers().front(), INT8_MAX);
  Values shares;
  while (length(shares) + 1 < repeats && repeats <= most_repeats) {
    shares.push_back(clamp(rest, -INT8_MAX, INT8_MAX));
    rest = rest - shares.back();
  }
  shares.push_back(rest);
  return concat(shares, 2);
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
  const std::int64_t units = filters / rank;
  const std::int64_t memory = bounded(layer.input(time_weights, 2, 2).size(1), 1, "its memory");

  const Value features = dense(x, weights, filled(layer.builder(), Type::Float32, {filters}, 0));
  const Value newest = layer.encoded(Item::of(features), layer.declared(history)).value;
  const Value past = layer.recall(history, {x.size(0), memory - 1, 1, filters});
  Value window = concat({past, regroup(newest, 1, 1, {1, 1})}, 1);
  layer.remember(history, slice(window, 1, memory > 1 ? 1 : 0, memory - 1));

  const auto as_filters = [&](Value taps) {
    return transpose(reshape(taps, {units, rank, memory, 1}), {0, 2, 3, 1});
  };
  const bool is_integer = static_cast<bool>(layer.encoding(signal));
  Value taps = as_filters(layer.input(time_weights));
  if (const Encoding wide = layer.encoding(time_weights);
      is_integer && wide.scales.size() == 1 && wide.zero_points[0] == 0) {
    taps = shared_among_repeats(as_filters(layer.stored(time_weights).value)) * wide.scales[0];
    window = expand(window, {x.size(0), memory, taps.size(2), filters});
  }
  const Value sums = layer.builder().add(op::Conv{{{memory}, {taps.size(2)}}, units},
                                         {layer.dequantised(Item::of(window), history).value, taps,
                                          layer.bias(biases, units, history, time_weights)});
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
