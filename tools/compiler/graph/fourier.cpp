#include "compiler/graph/fourier.hpp"

#include "compiler/graph/expressions.hpp"
#include "compiler/limits.hpp"
#include "compiler/refusal.hpp"
#include "ingot/detail/format/fft.hpp"

namespace ingot::compiler {
namespace {

Value with_last_axes(Value x, Shape shape, const Shape& last) {
  shape.resize(shape.size() - 2);
  shape.insert(shape.end(), last.begin(), last.end());
  return reshape(x, shape);
}

/// The largest that is at most the square root; 1 if splitting does not pay.
std::int64_t best_factor(std::int64_t size) {
  constexpr std::int64_t longest_direct = 128;
  std::int64_t best = 1;
  for (std::int64_t factor = 2; size > longest_direct && factor * factor <= size; ++factor) {
    best = size % factor == 0 ? factor : best;
  }
  return best;
}

/// Turns element [a, b] of [batch, a, b, 2] by a x b steps of the whole transform.
Value twiddled(Value x, bool inverse) {
  const Shape shape{x.size(1), x.size(2), 2};
  std::vector<double> straight;
  std::vector<double> crossed;
  for (std::int64_t index = 0; index < shape[0] * shape[1]; ++index) {
    const std::int64_t steps = index / shape[1] * (index % shape[1]);
    const auto [real, imaginary] = phasor(inverse ? steps : -steps, shape[0] * shape[1]);
    straight.insert(straight.end(), {real, real});
    crossed.insert(crossed.end(), {-imaginary, imaginary});
  }
  return x * real_constant(x.builder(), x.type(), shape, straight) +
         slice(x, -1, 1, 2, -1) * real_constant(x.builder(), x.type(), shape, crossed);
}

}  // namespace

Phasor phasor(std::int64_t steps, std::int64_t size) {
  constexpr double quarter_turn = 1.5707963267948966;
  steps = (steps % size + size) % size;
  // Taylor's series from the nearest axis, since libraries round differently.
  const std::int64_t quarters = (8 * steps + size) / (2 * size);
  const double angle =
      quarter_turn * static_cast<double>(4 * steps - quarters * size) / static_cast<double>(size);
  Phasor result{1, 1};
  for (int power = 20; power > 0; power -= 2) {
    result.real = 1 - result.real * angle * angle / (power * (power - 1));
    result.imaginary = 1 - result.imaginary * angle * angle / (power * (power + 1));
  }
  result.imaginary *= angle;
  for (std::int64_t turned = 0; turned < quarters; ++turned) {
    result = {0 - result.imaginary, result.real};
  }
  return result;
}

void limit_table(const Shape& shape) {
  if (element_count(shape) > limits::table_entries) {
    refuse("a table of shape {} passes the limit of {} entries", to_string(shape),
           limits::table_entries);
  }
}

Value fourier_product(Value x, std::int64_t bins, bool inverse) {
  const std::int64_t size = x.size(-2);
  const std::int64_t parts = x.size(-1);
  std::vector<double> matrix;
  for (std::int64_t row = 0; row < size * parts; ++row) {
    for (std::int64_t bin = 0; bin < bins; ++bin) {
      const auto [real, imaginary] = phasor(row / parts * (inverse ? bin : -bin), size);
      matrix.push_back(row % parts == 0 ? real : -imaginary);
      matrix.push_back(row % parts == 0 ? imaginary : real);
    }
  }
  const Value y = matmul(with_last_axes(x, x.shape(), {size * parts}),
                         real_constant(x.builder(), x.type(), {size * parts, 2 * bins}, matrix));
  return with_last_axes(y, x.shape(), {bins, 2});
}

Value fourier_transform(Value x, std::int64_t bins, bool inverse, const ReserveTable& reserve) {
  const std::int64_t size = x.size(-2);
  if (x.type() == Type::Float32 && size > 2 &&
      detail::is_fft_size(static_cast<std::uint32_t>(size))) {
    reserve({size, 2});
    return x.builder().add(op::Fft{size, bins, inverse}, {x});
  }
  const std::int64_t columns = best_factor(size);
  if (columns == 1) {
    reserve({size, x.size(-1), bins, 2});
    return fourier_product(x, bins, inverse);
  }
  // Cooley and Tukey's split keeps the tables small.
  const std::int64_t rows = size / columns;
  const std::int64_t batch = x.count() / (size * x.size(-1));
  const std::int64_t outer_bins = (bins + rows - 1) / rows;
  reserve({size, 4});
  const Value grid = move_axis(reshape(x, {batch, rows, columns, x.size(-1)}), 1, 2);
  const Value inner = twiddled(fourier_transform(grid, rows, inverse, reserve), inverse);
  const Value outer = fourier_transform(move_axis(inner, 1, 2), outer_bins, inverse, reserve);
  const Value all = reshape(move_axis(outer, 1, 2), {batch, outer_bins * rows, 2});
  return with_last_axes(slice(all, 1, 0, bins), x.shape(), {bins, 2});
}

}  // namespace ingot::compiler
