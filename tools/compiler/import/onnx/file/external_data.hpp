#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <set>
#include <string>

#include "compiler/graph/array.hpp"

namespace ingot::compiler::importer {

/// The path that a tensor's `location` spells, be it sound or not.
std::filesystem::path path_of_location(std::string location);

/// Reads weights from files in a model's folder, and from nowhere else.
class ExternalData {
 public:
  /// For a model that has no folder; it refuses every read.
  ExternalData() = default;
  explicit ExternalData(const std::filesystem::path& model) : model_(model) {}

  Bytes read(const std::string& location, std::int64_t offset, std::int64_t count);

 private:
  std::filesystem::path resolve(const std::string& location) const;
  /// How much may be read in all, now that this file is among those used.
  std::int64_t bytes_allowed(const std::filesystem::path& path, std::int64_t size);

  std::optional<std::filesystem::path> model_;
  std::set<std::filesystem::path> files_;
  std::int64_t bytes_held_ = 0;
  std::int64_t bytes_read_ = 0;
};

}  // namespace ingot::compiler::importer
