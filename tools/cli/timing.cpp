#include "cli/timing.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

namespace ingot::cli {
namespace {

constexpr double warm_up_ms = 30;
constexpr double default_total_ms = 1000;
constexpr double fewest_default_runs = 5;
constexpr std::size_t most_profiled_runs = 500;

class Stopwatch {
 public:
  /// The time since the last lap, or the start.
  double lap_ms() {
    const Clock::time_point previous = std::exchange(last_, Clock::now());
    return std::chrono::duration<double, std::milli>(last_ - previous).count();
  }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point last_ = Clock::now();
};

double median_of(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

/// Goes round the runs of a sequence.
class Runner {
 public:
  Runner(engine::Session& session, const engine::Feeds& feeds) : session_(session), feeds_(feeds) {}

  /// Sets the next run's inputs.
  engine::Session& prepare() {
    feeds_.supply(session_, next_);
    next_ = (next_ + 1) % feeds_.length().value_or(1);
    return session_;
  }

 private:
  engine::Session& session_;
  const engine::Feeds& feeds_;
  std::size_t next_ = 0;
};

double time_run(Runner& runner) {
  Stopwatch stopwatch;
  runner.prepare().run();
  return stopwatch.lap_ms();
}

/// Returns the mean time of a run.
double warm_up(Runner& runner) {
  double total_ms = 0;
  double runs = 0;
  while (total_ms < warm_up_ms) {
    total_ms += time_run(runner);
    ++runs;
  }
  return total_ms / runs;
}

std::vector<double> time_steps(Runner& runner, std::size_t steps, std::size_t runs) {
  std::vector<std::vector<double>> samples(steps, std::vector<double>(runs));
  for (std::size_t run = 0; run < runs; ++run) {
    engine::Session& session = runner.prepare();
    Stopwatch stopwatch;
    auto after_step = [&](std::size_t step) { samples[step][run] += stopwatch.lap_ms(); };
    session.run(after_step);
  }
  std::vector<double> medians(samples.size());
  std::transform(samples.begin(), samples.end(), medians.begin(), median_of);
  return medians;
}

}  // namespace

Timing time_runs(engine::Session& session, const engine::Feeds& feeds, std::size_t runs,
                 bool per_step) {
  Runner runner(session, feeds);
  const double estimate_ms = warm_up(runner);
  if (runs == 0) {
    runs = static_cast<std::size_t>(std::max(default_total_ms / estimate_ms, fewest_default_runs));
  }
  std::vector<double> times(runs);
  std::generate(times.begin(), times.end(), [&] { return time_run(runner); });
  const auto [fastest, slowest] = std::minmax_element(times.begin(), times.end());
  Timing timing{runs, median_of(times), *fastest, *slowest};
  if (per_step) {
    timing.step_ms =
        time_steps(runner, session.plan().step_count(), std::min(runs, most_profiled_runs));
  }
  return timing;
}

}  // namespace ingot::cli
