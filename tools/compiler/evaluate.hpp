#pragma once

#include <vector>

#include "compiler/aligned_bytes.hpp"
#include "compiler/graph/graph.hpp"

namespace ingot::compiler {

/// Runs a graph as it stands, with the interpreter's portable kernels. Folding and calibration use
/// this, so that each primitive's arithmetic is written once and every host gets the same bits.
class Evaluator {
 public:
  explicit Evaluator(const Graph& graph);

  /// Takes one array for each of the graph's inputs, and gives one for each output.
  std::vector<Array> run(const std::vector<Array>& inputs) const;

 private:
  AlignedBytes plan_;
};

/// The image of that shape which a plan makes of a packed frame.
Array fit_frame(const Camera& camera, const Bytes& frame, const Shape& shape);

}  // namespace ingot::compiler
