#include <algorithm>
#include <utility>

#include "compiler/import/onnx/operators/activation.hpp"
#include "compiler/import/onnx/operators/common.hpp"
#include "compiler/import/onnx/operators/matrix.hpp"
#include "compiler/import/onnx/operators/movement.hpp"

namespace ingot::compiler::importer {
namespace {

enum Input : std::uint8_t { signal, weights, recurrence, biases, lengths, hidden, cell, peepholes };

/// ONNX Runtime stores such a layer's W or R as transposed bytes. After the usual inputs come a
/// scale and a zero point for each, with one number for each direction or for each of its columns.
Value dequantised(const Call& call, Input which) {
  const Value bytes = as_float(call.input_of_rank(which, 3));
  const auto parameter = [&](std::size_t offset, std::string_view what) {
    const Value given = as_float(call.input_of_rank(peepholes + 2 * which - 1 + offset, 0, 2));
    return fitted(given.rank() == 2 ? unsqueeze(given, 1) : reshape(given, {given.count(), 1, 1}),
                  bytes, what);
  };
  return swap_last_axes((bytes - parameter(1, "a zero point")) * parameter(0, "a scale"));
}

Value matrices(const Call& call, Input which) {
  return call.node().type == "DynamicQuantizeLSTM" ? dequantised(call, which)
                                                   : call.input_of_rank(which, 3);
}

struct Gating {
  const NamedActivation* function = nullptr;
  NamedActivation::Parameters parameters{};

  Value operator()(Value x) const { return function->apply(x, parameters); }
};

struct State {
  Value hidden;
  /// Only an LSTM has one.
  Value cell;
};

/// One direction of a layer, in the terms of op::Recurrent.
struct Direction {
  op::Recurrent how;
  Value projected;
  Value recurrence;
  /// Of a GruLinearBeforeReset's candidate; the other recurrent biases are in `projected`.
  Value inner_bias;
  /// Absent where they are all zero.
  Value peepholes;
  State first;
  std::vector<Gating> gatings;
};

struct Result {
  /// [time, batch, n].
  Value all;
  State last;
};

std::int64_t gate_count(Cell kind) {
  return kind == Cell::Lstm ? 4 : (kind == Cell::Rnn ? 1 : 3);
}

std::vector<std::string> default_activations(Cell kind) {
  if (kind == Cell::Lstm) {
    return {"Sigmoid", "Tanh", "Tanh"};
  }
  return kind == Cell::Rnn ? std::vector<std::string>{"Tanh"}
                           : std::vector<std::string>{"Sigmoid", "Tanh"};
}

/// Those of every direction in turn. Each takes the alpha and beta that it needs off their lists.
std::vector<Gating> read_gatings(const Call& call, Cell kind, std::int64_t directions) {
  const std::vector<std::string> defaults = default_activations(kind);
  std::vector<std::string> names = call.texts("activations");
  const std::size_t needed = defaults.size() * static_cast<std::size_t>(directions);
  if (names.empty()) {
    names = defaults;
  } else if (names.size() == defaults.size() && directions == 2) {
    call.repair("used its one set of activations in both directions");
  } else if (kind != Cell::Rnn || names.size() != 2) {  // An RNN's default lists two regardless.
    expect_count(names.size(), static_cast<std::int64_t>(needed), "activations");
  }
  const std::vector<float> given[] = {call.numbers("activation_alpha"),
                                      call.numbers("activation_beta")};
  std::size_t taken[] = {0, 0};
  std::vector<Gating> gatings;
  for (const std::string& name : names) {
    const NamedActivation& function = find_activation(name);
    Gating& gating = gatings.emplace_back(Gating{&function, function.defaults});
    for (std::size_t which = 0; which < function.parameter_count; ++which) {
      if (taken[which] < given[which].size()) {
        gating.parameters[which] = given[which][taken[which]++];
      }
    }
  }
  while (gatings.size() < needed) {
    gatings.push_back(gatings[gatings.size() - names.size()]);
  }
  return gatings;
}

bool is_all(Value x, double number) {
  if (!x.is_constant()) {
    return false;
  }
  const std::vector<double> values = x.doubles();
  return std::all_of(values.begin(), values.end(), [&](double value) { return value == number; });
}

/// Reads the inputs of one node as time-major.
class Layer {
 public:
  Layer(const Call& call, Cell kind)
      : call_(call),
        kind_(kind),
        course_(call.choice("direction", {"forward", "reverse", "bidirectional"})),
        x_(swap_layout(call.input_of_rank(signal, 3))),
        weights_(matrices(call, weights)),
        recurrence_(matrices(call, recurrence)),
        size_(bounded(recurrence_.size(2), 1, "the hidden size")),
        gates_(gate_count(kind) * size_),
        gatings_(read_gatings(call, kind, directions())) {
    if (call.integer("hidden_size", size_) != size_) {
      refuse("its hidden_size {} contradicts its weights, which have {}",
             call.integer("hidden_size"), size_);
    }
    bounded(x_.size(0), 1, "the number of time steps");
  }

