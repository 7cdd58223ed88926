#pragma once

// Chooses the tensors that get 16 bits and the layers that stay in float.

#include <string>
#include <vector>

#include "compiler/quantise/calibrate/candidates.hpp"
#include "compiler/quantise/calibrate/judge.hpp"
#include "compiler/quantise/report.hpp"

namespace ingot::compiler {

/// As `Verdict::error`.
struct Tolerances {
  /// A plan that is within this in 8 bits stays so, as nearly does one that cheaply can be.
  double in_8_bits = 0;
  /// What 16 bits aim for.
  double aim = 0;
  /// Float is used only to come within this.
  double without_float = 0;
};

class Promoter {
 public:
  Promoter(const Calibrated& model, const Judge& judge, const Calibration& calibration,
           const Precisions& least);

  void promote(const Tolerances& tolerances);

  const Precisions& precisions() const { return chosen_.precisions; }
  const Verdict& verdict() const { return chosen_.verdict; }
  const Verdict& unpromoted_verdict() const { return unpromoted_; }
  /// The most needed first.
  std::vector<Promotion> promotions() const;
  /// The layers whose rounding does the outputs most harm as things stand, worst first.
  std::vector<std::string> culprits() const;

 private:
  struct Choice {
    Precisions precisions;
    Verdict verdict;
    Candidates promoted;
  };

  /// Measures each one's error, and puts first those that spare the most for their work.
  Candidates ranked(Candidates candidates, std::string_view stage) const;
  Choice tried(const Precisions& from, Candidates promoted, std::size_t trials) const;
  /// How many trials each of so many graphs can be given, within so much work.
  std::size_t affordable_trials(std::int64_t work, std::size_t graphs) const;
  /// The fewest of the candidates that bring the error within the tolerance, given all of them.
  Choice fewest(const Precisions& from, const Choice& all, double tolerance,
                std::string_view stage) const;
  /// The best of those that together slow down a twenty-fifth of the work.
  Candidates cheap_ones(const Candidates& ranking) const;
  /// Leaves out, from the last, those whose errors add up to less than the slack.
  static Candidates without_slight(const Candidates& promoted, double slack);
  /// No value if float would not help, or would leave next to nothing in integers.
  std::optional<Choice> resort_to_float(const Choice& wide, double tolerance) const;

  const Calibrated& model_;
  const Judge& judge_;
  const Calibration& calibration_;
  Choice chosen_;
  Verdict unpromoted_;
};

}  // namespace ingot::compiler
