#include "compiler/schedule/inputs.hpp"

#include <algorithm>

namespace ingot::compiler {

bool release_large_inputs(Program& program) {
  constexpr std::int64_t tiny_bytes = 256;
  constexpr std::int64_t small_bytes = 4096;
  constexpr std::int64_t small_share = 16;
  std::int64_t largest = 0;
  for (const ProgramPort& input : program.inputs) {
    largest = std::max(largest, input.source == Source::State ? 0 : input.access.bytes());
  }
  bool has_released = false;
  for (ProgramPort& input : program.inputs) {
    const std::int64_t bytes = input.access.bytes();
    const bool is_side = bytes < largest && bytes <= std::max(small_bytes, largest / small_share);
    if (input.source == Source::Arena && bytes > tiny_bytes && !is_side) {
      input.is_preserved = false;
      has_released = true;
    }
  }
  return has_released;
}

}  // namespace ingot::compiler
