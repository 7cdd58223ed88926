// Opens and runs plans whose checksum has been made right again. Verification is thus all that
// stands between the damage and the sanitizers.

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "fuzz/damage.hpp"
#include "fuzz/trial.hpp"

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t most);

namespace {

ingot::compiler::AlignedBytes aligned_copy(const std::uint8_t* data, std::size_t size) {
  const auto* first = reinterpret_cast<const std::byte*>(data);
  return {first, first + size};
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  ingot::compiler::AlignedBytes plan = aligned_copy(data, size);
  ingot::fuzz::reseal(plan);
  ingot::fuzz::try_plan(plan);
  return 0;
}

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t most, unsigned seed) {
  if (size == 0 || seed % 8 == 0) {
    return LLVMFuzzerMutate(data, size, most);
  }
  ingot::compiler::AlignedBytes plan = aligned_copy(data, size);
  ingot::fuzz::damage(plan, seed);
  std::memcpy(data, plan.data(), size);
  return size;
}
