#include <map>
#include <numeric>

#include "cli/commands.hpp"
#include "cli/inputs.hpp"
#include "cli/json.hpp"
#include "cli/text.hpp"
#include "cli/timing.hpp"
#include "files/file.hpp"

namespace ingot::cli {
namespace {

struct Cost {
  double ms = 0;
  std::uint64_t macs = 0;
};

Row figures_of(const Cost& cost, double total_ms) {
  const bool has_rate = cost.macs != 0 && cost.ms > 0;
  return {fmt::format("{:.4f}", cost.ms),
          fmt::format("{:.1f}%", total_ms > 0 ? 100 * cost.ms / total_ms : 0),
          has_rate ? fmt::format("{:.1f}", static_cast<double>(cost.macs) / cost.ms / 1e6) : ""};
}

void print_profile(const std::vector<StepSummary>& steps, const std::vector<double>& step_ms) {
  const double total_ms = std::accumulate(step_ms.begin(), step_ms.end(), 0.0);
  std::vector<Row> by_step = {{"ms", "share", "GMAC/s"}};
  std::map<std::string_view, Cost> kinds;
  for (std::size_t index = 0; index < steps.size(); ++index) {
    by_step.push_back(figures_of({step_ms[index], steps[index].macs}, total_ms));
    kinds[steps[index].kind].ms += step_ms[index];
    kinds[steps[index].kind].macs += steps[index].macs;
  }
  print_steps(steps, by_step);

  std::vector<Row> by_kind = {{"ms", "share", "GMAC/s", "kind"}};
  for (const auto& [kind, cost] : kinds) {
    by_kind.emplace_back(figures_of(cost, total_ms)).emplace_back(kind);
  }
  fmt::print("\n");
  print_table(">>><", by_kind);
  fmt::print("\n");
}

}  // namespace

void bench(const BenchArguments& arguments) {
  engine::Session session =
      open_plan(arguments.plan, files::read_file(arguments.plan), arguments.instruction_set);
  engine::Feeds feeds = read_inputs(session.plan(), arguments.inputs);
  add_seeded_inputs(session.plan(), feeds);
  note_slowdown(session);
  const Timing timing = time_runs(session, feeds, arguments.runs, arguments.profile);
  if (arguments.json) {
    print_json(session, timing);
    return;
  }
  if (timing.step_ms) {
    print_profile(summarise_steps(session, Kernels::in_use), *timing.step_ms);
  }
  fmt::print("median {:.4f} ms (min {:.4f}, max {:.4f}) over {} runs on {}\n", timing.median_ms,
             timing.min_ms, timing.max_ms, timing.runs, session.instruction_set());
}

}  // namespace ingot::cli
