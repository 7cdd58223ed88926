#include "cli/html_quantisation.hpp"

#include <algorithm>
#include <cmath>

#include "cli/markup.hpp"
#include "cli/report.hpp"

namespace ingot::cli {
namespace {

/// A row for each output: its name, and under that its decibels as bars.
class FidelityChart {
 public:
  explicit FidelityChart(const compiler::TotalledReport& report) : report_(report) {
    constexpr double most_decibels = 160;
    double largest = 0;
    const auto make_room = [&](double decibels) {
      largest = std::isfinite(decibels) ? std::clamp(decibels, largest, most_decibels) : largest;
    };
    make_room(report.aim_decibels);
    for (const compiler::OutputFidelity& output : report.outputs) {
      make_room(output.decibels);
      make_room(has_promotions() ? output.unpromoted_decibels : 0);
    }
    divisions_ = static_cast<int>(largest / division_decibels) + 1;
  }

  std::string draw() const {
    std::string rows;
    double y = top;
    for (const compiler::OutputFidelity& output : report_.outputs) {
      const std::string remarks = remarks_on(output, report_);
      rows += fmt::format(
          "<text x='{}' y='{}' dx='4' dy='-4'><tspan class='name'>{}</tspan>{}{}</text>\n", left,
          y += line_height, escaped(output.name), remarks.empty() ? "" : ": ", escaped(remarks));
      if (has_promotions()) {
        rows += bar("unpromoted", output.unpromoted_decibels, y);
        y += bar_height;
      }
      rows += bar(output.has_aim && output.decibels < report_.aim_decibels ? "short" : "met",
                  output.decibels, y);
      y += bar_height;
    }
    const double bottom = y + 6;
    return fmt::format(
        "<svg viewBox='0 0 {} {}' role='img' aria-label='The decibels that each output keeps'>\n"
        "{}{}</svg>\n<small>{}{}{}<br>Each output's signal over its error against float.</small>\n",
        StepAxis::right, bottom + 20, axes(bottom), rows + aim(bottom),
        legend_key("met", "meets the aim"), legend_key("short", "falls short"),
        has_promotions() ? legend_key("unpromoted", "with nothing promoted") : "");
  }

 private:
  static constexpr double left = StepAxis::left;
  static constexpr double right = StepAxis::right - 24;
  static constexpr double top = 16;
  static constexpr double line_height = 20;
  static constexpr double bar_height = 14;
  static constexpr int division_decibels = 10;

  bool has_promotions() const { return report_.promotion_count != 0; }

  /// What is exact fills the axis, and what is below 0 dB has no length.
  double x_of(double decibels) const {
    const double share = decibels / (division_decibels * divisions_);
    return left + (right - left) * (share > 0 ? std::min(share, 1.0) : 0);
  }

  std::string axes(double bottom) const {
    std::string svg;
    for (int division = 0; division <= divisions_; ++division) {
      const int decibels = division * division_decibels;
      svg += fmt::format(
          "<line x1='{0:.1f}' x2='{0:.1f}' y1='{1}' y2='{2}'/>"
          "<text x='{0:.1f}' y='{2}' dy='16' text-anchor='middle'>{3} dB</text>\n",
          x_of(decibels), top, bottom, decibels);
    }
    return svg;
  }

  std::string aim(double bottom) const {
    return fmt::format(
        "<line class='aim' x1='{0:.1f}' x2='{0:.1f}' y1='{1}' y2='{2}'/>"
        "<text x='{0:.1f}' y='{1}' dy='-4' text-anchor='middle'>aim: {3}</text>\n",
        x_of(report_.aim_decibels), top, bottom, describe_decibels(report_.aim_decibels));
  }

  std::string bar(std::string_view style, double decibels, double y) const {
    return fmt::format(
        "<rect class='{0}' x='{1}' y='{2}' width='{3:.2f}' height='{4}'/>"
        "<text x='{1}' y='{2}' dx='-6' dy='11' text-anchor='end'>{5}</text>\n",
        style, left, y, x_of(decibels) - left, bar_height, describe_decibels(decibels));
  }

