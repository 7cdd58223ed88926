#pragma once

// What the sections of the HTML page share.

#include <fmt/format.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace ingot::cli {

/// Text that stays text, in an element or in a quoted attribute.
std::string escaped(std::string_view text);

/// "12345", "1.25 M".
std::string rounded_count(std::uint64_t count);

/// One entry of a chart's legend, in the colour of a class of the page's style.
std::string legend_key(std::string_view style, std::string_view label);

template <class Text>
std::string list_section(std::string_view heading, const std::vector<Text>& lines) {
  std::string html = fmt::format("<h2>{}</h2>\n", heading);
  if (lines.empty()) {
    return html + "<p>None.</p>\n";
  }
  html += "<ul>\n";
  for (const Text& line : lines) {
    html += fmt::format("<li>{}</li>\n", escaped(line));
  }
  return html + "</ul>\n";
}

/// Steps from left to right, at the same places in every chart.
class StepAxis {
 public:
  static constexpr double left = 72;
  static constexpr double right = 1000;

  explicit StepAxis(std::size_t steps) : steps_(steps == 0 ? 1 : steps) {}

  /// Where a step begins.
  double x_of(std::size_t step) const {
    return left + (right - left) * static_cast<double>(step) / static_cast<double>(steps_);
  }
  /// A level line across the chart, with its value at the left.
  static std::string grid_line(double y, std::string_view label);

  /// The numbers of some steps, under a chart that ends at `bottom`.
  std::string labels(double bottom) const;

 private:
  std::size_t steps_;
};

}  // namespace ingot::cli
