#include "compiler/import/tflite/registry.hpp"

#include <algorithm>

#include "compiler/import/tflite/read_tflite.hpp"

namespace ingot::compiler::importer::tflite {
namespace {

/// The custom operators come last.
const std::vector<Table>& tables() {
  static const std::vector<Table> all{filter_layers(),    image_layers(),   arithmetic_layers(),
                                      reduction_layers(), shape_layers(),   indexing_layers(),
                                      recurrent_layers(), control_layers(), custom_layers()};
  return all;
}

const Entry* find_entry(std::string_view name, bool is_custom) {
  for (const Table& table : tables()) {
    for (const Entry& entry : table.entries) {
      if (entry.name == name && is_custom == (&table == &tables().back())) {
        return &entry;
      }
    }
  }
  return nullptr;
}

std::string why_not(const std::string& name, bool is_custom) {
  if (name == "edgetpu-custom-op") {
    return "the file was compiled for an Edge TPU; use the model from before edgetpu_compiler";
  }
  if (name == "ethos-u") {
    return "the file was compiled for an Ethos-U; use the model from before Vela";
  }
  if (name.rfind("Flex", 0) == 0) {
    return "it is a Flex operator, which needs TensorFlow itself; convert the model without "
           "SELECT_TF_OPS";
  }
  if (name.rfind("RANDOM_", 0) == 0 || name == "MULTINOMIAL") {
    return "a plan draws no random numbers; make the noise an input of the model";
  }
  return is_custom ? "it is a custom operator, which the file does not define"
                   : "this operator is not supported";
}

}  // namespace

Kind kind_of(const schema::OperatorCode& code) {
  const auto builtin = std::max(code.code(), static_cast<schema::Builtin>(code.short_code()));
  const bool is_custom = builtin == schema::Builtin::CUSTOM;
  Kind kind{is_custom ? text_of(code.custom_name()) : EnumNameBuiltin(builtin)};
  if (kind.name.empty()) {
    kind.name = fmt::format("operator {}", static_cast<int>(builtin));
  }
  kind.entry = find_entry(kind.name, is_custom);
  kind.obstacle = kind.entry == nullptr ? why_not(kind.name, is_custom) : "";
  return kind;
}

std::string operators_page() {
  std::string page = R"(# TFLite operators

The operators that Ingot reads from a [TFLite file](tflite.md). This page is generated from the
importer's tables: see [adding an operator](adding-an-operator.md). *Known* and *unrolled* mean what
they do [for ONNX](operators.md).
)";
  for (const Table& table : tables()) {
    page += fmt::format("\n## {}\n\n| Operator | Conditions |\n|---|---|\n", table.title);
    for (const Entry& entry : table.entries) {
      page += fmt::format("| {} | {} |\n", entry.name, entry.remark);
    }
  }
  return page;
}

}  // namespace ingot::compiler::importer::tflite
