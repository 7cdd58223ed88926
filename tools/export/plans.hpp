#pragma once

// The plans of an exported header, as source text. There is one, or one for each of a fleet's
// cores.

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "ingot/plan.hpp"

namespace ingot::exporter {

/// Any bytes as a string literal, in indented lines.
std::string literal_of(Span<const std::byte> bytes);

/// Defines each plan's bytes as a string literal.
std::string literals_of(const std::vector<Span<const std::byte>>& plans);

/// In place of that, a header declares them in a linker section, and a source file defines them.
std::string declarations_in_section(const std::vector<Span<const std::byte>>& plans,
                                    std::string_view section);
std::string declared_literals_of(const std::vector<Span<const std::byte>>& plans);

/// Defines `plan` from those literals.
std::string declaration_of(const std::vector<Plan>& plans);

/// Differs for any other plans.
std::string id_of(const std::vector<Span<const std::byte>>& plans);

}  // namespace ingot::exporter
