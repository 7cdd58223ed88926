#include "cli/export_folder.hpp"

#include <fstream>
#include <string_view>
#include <utility>

#include "cli/text.hpp"
#include "export/identifiers.hpp"
#include "export/manifests.hpp"
#include "files/file.hpp"

namespace ingot::cli {
namespace {

namespace fs = std::filesystem;

/// Enough of a file to tell who wrote it; empty for what is no readable file.
std::string opening_of(const fs::path& path) {
  constexpr std::size_t most = 256;
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored)) {
    return {};
  }
  std::string text(most, '\0');
  std::ifstream file(path, std::ios::binary);
  text.resize(static_cast<std::size_t>(file.read(text.data(), most).gcount()));
  return text;
}

bool was_exported(const fs::path& path) {
  const std::string opening = opening_of(path);
  return opening.find("Written by `ingot export`") != std::string::npos ||
         opening.find("`ingot export` wrote it") != std::string::npos;
}

std::set<std::string> models_in(const fs::path& folder) {
  std::set<std::string> models;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
    const fs::path& path = entry.path();
    const std::string name = path.stem().string();
    if (path.extension() == ".cpp" && exporter::model_identifier(name) == name &&
        was_exported(path) && was_exported(folder / (name + ".hpp"))) {
      models.insert(name);
    }
  }
  return models;
}

}  // namespace

ExportFolder::ExportFolder(fs::path path, std::vector<fs::path> sources)
    : path_(std::move(path)), sources_(std::move(sources)), models_(models_in(path_)) {}

bool ExportFolder::is_users(const exporter::File& file) const {
  files::require_distinct(sources_, path_ / file.path);
  return !opening_of(path_ / file.path).empty() && !was_exported(path_ / file.path);
}

void ExportFolder::add_unless_users(exporter::File file) {
  if (!is_users(file)) {
    files_.push_back(std::move(file));
  } else if (const std::string opening = opening_of(path_ / file.path);
             file.text.compare(0, opening.size(), opening) != 0) {
    print_message("note", fmt::format("kept {}, which `ingot export` did not write",
                                      (path_ / file.path).string()));
  }
}

void ExportFolder::add_model(const std::string& name, std::vector<exporter::File> files) {
  for (exporter::File& file : files) {
    if (is_users(file)) {
      compiler::refuse(
          "{} is there already, and `ingot export` did not write it\n  try: another --name or "
          "folder",
          (path_ / file.path).string());
    }
    files_.push_back(std::move(file));
  }
  models_.insert(name);
}

void ExportFolder::add_library(std::vector<exporter::File> files) {
  for (exporter::File& file : files) {
    if (const fs::path kind = fs::path(file.path).extension(); kind == ".h" || kind == ".hpp") {
      files_.push_back(std::move(file));
    } else {
      add_unless_users(std::move(file));
    }
  }
}

void ExportFolder::add_manifests(bool creates) {
  // The parent of a file in it is spelled without a final separator or dot.
  const fs::path name = fs::absolute(path_ / "file").lexically_normal().parent_path().filename();
  for (exporter::File& file : exporter::manifest_files(name.string(), models_)) {
    if (creates || was_exported(path_ / file.path)) {
      add_unless_users(std::move(file));
    }
  }
}

void ExportFolder::write() const {
  std::vector<files::NewFile> outputs;
  for (const exporter::File& file : files_) {
    outputs.push_back({path_ / file.path, files::bytes_of(file.text)});
    files::require_distinct(sources_, outputs.back().path);
    files::make_folder(outputs.back().path.parent_path());
  }
  files::replace_files(outputs);
}

}  // namespace ingot::cli
