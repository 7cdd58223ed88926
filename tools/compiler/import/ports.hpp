#pragma once

#include "compiler/import/item.hpp"
#include "compiler/import/model.hpp"
#include "compiler/import/notes.hpp"
#include "compiler/options.hpp"

namespace ingot::compiler::importer {

void drop_repeated_inputs(GraphDef& graph, Notes& notes);

/// Makes the named tensors the graph's outputs, unless there are none.
void choose_outputs(GraphDef& graph, const std::vector<std::string>& names);

/// One item per input of the graph: a port with fixed sizes, or the constant that replaces it.
Items add_inputs(const GraphDef& graph, const Options& options, Builder& builder, Notes& notes);

void add_outputs(const GraphDef& graph, const Items& results, const Options& options,
                 Builder& builder, Notes& notes);

}  // namespace ingot::compiler::importer
