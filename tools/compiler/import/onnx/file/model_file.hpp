#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "compiler/import/onnx/model.hpp"

namespace ingot::compiler::importer {

/// What a file says about its model, which has no bearing on what it computes.
struct Metadata {
  std::string producer_name;
  std::string graph_name;
  std::string domain;
  std::string description;
  std::string graph_description;
  std::int64_t version = 0;
  std::map<std::string, std::string> properties;
};

/// A model with all its weights in memory, external ones included.
struct ModelFile {
  Model model;
  Metadata metadata;
  /// As it was given; empty for a model given as bytes.
  std::filesystem::path path;
  /// The absolute paths of that file, and of all those in which it says that it has weights.
  std::vector<std::filesystem::path> sources;
};

/// Importing takes a model's weights away, so one that is to be imported again needs a copy.
ModelFile with_own_weights(ModelFile file);

}  // namespace ingot::compiler::importer
