#include <doctest/doctest.h>

#include <cmath>
#include <string>

#include "ingot/detail/catalogue/int16_scratch.hpp"
#include "ingot/detail/kernels/portable/int16_gates.hpp"
#include "steps/wide_values.hpp"

namespace ingot::testing {
namespace {

using detail::fixed_tanh;
using detail::gate_of;
using schema::Cell;

TEST_CASE("Int16Recurrent's functions are within 2^-14 of the real ones") {
  double worst = 0;
  for (std::int32_t value = -(14 << 16); value <= 14 << 16; value += 37) {
    const double real = std::ldexp(value, -16);
    worst = std::max({worst, std::abs(std::ldexp(fixed_tanh(value), -16) - std::tanh(real)),
                      std::abs(std::ldexp(gate_of(value), -26) - logistic(real))});
  }
  CHECK(worst < 0x1p-14);
  CHECK(gate_of(INT32_MIN) == 0);
  CHECK(gate_of(INT32_MAX) == 1 << 26);
  CHECK(fixed_tanh(INT32_MIN) == -(1 << 16));
}

/// An input, and the rule that spreads its type over about 2^bits either way.
struct CellInput {
  CellInput(Dice& dice, Integers rolled, int bits)
      : integers(std::move(rolled)),
        rule(roll_multiplier(dice), integers.roll_zero_point(dice),
             static_cast<std::uint8_t>(bits + (integers.type == Type::Int8 ? 11 : 3)), 1) {}

  Grid<std::int32_t> wide() const {
    return Grid(integers.grid).fill([&](auto... position) {
      return widened(integers.grid.at(position...), rule);
    });
  }

  Integers integers;
  schema::Widening rule;
};

/// ONNX's equations in plan.fbs's fixed point, one unit at a time.
class IntegerNetwork {
 public:
  IntegerNetwork(Dice& dice, Cell cell, std::uint32_t times, std::uint32_t batch,
                 std::uint32_t size)
      : cell_(cell),
        size_(size),
        columns_(size * catalogue::gates_of(cell)),
        is_reversed_(dice.one_in(2)),
        hidden_shift_(static_cast<std::uint8_t>(dice.between(1, 3))),
        products_(0, 0, 0, static_cast<std::uint8_t>(dice.between(4, 7))),
        projected_(dice, Integers::roll(dice, times, batch, columns_), dice.among({1, 4})),
        first_hidden_(dice, Integers::roll(dice, 1, batch, size), dice.among({0, 1, 11})),
        first_cell_(dice, Integers::roll(dice, 1, batch, size), dice.among({1, 9})),
        bias_(dice.grid<std::int32_t>(1, 1, size, -1e5, 1e5)),
        hidden_(first_hidden_.wide()),
        cell_state_(first_cell_.wide()) {
    const std::uint32_t apart = cell == Cell::Gru ? size : 0;
    for (const std::uint32_t filters : {columns_ - apart, apart}) {
      layers_.push_back(roll_layer(dice, Window::pointwise(dice), 1, size, filters, roll_bytes));
      layers_.back().bias.fill([](auto... /*position*/) { return 0; });
    }
  }

  void check(Dice& dice) {
    Rig rig;
    rig.bands = {0};
    const catalogue::Family& family = roll_family(dice, Type::Int16);
    projected_.integers.give(rig, dice);
    const schema::Packing packing = pack_into(rig, family, layers_[0]);
    first_hidden_.integers.give(rig, dice);
    const schema::Packing candidate =
        cell_ == Cell::Gru ? pack_into(rig, family, layers_[1]) : packing;
    if (cell_ == Cell::GruLinearBeforeReset) {
      rig.input(bias_);
    } else if (cell_ == Cell::Lstm) {
      first_cell_.integers.give(rig, dice);
    }
    rig.scratch_bytes += catalogue::recurrent_state_bytes(cell_, hidden_.width, size_);
    rig.is_tuned_on = [&](std::string_view build) {
      return &family_of(Type::Int16, build) == &family;
    };

    const Grid<std::int32_t> projected = projected_.wide();
    Integers states = Integers::roll(dice, projected.height, hidden_.width, size_);
    const schema::Narrowing hidden_output = states.roll_narrowing(dice, 16);
    for (std::uint32_t count = 0; count < projected.height; ++count) {
      const std::uint32_t time = is_reversed_ ? projected.height - 1 - count : count;
      advance(projected, time);
      std::transform(hidden_.values.begin(), hidden_.values.end(), &states.grid.at(time, 0, 0),
                     [&](std::int32_t value) { return narrowed(value, hidden_output); });
    }
    states.expect(rig, dice);
    Integers last = Integers::roll(dice, 1, hidden_.width, size_);
    const schema::Narrowing cell_output = last.roll_narrowing(dice, dice.among({8, 17, 25}));
    if (cell_ == Cell::Lstm) {
      last.grid.fill(
          [&](auto... position) { return narrowed(cell_state_.at(position...), cell_output); });
      last.expect(rig, dice);
    }
    rig.check([&](Writer& writer) {
      return schema::CreateInt16Recurrent(
          writer, cell_, is_reversed_, hidden_shift_, &packing, &candidate, &products_,
          &projected_.rule, &first_hidden_.rule, &first_cell_.rule, &hidden_output, &cell_output);
    });
  }