  std::int64_t directions() const { return course_ == "bidirectional" ? 2 : 1; }

  /// With layout=1 the batch comes first.
  Value swap_layout(Value x) const { return call_.flag("layout") ? move_axis(x, 0, 1) : x; }

  Direction direction(std::int64_t index) const {
    Direction result{{kind_, course_ == "reverse" || index == 1}};
    result.projected = matmul(x_, swap_last_axes(part(weights, index, {gates_, x_.size(2)}, "W")));
    result.recurrence = swap_last_axes(part(recurrence, index, {gates_, size_}, "R"));
    const Values halves = split(part(biases, index, {2 * gates_}, "B"), 0, {gates_, gates_});
    Value outer = halves[1];
    if (kind_ == Cell::GruLinearBeforeReset) {
      result.inner_bias = slice(outer, 0, 2 * size_, size_);
      outer = pad_axis(slice(outer, 0, 0, 2 * size_), 0, 0, size_);
    }
    if (call_.has_input(biases)) {
      result.projected = result.projected + (halves[0] + outer);
    }
    result.first.hidden = part(hidden, index, {x_.size(1), size_}, "initial_h");
    if (kind_ == Cell::Lstm) {
      result.first.cell = part(cell, index, {x_.size(1), size_}, "initial_c");
      const Value peeping = part(peepholes, index, {3 * size_}, "P");
      result.peepholes = is_all(peeping, 0) ? Value() : peeping;
    }
    const std::int64_t each = length(default_activations(kind_));
    result.gatings.assign(gatings_.begin() + index * each, gatings_.begin() + (index + 1) * each);
    return result;
  }

  /// [batch, 1]; absent where every sequence is known to fill the input.
  Value short_lengths() const {
    const Value given = call_.optional_input(lengths);
    if (!given || is_all(given, static_cast<float>(x_.size(0)))) {
      return {};
    }
    expect_shape(given, {x_.size(1)}, "sequence_lens");
    return unsqueeze(given, 1);
  }

 private:
  /// One direction's share of an input; zeros if an optional one is absent.
  Value part(Input input, std::int64_t index, const Shape& shape, std::string_view what) const {
    if (input > recurrence && !call_.has_input(input)) {
      return filled(call_.builder(), Type::Float32, shape, 0);
    }
    Value all =
        input > recurrence ? call_.input(input) : (input == weights ? weights_ : recurrence_);
    if (input == hidden || input == cell) {
      if (all.shape() == shape && directions() == 1) {
        call_.repair(fmt::format("added the axis of directions that its {} lacks", what));
        return all;
      }
      all = swap_layout(all);
    }
    expect_shape(all, joined({directions()}, shape), what);
    return element(all, 0, index);
  }

  const Call& call_;
  Cell kind_;
  std::string_view course_;
  Value x_;
  Value weights_;
  Value recurrence_;
  std::int64_t size_;
  std::int64_t gates_;
  std::vector<Gating> gatings_;
};

/// Whether the interpreter's own cell computes this.
bool is_standard(const Call& call, const Direction& direction) {
  const std::vector<std::string> defaults = default_activations(direction.how.cell);
  return direction.projected.type() == Type::Float32 && !call.has("clip") &&
         !call.flag("input_forget") && !direction.peepholes &&
         std::equal(
             defaults.begin(), defaults.end(), direction.gatings.begin(),
             [](const std::string& name, Gating each) { return name == each.function->name; });
}

Result run_whole(const Direction& direction) {
  Values inputs{direction.projected, direction.recurrence, direction.first.hidden};
  if (const Value extra = direction.first.cell ? direction.first.cell : direction.inner_bias) {
    inputs.push_back(extra);
  }
  const Values outputs = direction.projected.builder().add_all(direction.how, inputs);
  const std::int64_t last = direction.how.reverse ? 0 : outputs[0].size(0) - 1;
  return {outputs[0], {element(outputs[0], 0, last), outputs.size() > 1 ? outputs[1] : Value()}};
}

/// One time step in plain arithmetic.
class Stepper {
 public:
  Stepper(const Call& call, const Direction& direction)
      : direction_(direction),
        size_(direction.recurrence.size(0)),
        clip_(call.number("clip", infinity)),
        couples_gates_(call.flag("input_forget")) {}

  State step(Value projected, const State& state) const {
    switch (direction_.how.cell) {
      case Cell::Rnn:
        return {activate(0, projected + matmul(state.hidden, direction_.recurrence))};
      case Cell::Lstm:
        return lstm(projected + matmul(state.hidden, direction_.recurrence), state.cell);
      default:
        return {gru(projected, state.hidden)};
    }
  }

 private:
  Value gate(Value all, std::int64_t index, std::int64_t count = 1) const {
    return slice(all, -1, index * size_, count * size_);
  }

  Value activate(std::size_t which, Value x) const {
    return direction_.gatings[which](clip_ < infinity ? clamp(x, -clip_, clip_) : x);
  }

