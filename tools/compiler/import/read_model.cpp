#include "compiler/import/read_model.hpp"

#include <algorithm>

#include "compiler/import/common/files.hpp"
#include "compiler/import/onnx/file/read_onnx.hpp"
#include "compiler/import/tflite/read_tflite.hpp"

namespace ingot::compiler::importer {

ModelFile read_model_file(const std::filesystem::path& path) {
  const std::int64_t size = size_of_file(path);
  const Bytes head = read_range(path, 0, std::min(size, tflite::header_bytes));
  if (!tflite::is_tflite({reinterpret_cast<const char*>(head.data()), head.size()})) {
    return read_onnx_file(path);
  }
  ModelFile file = tflite::read_tflite(read_range(path, 0, size));
  file.path = path;
  file.sources = {std::filesystem::absolute(path)};
  return file;
}

ModelFile read_model_bytes(std::string_view bytes) {
  if (!tflite::is_tflite(bytes)) {
    return read_onnx_bytes(bytes);
  }
  check_file_size(static_cast<std::int64_t>(bytes.size()));
  const auto* first = reinterpret_cast<const std::byte*>(bytes.data());
  return tflite::read_tflite({first, first + bytes.size()});
}

}  // namespace ingot::compiler::importer
