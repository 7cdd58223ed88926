#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace ingot::compiler::importer {

inline constexpr std::int64_t identifying_bytes = 1 << 16;

/// Says what a file that does not parse as a model is, from its size and its first bytes.
std::string identify(std::string_view head, std::int64_t size);

bool is_lfs_pointer(std::string_view head);

}  // namespace ingot::compiler::importer
