#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "compiler/quantise/calibrate/calibrated.hpp"
#include "compiler/quantise/report.hpp"

namespace ingot::compiler {

/// A promotion that could be made.
struct Candidate {
  Promotion promotion;
  /// The roundings that it would spare. For Int16, these tensors get 16 bits.
  Probe probe;
  /// For Float32, these become float.
  std::vector<std::size_t> nodes;
  /// Of the nodes that it would slow down.
  std::int64_t work = 0;
  /// Of the probe, once that is measured.
  double error = 0;
};
using Candidates = std::vector<Candidate>;

/// Each takes a run of the whole graph to measure, so in a long graph neighbours are joined.
Candidates candidates_for_16_bits(const Calibrated& model, const Precisions& precisions);
Candidates candidates_for_float(const Calibrated& model, const Precisions& precisions);

Precisions with_promoted(Precisions precisions, const Candidates& promoted);

}  // namespace ingot::compiler
