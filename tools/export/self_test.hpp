#pragma once

#include <optional>
#include <vector>

#include "compiler/graph/array.hpp"
#include "export/templates.hpp"
#include "ingot/plan.hpp"

namespace ingot::exporter {

/// Runs as the desk did them, one after another from blank state.
struct SelfTest {
  struct Output {
    compiler::Bytes bytes;
    /// How far a board's element may be from one of these; nothing if their bytes must be equal.
    std::optional<double> tolerance;
  };
  struct Run {
    /// For each input; nothing for a state that is carried.
    std::vector<std::optional<compiler::Bytes>> inputs;
    /// Empty if they are not compared.
    std::vector<Output> outputs;
  };

  std::vector<Run> runs;
};

/// The fields of templates/self_test.hpp.in.
Fields self_test_fields(const SelfTest& test, const Plan& plan);

}  // namespace ingot::exporter
