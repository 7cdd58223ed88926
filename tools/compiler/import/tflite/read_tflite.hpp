#pragma once

#include <cstdint>
#include <string_view>

#include "compiler/import/onnx/file/model_file.hpp"

namespace ingot::compiler::importer::tflite {

/// So many of a file's first bytes tell whether it is TFLite.
inline constexpr std::int64_t header_bytes = 8;
bool is_tflite(std::string_view head);

/// Each operator becomes a foreign node. Refuses a damaged file.
ModelFile read_tflite(Bytes bytes);

/// The text of docs/tflite-operators.md.
std::string operators_page();

}  // namespace ingot::compiler::importer::tflite
