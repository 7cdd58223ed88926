#pragma once

#include <vector>

#include "compiler/import/onnx/operators/resize_table.hpp"

namespace ingot::compiler::importer {

/// Resize's "tf_crop_and_resize", where only a run has the region: a start for each of the axes
/// `which`, and then an end for each.
Value resize_region(const Call& call, Value x, const Interpolation& how,
                    const std::vector<ResizedAxis>& axes, Axes which, Value region);

}  // namespace ingot::compiler::importer
