#pragma once

// The folder that `ingot export` writes, where the user may have files of their own.

#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "export/templates.hpp"

namespace ingot::cli {

class ExportFolder {
 public:
  /// `sources` are the files that the export is made from, which it may not replace.
  ExportFolder(std::filesystem::path path, std::vector<std::filesystem::path> sources);

  /// Refuses to replace a file of the user's.
  void add_model(const std::string& name, std::vector<exporter::File> files);
  /// A notice or licence of the user's is kept.
  void add_library(std::vector<exporter::File> files);
  /// For the models that were added and those that are there. One of the user's is kept, and
  /// unless `creates`, none is written that is not there yet.
  void add_manifests(bool creates);

  void write() const;

 private:
  bool is_users(const exporter::File& file) const;
  void add_unless_users(exporter::File file);

  std::filesystem::path path_;
  std::vector<std::filesystem::path> sources_;
  std::set<std::string> models_;
  std::vector<exporter::File> files_;
};

}  // namespace ingot::cli
