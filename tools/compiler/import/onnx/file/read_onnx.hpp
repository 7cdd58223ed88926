#pragma once

#include <filesystem>
#include <string_view>

#include "compiler/import/onnx/file/model_file.hpp"

namespace ingot::compiler::importer {

/// These refuse what is not an ONNX model, and say what it is instead.
ModelFile read_onnx_file(const std::filesystem::path& path);
ModelFile read_onnx_bytes(std::string_view bytes);

}  // namespace ingot::compiler::importer
