#pragma once

// Far above real use; they exist so that a small file cannot ask for unbounded time or memory.

#include <cstddef>
#include <cstdint>

namespace ingot::compiler::limits {

inline constexpr std::size_t rank = 16;
inline constexpr std::int64_t tensor_bytes = std::int64_t{1} << 30;
/// Nodes of the graph after functions, loops and composite operators are expanded.
inline constexpr std::size_t graph_nodes = 1'000'000;
/// Folding may create this much, plus `folded_per_stored_byte` for each byte of stored constants.
inline constexpr std::int64_t folded_bytes = std::int64_t{128} << 20;
inline constexpr std::int64_t folded_per_stored_byte = 32;
/// Likewise for the bytes that folding reads and the terms that it adds up.
inline constexpr std::int64_t folding_work = 200'000'000;
inline constexpr std::int64_t folding_work_per_stored_byte = 1024;

}  // namespace ingot::compiler::limits
