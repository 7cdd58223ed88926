#pragma once

// Files that the build puts inside the program, so that it works wherever it is copied to.

#include <string_view>
#include <vector>

namespace ingot::exporter {

struct EmbeddedFile {
  std::string_view path;
  std::string_view text;
};

/// The paths start with "templates/", "library/" or, for what only vector targets need, "vector/".
std::vector<EmbeddedFile> embedded_files();

}  // namespace ingot::exporter
