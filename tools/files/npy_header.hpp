#pragma once

#include <string>
#include <string_view>

#include "compiler/graph/array.hpp"

namespace ingot::files {

/// What the Python dictionary at the start of a .npy file says.
struct NpyHeader {
  Type type = Type::Float32;
  compiler::Shape shape;
  bool big_endian = false;
  bool fortran_order = false;
};

NpyHeader parse_npy_header(std::string_view text);

/// The dictionary for a little-endian array in C order.
std::string format_npy_header(Type type, const compiler::Shape& shape);

}  // namespace ingot::files
