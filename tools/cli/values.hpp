#pragma once

// Values as people type them. Each function reads the whole of its text, with any spaces around it,
// or gives nothing.

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/graph/array.hpp"

namespace ingot::cli {

/// "-0.5", "+1e3", "1/255".
std::optional<double> number_in(std::string_view text);

/// One number, or "104,117,123", "[104, 117, 123]", "(104 117 123)".
std::optional<std::vector<double>> numbers_in(std::string_view text);

/// "1x3x320x320", or a list. An empty one is a scalar's shape.
std::optional<compiler::Shape> shape_in(std::string_view text);

/// A number, "true" or "false" in any case, or a list of those in brackets. Whole numbers are Int64
/// and others Float64, so that no digit is lost.
std::optional<compiler::Array> array_in(std::string_view text);

/// "40000", "0x8000", "256K", "900KB", "1.5 MiB". Every unit is a power of 1,024.
std::optional<std::size_t> byte_count_in(std::string_view text);

/// "30", "30dB", "27.5 db".
std::optional<double> decibels_in(std::string_view text);

/// In lower case and with '-' for '_', so that "Cortex_M4" names "cortex-m4".
std::string plain_spelling(std::string word);

}  // namespace ingot::cli
