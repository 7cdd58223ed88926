#include <doctest/doctest.h>

#include <cmath>
#include <string>

#include "steps/rig.hpp"

namespace ingot::testing {
namespace {

using schema::Cell;

/// ONNX's equations, one unit at a time.
struct Network {
  Cell cell;
  std::uint32_t size;
  Grid<float> projected;
  Grid<float> weights;
  Grid<float> hidden;
  /// An LSTM's cell state, or the candidate's recurrent bias.
  Grid<float> fourth;

  double recur(const Grid<float>& state, std::uint32_t item, std::uint32_t column) const {
    double sum = 0;
    for (std::uint32_t unit = 0; unit < size; ++unit) {
      sum += state.at(0, item, unit) * weights.at(0, unit, column);
    }
    return sum;
  }

  void advance(std::uint32_t time) {
    const Grid<float> before = hidden;
    const auto gate = [&](std::uint32_t index, std::uint32_t item, std::uint32_t unit) {
      return projected.at(time, item, index * size + unit) +
             recur(before, item, index * size + unit);
    };
    Grid<float> reset = before;
    if (cell == Cell::Gru) {
      reset.fill([&](std::uint32_t, std::uint32_t item, std::uint32_t unit) {
        return logistic(gate(1, item, unit)) * before.at(0, item, unit);
      });
    }
    hidden.fill([&](std::uint32_t, std::uint32_t item, std::uint32_t unit) {
      if (cell == Cell::Rnn) {
        return std::tanh(gate(0, item, unit));
      }
      if (cell == Cell::Lstm) {
        float& state = fourth.at(0, item, unit);
        state = static_cast<float>(logistic(gate(2, item, unit)) * state +
                                   logistic(gate(0, item, unit)) * std::tanh(gate(3, item, unit)));
        return logistic(gate(1, item, unit)) * std::tanh(state);
      }
      double recurred = recur(reset, item, 2 * size + unit);
      if (cell == Cell::GruLinearBeforeReset) {
        recurred = logistic(gate(1, item, unit)) * (recurred + fourth.values[unit]);
      }
      const double update = logistic(gate(0, item, unit));
      return (1 - update) * std::tanh(projected.at(time, item, 2 * size + unit) + recurred) +
             update * before.at(0, item, unit);
    });
  }
};

void check_cell(Dice& dice, Cell cell, std::uint32_t gates, std::uint32_t batch,
                std::uint32_t size) {
  constexpr std::uint32_t times = 4;
  const bool is_reversed = dice.one_in(2);
  INFO(std::string(schema::EnumNameCell(cell)), " of ", batch, " x ", size);
  Network network{cell,
                  size,
                  dice.grid(times, batch, gates * size),
                  dice.grid(1, size, gates * size, -0.4, 0.4),
                  dice.grid(1, batch, size),
                  dice.grid(1, cell == Cell::Lstm ? batch : 1, size)};
  Rig rig;
  rig.bands = {0};
  rig.scratch_bytes = batch * gates * size * sizeof(float);
  rig.input(network.projected);
  rig.input(network.weights);
  rig.input(network.hidden);
  if (cell == Cell::Lstm || cell == Cell::GruLinearBeforeReset) {
    rig.input(network.fourth);
  }
  Grid<float> states{times, batch, size};
  for (std::uint32_t count = 0; count < times; ++count) {
    const std::uint32_t time = is_reversed ? times - 1 - count : count;
    network.advance(time);
    std::copy(network.hidden.values.begin(), network.hidden.values.end(), &states.at(time, 0, 0));
  }
  rig.expect(states);
  if (cell == Cell::Lstm) {
    rig.expect(network.fourth);
  }
  rig.check([&](Writer& writer) { return schema::CreateRecurrent(writer, cell, is_reversed); });
}

TEST_CASE("recurrent cells") {
  Dice dice;
  for (const std::uint32_t batch : {1, 3, 9}) {
    for (const std::uint32_t size : {1, 4, 8, 16, 21}) {
      check_cell(dice, Cell::Rnn, 1, batch, size);
      check_cell(dice, Cell::Gru, 3, batch, size);
      check_cell(dice, Cell::GruLinearBeforeReset, 3, batch, size);
      check_cell(dice, Cell::Lstm, 4, batch, size);
    }
  }
}

}  // namespace
}  // namespace ingot::testing
