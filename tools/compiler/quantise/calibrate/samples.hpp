#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "compiler/graph/graph.hpp"
#include "compiler/options.hpp"

namespace ingot::compiler {

/// Checks the user's samples, runs graphs on them, and tells of its progress.
class SampleSource {
 public:
  SampleSource(const Graph& graph, const Calibration& calibration);

  std::size_t count() const { return samples_.count; }
  /// How many of them are run again in int8, for the report.
  std::size_t compared() const;

  /// Runs the first samples in order, with state that starts at zero and is carried along. `take`
  /// gets each run's outputs, followed by the watched tensors.
  void run(Graph graph, const std::vector<TensorId>& watched, std::size_t samples,
           const std::function<void(std::vector<Array>)>& take);

 private:
  std::vector<Array> load(std::size_t sample) const;

  const Calibration& calibration_;
  std::vector<Calibration::Input> inputs_;
  Calibration::Samples samples_;
  std::size_t runs_ = 0;
};

std::vector<float> floats_of(const Array& array);
/// Quantises or dequantises the values of a port, if they are not of that type.
Array as_type(Array array, Type type, const Port& port);

}  // namespace ingot::compiler
