#include "compiler/import/tflite/layers/lstm.hpp"

#include <algorithm>
#include <array>

#include "compiler/import/onnx/operators/matrix.hpp"
#include "compiler/import/onnx/operators/movement.hpp"
#include "compiler/import/tflite/layers/filter.hpp"

namespace ingot::compiler::importer::tflite {
namespace {

/// In the file's order.
enum Gate : std::uint8_t { input_gate, forget_gate, candidate_gate, output_gate };
/// In that of op::Recurrent.
constexpr std::array<Gate, 4> gate_order{input_gate, output_gate, forget_gate, candidate_gate};

/// Where among the operator's inputs each kind begins. Most have one for each gate.
struct LstmInputs {
  std::size_t weights = 1;
  std::size_t hidden = 18;
  /// Absent in a bidirectional layer.
  std::optional<std::size_t> norms = 20;

  std::size_t recurrence() const { return weights + 4; }
  std::size_t peephole(Gate gate) const { return weights + 8 + std::min<std::size_t>(gate, 2); }
  std::size_t biases() const { return weights + 11; }
  std::size_t projection() const { return weights + 15; }
  std::size_t cell() const { return hidden + 1; }
};

/// One direction of a layer.
class Lstm {
 public:
  template <class Options>
  Lstm(const Layer& layer, const Options& options, const LstmInputs& at = {})
      : layer_(layer),
        at_(at),
        activation_(options.activation()),
        cell_clip_(options.cell_clip() > 0 ? options.cell_clip() : infinity),
        projection_clip_(options.projection_clip() > 0 ? options.projection_clip() : infinity),
        size_(layer.input(at.weights + output_gate, 2, 2).size(0)),
        is_integer_(layer.encoding(0)) {
    if (is_integer_) {  // The cell saturates, too.
      const Encoding cell = layer.encoding(at.cell());
      cell_clip_ = std::min(cell_clip_, cell ? cell.scales[0] * INT16_MAX : infinity);
    } else if (layer.encoding(at.weights + output_gate)) {
      layer.call().note("it runs in float on the quantised weights, without rounding its input");
    }
  }

  /// From [time, batch, inputs] to every hidden state, as the output stores it.
  Value run(Value x, bool reverse = false) const {
    bounded(x.size(0), 1, "the number of time steps");
    const Value recurrence = swap_last_axes(
        of_all_gates([&](Gate gate) { return layer_.input(at_.recurrence() + gate, 2, 2); }));
    State state;
    state.hidden = recalled(at_.hidden, {x.size(1), recurrence.size(0)});
    state.cell = recalled(at_.cell(), {x.size(1), size_});
    const Value weights =
        of_all_gates([&](Gate gate) { return layer_.input(at_.weights + gate, 2, 2); });
    const Value biases = is_normalised() ? filled(layer_.builder(), Type::Float32, {4 * size_}, 0)
                                         : of_all_gates([&](Gate gate) { return bias_of(gate); });
    const Value projected = rounded_sums(dense(x, weights, biases));
    const Value all = is_standard() ? run_whole(projected, recurrence, state, reverse)
                                    : run_unrolled(projected, recurrence, state, reverse);
    const Value stored = layer_.encoded(Item::of(all), layer_.declared(at_.hidden)).value;
    layer_.remember(at_.hidden, element(stored, 0, reverse ? 0 : x.size(0) - 1));
    layer_.remember(at_.cell(), state.cell);
    return layer_.encoding(at_.hidden) == encoding_of(layer_.declared_output()) ? stored : all;
  }

 private:
  struct State {
    Value hidden;
    Value cell;
  };

  bool has(std::size_t index) const {
    return layer_.has(index) && layer_.stored(index).tensor().count() != 0;
  }
  bool is_coupled() const { return !has(at_.weights + input_gate); }
  bool is_normalised() const { return at_.norms && has(*at_.norms + forget_gate); }
  /// Whether the interpreter's own cell computes this.
  bool is_standard() const {
    return activation_ == schema::Activation::TANH && !is_normalised() &&
           !has(at_.peephole(forget_gate)) && !has(at_.projection());
  }

  /// A coupled input gate is 1 less the forget gate, which is the sigmoid of the negated sum.
  template <class Part>
  Value of_all_gates(const Part& part) const {
    Values parts;
    for (const Gate gate : gate_order) {
      parts.push_back(gate == input_gate && is_coupled() ? negative(part(forget_gate))
                                                         : part(gate));
      expect_count(parts.back().size(0), size_, "the first axis of a gate's weights");
    }
    return concat(parts, 0);
  }

  Value bias_of(Gate gate) const {
    if (!is_normalised() || !is_integer_) {
      return layer_.bias(at_.biases() + gate, size_, 0, at_.weights + gate);
    }
    const Encoding norm = layer_.encoding(*at_.norms + gate);
    return as_float(layer_.input(at_.biases() + gate)) * (norm ? norm.scales[0] * 0x1p-10 : 1);
  }

