#pragma once

#include <filesystem>
#include <string_view>

#include "compiler/import/model.hpp"

namespace ingot::compiler::importer {

/// These refuse what is not an ONNX model, and say what it is instead.
Model read_model_file(const std::filesystem::path& path);
Model read_model_bytes(std::string_view bytes);

}  // namespace ingot::compiler::importer
