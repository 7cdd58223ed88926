// What a test's program calls for each of its exported models. It reads NAME.in, runs the plan that
// is linked in, and writes NAME.out.
#pragma once

#include <cstddef>

#include "board.hpp"
#include "ingot/ingot.hpp"

template <class Kernels, class Plan>
void run_linked(const Plan& plan, const char* input_path, const char* output_path) {
  auto net = ingot::Interpreter<Kernels>::open(plan, board::free_ram());
  board::require(static_cast<bool>(net), net.error().message());
  const board::File inputs(input_path, board::File::Mode::read);
  inputs.read(net->input_bytes(0));
  const ingot::Status status = net->run();
  board::require(static_cast<bool>(status), status.error().message());
  const board::File outputs(output_path, board::File::Mode::write);
  for (std::size_t index = 0; index < net->plan().output_count(); ++index) {
    outputs.write(net->output_bytes(index));
  }
}
