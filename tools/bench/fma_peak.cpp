// Prints how many thousand million float multiply-accumulates this core does in a second when it
// does nothing else.

#include <chrono>
#include <cstdio>

#include "ingot/detail/kernels/simd/floats.hpp"

int main(int count, char** /*arguments*/) {
  using ingot::detail::Floats;
  // Enough independent sums to hide the latency, and few enough to stay in sixteen registers.
  constexpr int sum_count = 12;
  constexpr int rounds = 10'000'000;
  const Floats factor(0.5F / static_cast<float>(count));
  Floats sums[sum_count];
  for (int index = 0; index < sum_count; ++index) {
    sums[index] = Floats(static_cast<float>(index + count));
  }
  const auto start = std::chrono::steady_clock::now();
  for (int round = 0; round < rounds; ++round) {
    INGOT_UNROLL
    for (Floats& sum : sums) {
      sum = ingot::detail::multiply_add(factor, factor + factor, sum);
    }
  }
  const std::chrono::duration<double, std::nano> taken = std::chrono::steady_clock::now() - start;
  float total = 0;
  INGOT_UNROLL
  for (const Floats& sum : sums) {
    total += ingot::detail::fold_lanes(sum, [](float a, float b) { return a + b; });
  }
  std::printf("%.1f\n", 1.0 * rounds * sum_count * ingot::detail::lanes / taken.count());
  return total > 0 ? 0 : 1;
}
