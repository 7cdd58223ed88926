#pragma once

// Far above real use; they exist so that a small file cannot ask for unbounded time or memory.

#include <cstddef>
#include <cstdint>

#include "compiler/limits.hpp"

namespace ingot::compiler::limits {

/// A model file, which is protobuf's own limit; and separately, all its external data.
inline constexpr std::int64_t file_bytes = (std::int64_t{1} << 31) - 1;
/// Nodes stored in a file, subgraphs and functions included.
inline constexpr std::size_t file_nodes = 500'000;
/// All sparse tensors of a file, once they are dense.
inline constexpr std::int64_t sparse_bytes = std::int64_t{128} << 20;
/// Subgraphs and function calls within one another.
inline constexpr std::size_t nesting = 64;
/// Turns of one Loop or Scan, or time steps of a recurrent layer that has to be unrolled.
inline constexpr std::int64_t iterations = 10'000;
/// Nodes visited plus tensors made, and how many more each stored node or weight allows.
inline constexpr std::int64_t expansion = 250'000;
inline constexpr std::int64_t expansion_per_stored_node = 32;
/// Entries of all the index and coefficient tables that operators are lowered to.
inline constexpr std::int64_t table_entries = 20'000'000;
/// The product of a tensor's sizes other than 0, and any one size, amount or count.
inline constexpr std::int64_t extent = std::int64_t{1} << 30;

}  // namespace ingot::compiler::limits
