#pragma once

// What the compiler refuses to go beyond. These are far above real use; they exist so that a small
// file cannot ask for unbounded time or memory. docs/limits.md states them for users.

#include <cstddef>
#include <cstdint>

namespace ingot::compiler::limits {

inline constexpr std::int64_t mebibyte = std::int64_t{1} << 20;

// Files.

/// A model file, which is protobuf's own limit; and separately, all its external data.
inline constexpr std::int64_t file_bytes = 2048 * mebibyte - 1;
/// Nodes stored in a file, subgraphs and functions included.
inline constexpr std::size_t file_nodes = 500'000;
/// All sparse tensors of a file, once they are dense.
inline constexpr std::int64_t sparse_bytes = 128 * mebibyte;
/// The tensors and names of a TFLite file, which may share their bytes, get this much on top.
inline constexpr std::int64_t decoded_per_file_byte = 8;
inline constexpr std::size_t equation_letters = 1000;

// Tensors.

inline constexpr std::size_t rank = 16;
inline constexpr std::int64_t tensor_bytes = 1024 * mebibyte;
/// The product of a tensor's sizes other than 0, and any one size, amount or count.
inline constexpr std::int64_t extent = std::int64_t{1} << 30;
/// A side of an image, or a size, stride, dilation or padding of a window that slides over it.
inline constexpr std::int64_t window = std::int64_t{1} << 26;

// Expansion.

/// Subgraphs and function calls within one another.
inline constexpr std::size_t nesting = 64;
/// Turns of one Loop or Scan, or time steps of a recurrent layer that has to be unrolled.
inline constexpr std::int64_t iterations = 10'000;
/// Nodes visited plus tensors made, and how many more each stored node or weight allows.
inline constexpr std::int64_t expansion = 250'000;
inline constexpr std::int64_t expansion_per_stored_node = 32;
/// Entries of all the index and coefficient tables that operators are lowered to.
inline constexpr std::int64_t table_entries = 20'000'000;
/// Nodes of the graph after functions, loops and composite operators are expanded.
inline constexpr std::size_t graph_nodes = 1'000'000;

// Folding.

/// Folding may create this much, plus `folded_per_stored_byte` for each byte of stored constants.
inline constexpr std::int64_t folded_bytes = 128 * mebibyte;
inline constexpr std::int64_t folded_per_stored_byte = 32;
/// Likewise for the bytes that folding reads and the terms that it adds up.
inline constexpr std::int64_t folding_work = 200'000'000;
inline constexpr std::int64_t folding_work_per_stored_byte = 1024;

/// A constant that is much larger than what it is made from is stored only up to this size, if a
/// run can make it cheaply; and otherwise up to the second.
inline constexpr std::int64_t stored_fill_bytes = 4096;
inline constexpr std::int64_t stored_table_bytes = mebibyte;

// Plans.

/// Steps, and how many more each node of the graph allows. A batch takes one for each image.
inline constexpr std::size_t steps = 100'000;
inline constexpr std::size_t steps_per_node = 64;
/// FlatBuffers' offsets have 31 bits.
inline constexpr std::int64_t plan_bytes = 2000 * mebibyte;

}  // namespace ingot::compiler::limits
