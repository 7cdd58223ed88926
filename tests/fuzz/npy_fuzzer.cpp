// Any bytes are either refused or an array, which survives being written and read again.

#include <cstddef>
#include <cstdint>
#include <cstdlib>

#include "compiler/refusal.hpp"
#include "files/npy.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace ingot;
  compiler::Array array;
  try {
    array = files::decode_npy({reinterpret_cast<const std::byte*>(data), size});
  } catch (const compiler::Refusal&) {
    return 0;
  }
  const auto count = static_cast<std::size_t>(compiler::element_count(array.shape));
  const compiler::Array again = files::decode_npy(files::encode_npy(array));
  if (array.bytes.size() != count * size_of(array.type) || again.type != array.type ||
      again.shape != array.shape || again.bytes != array.bytes) {
    std::abort();
  }
  return 0;
}
