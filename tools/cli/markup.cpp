#include "cli/markup.hpp"

#include "compiler/refusal.hpp"

namespace ingot::cli {

std::string escaped(std::string_view text) {
  std::string result;
  for (const char letter : compiler::printable(text)) {
    const bool is_markup = std::string_view("<>&\"'").find(letter) != std::string_view::npos;
    result += is_markup ? fmt::format("&#{};", int{letter}) : std::string(1, letter);
  }
  return result;
}

std::string rounded_count(std::uint64_t count) {
  constexpr std::uint64_t million = 1'000'000;
  return count < million / 10 ? std::to_string(count)
                              : fmt::format("{:.2f} M", static_cast<double>(count) / million);
}

std::string legend_key(std::string_view style, std::string_view label) {
  return fmt::format("<span class='key {}'>{}</span>", style, label);
}

std::string StepAxis::grid_line(double y, std::string_view label) {
  return fmt::format(
      "<line x1='{0}' x2='{1}' y1='{2:.1f}' y2='{2:.1f}'/>"
      "<text x='{0}' y='{2:.1f}' dx='-6' dy='4' text-anchor='end'>{3}</text>\n",
      left, right, y, label);
}

std::string StepAxis::labels(double bottom) const {
  constexpr std::size_t most_labels = 25;
  std::string svg;
  for (std::size_t step = 0; step < steps_; step += steps_ / most_labels + 1) {
    svg += fmt::format("<text x='{:.1f}' y='{}' text-anchor='middle'>{}</text>\n",
                       (x_of(step) + x_of(step + 1)) / 2, bottom + 16, step);
  }
  return svg;
}

}  // namespace ingot::cli
