#include <doctest/doctest.h>

#include <cmath>
#include <numeric>

#include "ingot/detail/catalogue/int16_scratch.hpp"
#include "ingot/detail/kernels/portable/int16_normalise.hpp"
#include "steps/wide_values.hpp"

namespace ingot::testing {
namespace {

void check_integer_product(Dice& dice, std::uint32_t depth) {
  const std::uint32_t batch = dice.between(1, 4);
  const Integers left = Integers::roll(dice, dice.among({1U, batch}), dice.between(1, 5), depth);
  const Integers right =
      Integers::roll(dice, dice.among({1U, batch}), depth, dice.among({1U, 3U, 11U, 16U, 70U}));
  const std::int16_t left_zero = left.roll_zero_point(dice);
  const std::int16_t right_zero = right.roll_zero_point(dice);
  const int bits =
      std::ilogb(std::sqrt(depth) * left.highest() * right.highest()) + dice.among({-1, 3});
  const auto dropped_bits = static_cast<std::uint8_t>(std::max(bits - dice.among({18, 26, 30}), 0));
  Integers output = Integers::roll(dice, batch, left.grid.width, right.grid.channels);
  const schema::Narrowing rule = output.roll_narrowing(dice, bits - dropped_bits);
  output.grid.fill([&](std::uint32_t item, std::uint32_t row, std::uint32_t column) {
    std::int64_t sum = 0;
    for (std::uint32_t index = 0; index < depth; ++index) {
      sum += std::int64_t{left.grid.at(item, row, index) - left_zero} *
             (right.grid.at(item, index, column) - right_zero);
    }
    return narrowed(sum >> dropped_bits, rule);
  });
  Rig rig;
  rig.scratch_bytes = dice.between(2, 13) * catalogue::ProductLines::bytes(depth);
  left.give(rig, dice);
  right.give(rig, dice);
  output.expect(rig, dice);
  rig.check([&](Writer& writer) {
    return schema::CreateInt16MatMul(writer, left_zero, right_zero, dropped_bits, &rule);
  });
}

TEST_CASE("Int16MatMul") {
  Dice dice;
  for (const std::uint32_t depth : {1, 2, 15, 16, 17, 48, 130, 256, 257, 700}) {
    for (int round = 0; round < 20; ++round) {
      INFO("depth ", depth, ", round ", round);
      check_integer_product(dice, depth);
    }
  }
}

TEST_CASE("Int16MatMul of the lowest values, whose products fill 31 bits") {
  constexpr std::uint32_t columns = 16;
  const schema::Narrowing rule(1 << 30, {0, 1, 0, INT16_MIN, INT16_MAX});
  for (const auto& [depth, value] : {std::pair<std::uint32_t, std::int16_t>{600, INT16_MIN},
                                     {600, INT16_MIN + 255},
                                     {256, INT16_MIN},
                                     {256, INT16_MIN + 255}}) {
    const auto filled = [](std::uint32_t rows, std::int32_t with) {
      return Grid<std::int16_t>{1, rows, columns}.fill(
          [with](auto... /*position*/) { return with; });
    };
    Rig rig;
    rig.scratch_bytes = 5 * catalogue::ProductLines::bytes(depth);
    rig.array(std::vector<std::int16_t>(depth, value));
    rig.input(filled(depth, INT16_MIN));
    rig.expect(filled(1, narrowed(std::int64_t{value} * INT16_MIN * depth >> 22, rule)));
    rig.check([&](Writer& writer) { return schema::CreateInt16MatMul(writer, 0, 0, 22, &rule); });
  }
}

/// The quotients of one row, which must be those of its real values to within 2^-14 of the largest.
std::vector<std::int64_t> checked_shares(const std::int32_t* row, std::uint32_t count,
                                         const schema::Int16Normalise& how) {
  const double centre =
      how.centre() ? std::accumulate(row, row + count, 0.0) / count : how.zero_point();
  double square = std::ldexp(static_cast<double>(how.epsilon()), -how.fraction_bits());
  for (std::uint32_t index = 0; index < count; ++index) {
    square += (row[index] - centre) * (row[index] - centre);
  }
  const detail::UnitRow unit(detail::moments_of<detail::OneLane>(row, count), count, how);
  std::vector<std::int64_t> shares;
  double largest = 0;
  double worst = 0;
  for (std::uint32_t index = 0; index < count; ++index) {
    shares.push_back(static_cast<std::int32_t>(unit.share<detail::OneLane>(row[index])));
    const double real = square == 0 ? 0 : 0x1p28 * (row[index] - centre) / std::sqrt(square);
    largest = std::max(largest, std::abs(real));
    worst = std::max(worst, std::abs(static_cast<double>(shares.back()) - real));
  }
  CHECK(worst <= 0x1p-14 * largest + 2);
  return shares;
}

void check_integer_normalisation(Dice& dice, std::uint32_t channels) {
  Integers input = Integers::roll(dice, dice.between(1, 4), dice.between(1, 3), channels);
  if (dice.one_in(2)) {
    // Far from zero, with a few values one step apart.
    const std::int32_t level = std::max<std::int32_t>(input.roll_value(dice), -input.highest());
    input.grid.fill([&](auto... /*position*/) { return level - (dice.one_in(channels) ? 1 : 0); });
  }
  const Grid<std::int32_t> weights =
      dice.grid<std::int32_t>(1, 1, dice.among({1U, channels}), -1e9, 1e9);
  const Grid<std::int32_t> biases = dice.grid<std::int32_t>(1, 1, weights.channels, -1e7, 1e7);
  Integers output = Integers::roll(dice, input.grid.height, input.grid.width, channels);
  const schema::Narrowing rule = output.roll_narrowing(dice, 26);
  const auto write = [&rule, centres = !dice.one_in(3), zero_point = input.roll_zero_point(dice),
                      epsilon = dice.among<std::uint64_t>({0, 1000, 1ULL << 50})](Writer& writer) {
    return schema::CreateInt16Normalise(writer, centres, zero_point, 14, epsilon, rule.multiplier(),
                                        &rule.requantise());
  };
  Writer apart;
  const schema::Int16Normalise& how = *flatbuffers::GetTemporaryPointer(apart, write(apart));
  for (std::size_t first = 0; first < input.grid.values.size(); first += channels) {
    const std::vector<std::int64_t> shares =
        checked_shares(&input.grid.values[first], channels, how);
    for (std::uint32_t channel = 0; channel < channels; ++channel) {
      output.grid.values[first + channel] = narrowed(
          (shares[channel] * weights.at(0, 0, channel) >> 30) + biases.at(0, 0, channel), rule);
    }
  }
  Rig rig;
  input.give(rig, dice);
  rig.input(weights);
  rig.input(biases);
  output.expect(rig, dice);
  rig.check(write);
}

TEST_CASE("Int16Normalise") {
  Dice dice;
  for (const std::uint32_t channels : {1, 2, 7, 32, 301, 2000}) {
    for (int round = 0; round < 12; ++round) {
      INFO(channels, " channels, round ", round);
      check_integer_normalisation(dice, channels);
    }
  }
}

}  // namespace
}  // namespace ingot::testing
