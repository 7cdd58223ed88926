#include "cli/html.hpp"

#include <algorithm>
#include <iterator>
#include <vector>

#include "cli/html_quantisation.hpp"
#include "cli/markup.hpp"
#include "cli/memory_map.hpp"
#include "cli/report.hpp"
#include "cli/text.hpp"

namespace ingot::cli {
namespace {

constexpr std::string_view page_head = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<style>
body { font: 14px/1.45 system-ui, sans-serif; color: #1f2933; max-width: 1040px; margin: 20px auto;
       padding: 0 20px; overflow-wrap: anywhere }
h1 { font-size: 22px; margin: 0 0 10px }
h2 { font-size: 16px; margin: 20px 0 6px }
dl { display: flex; flex-wrap: wrap; gap: 8px 36px; margin: 0 }
dt, th, small, text { color: #616e7c; fill: #616e7c; font-size: 12px; font-weight: normal }
dd { margin: 0; font-size: 18px; font-weight: 600 }
ul, p { margin: 0 }
table { border-collapse: collapse; width: 100% }
th, td { text-align: left; padding: 2px 8px; border-bottom: 1px solid #e4e7eb }
td { font-size: 13px }
.bar { text-align: right; white-space: nowrap; font-variant-numeric: tabular-nums; width: 9%;
       border-left: 8px solid transparent;
       background: linear-gradient(#cfe3f7 0 0) right / var(--share, 0) 70% no-repeat }
.number { white-space: nowrap }
svg { width: 100% }
line { stroke: #e4e7eb }
rect { fill: var(--colour); stroke: white; stroke-width: .4 }
rect:hover { stroke: black; stroke-width: 1 }
.key { border-left: 12px solid var(--colour); padding: 0 14px 0 5px }
.input { --colour: #009e73 } .output { --colour: #d55e00 } .state { --colour: #cc79a7 }
.tensor { --colour: #3b82c4 } .ring { --colour: #f0b429 } .scratch { --colour: #9aa5b1 }
.met, .int8 { --colour: #3b82c4 } .int16 { --colour: #f0b429 } .short, .float { --colour: #d55e00 }
.unpromoted { --colour: #9aa5b1 }
.aim { stroke: #1f2933; stroke-dasharray: 4 3 }
.name { fill: #1f2933; font-weight: 600 }
.narrow { width: auto; min-width: 40% }
</style>
)";

/// In the order of `Block::Role`.
constexpr std::string_view role_names[] = {"input", "output", "state", "tensor", "ring", "scratch"};

std::string headline_figures(const engine::Session& session, const std::optional<Timing>& timing,
                             const std::optional<BoardProfile>& board) {
  const Plan& plan = session.plan();
  std::string html = "<dl>\n";
  const auto add = [&](std::string_view term, std::string_view value) {
    html += fmt::format("<div><dt>{}</dt><dd>{}</dd></div>\n", term, escaped(value));
  };
  add("Arena (RAM)", rounded_bytes(plan.arena_bytes()));
  for (std::size_t index = 0; index < plan.region_count(); ++index) {
    add("In " + escaped(plan.region(index).name), rounded_bytes(plan.region(index).bytes));
  }
  add("Plan (flash)", rounded_bytes(session.plan_bytes().size()));
  add("MACs", rounded_count(total_macs(plan)));
  add("Target", plan.target());
  add("Threads", std::to_string(plan.threads()));
  if (timing) {
    add(fmt::format("Median on {}", session.instruction_set()),
        fmt::format("{:.3f} ms", timing->median_ms));
  }
  if (board) {
    add("Cycles on the board", rounded_count(board->cycles));
  }
  return html + "</dl>\n";
}

/// Steps run from left to right, and addresses from bottom to top.
class ArenaChart {
 public:
  explicit ArenaChart(const Plan& plan)
      : steps_(plan.step_count()), bytes_(std::max<std::size_t>(plan.arena_bytes(), 1)) {}

  std::string draw(std::vector<Block> blocks) const {
    std::string html = fmt::format(
        "<h2>The arena over time</h2>\n<svg viewBox='0 0 {} {}' role='img' "
        "aria-label='Which addresses each step holds'>\n{}",
        StepAxis::right, bottom + 20, axes());
    // The taller of two that overlap must not hide the other.
    std::stable_sort(blocks.begin(), blocks.end(), [](const Block& a, const Block& b) {
      return a.end - a.begin > b.end - b.begin;
    });
    for (const Block& block : blocks) {
      html += rectangle(block);
    }
    html += "</svg>\n<small>";
    for (const std::string_view role : role_names) {
      html += legend_key(role, role);
    }
    return html +
           "<br>Steps run from left to right. A ring holds a few rows of a tensor. Blocks "
           "overlap where a step writes over what has already been read.</small>\n";
  }

 private:
  static constexpr double top = 8;
  static constexpr double bottom = 240;

  double y_of(std::size_t address) const {
    return bottom - (bottom - top) * static_cast<double>(address) / static_cast<double>(bytes_);
  }

  std::string axes() const {
    constexpr std::size_t divisions = 4;
    std::string svg;
    for (std::size_t division = 0; division <= divisions; ++division) {
      const std::size_t address = bytes_ * division / divisions;
      svg += StepAxis::grid_line(y_of(address), rounded_bytes(address));
    }
    return svg + steps_.labels(bottom);
  }

  std::string rectangle(const Block& block) const {
    const std::string_view role = role_names[static_cast<std::size_t>(block.role)];
    return fmt::format(
        "<rect class='{0}' x='{1:.2f}' y='{2:.2f}' width='{3:.2f}' height='{4:.2f}'>"
        "<title>{0} {5}: {6} bytes at {7}, steps {8} to {9}</title></rect>\n",
        role, steps_.x_of(block.first_step), y_of(block.end),
        steps_.x_of(block.last_step + 1) - steps_.x_of(block.first_step),
        y_of(block.begin) - y_of(block.end), escaped(block.name), block.end - block.begin,
        block.begin, block.first_step, block.last_step);
  }

  StepAxis steps_;
  std::size_t bytes_;
};

/// A heading and then a cell for each step, with a bar for its share of the largest.
template <class Number, class Format>
std::vector<std::string> bar_column(std::string_view heading, const std::vector<Number>& values,
                                    Format format) {
  std::vector<std::string> cells = {fmt::format("<th class='bar'>{}</th>", heading)};
  const auto largest = std::max_element(values.begin(), values.end());
  for (const Number value : values) {
    const double share = value == 0 ? 0 : static_cast<double>(value) / *largest;
    cells.push_back(fmt::format("<td class='bar' style='--share: {:.0f}%' title='{}'>{}</td>",
                                100 * share, value, value == 0 ? "" : format(value)));
  }
  return cells;
}

std::string layer_table(const std::vector<StepSummary>& steps, const MemoryMap& memory,
                        const std::optional<Timing>& timing,
                        const std::optional<BoardProfile>& board) {
  std::vector<std::uint64_t> macs;
  std::transform(steps.begin(), steps.end(), std::back_inserter(macs),
                 [](const StepSummary& step) { return step.macs; });
  std::vector<std::vector<std::string>> columns = {
      bar_column("RAM in use", memory.ram, rounded_bytes),
      bar_column("Flash", memory.flash, rounded_bytes), bar_column("MACs", macs, rounded_count)};
  if (timing) {
    columns.push_back(bar_column("Time", *timing->step_ms, [](double ms) {
      return fmt::format("{:.1f} &micro;s", ms * 1e3);
    }));
  }
  if (board) {
    columns.push_back(bar_column("Cycles", board->step_cycles, rounded_count));
  }
  std::vector<std::string> rows = {"<th>Step</th><th>Name</th><th>Kind</th><th>Output</th>"};
  for (const StepSummary& step : steps) {
    rows.push_back(fmt::format("<td class='number'>{}</td><td>{}</td><td>{}</td><td>{}</td>",
                               rows.size() - 1, escaped(step.name), describe_kind(step),
                               describe(step.outputs)));
  }
  std::string html = "<h2>Layers</h2>\n<table>\n";
  for (std::size_t row = 0; row < rows.size(); ++row) {
    html += "<tr>" + rows[row];
    for (const std::vector<std::string>& column : columns) {
      html += column[row];
    }
    html += "</tr>\n";
  }
  return html + "</table>\n";
}

}  // namespace

std::string html_report(std::string_view title, const engine::Session& session, Kernels kernels,
                        const std::optional<Timing>& timing,
                        const std::optional<BoardProfile>& board) {
  const MemoryMap memory = map_memory(session.plan());
  const std::vector<StepSummary> steps = summarise_steps(session, kernels);
  return fmt::format("{0}<title>{1}</title>\n<h1>{1}</h1>\n", page_head, escaped(title)) +
         headline_figures(session, timing, board) + ArenaChart(session.plan()).draw(memory.blocks) +
         quantisation_sections(steps, report_of(session.plan())) +
         layer_table(steps, memory, timing, board) +
         list_section("Inputs and outputs", describe_ports(session.plan())) +
         list_section("Repairs", session.notes()) + "</html>\n";
}

}  // namespace ingot::cli
