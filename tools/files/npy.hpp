#pragma once

#include <cstddef>
#include <filesystem>

#include "compiler/graph/array.hpp"
#include "ingot/span.hpp"

namespace ingot::files {

/// Whether these bytes begin as NumPy's files do, be it one array or an archive of them.
bool is_numpy(Span<const std::byte> file);

/// Takes every header version, either byte order and Fortran order; gives little-endian C order.
compiler::Array decode_npy(Span<const std::byte> file);
compiler::Array read_npy(const std::filesystem::path& path);

compiler::Bytes encode_npy(const compiler::Array& array);

}  // namespace ingot::files
