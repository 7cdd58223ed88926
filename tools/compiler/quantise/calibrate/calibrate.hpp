#pragma once

#include <vector>

#include "compiler/options.hpp"
#include "compiler/quantise/calibrate/samples.hpp"
#include "compiler/quantise/report.hpp"
#include "compiler/refusal.hpp"

namespace ingot::compiler {

/// Turns an optimised float graph into one that `make_integer` takes, from what it computes on the
/// samples. All of this runs on the portable kernels, so every host chooses the same scales.
class Calibrator {
 public:
  Calibrator(Graph& graph, const Calibration& calibration, bool has_int8_ports);

  /// Compares the graph, once it is integer, with what it was.
  CalibrationReport report(const Graph& graph);

 private:
  SampleSource samples_;
  /// The float outputs of the first few samples.
  std::vector<std::vector<Array>> expected_;
  std::vector<Fidelity> layers_;
};

}  // namespace ingot::compiler
