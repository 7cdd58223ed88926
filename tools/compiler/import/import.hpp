#pragma once

#include <filesystem>
#include <string_view>

#include "compiler/graph/graph.hpp"
#include "compiler/options.hpp"

namespace ingot::compiler {

/// Reads an ONNX model into primitives, applying the options `shapes`, `constants`, `outputs` and
/// `strict`. The graph's ports have the model's names, order, types and layouts. Throws `Refusal`,
/// whose message names the node but not the file.
Graph import_file(const std::filesystem::path& model, const Options& options);
Graph import_bytes(std::string_view model, const Options& options);

}  // namespace ingot::compiler
