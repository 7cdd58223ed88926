#pragma once

#include "compiler/lower/lowering.hpp"

namespace ingot::compiler {

/// Sets `op::Int8Conv::flattened_rows` of each dense layer over a whole image that is large enough
/// to set the arena's size.
void find_flattened_images(Graph& graph);

/// Lowers such a layer to a step that sums the image's rows as they come, so that a chain need keep
/// only one. False, with nothing done, where the usual step takes so few cycles that this would be
/// far slower.
bool lower_dense_by_rows(Lowering& lowering, const op::Int8Conv& conv, double usual_cycles);

}  // namespace ingot::compiler
