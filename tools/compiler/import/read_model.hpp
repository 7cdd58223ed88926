#pragma once

#include <filesystem>
#include <string_view>

#include "compiler/import/onnx/file/model_file.hpp"

namespace ingot::compiler::importer {

/// The content decides between ONNX and TFLite. These refuse what is neither, and say what it is.
ModelFile read_model_file(const std::filesystem::path& path);
ModelFile read_model_bytes(std::string_view bytes);

}  // namespace ingot::compiler::importer
