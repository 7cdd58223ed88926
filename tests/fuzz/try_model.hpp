#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "compiler/compile.hpp"
#include "compiler/import/import.hpp"
#include "compiler/refusal.hpp"
#include "engine/session.hpp"

namespace ingot::fuzz {

/// A sound model may ask for gigabytes, which would only slow the search.
inline bool is_small(const compiler::Graph& graph) {
  constexpr std::int64_t most_bytes = 1 << 18;
  std::int64_t bytes = 0;
  for (const compiler::Tensor& tensor : graph.tensors) {
    bytes += tensor.bytes();
  }
  return bytes <= most_bytes && graph.nodes.size() <= 500;
}

inline void run(compiler::AlignedBytes plan) {
  engine::Session session(std::move(plan));
  std::vector<compiler::Array> zeros(session.plan().input_count());
  for (std::size_t index = 0; index < zeros.size(); ++index) {
    const TensorInfo info = session.plan().input(index);
    zeros[index] = {info.type, {info.shape.begin(), info.shape.end()}, compiler::Bytes(info.bytes)};
    session.set_input(info.name, zeros[index]);
  }
  try {
    session.run();
  } catch (const engine::Failure&) {
    // An index that the model computes may be out of range.
  }
}

/// The bytes are either refused or become a plan, which opens and runs.
inline void try_model(const std::uint8_t* data, std::size_t size) {
  compiler::Options options;
  options.goal = size % 2 == 0 ? compiler::Goal::speed : compiler::Goal::memory;
  try {
    compiler::Graph graph =
        compiler::import_bytes({reinterpret_cast<const char*>(data), size}, options);
    if (is_small(graph)) {
      run(compiler::compile_graph(std::move(graph), options).plan);
    }
  } catch (const compiler::Refusal&) {
    // Every other exception is a fault.
  }
}

}  // namespace ingot::fuzz
