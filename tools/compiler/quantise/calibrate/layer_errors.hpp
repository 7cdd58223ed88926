#pragma once

#include <vector>

#include "compiler/quantise/calibrate/calibrated.hpp"
#include "compiler/quantise/report.hpp"

namespace ingot::compiler {

/// An estimate of what each integer layer's own rounding costs it, worst first.
std::vector<Fidelity> estimate_layer_errors(const Calibrated& model, const Precisions& precisions);

}  // namespace ingot::compiler
