// The sums here are in one fixed order, which a library that suits itself to the host's caches and
// vectors would not keep.

#include "compiler/quantise/calibrate/covariance.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "compiler/quantise/calibrate/round_weights.hpp"
#include "ingot/detail/base/arithmetic.hpp"

namespace ingot::compiler {
namespace {

constexpr std::size_t vector_floats = 8;

/// Goes on to the end of the last vector.
void add_multiple(const float* __restrict from, float factor, std::size_t count,
                  float* __restrict to) {
  for (std::size_t first = 0; first < count; first += vector_floats) {
    for (std::size_t lane = 0; lane < vector_floats; ++lane) {
      to[first + lane] += factor * from[first + lane];
    }
  }
}

}  // namespace

Covariance::Covariance(std::size_t inputs)
    : size_(inputs),
      stride_(detail::padded_to(static_cast<std::uint32_t>(inputs), vector_floats)),
      matrix_(size_ * stride_) {}

void Covariance::add(const float* inputs) {
  std::array<float, most_inputs> padded;
  std::fill(std::copy_n(inputs, size_, padded.begin()), padded.begin() + stride_, 0);
  for (std::size_t row = 0; row < size_; ++row) {
    add_multiple(padded.data(), padded[row], row + 1, &matrix_[row * stride_]);
  }
  ++count_;
}

void Covariance::factorise() {
  // An overflow leaves only the diagonal, with which each weight rounds to the nearest.
  const bool is_known = count_ != 0 && std::all_of(matrix_.begin(), matrix_.end(),
                                                   [](float sum) { return std::isfinite(sum); });
  const auto covariance = [&](std::size_t a, std::size_t b) {
    return is_known ? matrix_[std::max(a, b) * stride_ + std::min(a, b)] / count_ : 0;
  };
  order_.resize(size_);
  std::iota(order_.begin(), order_.end(), 0);
  std::stable_sort(order_.begin(), order_.end(), [&](std::size_t a, std::size_t b) {
    return covariance(a, a) < covariance(b, b);
  });
  // With few observations for each input, most of the correlations are chance.
  const double doubt = 0.005 + static_cast<double>(size_) / std::max(count_, 1.0);
  const double floor = covariance(order_[size_ / 2], order_[size_ / 2]) * doubt +
                       covariance(order_.back(), order_.back()) * 1e-6 + 1e-100;
  std::vector<double> lower(size_ * size_);
  std::vector<double> scaled(size_);
  diagonal_.resize(size_);
  for (std::size_t row = 0; row < size_; ++row) {
    const double least = covariance(order_[row], order_[row]) * doubt + floor;
    double rest = covariance(order_[row], order_[row]) + least;
    for (std::size_t column = 0; column < row; ++column) {
      scaled[column] =
          covariance(order_[row], order_[column]) -
          std::inner_product(scaled.data(), &scaled[column], &lower[column * size_], 0.0);
      lower[row * size_ + column] = scaled[column] / diagonal_[column];
      rest -= scaled[column] * lower[row * size_ + column];
    }
    diagonal_[row] = std::max(rest, least);
  }
  std::fill(matrix_.begin(), matrix_.end(), 0);
  for (std::size_t row = 0; row < size_; ++row) {
    std::copy_n(&lower[row * size_], row, &matrix_[row * stride_]);
  }
}

double Covariance::round(float* weights, double step) const {
  // In steps, for each weight still to come: what the errors so far add along its direction.
  std::array<float, most_inputs> owed;
  std::fill_n(owed.begin(), stride_, 0);
  double variance = 0;
  for (std::size_t place = size_; place-- > 0;) {
    const double exact = weights[order_[place]] / step;
    const double whole = std::clamp(std::rint(exact - owed[place]), -weight_steps, weight_steps);
    const double left = whole - exact + owed[place];
    variance += diagonal_[place] * left * left;
    add_multiple(&matrix_[place * stride_], static_cast<float>(whole - exact), place, owed.data());
    weights[order_[place]] = static_cast<float>(whole * step);
  }
  return variance * step * step;
}

}  // namespace ingot::compiler
