#pragma once

// What options of `ingot export` add to a model's three files.

#include <string>
#include <string_view>
#include <vector>

#include "export/self_test.hpp"
#include "export/templates.hpp"

namespace ingot::exporter {

struct Additions {
  /// The linker section of the plans; empty for the usual one.
  std::string section;
  /// Empty for no self-test.
  SelfTest self_test;
  bool profile = false;
};

/// Why the plans cannot go to a section of that name; empty if they can.
std::string_view fault_in_section(std::string_view name);

/// Adds to a model's other fields those where its templates take the additions.
void add_fields(const Additions& additions, const std::vector<Span<const std::byte>>& plans,
                Fields& fields);

}  // namespace ingot::exporter
