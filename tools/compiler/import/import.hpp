#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/graph/graph.hpp"
#include "compiler/options.hpp"

namespace ingot::compiler {

namespace importer {
struct Model;
}

/// Reads an ONNX or TFLite model into primitives, applying the options `shapes`, `constants`,
/// `outputs` and `strict`. The graph's ports have the model's names, order, types and layouts.
/// Throws `Refusal`, whose message names the node but not the file.
Graph import_file(const std::filesystem::path& model, const Options& options);
Graph import_bytes(std::string_view model, const Options& options);
Graph import_model(importer::Model model, const Options& options);

/// An input or output as the file declares it.
struct PortDescription {
  std::string name;
  /// "float32", "string", "sequence" and so on.
  std::string type;
  /// "[batch, 3, 224, 224]", or "unknown".
  std::string shape;
};

struct ModelDescription {
  std::string producer;
  /// The version of each operator set. The standard domain is "ai.onnx".
  std::map<std::string, int> opsets;
  /// Without the initializers that the file lists as inputs.
  std::vector<PortDescription> inputs;
  std::vector<PortDescription> outputs;
  /// Nodes per operator, subgraphs and functions included. Other domains read "domain:Name".
  std::map<std::string, std::size_t> operators;
  /// The repairs that importing makes, one line each.
  std::vector<std::string> notes;
  /// Why the model does not import with these options, on one or more lines; empty if it does.
  std::string obstacles;
};

/// Throws `Refusal`, without the file's name, only if the file cannot be read as a model at all.
ModelDescription describe_model(const std::filesystem::path& model, const Options& options);

/// A serialised TensorProto, in its stored type. Throws `Refusal`, without the file's name.
Array read_tensor_file(const std::filesystem::path& path);

}  // namespace ingot::compiler
