#pragma once

#include <cstddef>
#include <cstdint>

#include "ingot/detail/kernels/simd/gemm.hpp"

namespace ingot::INGOT_DETAIL {
inline namespace INGOT_ISA {

/// One step in time of a recurrent cell, for a batch. Every array is dense.
template <Variants gemm_variants>
struct CellStep {
  std::size_t batch;
  std::uint32_t size;
  std::uint32_t gate_count;
  const float* weights;
  const float* projected;
  const float* previous;
  float* hidden;
  /// Scratch of batch x gate_count x size.
  float* gates;
  schema::Pipeline pipeline;

  void rnn() const {
    multiply_gates(previous, 0, 1, true);
    for_each_unit([&](std::size_t unit, std::size_t gate, auto used) INGOT_LAMBDA {
      store(hidden + unit, hyperbolic_tangent(load(gates + gate, used)), used);
    });
  }

  /// Gates: input, output, forget, candidate. `cell` may be `previous_cell`. A `clip` above 0
  /// bounds it.
  void lstm(const float* previous_cell, float* cell, float clip) const {
    multiply_gates(previous, 0, 4, true);
    for_each_unit([&](std::size_t unit, std::size_t gate, auto used) INGOT_LAMBDA {
      const auto sum = [&](std::size_t index) { return load(gates + gate + index * size, used); };
      const Floats kept = sigmoid(sum(2)) * load(previous_cell + unit, used);
      const Floats whole = multiply_add(sigmoid(sum(0)), hyperbolic_tangent(sum(3)), kept);
      const Floats state = clip > 0 ? clamp(whole, -clip, clip) : whole;
      store(cell + unit, state, used);
      store(hidden + unit, sigmoid(sum(1)) * hyperbolic_tangent(state), used);
    });
  }

  /// Gates: update, reset, candidate. The reset state passes through `hidden`.
  void gru() const {
    multiply_gates(previous, 0, 2, true);
    for_each_unit([&](std::size_t unit, std::size_t gate, auto used) INGOT_LAMBDA {
      store(hidden + unit, sigmoid(load(gates + gate + size, used)) * load(previous + unit, used),
            used);
    });
    multiply_gates(hidden, 2, 1, true);
    for_each_unit([&](std::size_t unit, std::size_t gate, auto used) INGOT_LAMBDA {
      blend(unit, load(gates + gate, used), load(gates + gate + std::size_t{2} * size, used), used);
    });
  }

  void gru_linear_before_reset(const float* candidate_bias) const {
    multiply_gates(previous, 0, 3, false);
    for_each_unit([&](std::size_t unit, std::size_t gate, auto used) INGOT_LAMBDA {
      const auto input = [&](std::size_t index) {
        return load(projected + gate + index * size, used);
      };
      const auto state = [&](std::size_t index) { return load(gates + gate + index * size, used); };
      const Floats reset = sigmoid(input(1) + state(1));
      const Floats biased = state(2) + load(candidate_bias + unit % size, used);
      blend(unit, input(0) + state(0), multiply_add(reset, biased, input(2)), used);
    });
  }

 private:
  void multiply_gates(const float* state, std::uint32_t first, std::uint32_t count,
                      bool adds_input) const {
    const std::size_t skipped = std::size_t{first} * size;
    Gemm job;
    job.input = state;
    job.input_stride = job.depth = size;
    job.weights = weights + skipped;
    job.residual = adds_input ? projected + skipped : nullptr;
    job.output = gates + skipped;
    job.weight_stride = job.residual_stride = job.output_stride = std::size_t{gate_count} * size;
    job.pipeline = pipeline;
    job.pixels = batch;
    job.columns = count * size;
    gemm_unpadded<gemm_variants>(job);
  }

  /// Calls `body(index in the state, index in the first gate, lanes)`.
  template <class Body>
  INGOT_INLINE void for_each_unit(Body body) const {
    for (std::size_t item = 0; item < batch; ++item) {
      for (std::uint32_t unit = 0; unit < size; unit += lanes) {
        body(item * size + unit, item * gate_count * size + unit, std::min(lanes, size - unit));
      }
    }
  }

  INGOT_INLINE void blend(std::size_t unit, Floats update_sum, Floats candidate_sum,
                          std::uint32_t used) const {
    const Floats candidate = hyperbolic_tangent(candidate_sum);
    const Floats change = load(previous + unit, used) - candidate;
    store(hidden + unit, multiply_add(sigmoid(update_sum), change, candidate), used);
  }
};

}  // namespace INGOT_ISA
}  // namespace ingot::INGOT_DETAIL
