// A FlatBuffer's fields lie in place, so libFuzzer's own changes to bytes reach them.

#include "compiler/import/tflite/read_tflite.hpp"
#include "try_model.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (!ingot::compiler::importer::tflite::is_tflite({reinterpret_cast<const char*>(data), size})) {
    return -1;  // It stays out of the corpus.
  }
  ingot::fuzz::try_model(data, size);
  return 0;
}
