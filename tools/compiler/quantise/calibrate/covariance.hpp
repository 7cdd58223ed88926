#pragma once

#include <cstddef>
#include <vector>

#include "ingot/span.hpp"

namespace ingot::compiler {

/// Of some of the inputs that a filter's weights meet. With it, each weight can be rounded so as to
/// cancel the error of those before it, which is the method of GPTQ and LDLQ.
class Covariance {
 public:
  /// Time and memory grow with its square, so deeper filters are taken in parts.
  static constexpr std::size_t most_inputs = 512;

  explicit Covariance(std::size_t inputs);

  std::size_t size() const { return size_; }
  /// Takes so many values, less their means.
  void add(const float* inputs);
  /// Call it after the last `add` and before the first `round`.
  void factorise();
  /// Makes each of so many weights a multiple of `step`, from -127 to 127 of them. Returns the
  /// variance that this adds to the filter's result.
  double round(float* weights, double step) const;

 private:
  std::size_t size_;
  /// Of a row of `matrix_`, in whole vectors.
  std::size_t stride_;
  double count_ = 0;
  /// The lower triangle: sums of products at first, and then L of L D L^T, in `order_`.
  std::vector<float> matrix_;
  std::vector<double> diagonal_;
  /// The inputs by rising variance.
  std::vector<std::size_t> order_;
};

}  // namespace ingot::compiler
