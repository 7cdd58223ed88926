#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace ingot::exporter {

struct File {
  /// Within the exported folder.
  std::string path;
  std::string text;
};

using Fields = std::map<std::string_view, std::string>;

/// Replaces each @field@ of a template, and each @@ with one @.
std::string fill(std::string_view pattern, const Fields& fields);

/// The embedded files whose paths start so, by the rest of their paths.
std::vector<File> files_under(std::string_view folder);

}  // namespace ingot::exporter
