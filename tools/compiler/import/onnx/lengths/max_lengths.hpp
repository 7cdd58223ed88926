#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include "compiler/graph/graph.hpp"
#include "compiler/import/common/notes.hpp"
#include "compiler/import/onnx/model.hpp"

namespace ingot::compiler::importer {

/// The values of --max-length, and which nodes have asked for one.
class MaxLengths {
 public:
  MaxLengths() = default;
  explicit MaxLengths(std::map<std::string, std::int64_t> given) : given_(std::move(given)) {}

  /// A node goes by its name, or else by that of its first output.
  std::optional<std::int64_t> of(const NodeDef& node);
  /// Refuses a name that no such node has.
  void require_used(Notes& notes) const;
  /// Says so if none is given, and a bound makes a tensor of the graph large.
  void advise(const Graph& graph, Notes& notes) const;

 private:
  std::map<std::string, std::int64_t> given_;
  std::set<std::string> asked_;
};

}  // namespace ingot::compiler::importer
