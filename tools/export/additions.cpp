#include "export/additions.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "export/plans.hpp"

namespace ingot::exporter {
namespace {

/// Appends the templates of one addition, which are named by the files that they go into.
void append_templates(std::string_view addition, Fields& fields) {
  for (const File& file : files_under(fmt::format("templates/{}.", addition))) {
    fields.at("added_to_" + file.path) += fill(file.text, fields);
  }
}

void append_with_header(std::string_view addition, Fields& fields) {
  fields.at("added_includes") +=
      fmt::format("#include \"ingot/detail/exported/{}.hpp\"\n", addition);
  append_templates(addition, fields);
}

}  // namespace

std::string_view fault_in_section(std::string_view name) {
  constexpr std::string_view digits = "0123456789";
  constexpr std::string_view allowed =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";
  if (name.find_first_not_of('.') == std::string_view::npos ||
      name.find_first_not_of(allowed) != std::string_view::npos ||
      digits.find(name.front()) != std::string_view::npos) {
    return "takes a name of letters, digits, '.' and '_' that starts with no digit";
  }
  const std::string_view first_part = name.substr(0, name.find('.', 1));
  for (const std::string_view unloaded :
       {".bss", ".sbss", ".tbss", ".tdata", ".noinit", ".comment", ".note", ".debug"}) {
    if (first_part == unloaded) {
      return "takes a section that keeps constants in the image";
    }
  }
  return {};
}

void add_fields(const Additions& additions, const std::vector<Span<const std::byte>>& plans,
                Fields& fields) {
  fields.insert(
      {{"added_includes", ""}, {"added_to_hpp", ""}, {"added_to_h", ""}, {"added_to_cpp", ""}});
  if (!additions.section.empty()) {
    fields["literals"] = declarations_in_section(plans, additions.section);
    fields["placed_literals"] = declared_literals_of(plans);
    append_templates("section", fields);
  }
  if (!additions.self_test.runs.empty()) {
    fields.merge(self_test_fields(additions.self_test, *Plan::open(plans.front())));
    append_with_header("self_test", fields);
  }
  if (additions.profile) {
    std::size_t steps = 1;  // C has no empty arrays.
    for (const Span<const std::byte> plan : plans) {
      steps = std::max(steps, Plan::open(plan)->step_count());
    }
    fields["profile_steps"] = std::to_string(steps);
    append_with_header("profile", fields);
  }
}

}  // namespace ingot::exporter
