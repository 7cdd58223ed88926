#include "export/templates.hpp"

#include <algorithm>

#include "export/embedded.hpp"

namespace ingot::exporter {

std::string fill(std::string_view pattern, const Fields& fields) {
  std::string text;
  for (bool is_field = false; !pattern.empty(); is_field = !is_field) {
    const std::string_view piece = pattern.substr(0, pattern.find('@'));
    text += !is_field ? piece : piece.empty() ? "@" : std::string_view(fields.at(piece));
    pattern.remove_prefix(std::min(piece.size() + 1, pattern.size()));
  }
  return text;
}

std::vector<File> files_under(std::string_view folder) {
  std::vector<File> files;
  for (const EmbeddedFile& file : embedded_files()) {
    if (file.path.substr(0, folder.size()) == folder) {
      files.push_back({std::string(file.path.substr(folder.size())), std::string(file.text)});
    }
  }
  return files;
}

}  // namespace ingot::exporter
