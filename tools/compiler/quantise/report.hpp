#pragma once

#include <string>
#include <vector>

namespace ingot::compiler {

/// The ratio of a tensor's signal to the error that calibration's rounding leaves in it.
struct Fidelity {
  std::string name;
  double decibels = 0;
};

struct CalibrationReport {
  std::vector<Fidelity> outputs;
  /// Each integer layer's own rounding, worst first.
  std::vector<Fidelity> layers;
};

}  // namespace ingot::compiler