  State lstm(Value sums, Value old_cell) const {
    const auto open = [&](std::int64_t index, Value seen) {
      const Value total = gate(sums, index);
      return activate(
          0, direction_.peepholes ? total + gate(direction_.peepholes, index) * seen : total);
    };
    const Value input = open(0, old_cell);
    const Value forget = couples_gates_ ? negative(input) + 1 : open(2, old_cell);
    const Value new_cell = forget * old_cell + input * activate(1, gate(sums, 3));
    return {open(1, new_cell) * direction_.gatings[2](new_cell), new_cell};
  }

  Value gru(Value projected, Value old) const {
    const Value gates = activate(0, gate(projected, 0, 2) + matmul(old, gate_weights_));
    const Value reset = gate(gates, 1);
    const Value recalled = direction_.inner_bias
                               ? reset * (matmul(old, candidate_weights_) + direction_.inner_bias)
                               : matmul(reset * old, candidate_weights_);
    const Value candidate = activate(1, gate(projected, 2) + recalled);
    return candidate + gate(gates, 0) * (old - candidate);
  }

  bool is_gru() const { return gate_count(direction_.how.cell) == 3; }

  const Direction& direction_;
  std::int64_t size_;
  float clip_;
  bool couples_gates_;
  // Cut once, so that all steps share them.
  Value gate_weights_ = is_gru() ? gate(direction_.recurrence, 0, 2) : Value();
  Value candidate_weights_ = is_gru() ? gate(direction_.recurrence, 2) : Value();
};

/// Past a sequence's end its state stands still and its outputs are zero, in either direction.
Result run_unrolled(const Call& call, const Direction& direction, Value ends) {
  const std::int64_t steps = call.reserve_steps(direction.projected.size(0));
  const Stepper stepper(call, direction);
  Values all(static_cast<std::size_t>(steps));
  State state = direction.first;
  for (std::int64_t step = 0; step < steps; ++step) {
    call.reserve_steps(1);
    const std::int64_t time = direction.how.reverse ? steps - 1 - step : step;
    State next = stepper.step(element(direction.projected, 0, time), state);
    all[time] = next.hidden;
    if (ends) {
      const Value is_live = less(scalar_like(ends, static_cast<double>(time)), ends);
      all[time] = masked(is_live, next.hidden, 0);
      next = {select(is_live, next.hidden, state.hidden),
              next.cell ? select(is_live, next.cell, state.cell) : Value()};
    }
    state = next;
  }
  return {stack(all, 0), state};
}

template <Cell Kind>
void recurrent(Call& call) {
  const Layer layer(call, call.flag("linear_before_reset") ? Cell::GruLinearBeforeReset : Kind);
  const Value ends = layer.short_lengths();
  Values all;
  Values hiddens;
  Values cells;
  for (std::int64_t index = 0; index < layer.directions(); ++index) {
    const Direction direction = layer.direction(index);
    const Result result = !ends && is_standard(call, direction)
                              ? run_whole(direction)
                              : run_unrolled(call, direction, ends);
    all.push_back(result.all);
    hiddens.push_back(result.last.hidden);
    cells.push_back(result.last.cell);
  }
  // Joined as [time, batch, direction, n], which is what exporters transpose Y to next.
  const Value y = regroup(concat(all, 2), 2, 3, {layer.directions(), all[0].size(2)});
  call.set_output(0, call.flag("layout") ? move_axis(y, 0, 1) : move_axis(y, 2, 1));
  call.set_output(1, layer.swap_layout(stack(hiddens, 0)));
  if (Kind == Cell::Lstm) {
    call.set_output(2, layer.swap_layout(stack(cells, 0)));
  }
}

void dynamic_quantize_lstm(Call& call) {
  call.note("it runs in float on the quantised weights, without rounding its input and state");
  recurrent<Cell::Lstm>(call);
}

}  // namespace

Family recurrent_operators() {
  return {"Recurrent layers",
          {
              {"GRU",
               {1},
               6,
               "activation_alpha activation_beta activations clip direction hidden_size layout "
               "linear_before_reset output_sequence",
               recurrent<Cell::Gru>,
               "Unrolled if it has clipping, other activations, or sequences of unequal lengths"},
              {"LSTM",
               {1},
               8,
               "activation_alpha activation_beta activations clip direction hidden_size "
               "input_forget layout output_sequence",
               recurrent<Cell::Lstm>,
               "As GRU; also unrolled if it has peepholes or coupled gates"},
              {"RNN",
               {1},
               6,
               "activation_alpha activation_beta activations clip direction hidden_size layout "
               "output_sequence",
               recurrent<Cell::Rnn>,
               "As GRU"},
              {"com.microsoft:DynamicQuantizeLSTM",
               {1},
               12,
               "activation_alpha activation_beta activations clip direction hidden_size "
               "input_forget",
               dynamic_quantize_lstm,
               "As LSTM, in float"},
          }};
}

}  // namespace ingot::compiler::importer
