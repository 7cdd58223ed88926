// The least that firmware does with a plan. What this takes in flash beyond the plan, and beyond
// the same program built with WITHOUT_ENGINE, is the size of the engine.

#include "board.hpp"
#include "model.h"

int main() {
#if !defined(WITHOUT_ENGINE)
  static ingot_net net;
  const board::Span<std::byte> arena = board::free_ram();
  return model_open(&net, arena.data(), arena.size()) != INGOT_OK ||
         model_input(&net, 0).data == nullptr || model_run(&net, nullptr) != INGOT_OK ||
         model_output(&net, 0).data == nullptr;
#endif
}
