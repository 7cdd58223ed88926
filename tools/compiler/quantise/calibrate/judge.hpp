#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "compiler/quantise/calibrate/observation.hpp"
#include "compiler/quantise/calibrate/samples.hpp"

namespace ingot::compiler {

/// Errors are mean squares, as shares of their signal's.
double decibels_of(double error);
double error_of(double decibels);

struct Verdict {
  struct Output {
    double error = 0;
    std::optional<double> agreement;
    bool decides = true;
  };

  std::vector<Output> outputs;
  /// What choices go by: the worst error, of the outputs that are no state. An output that hardly
  /// varies is held to what does vary.
  double error = 0;
  std::size_t worst_output = 0;
};

/// Compares graphs with the float one, on the trial samples.
class Judge {
 public:
  /// `take` gets each trial of the float graph, whose last arrays are the tensors of `observed`.
  Judge(const Graph& graph, const Observations& calibrated, const SampleSource& samples,
        const std::vector<TensorId>& observed, const SampleSource::Take& take);

  /// A graph to be judged has these as further outputs. An output that is chosen or ordered by
  /// values, as by TopK or ArgMax, changes wholly at a near tie; so those values stand for it.
  const std::vector<TensorId>& watched() const { return watched_; }
  /// Whether the model gives one score for each class, and nothing else.
  bool is_classifier() const { return is_classifier_; }
  std::size_t trial_count() const { return samples_.trial_count(); }

  /// On the first so many trials.
  Verdict judge(Graph graph, std::size_t trials) const;

 private:
  /// A tensor that is compared.
  struct Gauge {
    TensorId tensor = 0;
    std::size_t output = 0;
    /// Among a run's arrays.
    std::size_t place = 0;
    bool decides = false;
    /// For each trial.
    std::vector<std::vector<float>> expected;
    /// The sums of squares of one trial: of its values, and of what `Verdict::error` is a share of.
    double signal = 0;
    double strict_signal = 0;
  };

  void find_gauges(const Graph& graph);

  const SampleSource& samples_;
  std::size_t output_count_;
  std::vector<TensorId> watched_;
  std::vector<Gauge> gauges_;
  bool is_classifier_ = false;
};

}  // namespace ingot::compiler
