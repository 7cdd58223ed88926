#include "cli/text.hpp"

#include <algorithm>
#include <sstream>

#include "engine/fallback.hpp"

namespace ingot::cli {
namespace {

namespace schema = detail::schema;

constexpr std::size_t kibibyte = 1024;

std::string describe_bytes(std::size_t bytes) {
  return bytes < kibibyte ? rounded_bytes(bytes)
                          : fmt::format("{} bytes ({})", bytes, rounded_bytes(bytes));
}

std::string describe_port(std::string_view role, const TensorInfo& info) {
  std::string line = describe(info, shape_of(info));
  if (info.source != Source::Arena) {
    line += fmt::format(", {}", name_of(info.source));
  }
  return fmt::format("{:8}{}", role, line);
}

/// "60x80x16", with the type unless it is float32, and the rows held if it is a ring.
std::string describe(const schema::Operand& operand) {
  std::string text = fmt::format("{}x{}x{}", operand.height(), operand.width(), operand.channels());
  if (operand.type() != Type::Float32) {
    text += fmt::format(":{}", ingot::name_of(operand.type()));
  }
  if (operand.rows_held() < operand.height()) {
    text += fmt::format("@{}", operand.rows_held());
  }
  return text;
}

/// "steps 0, 41-44, with 1200 MACs" for those that pass the test; empty if none does.
std::string describe_steps(const std::vector<StepSummary>& steps,
                           bool (StepSummary::*test)() const) {
  const auto passes = [&](std::size_t index) {
    return index < steps.size() && (steps[index].*test)();
  };
  std::string ranges;
  std::uint64_t macs = 0;
  for (std::size_t index = 0; index < steps.size(); ++index) {
    if (!passes(index)) {
      continue;
    }
    macs += steps[index].macs;
    if (index == 0 || !passes(index - 1)) {
      ranges += fmt::format("{}{}", ranges.empty() ? "" : ", ", index);
    } else if (!passes(index + 1)) {
      ranges += fmt::format("-{}", index);
    }
  }
  return ranges.empty() ? "" : fmt::format("steps {}, with {} MACs", ranges, macs);
}

/// The steps of a quantised plan that are wider than 8 bits.
void print_wide_steps(const std::vector<StepSummary>& steps) {
  if (!is_quantised(steps)) {
    return;
  }
  if (const std::string wide = describe_steps(steps, &StepSummary::uses_16_bits); !wide.empty()) {
    fmt::print("int16   {}\n", wide);
  }
  const std::string floating = describe_steps(steps, &StepSummary::uses_float);
  fmt::print("float   {}\n", floating.empty() ? "none" : floating);
}

}  // namespace

std::string describe(const std::vector<schema::Operand>& operands) {
  std::string text;
  for (const schema::Operand& operand : operands) {
    if (operand.space() != schema::Space::Constants) {
      text += (text.empty() ? "" : " ") + describe(operand);
    }
  }
  return text;
}

std::string describe_kind(const StepSummary& step) {
  return fmt::format("{} {}{}", step.kind, step.detail, step.falls_back ? " (fallback)" : "");
}

std::string rounded_bytes(std::size_t bytes) {
  if (bytes < kibibyte) {
    return fmt::format("{} bytes", bytes);
  }
  const bool small = bytes < kibibyte * kibibyte;
  const double count = static_cast<double>(bytes) / (small ? kibibyte : kibibyte * kibibyte);
  return fmt::format("{:.1f} {}", count, small ? "KiB" : "MiB");
}

std::string describe(Type type, const compiler::Shape& shape) {
  return fmt::format("{} {}", ingot::name_of(type), compiler::to_string(shape));
}

std::string describe(const TensorInfo& port, const compiler::Shape& shape) {
  std::string text = compiler::quote(port.name) + " " + describe(port.type, shape);
  if (port.scale != 0) {
    text += fmt::format(", scale {}, zero point {}", port.scale, port.zero_point);
  }
  return text;
}

std::vector<std::string> describe_ports(const Plan& plan) {
  std::vector<std::string> lines;
  for (std::size_t index = 0; index < plan.input_count(); ++index) {
    lines.push_back(describe_port("input", plan.input(index)) +
                    (is_overwritten(plan.input(index)) ? ", overwritten by each run" : ""));
  }
  for (std::size_t index = 0; index < plan.output_count(); ++index) {
    lines.push_back(describe_port("output", plan.output(index)));
    if (const int axis = plan.counted_axis(index); axis >= 0) {
      lines.back() += fmt::format(", at most; the data decides axis {}", axis);
    }
  }
  return lines;
}

void print_summary(const engine::Session& session) {
  const Plan& plan = session.plan();
  for (const std::string& line : describe_ports(plan)) {
    fmt::print("{}\n", line);
  }
  fmt::print("target  {}{}\n", printable(plan.target()),
             plan.threads() == 1 ? "" : fmt::format(", {} threads", plan.threads()));
  fmt::print("steps   {}, with {} MACs\n", plan.step_count(), total_macs(plan));
  print_wide_steps(summarise_steps(session, Kernels::of_target));
  fmt::print("arena   {}\n", describe_bytes(plan.arena_bytes()));
  for (std::size_t index = 0; index < plan.region_count(); ++index) {
    const RegionInfo region = plan.region(index);
    fmt::print("region  {} {}\n", compiler::quote(region.name), describe_bytes(region.bytes));
  }
  fmt::print("plan    {}\n", describe_bytes(session.plan_bytes().size()));
  for (const std::string_view note : session.notes()) {
    fmt::print("note: {}\n", printable(note));
  }
}

void print_message(std::string_view kind, const std::string& message) {
  std::istringstream lines(message);
  std::string prefix = fmt::format("{}: ", kind);
  for (std::string line; std::getline(lines, line); prefix = "  ") {
    line.erase(0, line.find_first_not_of(' '));
    fmt::print(stderr, "{}{}\n", prefix, printable(line));
  }
}

void note_slowdown(const engine::Session& session) {
  print_message("note", engine::slowdown_of(session));
}

void print_table(std::string_view alignments, const std::vector<Row>& rows) {
  std::vector<std::size_t> widths(alignments.size());
  for (const Row& row : rows) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      widths[column] = std::max(widths[column], row[column].size());
    }
  }
  for (const Row& row : rows) {
    std::string line;
    for (std::size_t column = 0; column < row.size(); ++column) {
      const std::string padding(widths[column] - row[column].size(), ' ');
      line += (alignments[column] == '>' ? padding + row[column] : row[column] + padding) + "  ";
    }
    fmt::print("{}\n", line.substr(0, line.find_last_not_of(' ') + 1));
  }
}

void print_steps(const std::vector<StepSummary>& steps, const std::vector<Row>& figures) {
  std::vector<Row> rows = {{"step", "chain", "MACs", "kind", "inputs", "outputs", "name"}};
  for (const StepSummary& step : steps) {
    rows.push_back({std::to_string(rows.size() - 1), step.chain ? std::to_string(*step.chain) : "",
                    step.macs == 0 ? "" : std::to_string(step.macs), describe_kind(step),
                    describe(step.inputs), describe(step.outputs), printable(step.name)});
  }
  for (std::size_t index = 0; index < figures.size(); ++index) {
    rows[index].insert(rows[index].begin() + 2, figures[index].begin(), figures[index].end());
  }
  print_table(std::string(rows.front().size() - 4, '>') + "<<<<", rows);
}

}  // namespace ingot::cli
