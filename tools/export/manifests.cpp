#include "export/manifests.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "export/identifiers.hpp"

namespace ingot::exporter {

std::vector<File> manifest_files(std::string_view folder_name,
                                 const std::set<std::string>& models) {
  const Fields fields = {
      {"folder", model_identifier(folder_name)},
      {"version", INGOT_VERSION},
      {"first_model", *models.begin()},
      {"models", fmt::format("{}", fmt::join(models, " "))},
      {"headers", fmt::format("{}.h", fmt::join(models, ".h,"))},
      {"source_filters", fmt::format(", \"+<{}.cpp>\"", fmt::join(models, ".cpp>\", \"+<"))}};
  std::vector<File> files = files_under("templates/manifests/");
  for (File& file : files) {
    file.text = fill(file.text, fields);
  }
  return files;
}

}  // namespace ingot::exporter
