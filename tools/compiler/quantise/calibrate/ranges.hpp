#pragma once

// The ranges that a tensor's integers are spread over.

#include <cstdint>
#include <vector>

#include "compiler/quantise/calibrate/observation.hpp"

namespace ingot::compiler {

struct Ranges {
  /// The one with the least error in 8 bits.
  Interval narrow;
  /// Of all samples. 16 bits can afford them, with room to spare.
  Interval extremes;
};

/// Int8 spreads its 256 values over the range. Int16 reaches four times as far, and is symmetric,
/// so that state which is cleared means zero.
Quantisation quantisation_of(const Interval& range, Type type = Type::Int8);

/// Beyond where its only reader is flat, a tensor's values need not be told apart; and a
/// probability may be higher than any sample made it. An LSTM's cell may drift without bound, far
/// past where its tanh is flat, and is let saturate.
void fit_ranges_to_functions(const Graph& graph, Observations& seen);
/// A detector's head may have met nothing in the samples. What goes into a last sigmoid must still
/// be able to give a high score.
void make_room_for_scores(const Graph& graph, Observations& seen);

class Histogram {
 public:
  /// Values outside the range count as its ends.
  explicit Histogram(const Interval& range);

  void add(Span<const float> values);
  /// The part of the range that gives the least squared error in 8 bits: cutting off a few extremes
  /// makes the steps finer for all the rest.
  Interval best_range() const;

 private:
  double error_of(const Interval& candidate) const;

  Interval range_;
  std::vector<std::uint64_t> counts_;
};

}  // namespace ingot::compiler
