#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <fstream>

#include "compiler/graph/array.hpp"
#include "files/npy_header.hpp"
#include "ingot/span.hpp"

namespace ingot::files {

/// Whether these bytes begin as NumPy's files do, be it one array or an archive of them.
bool is_numpy(Span<const std::byte> file);

/// Takes every header version, either byte order and Fortran order; gives little-endian C order.
compiler::Array decode_npy(Span<const std::byte> file);
compiler::Array read_npy(const std::filesystem::path& path);

/// A .npy file of any size, which is read a slice of its first axis at a time. Reading the slices
/// in order takes time in proportion to their number, and a bounded amount of memory.
class NpySlices {
 public:
  /// Reads the header alone, and checks that the file is long enough for it.
  explicit NpySlices(std::filesystem::path path);

  const std::filesystem::path& path() const { return path_; }
  const compiler::Shape& shape() const { return header_.shape; }

  /// The values at that index of the first axis, without that axis.
  compiler::Array read(std::size_t index);

 private:
  void read_header();
  void read_block(std::size_t first, std::size_t slice_bytes);
  void read_bytes(std::uintmax_t offset, Span<std::byte> bytes);

  std::filesystem::path path_;
  std::ifstream file_;
  NpyHeader header_;
  std::uintmax_t header_bytes_ = 0;
  /// The slices that were read last, from `block_start_` on.
  compiler::Bytes block_;
  std::size_t block_start_ = 0;
  std::size_t block_slices_ = 0;
};

compiler::Bytes encode_npy(const compiler::Array& array);

}  // namespace ingot::files
