#pragma once

// Discrete Fourier transforms. A signal's last axis is 1 if it is real, and 2 if it is complex.

#include <cstdint>
#include <functional>

#include "compiler/graph/builder.hpp"

namespace ingot::compiler {

struct Phasor {
  double real;
  double imaginary;
};

/// So many steps of a turn that has `size`. It is the same on every host, and exact on the axes.
Phasor phasor(std::int64_t steps, std::int64_t size);

/// Is told the shape of each table before that is made, and may refuse it.
using ReserveTable = std::function<void(const Shape&)>;
/// Holds each table by itself to the limit.
void limit_table(const Shape& shape);

/// The first `bins` frequencies along the last axis but one: [..., size, 1 or 2] to [..., bins, 2].
/// The inverse is not divided by the size. It is an `op::Fft` where the size and the type allow.
Value fourier_transform(Value x, std::int64_t bins, bool inverse = false,
                        const ReserveTable& reserve = limit_table);

/// The same, as one matrix product.
Value fourier_product(Value x, std::int64_t bins, bool inverse);

}  // namespace ingot::compiler
