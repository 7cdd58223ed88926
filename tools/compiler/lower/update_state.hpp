#pragma once

#include <vector>

#include "compiler/lower/lowering.hpp"

namespace ingot::compiler {

/// A block of a state's next value, and where it belongs in the state.
struct Update {
  /// The state's index among the inputs.
  std::size_t state = 0;
  Shape shape;
  Walk from;
  Walk to;
};

/// Makes a program whose steps only read its states carry out the updates too, as if all at once
/// after its last step. No state changes before the last step that can fail.
void update_states(Lowering& lowering, std::vector<Update> updates);

}  // namespace ingot::compiler
