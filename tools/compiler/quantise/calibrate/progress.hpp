#pragma once

#include <cstddef>
#include <string_view>

#include "compiler/options.hpp"

namespace ingot::compiler {

/// One stage of calibration, as the user is told of it.
class Progress {
 public:
  /// The stage advances no more than `total` times.
  Progress(const Calibration& calibration, std::string_view stage, std::size_t total)
      : calibration_(calibration), stage_(stage), total_(total) {}

  void advance() {
    if (done_ < total_ && calibration_.progress) {
      calibration_.progress(stage_, ++done_, total_);
    }
  }

  /// For a stage that may end early.
  void finish() {
    done_ = done_ < total_ ? total_ - 1 : done_;
    advance();
  }

 private:
  const Calibration& calibration_;
  std::string_view stage_;
  std::size_t total_;
  std::size_t done_ = 0;
};

}  // namespace ingot::compiler
