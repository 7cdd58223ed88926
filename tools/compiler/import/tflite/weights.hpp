#pragma once

#include "compiler/import/tflite/file.hpp"

namespace ingot::compiler::importer::tflite {

/// How many numbers a level of a sparse tensor holds.
std::size_t index_count(const schema::Level& level);

/// A stored tensor, dense and in a type that a plan has: integers of 2 or 4 bits become bytes, and
/// bfloat16 becomes Float32. Refuses data that does not fit the shape.
Array decode_weights(const schema::Tensor& tensor, Span<const std::byte> data);

}  // namespace ingot::compiler::importer::tflite
