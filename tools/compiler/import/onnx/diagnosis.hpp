#pragma once

#include <string>

#include "compiler/import/onnx/model.hpp"
#include "compiler/options.hpp"
#include "compiler/refusal.hpp"

namespace ingot::compiler::importer {

class Walker;

/// The whole message for a failed import: where it failed and on what, every other unsupported
/// node, and the flags that would get round it.
std::string diagnose(const Model& model, const Walker& walker, const Options& options,
                     const Refusal& refusal);

}  // namespace ingot::compiler::importer
