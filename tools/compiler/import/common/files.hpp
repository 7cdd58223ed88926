#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>

#include "compiler/graph/array.hpp"

namespace ingot::compiler::importer {

// These refuse with the reason, but without the file's name.
void check_file_size(std::int64_t size);
std::int64_t size_of_file(const std::filesystem::path& path);
std::ifstream open_file(const std::filesystem::path& path);
Bytes read_range(const std::filesystem::path& path, std::int64_t offset, std::int64_t count);

}  // namespace ingot::compiler::importer
