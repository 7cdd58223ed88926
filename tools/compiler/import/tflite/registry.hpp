#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "compiler/import/tflite/layer.hpp"

namespace ingot::compiler::importer::tflite {

/// One row of a table, which dispatch and docs/tflite-operators.md both read.
struct Entry {
  /// A built-in operator's enumerator, or a custom one's name.
  std::string_view name;
  Results (*handler)(const Layer&);
  /// What a user should know, for the documentation.
  std::string_view remark = {};
};

struct Table {
  std::string_view title;
  std::vector<Entry> entries;
};

// Each is at the end of the file of that name in layers/.
Table arithmetic_layers();
Table control_layers();
Table custom_layers();
Table filter_layers();
Table image_layers();
Table indexing_layers();
Table recurrent_layers();
Table reduction_layers();
Table shape_layers();

struct Kind {
  std::string name;
  const Entry* entry = nullptr;
  /// Why there is no entry.
  std::string obstacle;
};

Kind kind_of(const schema::OperatorCode& code);

}  // namespace ingot::compiler::importer::tflite
