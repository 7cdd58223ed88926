#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ingot::compiler::importer {

/// Joins the first few parts, and counts the rest.
std::string listing(const std::vector<std::string>& parts, std::string_view separator);

/// Text that is safe to paste into a shell as one word.
std::string shell_word(std::string_view text);

/// As `quote`, without the quotation marks.
std::string escaped(std::string_view text);

}  // namespace ingot::compiler::importer
