#include "cli/progress.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <utility>

namespace ingot::cli {
namespace {

std::size_t terminal_columns() {
  constexpr std::size_t usual = 80;
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col != 0 ? size.ws_col : usual;
}

/// "[=======>      ]  52% measuring ranges", short of the last column, where a line would wrap.
std::string bar_of(std::string_view stage, std::size_t done, std::size_t total) {
  constexpr std::size_t widest = 30;
  const std::size_t columns = terminal_columns();
  const std::size_t width = std::clamp<std::size_t>(columns / 3, 1, widest);
  const std::string filled = std::string(width * done / total, '=') + '>';
  return fmt::format("[{:{}}] {:3}% {}", filled, width, 100 * done / total, stage)
      .substr(0, columns - 1);
}

}  // namespace

Progress::Progress() : is_terminal_(isatty(STDERR_FILENO) != 0) {}

void Progress::show(std::string_view stage, std::size_t done, std::size_t total) {
  const bool has_ended = done >= total;
  if (is_terminal_) {
    draw(has_ended ? "" : bar_of(stage, done, total));
    return;
  }
  const std::size_t halves = has_ended ? 2 : 2 * done / total;
  if (total != 0 && halves > (stage == stage_ ? halves_ : 0)) {
    fmt::print(stderr, "{}: {} of {}\n", stage, done, total);
  }
  stage_ = stage;
  halves_ = has_ended ? 0 : halves;
}

// Spaces cover the rest of the old line, which needs nothing of the terminal.
void Progress::draw(std::string line) {
  if (line != drawn_) {
    std::fprintf(stderr, "%-*s\r", static_cast<int>(drawn_.size()), line.c_str());
    drawn_ = std::move(line);
  }
}

}  // namespace ingot::cli
