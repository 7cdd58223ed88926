#pragma once

#include <string>
#include <vector>

#include "compiler/import/common/notes.hpp"
#include "compiler/import/onnx/item.hpp"
#include "compiler/import/onnx/model.hpp"
#include "compiler/options.hpp"

namespace ingot::compiler::importer {

/// Makes the named tensors the graph's outputs, unless there are none.
void choose_outputs(GraphDef& graph, const std::vector<std::string>& names);

Items add_graph_inputs(const GraphDef& graph, const Options& options, Builder& builder,
                       Notes& notes);
void add_graph_outputs(const GraphDef& graph, const Items& results, const Options& options,
                       Notes& notes);

}  // namespace ingot::compiler::importer
