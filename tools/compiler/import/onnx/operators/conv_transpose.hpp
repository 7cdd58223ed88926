#pragma once

#include "compiler/import/onnx/operators/windows.hpp"

namespace ingot::compiler::importer {

/// A transposed convolution, as ordinary ones. The windows' pads crop its full output, and may be
/// negative. `bias` is a vector, or absent.
Value convolve_transposed(const Call& call, Value x, Value weights, Value bias,
                          const Windows& windows, std::int64_t groups);

}  // namespace ingot::compiler::importer
