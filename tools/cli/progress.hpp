#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace ingot::cli {

/// Shows on standard error how far work has come. A terminal gets a bar, which is wiped when its
/// stage ends or this is destroyed. A log gets a line for each half of a stage.
class Progress {
 public:
  Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { draw({}); }

  void show(std::string_view stage, std::size_t done, std::size_t total);

 private:
  void draw(std::string line);

  bool is_terminal_;
  /// What the terminal shows.
  std::string drawn_;
  /// Where the last call left off.
  std::string stage_;
  std::size_t halves_ = 0;
};

}  // namespace ingot::cli
