#pragma once

#include <vector>

#include "compiler/import/common/notes.hpp"
#include "compiler/import/common/port_def.hpp"
#include "compiler/options.hpp"

namespace ingot::compiler::importer {

/// The fixed shape of each input: as stated, or as declared with the batch and any size that
/// another input settles filled in. Refuses all that stay open at once.
std::vector<Shape> fix_input_shapes(const std::vector<PortDef>& inputs, const Options& options,
                                    Notes& notes);

}  // namespace ingot::compiler::importer
