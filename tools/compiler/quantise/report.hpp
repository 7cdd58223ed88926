#pragma once

// What calibration measured and chose. Decibels are those of a signal over its error against float,
// and infinite where there is none.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "ingot/type.hpp"

namespace ingot::compiler {

struct Fidelity {
  std::string name;
  double decibels = 0;
};

struct OutputFidelity {
  std::string name;
  double decibels = 0;
  /// With nothing promoted.
  double unpromoted_decibels = 0;
  /// For a classifier, the share of the samples on which the first choice is the float model's.
  std::optional<double> agreement;
  /// False for state, whose error matters only as far as it reaches the other outputs.
  bool has_aim = true;
};

/// A layer whose result has 16 bits, or which computes in float, for the sake of the outputs.
struct Promotion {
  std::string name;
  /// Int16 or Float32.
  Type type = Type::Int16;
  /// What the worst output would keep if all else were exact and this were not promoted.
  double decibels = 0;
  /// What that adds to its tensor, or for Float32 to its weights.
  std::int64_t bytes = 0;
};

struct CalibrationReport {
  std::size_t calibration_samples = 0;
  /// Those that the figures come from. With none, they come from the calibration samples.
  std::size_t held_out_samples = 0;
  double aim_decibels = 0;
  std::vector<OutputFidelity> outputs;
  /// Each integer layer's own rounding, worst first.
  std::vector<Fidelity> layers;
  /// The most needed first.
  std::vector<Promotion> promotions;
  /// The multiplications in steps of 8 bits throughout, in those with 16 bits, and in float.
  std::int64_t int8_macs = 0;
  std::int64_t int16_macs = 0;
  std::int64_t float_macs = 0;
  /// Doubts about the samples or the result, each with what to try.
  std::vector<std::string> warnings;
};

}  // namespace ingot::compiler
