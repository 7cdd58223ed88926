#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "compiler/graph/graph.hpp"
#include "compiler/options.hpp"

namespace ingot::compiler {

/// Checks the user's samples, holds some out of calibration, and runs graphs on them.
class SampleSource {
 public:
  /// Gets a run's outputs, followed by the watched tensors. Quantised ports are Float32 there.
  using Take = std::function<void(std::vector<Array>)>;

  /// The largest magnitudes of one input.
  struct Peaks {
    std::vector<double> each;
    double highest = 0;
    std::string origin_of_highest;
  };

  SampleSource(const Graph& graph, const Calibration& calibration);

  const std::vector<Peaks>& peaks() const { return peaks_; }
  std::size_t calibration_count() const { return samples_.count - held_out_.size(); }
  std::size_t held_out_count() const { return held_out_.size(); }
  /// The trials are the held-out samples, or all if there are too few to hold any out.
  std::size_t trial_count() const { return trials_.size(); }

  /// These run samples in order, with state that starts afresh and is carried along.
  void run_calibration(Graph graph, const std::vector<TensorId>& watched, const Take& take) const;
  void run_trials(Graph graph, const std::vector<TensorId>& watched, std::size_t count,
                  const Take& take) const;

 private:
  Calibration::Sample load(std::size_t sample, std::size_t input) const;
  std::vector<Array> load(std::size_t sample) const;

  std::vector<Calibration::Input> inputs_;
  /// The graph's, which differ from the plan's where that takes a camera's frame.
  std::vector<Shape> tensor_shapes_;
  Calibration::Samples samples_;
  std::vector<Peaks> peaks_;
  /// In rising order.
  std::vector<std::size_t> held_out_;
  std::vector<std::vector<Array>> trials_;
};

/// Float32 values, rounded to Int8 or Int16.
Array quantised_array(const Array& reals, Quantisation to);

bool has_state(const Graph& graph);

}  // namespace ingot::compiler
