#pragma once

#include <string>
#include <vector>

#include "compiler/import/onnx/model.hpp"

namespace ingot::compiler::importer {

struct NodeOrder {
  std::vector<const NodeDef*> nodes;
  /// The file's own order could not run.
  bool sorted = false;
};

/// The nodes that the graph's outputs need, in the order closest to the file's that can run.
/// Refuses a cycle, and a tensor that has two sources.
NodeOrder order_nodes(const GraphDef& graph);

/// A node's inputs and the names that its subgraphs read, without the absent ones.
std::vector<std::string_view> names_read(const NodeDef& node);

}  // namespace ingot::compiler::importer