 private:
  using Weights = IntegerLayer<std::int8_t>;

  schema::Packing pack_into(Rig& rig, const catalogue::Family& family,
                            const Weights& weights) const {
    catalogue::Layer layer{{{1, 1, 1, 0}, {1, 1, 1, 0}}, 1, size_,
                           weights.weights.height,       1, hidden_.width};
    layer.is_pointwise = true;
    const catalogue::Tiling tiling =
        family.tiling(layer, catalogue::target_for(family.cores.instruction_set), {});
    rig.array(weights.packed(tiling.packing, false, false));
    rig.scratch_bytes = std::max(rig.scratch_bytes, catalogue::narrow(tiling.scratch_bytes));
    return tiling.packing;
  }

  static std::int32_t through(std::int32_t gate_sum, std::int64_t value) {
    return static_cast<std::int32_t>(rounded_shift(gate_of(gate_sum) * value, 26));
  }

  std::int32_t recur(const Grid<std::int32_t>& state, std::uint32_t item,
                     std::uint32_t column) const {
    const Weights& layer = layers_[column < layers_[0].weights.height ? 0 : 1];
    const std::uint32_t filter = column % layers_[0].weights.height;
    std::int64_t sum = 0;
    for (std::uint32_t unit = 0; unit < size_; ++unit) {
      sum +=
          std::clamp<std::int64_t>(rounded_shift(state.at(0, item, unit), hidden_shift_ + excess_),
                                   INT16_MIN, INT16_MAX) *
          layer.weights.at(filter, 0, unit);
    }
    const std::int64_t product =
        widened(sum, {layer.multipliers.values[filter], 0, 0, products_.shift()});
    return static_cast<std::int32_t>(
        std::clamp<std::int64_t>(product * (1 << excess_), -(1 << 29), 1 << 29));
  }

  void advance(const Grid<std::int32_t>& projected, std::uint32_t time) {
    const Grid<std::int32_t> before = hidden_;
    excess_ = 0;
    for (const std::int32_t state : before.values) {
      while (std::abs(state) > 65536 << excess_) {
        ++excess_;
      }
    }
    const auto sum = [&](std::uint32_t gate, std::uint32_t item, std::uint32_t unit) {
      return projected.at(time, item, gate * size_ + unit) +
             recur(before, item, gate * size_ + unit);
    };
    Grid<std::int32_t> reset = before;
    if (cell_ == Cell::Gru) {
      reset.fill([&](std::uint32_t, std::uint32_t item, std::uint32_t unit) {
        return through(sum(1, item, unit), before.at(0, item, unit));
      });
    }
    hidden_.fill([&](std::uint32_t, std::uint32_t item, std::uint32_t unit) {
      if (cell_ == Cell::Rnn) {
        return fixed_tanh(sum(0, item, unit));
      }
      if (cell_ == Cell::Lstm) {
        std::int32_t& state = cell_state_.at(0, item, unit);
        state = through(sum(2, item, unit), state) +
                through(sum(0, item, unit), fixed_tanh(sum(3, item, unit)));
        return through(sum(1, item, unit), fixed_tanh(state));
      }
      std::int32_t recurred = recur(reset, item, 2 * size_ + unit);
      if (cell_ == Cell::GruLinearBeforeReset) {
        recurred = through(sum(1, item, unit), recurred + bias_.values[unit]);
      }
      const std::int32_t candidate =
          fixed_tanh(projected.at(time, item, 2 * size_ + unit) + recurred);
      return candidate + through(sum(0, item, unit), before.at(0, item, unit) - candidate);
    });
  }

  Cell cell_;
  std::uint32_t size_;
  std::uint32_t columns_;
  bool is_reversed_;
  std::uint8_t hidden_shift_;
  int excess_ = 0;
  schema::Widening products_;
  CellInput projected_;
  CellInput first_hidden_;
  CellInput first_cell_;
  Grid<std::int32_t> bias_;
  /// The second is a Gru's candidate.
  std::vector<Weights> layers_;
  Grid<std::int32_t> hidden_;
  Grid<std::int32_t> cell_state_;
};

TEST_CASE("Int16Recurrent") {
  Dice dice;
  for (const Cell cell : {Cell::Rnn, Cell::Gru, Cell::GruLinearBeforeReset, Cell::Lstm}) {
    for (const std::uint32_t batch : {1, 2, 9}) {
      for (const std::uint32_t size : {1, 4, 7, 16, 21, 40}) {
        INFO(std::string(schema::EnumNameCell(cell)), " of ", batch, " x ", size);
        IntegerNetwork(dice, cell, dice.between(1, 4), batch, size).check(dice);
      }
    }
  }
}

}  // namespace
}  // namespace ingot::testing
