#include "export/self_test.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <string>

#include "export/identifiers.hpp"
#include "export/plans.hpp"

namespace ingot::exporter {
namespace {

/// Defines each distinct tensor once.
class StoredLiterals {
 public:
  /// As `detail::StoredBytes`.
  std::string refer_to(const compiler::Bytes& bytes) {
    std::string literal = literal_of(bytes);
    const auto [found, is_new] = numbers_.emplace(literal, numbers_.size());
    if (is_new) {
      text_ +=
          fmt::format("alignas(ingot::plan_alignment) inline constexpr char stored_{}[] =\n{};\n",
                      found->second, literal);
    }
    return fmt::format("{{detail::stored_{}, {}}}", found->second, bytes.size());
  }

  const std::string& text() const { return text_; }

 private:
  std::map<std::string, std::size_t> numbers_;
  std::string text_;
};

/// Defines an array, unless it would be empty, and gives what stands for it as a span.
std::string define_array(std::string_view type, const std::string& name, const std::string& entries,
                         std::string& source) {
  if (entries.empty()) {
    return "{}";
  }
  source +=
      fmt::format("  static constexpr ingot::detail::{} {}[] = {{{}\n  }};\n", type, name, entries);
  return name;
}

std::string describe_tolerances(const SelfTest& test, const Plan& plan) {
  std::string text;
  for (std::size_t index = 0; index < plan.output_count(); ++index) {
    std::optional<double> most;
    for (const SelfTest::Run& run : test.runs) {
      most = run.outputs.empty() ? most : std::max(most, run.outputs[index].tolerance);
    }
    text += fmt::format("/// - {} must {}.\n", comment_text(plan.output(index).name),
                        most ? fmt::format("be within {:.3g}", *most) : "have the same bytes");
  }
  return text;
}

}  // namespace

Fields self_test_fields(const SelfTest& test, const Plan& plan) {
  StoredLiterals literals;
  std::string source;
  std::string runs;
  for (std::size_t index = 0; index < test.runs.size(); ++index) {
    std::string inputs;
    for (const std::optional<compiler::Bytes>& input : test.runs[index].inputs) {
      inputs += fmt::format("\n      {},", input ? literals.refer_to(*input) : "{}");
    }
    std::string outputs;
    for (const SelfTest::Output& output : test.runs[index].outputs) {
      outputs += fmt::format(
          "\n      {{{}{}}},", literals.refer_to(output.bytes),
          output.tolerance ? fmt::format(", ingot::detail::is_near, {:e}", *output.tolerance) : "");
    }
    inputs = define_array("StoredBytes", fmt::format("inputs_{}", index), inputs, source);
    outputs = define_array("StoredOutput", fmt::format("outputs_{}", index), outputs, source);
    runs += fmt::format("\n      {{{}, {}}},", inputs, outputs);
  }
  define_array("StoredRun", "runs", runs, source);
  return {{"stored_literals", literals.text()},
          {"stored_runs", source},
          {"tolerances", describe_tolerances(test, plan)}};
}

}  // namespace ingot::exporter