  const compiler::TotalledReport& report_;
  int divisions_ = 1;
};

std::string_view precision_style(const StepSummary& step) {
  if (step.uses_float()) {
    return "float";
  }
  return step.uses_16_bits() ? "int16" : "int8";
}

/// A bar for each step, as tall as its MACs and coloured by its precision.
std::string precision_chart(const std::vector<StepSummary>& steps) {
  constexpr double top = 8;
  constexpr double baseline = 88;
  constexpr double bottom = 100;
  std::uint64_t most_macs = 1;
  for (const StepSummary& step : steps) {
    most_macs = std::max(most_macs, step.macs);
  }
  const StepAxis axis(steps.size());
  std::string svg = axis.labels(bottom) + StepAxis::grid_line(top, rounded_count(most_macs)) +
                    StepAxis::grid_line(baseline, "0");
  for (std::size_t index = 0; index < steps.size(); ++index) {
    const StepSummary& step = steps[index];
    const double y = baseline - (baseline - top) * static_cast<double>(step.macs) /
                                    static_cast<double>(most_macs);
    svg += fmt::format(
        "<rect class='{}' x='{:.2f}' y='{:.2f}' width='{:.2f}' height='{:.2f}'>"
        "<title>step {} {}: {}, {} MACs</title></rect>\n",
        precision_style(step), axis.x_of(index), y, axis.x_of(index + 1) - axis.x_of(index),
        bottom - y, index, escaped(step.name), step.kind, step.macs);
  }
  return fmt::format(
      "<h2>Precision by step</h2>\n<svg viewBox='0 0 {} {}' role='img' "
      "aria-label='The precision and the MACs of each step'>\n{}</svg>\n"
      "<small>{}{}{}<br>A step's height is its MACs, and its colour the widest of what it reads "
      "and writes.</small>\n",
      StepAxis::right, bottom + 20, svg, legend_key("int8", "8 bits"),
      legend_key("int16", "16 bits"), legend_key("float", "float"));
}

/// The first row holds the headings.
std::string narrow_table(const std::vector<Row>& rows) {
  std::string html = "<table class='narrow'>\n";
  std::string_view tag = "th";
  for (const Row& row : rows) {
    html += "<tr>";
    for (const std::string& cell : row) {
      html += fmt::format("<{0}>{1}</{0}>", tag, escaped(cell));
    }
    html += "</tr>\n";
    tag = "td";
  }
  return html + "</table>\n";
}

std::string layer_lists(const compiler::TotalledReport& report) {
  std::string html;
  if (const std::size_t listed = report.promotions.size(); listed != 0) {
    html += "<h2>Promoted layers</h2>\n" + narrow_table(promotion_rows(report, listed));
    if (report.promotion_count > listed) {
      html += fmt::format("<p>And {} more.</p>\n", report.promotion_count - listed);
    }
    html +=
        "<small>The last column is what the worst output would keep if that layer were not "
        "promoted and all else were exact.</small>\n";
  }
  if (!report.layers.empty()) {
    std::vector<Row> rows = {{"layer", "own rounding"}};
    for (const compiler::Fidelity& layer : report.layers) {
      rows.push_back({layer.name, describe_decibels(layer.decibels)});
    }
    html += "<h2>Layers whose rounding costs most</h2>\n" + narrow_table(rows);
  }
  return html;
}

}  // namespace

std::string quantisation_sections(const std::vector<StepSummary>& steps,
                                  const std::optional<compiler::TotalledReport>& report) {
  const std::string precision = is_quantised(steps) ? precision_chart(steps) : "";
  if (!report) {
    return precision;
  }
  return fmt::format("<h2>Quantisation</h2>\n<ul>\n<li>{}</li>\n<li>{}</li>\n</ul>\n",
                     escaped(describe_samples(*report)), escaped(describe_promotions(*report))) +
         FidelityChart(*report).draw() +
         (report->warnings.empty() ? "" : list_section("Warnings", report->warnings)) + precision +
         layer_lists(*report);
}

}  // namespace ingot::cli
