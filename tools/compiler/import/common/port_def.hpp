#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "compiler/graph/array.hpp"

namespace ingot::compiler::importer {

/// A size as declared: a number, a name, or neither.
struct Dimension {
  std::optional<std::int64_t> size;
  std::string symbol;
};

/// An input or output as a file declares it.
struct PortDef {
  std::string name;
  /// Absent where the file does not say, or a plan cannot hold it.
  std::optional<Type> type;
  /// Empty where the file does not say.
  std::string type_name;
  std::optional<std::vector<Dimension>> shape;

  /// "[batch, 3, 224, 224]", or "unknown".
  std::string shape_text() const;
};

}  // namespace ingot::compiler::importer