  Value recalled(std::size_t index, const Shape& shape) const {
    return layer_.dequantised(Item::of(layer_.recall(index, shape)), index).value;
  }

  /// TFLite keeps an integer gate's sum in 16 bits, of which 12 are fraction.
  Value rounded_sums(Value sums) const {
    const Quantisation meaning{0x1p-12F, 0, Type::Int16};
    return is_integer_ && !is_normalised() ? dequantise(quantise(sums, meaning), meaning) : sums;
  }

  Value run_whole(Value projected, Value recurrence, State& state, bool reverse) const {
    const op::Recurrent how{Cell::Lstm, reverse, cell_clip_ < infinity ? cell_clip_ : 0};
    const Values outputs =
        layer_.builder().add_all(how, {projected, recurrence, state.hidden, state.cell});
    state.cell = outputs[1];
    return outputs[0];
  }

  /// Rounded as that variable would hold it.
  Value as_held(Value x, std::size_t variable) const {
    return layer_.dequantised(layer_.encoded(Item::of(x), layer_.declared(variable)), variable)
        .value;
  }

  Value run_unrolled(Value projected, Value recurrence, State& state, bool reverse) const {
    const std::int64_t steps = layer_.call().reserve_steps(projected.size(0));
    Values all(static_cast<std::size_t>(steps));
    for (std::int64_t step = 0; step < steps; ++step) {
      layer_.call().reserve_steps(1);
      const std::int64_t time = reverse ? steps - 1 - step : step;
      state = advanced(element(projected, 0, time) + matmul(state.hidden, recurrence), state.cell);
      all[time] = state.hidden;
    }
    return stack(all, 0);
  }

  /// What goes into a gate's activation.
  Value total_of(Gate gate, Value sums, Value cell) const {
    const auto place = std::find(gate_order.begin(), gate_order.end(), gate) - gate_order.begin();
    Value total = slice(sums, 1, place * size_, size_);
    if (gate != candidate_gate && has(at_.peephole(gate))) {
      total = total + layer_.input(at_.peephole(gate)) * cell;
    }
    constexpr float epsilon = 1e-8F;
    return is_normalised()
               ? layer_.builder().add(op::Normalise{epsilon},
                                      {total, layer_.input(*at_.norms + gate), bias_of(gate)})
               : total;
  }

  State advanced(Value sums, Value old) const {
    const auto activate = [&](Value x) { return activated(layer_, x, activation_).value; };
    const Value forget = sigmoid(total_of(forget_gate, sums, old));
    const Value admit =
        is_coupled() ? negative(forget) + 1 : sigmoid(total_of(input_gate, sums, old));
    const Value cell = clamp(forget * old + admit * activate(total_of(candidate_gate, sums, old)),
                             -cell_clip_, cell_clip_);
    Value hidden = sigmoid(total_of(output_gate, sums, cell)) * activate(cell);
    if (has(at_.projection())) {
      if (is_integer_ && has(at_.projection() + 1)) {
        refuse("an integer projection with a bias is not supported");
      }
      const Value weights = layer_.input(at_.projection(), 2, 2);
      const Value bias = layer_.bias(at_.projection() + 1, weights.size(0), 0, at_.projection());
      hidden = clamp(dense(hidden, weights, bias), -projection_clip_, projection_clip_);
    }
    return {as_held(hidden, at_.hidden), cell};
  }

  const Layer& layer_;
  LstmInputs at_;
  schema::Activation activation_;
  float cell_clip_;
  float projection_clip_;
  std::int64_t size_;
  bool is_integer_;
};

}  // namespace

Results single_step_lstm(const Layer& layer) {
  const auto& options = layer.options<schema::LSTMOptions>();
  if (options.is_basic()) {
    refuse("its basic kernel, which only the first converter wrote, is not supported");
  }
  return element(Lstm(layer, options).run(unsqueeze(layer.input(0, 2, 2), 0)), 0, 0);
}

Results sequence_lstm(const Layer& layer) {
  const auto& options = layer.options<schema::UnidirectionalSequenceLSTMOptions>();
  const Value x = time_first(layer.input(0, 3, 3), options.time_major());
  return time_first(Lstm(layer, options).run(x), options.time_major());
}

Results bidirectional_lstm(const Layer& layer) {
  constexpr std::size_t auxiliary_input = 39;
  if (layer.has(auxiliary_input)) {
    refuse("its auxiliary input is not supported");
  }
  const auto& options = layer.options<schema::BidirectionalSequenceLSTMOptions>();
  const Value x = time_first(layer.input(0, 3, 3), options.time_major());
  Values ways{Lstm(layer, options, {1, 35, std::nullopt}).run(x),
              Lstm(layer, options, {18, 37, std::nullopt}).run(x, true)};
  for (Value& way : ways) {
    way = time_first(way, options.time_major());
  }
  return options.merge_outputs() ? Values{concat(ways, 2)} : ways;
}

}  // namespace ingot::compiler::importer::tflite
