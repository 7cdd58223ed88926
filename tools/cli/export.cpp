#include "export/export.hpp"

#include <filesystem>

#include "cli/commands.hpp"
#include "cli/export_folder.hpp"
#include "cli/self_test.hpp"
#include "cli/text.hpp"
#include "export/identifiers.hpp"
#include "files/file.hpp"

namespace ingot::cli {
namespace {

std::string model_name(const ExportArguments& arguments) {
  if (arguments.name.empty()) {
    return exporter::model_identifier(std::filesystem::path(arguments.plan).stem().string());
  }
  if (const std::string usable = exporter::model_identifier(arguments.name);
      usable != arguments.name) {
    throw UsageError(fmt::format("--name must be free for use in C and C++, as {} is; but got {}",
                                 compiler::quote(usable), compiler::quote(arguments.name)));
  }
  return arguments.name;
}

exporter::Kinds room_for_updates(const ExportArguments& arguments) {
  exporter::Kinds room;
  for (const std::string& kernel : arguments.extra_kernels) {
    exporter::Kinds named = exporter::kinds_named(kernel);
    if (named.empty()) {
      throw UsageError(fmt::format(
          "--extra-kernels takes kinds of step as `ingot inspect` shows them, such as Int8Pool, or "
          "all; but got {}",
          compiler::quote(kernel)));
    }
    room.merge(named);
  }
  for (const std::string& path : arguments.kernels_of) {
    room.merge(exporter::kinds_of(open_plan(path, files::read_file(path), {}).plan()));
  }
  return room;
}

std::string section_name(const ExportArguments& arguments) {
  if (!arguments.section) {
    return {};
  }
  if (const std::string_view fault = exporter::fault_in_section(*arguments.section);
      !fault.empty()) {
    throw UsageError(
        fmt::format("--section {}; but got {}", fault, compiler::quote(*arguments.section)));
  }
  return *arguments.section;
}

}  // namespace

void export_plan(const ExportArguments& arguments) {
  const std::string name = model_name(arguments);
  const std::string section = section_name(arguments);
  std::vector<std::filesystem::path> paths = {arguments.plan};
  paths.insert(paths.end(), arguments.other_plans.begin(), arguments.other_plans.end());
  std::vector<engine::Session> sessions;
  std::vector<Span<const std::byte>> plans;
  for (const std::filesystem::path& path : paths) {
    sessions.push_back(open_plan(path, files::read_file(path), {}));
    plans.push_back(sessions.back().plan_bytes());
  }
  paths.insert(paths.end(), arguments.kernels_of.begin(), arguments.kernels_of.end());
  exporter::Additions additions{section, {}, arguments.profile};
  if (arguments.self_test) {
    additions.self_test = record_self_test(sessions, arguments.inputs, arguments.tolerance);
  }

  ExportFolder folder(arguments.folder, paths);
  folder.add_model(name,
                   exporter::model_files(plans, name, room_for_updates(arguments), additions));
  if (!arguments.model_only) {
    folder.add_library(exporter::library_files(sessions[0].plan()));
  }
  folder.add_manifests(/*creates=*/!arguments.model_only);
  folder.write();
  fmt::print("{}: {}.hpp for C++; {}.h and {}.cpp for C\n", printable(arguments.folder), name, name,
             name);
}

}  // namespace ingot::cli
