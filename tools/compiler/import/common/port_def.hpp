#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "compiler/graph/array.hpp"
#include "compiler/graph/ops.hpp"

namespace ingot::compiler::importer {

/// A size as declared: a number, a name, or neither. With both, the number is only a default.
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
  /// What its integers stand for, where the file says so apart from its nodes.
  Quantisation quantisation = {};
  /// What nodes call it, where `name` is empty or not its alone.
  std::string alias = {};

  const std::string& tensor_name() const { return alias.empty() ? name : alias; }

  /// Whether a size of its shape is only a default.
  bool has_default_size() const;
  /// "[batch, 3, 224, 224]", or "unknown".
  std::string shape_text() const;
};

}  // namespace ingot::compiler::importer
