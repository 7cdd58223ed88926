#include "cli/report.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <cstdio>

namespace ingot::cli {
namespace {

using compiler::TotalledReport;

/// Of promotions, and of costly layers.
constexpr std::size_t most_printed = 5;

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string added_bytes(std::int64_t bytes) {
  return rounded_bytes(static_cast<std::size_t>(std::max<std::int64_t>(bytes, 0)));
}

/// A share that is not nothing never reads as 0%, nor one short of all as 100%.
std::string percentage(double share) {
  constexpr double finest = 0.1;
  const double percent = 100 * share;
  return percent <= 0 || percent >= 100
             ? fmt::format("{:.0f}%", percent)
             : fmt::format("{:.1f}%", std::clamp(percent, finest, 100 - finest));
}

void print_section(std::string_view heading, std::string_view alignments, std::vector<Row> rows) {
  if (rows.empty()) {
    return;
  }
  fmt::print("\n{}:\n", heading);
  for (Row& row : rows) {
    row.insert(row.begin(), "");
  }
  print_table(fmt::format(">{}", alignments), rows);
}

void print_promotions(const TotalledReport& report) {
  if (report.promotions.empty()) {
    fmt::print("\n{}\n", describe_promotions(report));
    return;
  }
  print_section(describe_promotions(report), "<><>", promotion_rows(report, most_printed));
  if (const std::size_t listed = std::min(report.promotions.size(), most_printed);
      report.promotion_count > listed) {
    fmt::print("  and {} more\n", report.promotion_count - listed);
  }
}

}  // namespace

std::optional<TotalledReport> report_of(const Plan& plan) {
  try {
    return compiler::stored_report(plan);
  } catch (const compiler::Refusal& refusal) {
    print_message("warning", refusal.what());
    return std::nullopt;
  }
}

std::string describe_decibels(double decibels) {
  return decibels == INFINITY ? "exact" : fmt::format("{:.1f} dB", decibels);
}

std::string describe_samples(const compiler::CalibrationReport& report) {
  return fmt::format(
      "calibrated on {}, and measured on {}", counted(report.calibration_samples, "sample"),
      report.held_out_samples == 0 ? "the same: none was held out, so the figures may flatter"
                                   : fmt::format("{} more, held out", report.held_out_samples));
}

std::string remarks_on(const compiler::OutputFidelity& output, const TotalledReport& report) {
  std::vector<std::string> remarks;
  if (!output.has_aim) {
    return "state, which has no aim of its own";
  }
  if (output.decibels < report.aim_decibels) {
    remarks.emplace_back("short of the aim");
  }
  if (output.agreement) {
    remarks.push_back(
        fmt::format("first choice agrees on {} of samples", percentage(*output.agreement)));
  }
  if (report.promotion_count != 0) {
    remarks.push_back("with nothing promoted, " + describe_decibels(output.unpromoted_decibels));
  }
  return fmt::format("{}", fmt::join(remarks, "; "));
}

std::string describe_promotions(const TotalledReport& report) {
  std::string text =
      report.promotion_count == 0
          ? "nothing was promoted"
          : fmt::format("promoted {}, adding {}", counted(report.promotion_count, "layer"),
                        added_bytes(report.promotion_bytes));
  const auto wide = static_cast<double>(report.int16_macs);
  const auto floating = static_cast<double>(report.float_macs);
  const double all = static_cast<double>(report.int8_macs) + wide + floating;
  if (all > 0 && (report.promotion_count != 0 || wide + floating > 0)) {
    text += fmt::format("; {} of the MACs are at 16 bits and {} in float", percentage(wide / all),
                        percentage(floating / all));
  }
  return text;
}

std::vector<Row> promotion_rows(const TotalledReport& report, std::size_t most) {
  std::vector<Row> rows = {{"to", "adds", "layer", "unpromoted"}};
  for (std::size_t index = 0; index < std::min(most, report.promotions.size()); ++index) {
    const compiler::Promotion& layer = report.promotions[index];
    rows.push_back({layer.type == Type::Float32 ? "float" : "16 bits", added_bytes(layer.bytes),
                    printable(layer.name), describe_decibels(layer.decibels)});
  }
  return rows;
}

void print_report(const std::optional<TotalledReport>& report) {
  if (!report) {
    return;
  }
  fmt::print("\n{}\n", describe_samples(*report));
  std::vector<Row> outputs;
  for (const compiler::OutputFidelity& output : report->outputs) {
    outputs.push_back(
        {describe_decibels(output.decibels), printable(output.name), remarks_on(output, *report)});
  }
  print_section("each output's signal over its error against float, where the aim is " +
                    describe_decibels(report->aim_decibels),
                "><<", outputs);
  print_promotions(*report);
  std::vector<Row> layers;
  for (std::size_t index = 0; index < std::min(most_printed, report->layers.size()); ++index) {
    const compiler::Fidelity& layer = report->layers[index];
    layers.push_back({describe_decibels(layer.decibels), printable(layer.name)});
  }
  print_section("the layers whose own rounding costs most, which --keep-float can spare", "><",
                layers);
  std::fflush(stdout);
  for (const std::string& warning : report->warnings) {
    print_message("warning", warning);
  }
}

}  // namespace ingot::cli
