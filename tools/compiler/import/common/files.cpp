#include "compiler/import/common/files.hpp"

#include <cerrno>
#include <system_error>

#include "compiler/limits.hpp"
#include "compiler/refusal.hpp"

namespace ingot::compiler::importer {

namespace fs = std::filesystem;

void check_file_size(std::int64_t size) {
  if (size > limits::file_bytes) {
    refuse("the file has {} bytes, above the limit of {}", size, limits::file_bytes);
  }
}

std::int64_t size_of_file(const fs::path& path) {
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (fs::is_directory(status)) {
    refuse("this is a folder, not a file{}",
           fs::exists(path / "saved_model.pb", error)
               ? "; it holds a TensorFlow SavedModel\n  try: converting it with tf2onnx"
               : "");
  }
  if (!error && !fs::is_regular_file(status)) {
    refuse("this is not a regular file");
  }
  const std::uintmax_t size = fs::file_size(path, error);
  if (error) {
    refuse("cannot open the file: {}", error.message());
  }
  return static_cast<std::int64_t>(size);
}

std::ifstream open_file(const fs::path& path) {
  check_file_size(size_of_file(path));
  std::ifstream file(path, std::ios::binary);
  if (!file) {
    refuse("cannot open the file: {}", std::generic_category().message(errno));
  }
  return file;
}

Bytes read_range(const fs::path& path, std::int64_t offset, std::int64_t count) {
  std::ifstream file = open_file(path);
  Bytes bytes(static_cast<std::size_t>(count));
  if (!file.seekg(offset) || !file.read(reinterpret_cast<char*>(bytes.data()), count)) {
    refuse("cannot read {} bytes at offset {}", count, offset);
  }
  return bytes;
}

}  // namespace ingot::compiler::importer
